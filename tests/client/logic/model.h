// Circuits run one assignment at a time, and random ones to run. No diagram is involved.
#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <vector>

#include "client/formats/netlist.h"
#include "client/logic/reach.h"

namespace hearth::client_test {

using Bits = std::vector<uint8_t>;

// What a circuit does in one step.
struct Tick {
  Bits outputs;
  Bits bad_states;
  Bits next;
  bool allowed = true;  // Every constraint holds.
};

Tick Simulate(const formats::Netlist& netlist, const Bits& latches, const Bits& inputs);

bool IsInitial(const formats::Netlist& netlist, const Bits& latches);

// The last step of a run. None if it does not start in an initial state, or breaks a constraint.
std::optional<Tick> Replay(const formats::Netlist& netlist, Bits latches,
                           const std::vector<Bits>& steps);

struct Exploration {
  uint64_t states = 0;
  uint64_t depth = 0;
  bool bad = false;  // If so, the search stopped at that depth.
};

// Breadth first, state by state.
Exploration Explore(const formats::Netlist& netlist);

// The fewest steps that show an output to differ, with pins paired by position. Undetermined
// latches of one name start at one value.
std::optional<uint64_t> StepsToDiffer(const formats::Netlist& a, const formats::Netlist& b);
bool StartTogether(const formats::Netlist& a, const Bits& in_a, const formats::Netlist& b,
                   const Bits& in_b);

// It has two outputs, each true for few values of the latches, and no latch is undetermined.
formats::Netlist RandomCircuit(std::mt19937& random, uint32_t inputs, uint32_t latches);

// A copy with one gate's first fan-in negated.
formats::Netlist WithChangedGate(const formats::Netlist& netlist, size_t changed);
// An equivalent circuit whose every AND has become a NOR, and every OR a NAND, of negations.
formats::Netlist WithDualGates(const formats::Netlist& netlist);

}  // namespace hearth::client_test
