#include "kernels/machine/frame.h"
namespace hearth::kernels::graph {
HEARTH_FN Step LoadStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}  // namespace hearth::kernels::graph
namespace hearth::kernels::graph {
HEARTH_FN Step SummaryStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}  // namespace hearth::kernels::graph
namespace hearth::kernels::graph {
HEARTH_FN Step DistancesStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}  // namespace hearth::kernels::graph
namespace hearth::kernels::graph {
HEARTH_FN Step PathsStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}  // namespace hearth::kernels::graph
