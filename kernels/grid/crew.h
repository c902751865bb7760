// Runs the searches for a batch of rows, on as many scouts as repay their memory.
#pragma once

#include "kernels/grid/layout.h"

namespace hearth::kernels::grid {

// The instruction's phases from this one on are its own.
inline constexpr uint32_t kSearched = 3;

// Done when each row has its Route, and the memory that only the searches needed is given back.
HEARTH_OUTLINED_FN Step SearchRows(Team team, Frame frame, Wanted wanted);

}  // namespace hearth::kernels::grid
