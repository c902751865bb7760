// A bound from the number of items that a better choice can have.
//
// No choice has more items than the lightest that fit, and no better one has fewer than the richest
// that make the goal. If the fractional optimum breaks either rule, a bonus on every item moves it
// towards that count, and its profit less that many bonuses is still a bound. The least is found by
// bisection. Where profits are weights plus or minus a constant, the optimum mostly meets it.
#pragma once

#include "kernels/knapsack/layout.h"

namespace hearth::kernels::knapsack {

// Lowers the search's upper bound, if it can.
HEARTH_OUTLINED_FN Step BoundByCount(Team team, Frame frame);

}  // namespace hearth::kernels::knapsack
