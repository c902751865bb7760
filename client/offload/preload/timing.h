// Times a hooked function's original code, while profiling.
#pragma once

#include <cstdint>

#include "client/offload/preload/entry.h"

namespace hearth::offload::preload {

// The function's moved code returns through the exit stub, which calls FinishTiming.
void StartTiming(const Hook& hook, const Frame& frame, uint64_t work);
void FinishTiming(const Frame& frame);

}  // namespace hearth::offload::preload
