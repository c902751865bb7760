// How the command ends, unless a signal ends it.
#pragma once

#include <cstdint>

namespace hearth::cli {

enum ExitStatus : uint8_t { kDone, kNo, kBadInput, kDaemonFailed };

}  // namespace hearth::cli
