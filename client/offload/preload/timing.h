// Times a hooked function's original code, while profiling.
#pragma once

#include <cstdint>

#include "client/offload/preload/entry.h"

namespace hearth::offload::preload {

// Makes the function return through the exit stub, which calls FinishTiming.
void StartTiming(const Hook& hook, Frame& frame, uint64_t work);
void FinishTiming(Frame& frame);

}  // namespace hearth::offload::preload
