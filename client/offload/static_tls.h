// With an auditor, glibc sizes each thread's static storage before it loads the program's
// libraries, and then refuses one that needs more than a little of it, as jemalloc does.
#pragma once

#include <string>

namespace hearth::offload {

// The setting of GLIBC_TUNABLES that makes room for the libraries of the program at this path.
std::string StaticTlsTunable(const std::string& path);

}  // namespace hearth::offload
