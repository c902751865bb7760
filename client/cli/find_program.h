// Finds another program to run.
#pragma once

#include <optional>
#include <string>

namespace hearth::cli {

// The path of the program in `first_folder`, or else on PATH.
std::optional<std::string> FindProgram(const std::string& name,
                                       const std::string& first_folder = "");

}  // namespace hearth::cli
