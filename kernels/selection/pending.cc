#include "kernels/machine/frame.h"
namespace hearth::kernels::selection {
HEARTH_FN Step LoadStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}  // namespace hearth::kernels::selection
namespace hearth::kernels::selection {
HEARTH_FN Step ImproveStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}  // namespace hearth::kernels::selection
namespace hearth::kernels::selection {
HEARTH_FN Step SelectStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}  // namespace hearth::kernels::selection
namespace hearth::kernels::selection {
HEARTH_FN Step RankStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}  // namespace hearth::kernels::selection
namespace hearth::kernels::selection {
HEARTH_FN Step BoundsStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}  // namespace hearth::kernels::selection
