// Takes runs through the machine as one job: writes its image, answers its requests for memory, and
// reads its results back into the runs.
#pragma once

#include <span>

#include "server/device/device.h"
#include "server/engine/regions.h"
#include "server/engine/run.h"

namespace hearth::server {

// The runs fit in kImageRoom together, and a lengthy one is alone. The caller has the structure to
// itself. A run's calls after one that failed have no outcome.
void RunJob(const Device::Slot& slot, Memory& memory, Regions& regions,
            const kernels::Parameters& parameters, std::span<Run* const> runs, Waiter& waiter);

absl::Status OutOfMemoryError(const Memory& memory, uint64_t wanted_bytes);

}  // namespace hearth::server
