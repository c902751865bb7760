// Growing and shrinking a table, which changes nothing visible. Each of these is a part of an
// instruction, with the same arguments at each call. A cancel waits for it, so that a table is
// never left with both its sides.
#pragma once

#include "kernels/table/layout.h"

namespace hearth::kernels::table {

// It is in the instruction's state.
struct Upkeep {
  uint8_t stage;
  Index room;
  Index pool_used;
};

// Before an instruction commits: makes room for this many keys in all, and moves to the next phase.
// If there is no memory to double the room, it settles for less.
HEARTH_OUTLINED_FN Step MakeRoom(Team team, Frame frame, Upkeep& upkeep, Index keys);

// Ends an instruction that has committed: gives memory back if most of the slots or of the pool is
// unused. It leaves the table as it is if there is no memory to do that in. Sets kFinalRoom.
HEARTH_OUTLINED_FN Step Tidy(Team team, Frame frame, Upkeep& upkeep);

}  // namespace hearth::kernels::table
