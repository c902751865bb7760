#include "client/formats/cone.h"

#include <vector>

#include "client/formats/gates.h"

namespace hearth::formats {

Circuit Cone(const Circuit& logic, absl::Span<const Signal> roots) {
  const FaninTable fanins(logic);
  const uint32_t first_gate = logic.input_count() + 1;
  std::vector<bool> needed(fanins.size());
  for (const Signal root : roots) needed[NodeOf(root)] = true;
  for (uint32_t node = fanins.size() - 1; node >= first_gate; --node) {
    if (!needed[node]) continue;
    for (const Signal fanin : fanins[node]) needed[NodeOf(fanin)] = true;
  }

  Circuit cone(logic.input_count());
  std::vector<Signal> images(fanins.size());
  for (uint32_t i = 0; i < logic.input_count(); ++i) images[i + 1] = Circuit::Input(i);
  std::vector<Signal> operands;
  for (uint32_t node = first_gate; node < fanins.size(); ++node) {
    if (!needed[node]) continue;
    operands.clear();
    for (const Signal fanin : fanins[node]) operands.push_back(Translate(fanin, images));
    images[node] = AddGate(cone, logic.gates()[node - first_gate], operands);
  }
  for (const Signal root : roots) cone.AddOutput(Translate(root, images));
  return cone;
}

}  // namespace hearth::formats
