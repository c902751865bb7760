// Reads the command line: into a command and its arguments, some help, or a usage error.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/commands.h"
#include "client/cli/invocation.h"

namespace hearth::cli {

struct CommandLine {
  Command* command = nullptr;  // Null: there is only `help` to print.
  std::string help;
  GlobalFlags flags;
  Arguments arguments;
};

// `words` leaves out the program's name.
absl::StatusOr<CommandLine> ParseCommandLine(std::vector<std::string> words);

}  // namespace hearth::cli
