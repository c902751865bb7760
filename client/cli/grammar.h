// The commands and options that `hearth` takes, and their help.
#pragma once

#include <CLI/CLI.hpp>
#include <optional>
#include <string>

#include "client/cli/command_line.h"

namespace hearth::cli {

// Teaches them to `app`, whose parsing then fills in `line` and `timeout`.
void DeclareGrammar(CLI::App& app, CommandLine& line, std::optional<std::string>& timeout);

}  // namespace hearth::cli
