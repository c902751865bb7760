// A*, by one block.
//
// A search runs until no entry within the best cost is left. Every cell whose cost and estimate
// come to no more then has its exact label, in whatever order the entries came. So the route, which
// is walked back from the goal by the first direction that suits, is always the same.
#pragma once

#include "kernels/grid/layout.h"

namespace hearth::kernels::grid {

// Works on rows for about `nanos`, or until none is left, or the crew must give it more room.
HEARTH_OUTLINED_FN void RunScout(Team block, Frame frame, Index which, Wanted wanted,
                                 uint64_t nanos);

}  // namespace hearth::kernels::grid
