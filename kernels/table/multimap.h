// What a multimap does differently. The batch has been checked.
#pragma once

#include "kernels/machine/frame.h"

namespace hearth::kernels::table {

// Insert, of at least one row, whose flags have been reserved.
HEARTH_OUTLINED_FN Step AppendValues(Team team, Frame frame);

HEARTH_OUTLINED_FN Step FindValues(Team team, Frame frame);

}  // namespace hearth::kernels::table
