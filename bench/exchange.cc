#include "bench/exchange.h"

#include <algorithm>
#include <bit>

#include "absl/strings/str_cat.h"

namespace hearth::bench {
namespace {

// Holds where `bits`, lowest first, spell `value`.
Signal Is(Circuit& circuit, absl::Span<const Signal> bits, uint32_t value) {
  std::vector<Signal> literals;
  for (const Signal bit : bits) {
    literals.push_back(value % 2 == 1 ? bit : !bit);
    value /= 2;
  }
  return circuit.And(literals);
}

std::vector<uint32_t> Sequence(uint32_t first, uint32_t count, uint32_t stride) {
  std::vector<uint32_t> numbers(count);
  for (uint32_t i = 0; i < count; ++i) numbers[i] = first + i * stride;
  return numbers;
}

std::vector<Signal> Signals(const std::vector<uint32_t>& variables) {
  std::vector<Signal> signals(variables.size());
  std::ranges::transform(variables, signals.begin(), Circuit::Input);
  return signals;
}

}  // namespace

ExchangeList::ExchangeList(uint32_t ways) : ways_(ways), width_(std::bit_width(ways - 1)) {}

std::vector<uint32_t> ExchangeList::InputVariables() const { return Sequence(0, input_count(), 1); }

std::vector<uint32_t> ExchangeList::PresentVariables() const {
  return Sequence(input_count(), latch_count(), 2);
}

std::vector<uint32_t> ExchangeList::NextVariables() const {
  return Sequence(input_count() + 1, latch_count(), 2);
}

std::vector<Signal> ExchangeList::AddNextState(Circuit& circuit,
                                               absl::Span<const Signal> latches) const {
  std::vector<Signal> next(latches.begin(), latches.end());
  for (uint32_t way = 0; way + 1 < ways_; ++way) {
    const Signal hit = Is(circuit, Signals(InputVariables()), way);
    for (uint32_t latch = way * width_; latch < (way + 1) * width_; ++latch) {
      next[latch] = circuit.Ite(hit, latches[latch + width_], next[latch]);
      next[latch + width_] = circuit.Ite(hit, latches[latch], next[latch + width_]);
    }
  }
  return next;
}

formats::Netlist ExchangeList::Netlist() const {
  formats::Netlist netlist{.logic = Circuit(input_count() + latch_count())};
  for (uint32_t bit = 0; bit < input_count(); ++bit) {
    netlist.inputs.push_back(absl::StrCat("hit", bit));
  }
  const std::vector<Signal> next =
      AddNextState(netlist.logic, Signals(Sequence(input_count(), latch_count(), 1)));
  for (uint32_t latch = 0; latch < latch_count(); ++latch) {
    using enum formats::Netlist::Initial;
    netlist.latches.push_back({absl::StrCat("way", latch / width_, "_", latch % width_),
                               next[latch], Initial(latch) ? kOne : kZero});
  }
  return netlist;
}

Circuit ExchangeList::Relations() const {
  Circuit circuit(variable_count());
  const std::vector<Signal> present = Signals(PresentVariables());
  const std::vector<Signal> next = Signals(NextVariables());
  const std::vector<Signal> values = AddNextState(circuit, present);
  std::vector<Signal> initial;
  for (uint32_t latch = 0; latch < latch_count(); ++latch) {
    circuit.AddOutput(!circuit.Xor({values[latch], next[latch]}));
    initial.push_back(Initial(latch) ? present[latch] : !present[latch]);
  }
  circuit.AddOutput(circuit.And(initial));
  return circuit;
}

}  // namespace hearth::bench
