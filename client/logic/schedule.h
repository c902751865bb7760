// Chooses the order in which an image takes in the parts of a transition relation, so that
// variables can be quantified early. It needs no daemon.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "client/logic/job.h"

namespace hearth::logic {

// The inputs and latches that a function depends on, in rising order.
using Support = std::vector<uint32_t>;

// Positions in `supports`, which lists the parts as they lie in the variable order. Variables below
// `input_count` are inputs, and the rest of `variable_count` are latches.
absl::StatusOr<std::vector<uint32_t>> Schedule(const std::vector<Support>& supports,
                                               uint32_t input_count, uint32_t variable_count,
                                               const Job& job);

}  // namespace hearth::logic
