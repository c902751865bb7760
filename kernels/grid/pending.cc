#include "kernels/machine/frame.h"
namespace hearth::kernels::grid {
HEARTH_FN Step LoadStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}  // namespace hearth::kernels::grid
namespace hearth::kernels::grid {
HEARTH_FN Step RoutesStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}  // namespace hearth::kernels::grid
namespace hearth::kernels::grid {
HEARTH_FN Step ExploredStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}  // namespace hearth::kernels::grid
