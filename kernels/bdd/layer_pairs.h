// Two layers of a build's AND gates in one flow, as conjunctions of up to four functions.
//
// A small layer's time goes by the levels that it crosses, whatever its width. So this halves the
// time of the trees that join a sum of products' cubes, or any wide gate's fan-ins. A large one's
// goes by its requests, of which four operands can make far more.
#pragma once

#include "kernels/bdd/ite.h"
#include "kernels/bdd/plan_view.h"

namespace hearth::kernels::bdd::build {

// The values of the two layers after the first `layers_done`.
HEARTH_FN inline Span<Edge> LayerPairValues(Frame frame, const Plan& plan, uint32_t layers_done) {
  const Index first = plan.GatesIn(layers_done);
  return frame.region<Edge>(kValueRegion)
      .Slice(plan.first_gate() + first, plan.GatesIn(layers_done + 2) - first);
}

// Done when those values are promises that can be gathered, or the flow has been given up as too
// large, which sets `given_up`. Values that only the second layer reads are left false.
HEARTH_OUTLINED_FN Step AnswerLayerPair(Team team, Frame frame, Ites& ites, uint32_t layers_done,
                                        bool& given_up);

}  // namespace hearth::kernels::bdd::build
