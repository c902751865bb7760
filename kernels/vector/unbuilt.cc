// Not built yet.
#include "kernels/machine/frame.h"

namespace hearth::kernels {

HEARTH_FN Step vector::IotaStep(Team team, Frame frame) {
  return Fail(team, frame, Error::kTooLarge);
}
HEARTH_FN Step vector::CastStep(Team team, Frame frame) {
  return Fail(team, frame, Error::kTooLarge);
}
HEARTH_FN Step vector::ComputeStep(Team team, Frame frame) {
  return Fail(team, frame, Error::kTooLarge);
}
HEARTH_FN Step vector::ChooseStep(Team team, Frame frame) {
  return Fail(team, frame, Error::kTooLarge);
}
HEARTH_FN Step vector::GatherStep(Team team, Frame frame) {
  return Fail(team, frame, Error::kTooLarge);
}
HEARTH_FN Step vector::ScatterStep(Team team, Frame frame) {
  return Fail(team, frame, Error::kTooLarge);
}
HEARTH_FN Step vector::ReduceStep(Team team, Frame frame) {
  return Fail(team, frame, Error::kTooLarge);
}
HEARTH_FN Step vector::ScanStep(Team team, Frame frame) {
  return Fail(team, frame, Error::kTooLarge);
}
HEARTH_FN Step vector::AreaStep(Team team, Frame frame) {
  return Fail(team, frame, Error::kTooLarge);
}
HEARTH_FN Step vector::CompactStep(Team team, Frame frame) {
  return Fail(team, frame, Error::kTooLarge);
}
HEARTH_FN Step vector::ExpandStep(Team team, Frame frame) {
  return Fail(team, frame, Error::kTooLarge);
}
HEARTH_FN Step vector::SplitStep(Team team, Frame frame) {
  return Fail(team, frame, Error::kTooLarge);
}
HEARTH_FN Step vector::SortStep(Team team, Frame frame) {
  return Fail(team, frame, Error::kTooLarge);
}
HEARTH_FN Step vector::MergeStep(Team team, Frame frame) {
  return Fail(team, frame, Error::kTooLarge);
}
HEARTH_FN Step vector::SearchStep(Team team, Frame frame) {
  return Fail(team, frame, Error::kTooLarge);
}
HEARTH_FN Step vector::SpmvStep(Team team, Frame frame) {
  return Fail(team, frame, Error::kTooLarge);
}
HEARTH_FN Step vector::RandomStep(Team team, Frame frame) {
  return Fail(team, frame, Error::kTooLarge);
}

}  // namespace hearth::kernels
