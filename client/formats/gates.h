// What every pass over a Circuit needs: its gates by number, and its signals under new numbers.
#pragma once

#include <hearth/circuit.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"

namespace hearth::formats {

// Node 0 is the constant, the inputs follow, and then the gates.
inline uint32_t NodeOf(Signal signal) { return signal.literal / 2; }
inline bool IsNegated(Signal signal) { return signal.literal % 2 != 0; }
inline Signal NegateIf(bool negate, Signal signal) { return negate ? !signal : signal; }

// What `signal` becomes when each node n becomes `images[n]`.
inline Signal Translate(Signal signal, absl::Span<const Signal> images) {
  return NegateIf(IsNegated(signal), images[NodeOf(signal)]);
}

Signal AddGate(Circuit& circuit, Circuit::Gate gate, absl::Span<const Signal> fanins);

// The fan-ins of each node.
class FaninTable {
 public:
  FaninTable() = default;
  explicit FaninTable(const Circuit& circuit);

  // Adds a node, and returns its number.
  uint32_t Add(absl::Span<const Signal> fanins);

  uint32_t size() const { return static_cast<uint32_t>(starts_.size() - 1); }
  absl::Span<const Signal> operator[](uint32_t node) const {
    return {fanins_.data() + starts_[node], starts_[node + 1] - starts_[node]};
  }

 private:
  std::vector<size_t> starts_{0};
  std::vector<Signal> fanins_;
};

}  // namespace hearth::formats
