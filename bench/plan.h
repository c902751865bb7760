// A circuit as a straight run of two-operand steps, so that a depth-first package spends its time
// on diagrams and none on reading gates.
#pragma once

#include <hearth/circuit.h>

#include <cstdint>
#include <vector>

namespace hearth::bench {

enum class Join : uint32_t {
  kLinear,    // Each gate's fan-ins from first to last.
  kBalanced,  // In a tree, which takes in the like gates that feed nothing else.
};

// Works on slots, of which slot 2s holds signal s of the circuit's constant and inputs, and slot
// 2s + 1 its negation. The others start false, and are used again so that dead results are let go.
struct Plan {
  // With these, a package that lacks complement edges negates nothing but outputs.
  enum class Operator : uint32_t { kAnd, kOr, kXor, kImplies };

  struct Step {
    Operator op;
    uint32_t f;
    uint32_t g;
    uint32_t result;

    bool operator==(const Step&) const = default;
  };

  bool operator==(const Plan&) const = default;

  uint32_t variable_count = 0;
  uint32_t slot_count = 0;
  std::vector<Step> steps;
  std::vector<uint32_t> outputs;
};

// Either way, the inputs among a gate's fan-ins are joined first, from the bottom of the order up,
// which takes one node each.
Plan MakePlan(const Circuit& circuit, Join join);

}  // namespace hearth::bench
