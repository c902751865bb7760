// The fetch-decode-execute loop.
#pragma once

#include "kernels/machine/ring.h"
#include "kernels/team/team.h"

namespace hearth::kernels {

// Serves the ring until the machine parks. Every thread of the grid calls it.
HEARTH_FN void RunMachine(Team grid, const Launch& launch);

}  // namespace hearth::kernels
