// Other priority queues, and a sort, on the work of queue_work.h.
#pragma once

#include <cstdint>
#include <string>

#include "bench/structures/queue_work.h"

namespace hearth::bench {

// std::priority_queue. If it is stopped, the two times add up to more than the cap.
absl::StatusOr<QueueTimes> StandardInThenOut(const RandomEntries& entries, uint64_t rows);
absl::StatusOr<PeerTime> StandardHold(const HoldRecord& record);

// These give a row's figures, or say that the peer was not built.
absl::StatusOr<std::string> TbbInThenOut(uint64_t rows);
absl::StatusOr<std::string> CubSort(uint64_t rows);

}  // namespace hearth::bench
