// Which programs a poller runs itself.
#pragma once

#include <cstdint>

#include "hearth/v1/program.pb.h"

namespace hearth::server {

// A longer encoding is not even read on a poller.
inline constexpr uint32_t kMostQuickBytes = 4096;

// Whether the program takes the host only microseconds, and waits only by way of its Waiter.
bool IsQuick(const v1::Program& program);

}  // namespace hearth::server
