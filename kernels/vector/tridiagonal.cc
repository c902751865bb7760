// Not built yet.
#include "kernels/machine/frame.h"

namespace hearth::kernels {

HEARTH_FN Step vector::SolveStep(Team team, Frame frame) {
  return Fail(team, frame, Error::kTooLarge);
}

}  // namespace hearth::kernels
