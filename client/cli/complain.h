// Errors and warnings, as the user sees them.
#pragma once

#include <string_view>

namespace hearth::cli {

// Writes one printable line to standard error.
void Complain(std::string_view message);

}  // namespace hearth::cli
