// What a failure means to the user.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "client/cli/exit_status.h"

namespace hearth::cli {

ExitStatus ExitStatusOf(const absl::Status& failure);

// Its message, and what to do about it where the daemon cannot know that.
std::string Explain(const absl::Status& failure);

}  // namespace hearth::cli
