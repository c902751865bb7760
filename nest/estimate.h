// How long bytecode takes. Every lane runs every command, so only the costs are uncertain.
#pragma once

#include "nest/costs.h"
#include "nest/lower.h"

namespace hearth::nest {

double RunningNanos(const Bytecode& code, const Costs& costs);

}  // namespace hearth::nest
