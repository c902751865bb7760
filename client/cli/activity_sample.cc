#include "client/cli/activity_sample.h"

#include <algorithm>
#include <array>
#include <functional>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

using TableRows = std::vector<std::vector<std::string>>;

// "0", "2.5", "731", "12.3k", "1.5M".
std::string FormatAmount(double amount) {
  if (amount == 0) return "0";
  if (amount < 999.5) return absl::StrFormat("%.*f", amount < 9.95 ? 1 : 0, amount);
  static constexpr std::array kPrefixes = {'k', 'M', 'G', 'T'};
  size_t prefix = 0;
  for (amount /= 1000; amount >= 999.95 && prefix + 1 < kPrefixes.size(); amount /= 1000) ++prefix;
  return absl::StrFormat("%.1f%c", amount, kPrefixes[prefix]);
}

// "12ms", "3.4s", "2m5s".
std::string FormatAge(absl::Duration age) {
  const absl::Duration unit = age < absl::Seconds(1)   ? absl::Milliseconds(1)
                              : age < absl::Minutes(1) ? absl::Milliseconds(100)
                                                       : absl::Seconds(1);
  return absl::FormatDuration(absl::Trunc(age, unit));
}

// A heading and at most `most_rows` lines, of which the last counts any rows that are left out.
std::string CutTable(TableRows table, size_t most_rows) {
  const size_t rows = table.size() - 1;
  if (rows <= most_rows) return Table(table);
  table.resize(most_rows);
  return absl::StrCat(Table(table), "and ", rows - (most_rows - 1), " more\n");
}

std::string HeadingOf(const Reading& reading) {
  const ServerInfo& info = reading.info;
  if (info.backend.empty()) return Table({{reading.server}});
  return Table({{reading.server, info.backend,
                 absl::StrCat(FormatBytes(info.memory_used_bytes), " of ",
                              FormatBytes(info.memory_bytes), " in use")}});
}

// Counters start from zero with the daemon, and whenever their namespace comes to be listed.
const NamespaceActivity& Baseline(const NamespaceActivity& now, const Reading& earlier,
                                  const std::string& boot_id) {
  static const NamespaceActivity kZero;
  const auto found =
      std::ranges::lower_bound(earlier.namespaces, now.name, {}, &NamespaceActivity::name);
  if (earlier.info.boot_id != boot_id || found == earlier.namespaces.end() ||
      found->name != now.name) {
    return kZero;
  }
  const bool risen = found->programs <= now.programs && found->instructions <= now.instructions &&
                     found->rows <= now.rows && found->running_time <= now.running_time;
  return risen ? *found : kZero;
}

}  // namespace

absl::StatusOr<Reading> Reading::Take(const Client& client, const std::string& namespace_name) {
  absl::StatusOr<ServerInfo> info = client.Info();
  // A token may read other namespaces, and not `default`.
  if (namespace_name.empty() && ReasonOf(info.status()) == Reason::kPermissionDenied) {
    info = ServerInfo();
  }
  HEARTH_CLIENT_TRY(info.status());
  HEARTH_CLIENT_LET(namespaces, client.Activity());
  if (!namespace_name.empty()) {
    std::erase_if(namespaces, [&](const auto& each) { return each.name != namespace_name; });
  }
  return Reading{client.options().address, *std::move(info), std::move(namespaces),
                 std::chrono::steady_clock::now()};
}

Sample::Sample(Reading reading, const std::optional<Reading>& earlier)
    : heading_(HeadingOf(reading)) {
  if (earlier) seconds_ = std::chrono::duration<double>(reading.taken - earlier->taken).count();
  for (NamespaceActivity& now : reading.namespaces) {
    for (JobInfo& job : now.jobs) jobs_.push_back({now.name, std::move(job)});
    now.jobs.clear();
    Rates rates;
    if (earlier) rates = RatesBetween(Baseline(now, *earlier, reading.info.boot_id), now, seconds_);
    spaces_.push_back({std::move(now), rates});
  }
  std::ranges::stable_sort(jobs_, std::greater(),
                           [](const PlacedJob& each) { return each.job.age; });
}

Sample::Rates Sample::RatesBetween(const NamespaceActivity& before, const NamespaceActivity& now,
                                   double seconds) {
  return {
      .programs = (now.programs - before.programs) / seconds,
      .instructions = (now.instructions - before.instructions) / seconds,
      .rows = (now.rows - before.rows) / seconds,
      .device_seconds = absl::ToDoubleSeconds(now.running_time - before.running_time) / seconds};
}

Json Sample::ToJson() const {
  Json spaces = Json::array();
  for (const auto& [activity, rates] : spaces_) {
    spaces.push_back({{"name", activity.name},
                      {"programs_per_second", rates.programs},
                      {"instructions_per_second", rates.instructions},
                      {"rows_per_second", rates.rows},
                      {"device_share", rates.device_seconds},
                      {"memory_bytes", activity.memory_bytes},
                      {"handles", activity.handles},
                      {"queued_bytes", activity.queued_bytes},
                      {"buffer_bytes", activity.buffer_bytes}});
  }
  Json jobs = Json::array();
  for (const auto& [namespace_name, job] : jobs_) {
    jobs.push_back({{"id", job.id},
                    {"namespace", namespace_name},
                    {"age_seconds", absl::ToDoubleSeconds(job.age)},
                    {"operation", job.operation},
                    {"instruction", job.instruction},
                    {"instructions", job.instructions},
                    {"atomic", job.atomic}});
  }
  return {{"time", absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", time_, absl::UTCTimeZone())},
          {"seconds", seconds_},
          {"namespaces", std::move(spaces)},
          {"jobs", std::move(jobs)}};
}

std::string Sample::ToText(size_t most_lines) const {
  // The heading, and for each table a gap and a heading.
  constexpr size_t kFrameLines = 5;
  const size_t rows = std::max(most_lines, kFrameLines + 2) - kFrameLines;
  // Each table has half of the rows, and what the other leaves.
  const size_t job_rows = std::min(jobs_.size(), rows - std::min(spaces_.size(), rows - rows / 2));
  return absl::StrCat(heading_, "\n", NamespaceTable(rows - job_rows), "\n",
                      jobs_.empty() ? "No job is running.\n" : JobTable(job_rows));
}

std::string Sample::NamespaceTable(size_t most_rows) const {
  std::vector<Space> spaces = spaces_;
  if (spaces.size() > most_rows) {
    std::ranges::stable_sort(spaces, std::greater(), [](const Space& space) {
      return std::tuple(space.rates.device_seconds, space.activity.memory_bytes);
    });
  }
  const auto if_known = [&](const std::string& rate) { return seconds_ > 0 ? rate : "-"; };
  TableRows table = {{"NAMESPACE", "PROG/S", "INSTR/S", "ROWS/S", "DEVICE", "MEMORY", "HANDLES",
                      "QUEUED", "BUFFERS"}};
  for (const auto& [activity, rates] : spaces) {
    table.push_back({activity.name, if_known(FormatAmount(rates.programs)),
                     if_known(FormatAmount(rates.instructions)), if_known(FormatAmount(rates.rows)),
                     if_known(absl::StrFormat("%.0f%%", 100 * rates.device_seconds)),
                     FormatBytes(activity.memory_bytes), absl::StrCat(activity.handles),
                     FormatBytes(activity.queued_bytes), FormatBytes(activity.buffer_bytes)});
  }
  return CutTable(std::move(table), most_rows);
}

std::string Sample::JobTable(size_t most_rows) const {
  TableRows table = {{"JOB", "NAMESPACE", "AGE", "INSTRUCTION", "OPERATION"}};
  for (const auto& [namespace_name, job] : jobs_) {
    table.push_back(
        {absl::StrCat(job.id), namespace_name, FormatAge(job.age),
         job.instructions == 0 ? "-" : absl::StrCat(job.instruction + 1, " of ", job.instructions),
         absl::StrCat(job.operation, job.atomic ? " (atomic)" : "")});
  }
  return CutTable(std::move(table), most_rows);
}

}  // namespace hearth::cli
