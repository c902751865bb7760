// Not built yet.
#include "kernels/machine/frame.h"

namespace hearth::kernels {

HEARTH_FN Step table::ReserveStep(Team team, Frame frame) {
  return Fail(team, frame, Error::kTooLarge);
}
HEARTH_FN Step table::InsertStep(Team team, Frame frame) {
  return Fail(team, frame, Error::kTooLarge);
}
HEARTH_FN Step table::FindStep(Team team, Frame frame) {
  return Fail(team, frame, Error::kTooLarge);
}
HEARTH_FN Step table::EraseStep(Team team, Frame frame) {
  return Fail(team, frame, Error::kTooLarge);
}
HEARTH_FN Step table::SizeStep(Team team, Frame frame) {
  return Fail(team, frame, Error::kTooLarge);
}
HEARTH_FN Step table::ListStep(Team team, Frame frame) {
  return Fail(team, frame, Error::kTooLarge);
}

}  // namespace hearth::kernels
