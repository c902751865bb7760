// Writes the lines that one lane of a sweep runs.
#pragma once

#include <span>

#include "nest/lines.h"
#include "nest/plan.h"

namespace hearth::nest {

// `sequential` has the loops of the stages round the sweep. A kNext has yet to be told its target.
Listing WriteSweep(const Instance& instance, const Stage& sweep, LoopSet sequential,
                   std::span<const Window> memories);

}  // namespace hearth::nest
