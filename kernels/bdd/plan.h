// What the host and the machine agree on about decision diagrams: a build's plan, and the width of
// a model count.
#pragma once

#include <cstdint>

#include "kernels/team/target.h"

namespace hearth::kernels::bdd {

// Signal 0 is false; then come the client's inputs, the cubes, and the gates by layer. A literal is
// twice a signal, plus one if negated. Layers count from 1, and a gate reads only earlier ones.
//
// 32-bit words follow the header:
//   cube_ends[cubes]       where each cube's literals end
//   literals[literals]     twice a variable, plus one if negated; by falling variable
//   gates[gates][3]        if, then, else
//   layer_ends[layers]     where each layer's gates end
//   last_layers[signals]   the last layer that reads each signal: 0 if none, all ones for an output
//   outputs[outputs]       literals
struct PlanHeader {
  uint32_t inputs;
  uint32_t cubes;
  uint32_t literals;
  uint32_t gates;
  uint32_t layers;
  uint32_t outputs;
  uint32_t longest_cube;
  // An even number of the first layers, which can be built two at a time: their gates are all
  // {a, b, false}, and none in the second of two negates one in the first.
  uint32_t paired_layers;
};

// 64-bit limbs that hold twice 2^variables: the sum of two counts, before it is halved.
HEARTH_FN constexpr uint32_t CountLimbs(uint64_t variables) {
  return static_cast<uint32_t>(DivideUp(variables + 2, 64));
}

}  // namespace hearth::kernels::bdd
