// Runs the work of a command on a file: on the named daemon or a private one, timed and watched.
#pragma once

#include <hearth/client.h>
#include <hearth/structure.h>

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "client/cli/answer.h"
#include "client/cli/invocation.h"
#include "client/cli/progress_line.h"

namespace hearth::cli {

struct JobSummary {
  void AddTo(Fields& fields) const;

  double seconds = 0;
  std::string backend;
};

absl::StatusOr<JobSummary> RunOnDaemon(
    Invocation& invocation, const DaemonFlags& daemon,
    absl::FunctionRef<absl::Status(const Client& client, ProgressLine& progress)> work);

// "searching, 3 s".
ProgressLine::Describer Timing(const char* activity);
// "searching, 3 s, 40%, 1.5 MiB", as far as the structure's running instruction tells.
ProgressLine::Describer Timing(const char* activity, const Structure& structure);

}  // namespace hearth::cli
