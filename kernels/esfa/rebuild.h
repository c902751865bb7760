// The stages of a settle that build the new tier, once the versions have their new codes. They run
// in this order, and each moves the settle to its next stage.
#pragma once

#include "kernels/machine/frame.h"

namespace hearth::kernels::esfa::rebuild {

// Lists the endpoints of each unsettled write that a live version sees. A sort follows.
HEARTH_OUTLINED_FN Step ListAdded(Team team, Frame frame);
// Finds where they go among the old ones, and links Workspace::shadowed. A JumpPass follows.
HEARTH_OUTLINED_FN Step PlaceAdded(Team team, Frame frame);

HEARTH_OUTLINED_FN Step ClearGroups(Team team, Frame frame);
// Marks the old endpoints that no longer matter.
HEARTH_OUTLINED_FN Step SiftOld(Team team, Frame frame);
HEARTH_OUTLINED_FN Step CountOld(Team team, Frame frame);

HEARTH_OUTLINED_FN Step WriteOld(Team team, Frame frame);
HEARTH_OUTLINED_FN Step WriteAdded(Team team, Frame frame);
HEARTH_OUTLINED_FN Step WriteDirectory(Team team, Frame frame);

}  // namespace hearth::kernels::esfa::rebuild
