// Branch and bound over the queue of open nodes. Nothing that it finds depends on the team.
#pragma once

#include "kernels/knapsack/layout.h"

namespace hearth::kernels::knapsack {

// In a Once: starts from the greedy choice. The first region of nodes has room for one.
HEARTH_OUTLINED_FN void BeginSearch(Frame frame, uint64_t capacity, uint64_t goal, uint64_t upper,
                                    Index turns);

// Branches on the next item that the bound does not fix, or passes over some that it does.
HEARTH_OUTLINED_FN Step Branch(Team team, Frame frame);

// Tries each item outside the core with the node that suits it best. Where many choices come near
// the bound, this meets it with a small fraction of the nodes that branching would need.
HEARTH_OUTLINED_FN Step Pair(Team team, Frame frame);

}  // namespace hearth::kernels::knapsack
