#include "client/formats/structural_order.h"

#include <algorithm>

#include "client/formats/gates.h"

namespace hearth::formats {

std::vector<uint32_t> StructuralOrder(const Netlist& netlist) {
  const FaninTable fanins(netlist.logic);
  std::vector<uint32_t> depths(fanins.size());
  for (uint32_t node = 0; node < fanins.size(); ++node) {
    for (const Signal fanin : fanins[node]) {
      depths[node] = std::max(depths[node], depths[NodeOf(fanin)] + 1);
    }
  }
  std::vector<uint32_t> stack;
  for (uint32_t v = netlist.variable_count(); v > 0; --v) stack.push_back(v);
  for (const Netlist::Latch& latch : netlist.latches) stack.push_back(NodeOf(latch.next));
  for (const auto* outputs : {&netlist.outputs, &netlist.bad_states, &netlist.constraints}) {
    for (const Netlist::Output& output : *outputs) stack.push_back(NodeOf(output.signal));
  }
  const auto depth = [&](uint32_t node) { return depths[node]; };
  std::ranges::stable_sort(stack, {}, depth);
  std::vector<bool> seen(fanins.size());
  std::vector<uint32_t> order;
  while (!stack.empty()) {
    const uint32_t node = stack.back();
    stack.pop_back();
    if (seen[node]) continue;
    seen[node] = true;
    if (node > 0 && node <= netlist.variable_count()) order.push_back(node - 1);
    for (const Signal fanin : fanins[node]) stack.push_back(NodeOf(fanin));
    std::ranges::stable_sort(stack.end() - fanins[node].size(), stack.end(), {}, depth);
  }
  return order;
}

}  // namespace hearth::formats
