// Boolean functions as plain values, which one instruction turns into BDDs. The daemon checks them.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/types/span.h"

namespace hearth {

// The numbers are those of hearth.v1.BddOperator: one more than the truth table, in which bit
// 2f + g is the value at (f, g).
enum class BddOperator : int32_t {
  kFalse = 1,
  kNor,
  kNotFAndG,
  kNotF,
  kFAndNotG,
  kNotG,
  kXor,
  kNand,
  kAnd,
  kXnor,
  kG,
  kFImpliesG,
  kF,
  kGImpliesF,
  kOr,
  kTrue,
};

// A constant, input or gate of a Circuit, or its negation.
struct Signal {
  uint32_t literal = 0;  // Twice the signal's number, plus one if it is negated.

  Signal operator!() const { return {literal ^ 1U}; }
  bool operator==(const Signal&) const = default;
};

// A combinational circuit. A gate uses only the signals made before it.
class Circuit {
 public:
  // The numbers are those of hearth.v1.BddGate.
  enum class Gate : int32_t { kAnd = 1, kOr, kXor, kIte };

  explicit Circuit(uint32_t input_count) : input_count_(input_count) {}

  static Signal Constant(bool value) { return {value ? 1U : 0U}; }
  // Inputs count from 0, and `index` must be less than input_count().
  static Signal Input(uint32_t index) { return {2 * (index + 1)}; }

  Signal And(absl::Span<const Signal> fanins) { return AddGate(Gate::kAnd, fanins); }
  Signal Or(absl::Span<const Signal> fanins) { return AddGate(Gate::kOr, fanins); }
  Signal Xor(absl::Span<const Signal> fanins) { return AddGate(Gate::kXor, fanins); }
  Signal Ite(Signal f, Signal g, Signal h) { return AddGate(Gate::kIte, {f, g, h}); }
  void AddOutput(Signal signal) { outputs_.push_back(signal.literal); }

  // The fields of hearth.v1.BddCircuit.
  uint32_t input_count() const { return input_count_; }
  const std::vector<Gate>& gates() const { return gates_; }
  const std::vector<uint32_t>& fanin_counts() const { return fanin_counts_; }
  const std::vector<uint32_t>& fanins() const { return fanins_; }
  const std::vector<uint32_t>& outputs() const { return outputs_; }

 private:
  Signal AddGate(Gate gate, absl::Span<const Signal> fanins);

  uint32_t input_count_;
  std::vector<Gate> gates_;
  std::vector<uint32_t> fanin_counts_;
  std::vector<uint32_t> fanins_;
  std::vector<uint32_t> outputs_;
};

// Sums of products, which can share their cubes.
class CubeList {
 public:
  // The literal that holds where `variable` has `value`.
  static uint32_t Literal(uint32_t variable, bool value) { return 2 * variable + (value ? 0 : 1); }

  // Adds the AND of the literals, and returns its position for AddOutput.
  uint32_t AddCube(absl::Span<const uint32_t> literals);
  // Adds an output that is the OR of the cubes.
  void AddOutput(absl::Span<const uint32_t> cubes);

  // The fields of hearth.v1.BddCubeList.
  const std::vector<uint32_t>& literal_counts() const { return literal_counts_; }
  const std::vector<uint32_t>& literals() const { return literals_; }
  const std::vector<uint32_t>& cube_counts() const { return cube_counts_; }
  const std::vector<uint32_t>& cubes() const { return cubes_; }

  bool operator==(const CubeList&) const = default;

 private:
  std::vector<uint32_t> literal_counts_;
  std::vector<uint32_t> literals_;
  std::vector<uint32_t> cube_counts_;
  std::vector<uint32_t> cubes_;
};

}  // namespace hearth
