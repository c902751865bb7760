#include "bench/trials.h"

#include <array>
#include <bit>
#include <list>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "bench/child.h"

namespace hearth::bench {
namespace {

// A table is this many times the size of the result. A large one is never collected or grown; a
// small one stays in the processor's caches, so results under kSmallResult are tried with each.
constexpr std::array<uint64_t, 3> kTableFactors = {64, 16, 4};
constexpr uint64_t kSmallResult = 1 << 20;
constexpr uint64_t kLeastTableNodes = 1 << 12;
// From a few latches in each cluster to all of them in one.
constexpr std::array<uint64_t, 4> kClusterNodes = {100'000, 10'000, 3'000, 1'000};

// Work is repeated only while its process is younger than this, and its time is within this of the
// best.
constexpr double kRepeatingSeconds = 2;
constexpr double kContendingSeconds = 0.02;
// A run is dropped when it has taken this much longer than another way of doing the same.
constexpr double kHopelessSeconds = 0.5;
// For what is not timed: making tables and operands, and counting.
constexpr double kUntimedSeconds = 120;
constexpr absl::Duration kPollInterval = absl::Milliseconds(2);

// Peers get huge pages, and a malloc that keeps the pages it has had.
constexpr const char* kMallocSettings =
    "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.mmap_max=0:"
    "glibc.malloc.trim_threshold=1099511627776";

std::vector<uint64_t> TableSizes(const Workload& workload, std::optional<uint64_t> nodes,
                                 uint64_t most) {
  // A swap of levels walks their tables, so sifting is quickest with those that CUDD grows itself.
  if (workload.kind == Workload::Kind::kSift) return {kLeastTableNodes};
  if (!nodes || !workload.builds()) return {most};
  std::vector<uint64_t> sizes;
  for (const uint64_t factor : kTableFactors) {
    const uint64_t size = std::clamp(std::bit_ceil(*nodes * factor), kLeastTableNodes, most);
    if (sizes.empty() || (*nodes < kSmallResult && size != sizes.back())) sizes.push_back(size);
  }
  return sizes;
}

// As main.cc reads them.
std::vector<std::string> Arguments(const Trial& trial) {
  std::vector<std::string> words = {kMallocSettings, ThisProgram(), "peer", trial.peer};
  for (const uint64_t number : std::initializer_list<uint64_t>{
           static_cast<uint64_t>(trial.workload.kind), trial.workload.size,
           static_cast<uint64_t>(trial.join), trial.table_nodes, trial.cluster_nodes, trial.threads,
           trial.memory_gib}) {
    words.push_back(absl::StrCat(number));
  }
  if (!trial.workload.path.empty()) words.push_back("--path=" + trial.workload.path);
  return words;
}

// The parent's side of the dialogue in peer.h.
class Running {
 public:
  Running(const Contest& contest, Contest::Entry& entry, uint32_t repetitions, double cap_seconds)
      : contest_(contest),
        entry_(entry),
        repetitions_(repetitions),
        cap_seconds_(cap_seconds),
        process_("/usr/bin/env", Arguments(entry.trial)) {}

  const Contest& contest() const { return contest_; }

  // Returns whether the run is over.
  bool Advance() {
    absl::StatusOr<std::string> line;
    while ((line = process_.TryReadLine(absl::ZeroDuration())).ok()) {
      if (*line == "end") return true;
      Hear(*line);
    }
    entry_.status = absl::IsUnavailable(line.status())
                        ? absl::UnavailableError("its process ended early")
                        : CheckClock();
    return !entry_.status.ok();
  }

 private:
  void Hear(const std::string& line) {
    std::istringstream words(line);
    std::string name;
    words >> name;
    timed_ = name == "start";
    silence_ = {};
    Answer& answer = entry_.measurement.answer;
    if (name == "nodes") words >> answer.nodes.emplace();
    if (name == "models") words >> answer.models;
    if (name == "rounded_models") words >> answer.rounded_models.emplace();
    if (name == "depth") words >> answer.depth.emplace();
    if (name == "sifted_nodes") words >> answer.sifted_nodes.emplace();
    if (name == "interpreter_seconds") words >> entry_.interpreter_seconds;
    if (name == "seconds") {
      words >> entry_.measurement.seconds.emplace_back();
      process_.WriteLine(WorthRepeating() ? "again" : "count");
    }
  }

  bool WorthRepeating() const {
    const Measurement& so_far = entry_.measurement;
    return so_far.seconds.size() < repetitions_ && age_.Seconds() < kRepeatingSeconds &&
           so_far.Least() < contest_.Best()->measurement.Least() + kContendingSeconds;
  }

  absl::Status CheckClock() const {
    const double seconds = silence_.Seconds();
    // A repetition follows only short work, and must get to its counts.
    if (!timed_ || !entry_.measurement.seconds.empty()) {
      return seconds < kUntimedSeconds ? absl::OkStatus() : absl::AbortedError("it fell silent");
    }
    if (seconds > cap_seconds_) return absl::DeadlineExceededError("");
    const Contest::Entry* const best = contest_.Best();
    if (best != nullptr && seconds > best->measurement.Least() + kHopelessSeconds) {
      return absl::CancelledError();
    }
    return absl::OkStatus();
  }

  const Contest& contest_;
  Contest::Entry& entry_;
  uint32_t repetitions_;
  double cap_seconds_;
  Child process_;
  Stopwatch age_;
  Stopwatch silence_;
  bool timed_ = false;
};

}  // namespace

const Contest::Entry* Contest::Best() const {
  const Entry* best = nullptr;
  for (const Entry& entry : entries) {
    if (entry.measurement.seconds.empty()) continue;
    if (best == nullptr || entry.measurement.Least() < best->measurement.Least()) best = &entry;
  }
  return best;
}

bool Contest::Capped() const {
  return std::ranges::any_of(entries, absl::IsDeadlineExceeded, &Entry::status);
}

Contest PlanContest(const std::string& peer, const Workload& workload, const Circuit& circuit,
                    std::optional<uint64_t> nodes, const PeerFlags& flags) {
  Contest contest;
  if (!workload.builds() && peer != "cudd") return contest;
  Trial trial{.peer = peer, .workload = workload};
  if (peer == "oxidd") {
    trial.threads = flags.threads;  // It runs alone, and reserves far more addresses than it uses.
  } else {
    trial.memory_gib = flags.memory_gib;
  }
  const auto enter = [&](Join join, uint64_t cluster_nodes) {
    trial.join = join;
    trial.cluster_nodes = cluster_nodes;
    contest.entries.push_back({.trial = trial});
  };
  const bool joins_differ =
      workload.builds() && MakePlan(circuit, Join::kLinear) != MakePlan(circuit, Join::kBalanced);
  for (const uint64_t table_nodes : TableSizes(workload, nodes, flags.table_nodes)) {
    trial.table_nodes = table_nodes;
    if (workload.kind == Workload::Kind::kReach) {
      for (const uint64_t cluster_nodes : kClusterNodes) enter(Join::kLinear, cluster_nodes);
    } else {
      enter(Join::kLinear, 0);
      if (joins_differ) enter(Join::kBalanced, 0);
    }
  }
  return contest;
}

void RunContests(const std::vector<Contest*>& contests, uint32_t jobs, uint32_t repetitions,
                 double cap_seconds, const std::function<void(size_t)>& finished) {
  std::list<Running> running;  // Oldest first.
  size_t started = 0;
  size_t reported = 0;
  const auto wait_for_at_most = [&](size_t count) {
    while (running.size() > count) {
      absl::SleepFor(kPollInterval);
      running.remove_if([](Running& run) { return run.Advance(); });
      while (reported < started &&
             (running.empty() || &running.front().contest() != contests[reported])) {
        finished(reported++);
      }
    }
  };
  for (; started < contests.size(); ++started) {
    for (Contest::Entry& entry : contests[started]->entries) {
      wait_for_at_most(jobs - 1);
      running.emplace_back(*contests[started], entry, repetitions, cap_seconds);
    }
  }
  wait_for_at_most(0);
}

}  // namespace hearth::bench
