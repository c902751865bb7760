// A sequential design with large sets of states: the replacement list of an n-way cache, in which a
// hit exchanges a way with the one before it. Each of n registers holds the number of a way, at
// first its own. An input of i exchanges registers i and i + 1, if there are both.
#pragma once

#include <hearth/circuit.h>

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "client/formats/netlist.h"

namespace hearth::bench {

class ExchangeList {
 public:
  // At least two ways.
  explicit ExchangeList(uint32_t ways);

  formats::Netlist Netlist() const;

  // Relations has these variables: the input's bits, and then for each latch its present
  // value and its next.
  uint32_t input_count() const { return width_; }
  uint32_t latch_count() const { return ways_ * width_; }
  uint32_t variable_count() const { return input_count() + 2 * latch_count(); }
  std::vector<uint32_t> InputVariables() const;
  std::vector<uint32_t> PresentVariables() const;
  std::vector<uint32_t> NextVariables() const;

  // An output for each latch, which holds where its next value is right. A last one holds in the
  // initial state.
  Circuit Relations() const;

 private:
  bool Initial(uint32_t latch) const { return (latch / width_ >> latch % width_ & 1) != 0; }
  std::vector<Signal> AddNextState(Circuit& circuit, absl::Span<const Signal> latches) const;

  uint32_t ways_;
  uint32_t width_;  // Of a register, and of the input.
};

}  // namespace hearth::bench
