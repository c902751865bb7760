#include <hearth/circuit.h>

namespace hearth {

Signal Circuit::AddGate(Gate gate, absl::Span<const Signal> fanins) {
  gates_.push_back(gate);
  fanin_counts_.push_back(static_cast<uint32_t>(fanins.size()));
  for (const Signal fanin : fanins) fanins_.push_back(fanin.literal);
  return {2 * (input_count_ + static_cast<uint32_t>(gates_.size()))};
}

uint32_t CubeList::AddCube(absl::Span<const uint32_t> literals) {
  literal_counts_.push_back(static_cast<uint32_t>(literals.size()));
  literals_.insert(literals_.end(), literals.begin(), literals.end());
  return static_cast<uint32_t>(literal_counts_.size() - 1);
}

void CubeList::AddOutput(absl::Span<const uint32_t> cubes) {
  cube_counts_.push_back(static_cast<uint32_t>(cubes.size()));
  cubes_.insert(cubes_.end(), cubes.begin(), cubes.end());
}

}  // namespace hearth
