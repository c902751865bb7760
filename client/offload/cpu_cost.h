// What a function's profile says of its calls' time on the CPU. Where it is unsure it guesses low,
// since that only leaves a call where it was.
#pragma once

#include <cstdint>
#include <span>

#include "absl/time/time.h"
#include "client/offload/plan.h"

namespace hearth::offload {

// About what the messages of an offloaded call take, with no copies and no work.
inline constexpr absl::Duration kCallOverhead = absl::Microseconds(400);

absl::Duration CpuTime(std::span<const CallProfile> profile, uint64_t work);

// No call with less work takes as long as kCallOverhead.
uint64_t LeastWorthwhileWork(std::span<const CallProfile> profile);

// Whether its short calls were so many that a hook would cost more than the others could save.
bool IsCalledTooOften(std::span<const CallProfile> profile);

}  // namespace hearth::offload
