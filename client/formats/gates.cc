#include "client/formats/gates.h"

namespace hearth::formats {

Signal AddGate(Circuit& circuit, Circuit::Gate gate, absl::Span<const Signal> fanins) {
  if (gate == Circuit::Gate::kAnd) return circuit.And(fanins);
  if (gate == Circuit::Gate::kOr) return circuit.Or(fanins);
  if (gate == Circuit::Gate::kXor) return circuit.Xor(fanins);
  return circuit.Ite(fanins[0], fanins[1], fanins[2]);
}

FaninTable::FaninTable(const Circuit& circuit) : starts_(circuit.input_count() + 2, 0) {
  for (const uint32_t count : circuit.fanin_counts()) starts_.push_back(starts_.back() + count);
  fanins_.reserve(circuit.fanins().size());
  for (const uint32_t literal : circuit.fanins()) fanins_.push_back({literal});
}

uint32_t FaninTable::Add(absl::Span<const Signal> fanins) {
  fanins_.insert(fanins_.end(), fanins.begin(), fanins.end());
  starts_.push_back(fanins_.size());
  return size() - 1;
}

}  // namespace hearth::formats
