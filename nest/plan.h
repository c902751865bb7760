// How one call runs: which statements go together, in what order, and which loops are parallel.
//
// Statements are split by the strongly connected components of their dependences. A component
// becomes a sweep; or if that is cheaper, its outermost loop stays sequential, and what is inside
// is split again with the dependences that the loop does not carry.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "nest/costs.h"
#include "nest/slice.h"

namespace hearth::nest {

struct Stage {
  Slice slice;

  // If set, each round of this loop runs the `body`. Otherwise the stage is a sweep.
  std::optional<uint32_t> loop;
  std::vector<Stage> body;

  // A sweep has a lane for each combination of its parallel loops' counters. Each lane runs the
  // slice, and no two touch one byte unless both only load it. A barrier follows.
  std::vector<uint32_t> parallel;
  // Loops whose earlier rounds give only results that the last replaces.
  std::vector<uint32_t> last_round_only;

  // Roughly, for choosing between plans.
  double nanos = 0;
};

// Why a loop round a statement is not parallel.
struct Obstacle {
  enum class Cause : uint8_t { kVariable, kAccesses, kRepeatedWork };

  Cause cause;
  StepId loop;
  // The accesses that may meet.
  StepId store = 0;
  StepId other = 0;
};

struct Plan {
  std::vector<Stage> stages;
  // That of the outermost loop of the dearest stage, if it has one.
  std::optional<Obstacle> obstacle;
};

// What no plan can beat. It looks at no dependence.
double LeastNanos(const Instance& instance, const std::vector<Slice>& slices, const Costs& costs);

// The instance has been placed. Fused sweeps are quicker, but need more values at once.
Plan MakePlan(const Instance& instance, const std::vector<Slice>& slices, const Costs& costs,
              bool fuse);

}  // namespace hearth::nest
