// Settling: turns the fresh tier and the rows of an update into settled versions, and drops the
// codes and endpoints that no live version needs.
#pragma once

#include "kernels/machine/frame.h"

namespace hearth::kernels::esfa {

// One step of an update whose handles have been checked, up to and including its output. It owns
// the instruction's state and scratch regions.
HEARTH_OUTLINED_FN Step SettleStep(Team team, Frame frame);

}  // namespace hearth::kernels::esfa
