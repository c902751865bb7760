// The queries that walk each row's version along the candidate indices: seek, range, find, diff,
// and size when it has few rows.
#pragma once

#include "kernels/machine/frame.h"

namespace hearth::kernels::esfa {

// One step of whichever of them the frame's instruction is.
HEARTH_OUTLINED_FN Step WalkStep(Team team, Frame frame);

}  // namespace hearth::kernels::esfa
