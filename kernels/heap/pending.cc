#include "kernels/machine/frame.h"
namespace hearth::kernels::heap {
HEARTH_FN Step DiscardStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}  // namespace hearth::kernels::heap
namespace hearth::kernels::heap {
HEARTH_FN Step ListStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}  // namespace hearth::kernels::heap
