// The quick estimate of a call's work, which needs no word with the broker.
#pragma once

#include <cstdint>

#include "client/offload/hook.h"
#include "client/offload/wire.h"

namespace hearth::offload::preload {

// At most kMostEstimatedWork.
uint64_t EstimateWork(const Hook& hook, const wire::Registers& registers);

}  // namespace hearth::offload::preload
