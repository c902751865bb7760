#include "client/cli/daemon_job.h"

#include <chrono>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

using Clock = std::chrono::steady_clock;

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

}  // namespace

void JobSummary::AddTo(Fields& fields) const {
  fields.Add("seconds", seconds, absl::StrFormat("%.6f", seconds));
  fields.Add("backend", backend);
}

absl::StatusOr<JobSummary> RunOnDaemon(
    Invocation& invocation, const DaemonFlags& daemon,
    absl::FunctionRef<absl::Status(const Client& client, ProgressLine& progress)> work) {
  HEARTH_CLIENT_LET(client, invocation.ConnectOrStart(daemon));
  HEARTH_CLIENT_LET(info, client.Info());
  ProgressLine progress;  // It has a thread, which must come after a private daemon's fork.
  const Clock::time_point start = Clock::now();
  const absl::Status status = work(client, progress);
  if (absl::IsDeadlineExceeded(status)) {
    return absl::DeadlineExceededError(absl::StrCat("stopped at --timeout: ", status.message()));
  }
  HEARTH_CLIENT_TRY(status);
  return JobSummary{SecondsSince(start), info.backend};
}

ProgressLine::Describer Timing(const char* activity) {
  return [activity, start = Clock::now()] {
    return absl::StrFormat("%s, %.0f s", activity, SecondsSince(start));
  };
}

ProgressLine::Describer Timing(const char* activity, const Structure& structure) {
  return [timing = Timing(activity), structure]() -> absl::StatusOr<std::string> {
    HEARTH_CLIENT_LET(text, timing());
    HEARTH_CLIENT_LET(report, structure.Progress());
    if (report.total != 0) absl::StrAppend(&text, ", ", 100 * report.done / report.total, "%");
    return absl::StrCat(text, ", ", FormatBytes(report.memory_bytes));
  };
}

}  // namespace hearth::cli
