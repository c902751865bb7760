// Turns a plan into the bytecode of kernels/nest/code.h.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "nest/lines.h"
#include "nest/plan.h"

namespace hearth::nest {

struct Bytecode {
  std::vector<kernels::nest::Command> commands;
  // Of any sweep: its lanes, and the commands that one of them runs.
  uint64_t most_lanes = 0;
  uint64_t longest_lane = 0;
};

// Fails with ResourceExhausted if a statement needs too many values at once.
absl::StatusOr<Bytecode> Lower(const Instance& instance, const Plan& plan,
                               std::span<const Window> memories);

}  // namespace hearth::nest
