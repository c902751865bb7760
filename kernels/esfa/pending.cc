#include "kernels/machine/frame.h"
namespace hearth::kernels::members {
HEARTH_FN Step RetainStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}  // namespace hearth::kernels::members
namespace hearth::kernels::esfa::update {
HEARTH_FN Step WriteStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}  // namespace hearth::kernels::esfa::update
namespace hearth::kernels::esfa {
HEARTH_FN Step SizeStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}  // namespace hearth::kernels::esfa
namespace hearth::kernels::esfa {
HEARTH_FN Step SeekStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}  // namespace hearth::kernels::esfa
namespace hearth::kernels::esfa {
HEARTH_FN Step RangeStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}  // namespace hearth::kernels::esfa
namespace hearth::kernels::esfa {
HEARTH_FN Step FindStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}  // namespace hearth::kernels::esfa
namespace hearth::kernels::esfa {
HEARTH_FN Step DiffStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}  // namespace hearth::kernels::esfa
