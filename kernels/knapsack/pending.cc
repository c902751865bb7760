#include "kernels/machine/frame.h"
namespace hearth::kernels::knapsack {
HEARTH_FN Step SolveStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}  // namespace hearth::kernels::knapsack
