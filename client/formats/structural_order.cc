// No one way of walking a circuit suits adders, shifters and comparators alike. So several are
// tried, and the order with the fewest wires across it wins.
#include "client/formats/structural_order.h"

#include <algorithm>
#include <bitset>
#include <functional>
#include <utility>

#include "client/formats/gates.h"
#include "client/formats/interleaving.h"

namespace hearth::formats {
namespace {

using Order = std::vector<uint32_t>;
using Keys = std::vector<int32_t>;

// A node's support is counted with its variables folded into this many bits: exactly in a small
// circuit, and in linear time in any.
constexpr size_t kSupportBits = 256;
// In a sequential circuit, a signal with more readers is taken for a control, such as an enable.
// Putting what it controls beside it would part each register's bits from their sources.
constexpr uint32_t kMostDataReaders = 7;
// How many wires and levels judging an order may visit. Past it, the remaining roots have no say.
constexpr size_t kJudgingSteps = 1 << 20;

// The logic, with one more node for each latch that ties it to its next state.
struct Graph {
  explicit Graph(const Netlist& netlist)
      : variables(netlist.variable_count()), fanins(netlist.logic), ties(variables) {
    for (const auto* outputs : {&netlist.outputs, &netlist.bad_states, &netlist.constraints}) {
      for (const Netlist::Output& output : *outputs) roots.push_back(NodeOf(output.signal));
    }
    uint32_t variable = netlist.inputs.size();
    for (const Netlist::Latch& latch : netlist.latches) {
      roots.push_back(fanins.Add({latch.next, Circuit::Input(variable)}));
      ties[variable++] = roots.back();
    }
  }

  uint32_t variables;
  FaninTable fanins;
  std::vector<uint32_t> ties;  // For each variable. An input's is 0.
  std::vector<uint32_t> roots;
};

Keys Depths(const Graph& graph) {
  Keys depths(graph.fanins.size());
  for (uint32_t node = 0; node < depths.size(); ++node) {
    for (const Signal fanin : graph.fanins[node]) {
      depths[node] = std::max(depths[node], depths[NodeOf(fanin)] + 1);
    }
  }
  return depths;
}

Keys SupportSizes(const Graph& graph) {
  std::vector<std::bitset<kSupportBits>> supports(graph.fanins.size());
  for (uint32_t v = 0; v < graph.variables; ++v) supports[v + 1].set(v % kSupportBits);
  Keys sizes(supports.size());
  for (uint32_t node = 0; node < sizes.size(); ++node) {
    for (const Signal fanin : graph.fanins[node]) supports[node] |= supports[NodeOf(fanin)];
    sizes[node] = static_cast<int32_t>(supports[node].count());
  }
  return sizes;
}

std::vector<uint8_t> Controls(const Graph& graph) {
  std::vector<uint32_t> readers(graph.fanins.size());
  std::vector<uint8_t> controls(readers.size());
  for (uint32_t node = 0; node < readers.size(); ++node) {
    for (const Signal fanin : graph.fanins[node]) {
      if (++readers[NodeOf(fanin)] > kMostDataReaders) controls[NodeOf(fanin)] = 1;
    }
  }
  return controls;
}

std::vector<uint32_t> RootsByFallingKey(const Graph& graph, const Keys& keys) {
  std::vector<uint32_t> roots = graph.roots;
  std::ranges::stable_sort(roots, std::greater(), [&](uint32_t root) { return keys[root]; });
  return roots;
}

// Cuts a root's cone below each of its variables, and counts the signals that are known from one
// side of the cut alone and still needed on the other, in whichever direction has fewer.
class Judge {
 public:
  Judge(const Graph& graph, const Order& order)
      : graph_(graph), supports_(graph.fanins.size()), needs_(supports_.size()) {
    for (uint32_t level = 0; level < order.size(); ++level) {
      supports_[order[level] + 1] = {level, level};
    }
    for (uint32_t node = 0; node < supports_.size(); ++node) {
      for (const Signal fanin : graph.fanins[node]) supports_[node].Add(supports_[NodeOf(fanin)]);
    }
  }

  uint64_t Wires(absl::Span<const uint32_t> roots) {
    uint64_t wires = 0;
    for (size_t i = 0; i < roots.size() && steps_ < kJudgingSteps; ++i) wires += Wires(roots[i]);
    return wires;
  }

 private:
  struct Levels {
    bool empty() const { return top > bottom; }
    void Add(Levels other) { *this = {std::min(top, other.top), std::max(bottom, other.bottom)}; }

    uint32_t top = UINT32_MAX;
    uint32_t bottom = 0;
  };

  // What changes at a level, on the way down.
  struct Cut {
    int32_t downward = 0;
    int32_t upward = 0;
    bool in_support = false;
  };

  // Lists the root's cone, and sets `needs_` to the levels under each node's readers there.
  std::vector<uint32_t> Cone(uint32_t root) {
    std::vector<uint32_t> cone{root};
    needs_[root] = supports_[root];
    for (size_t i = 0; i < cone.size(); ++i) {
      for (const Signal fanin : graph_.fanins[cone[i]]) {
        ++steps_;
        const uint32_t source = NodeOf(fanin);
        if (supports_[source].empty()) continue;
        if (needs_[source].empty()) cone.push_back(source);
        needs_[source].Add(supports_[cone[i]]);
      }
    }
    return cone;
  }

  uint64_t Wires(uint32_t root) {
    const Levels whole = supports_[root];
    if (whole.empty()) return 0;
    // Charged alike for every order, so that all are judged by the same roots.
    steps_ += graph_.variables;
    std::vector<Cut> cuts(graph_.variables);
    for (const uint32_t node : Cone(root)) {
      const Levels support = supports_[node];
      const Levels need = std::exchange(needs_[node], {});
      ++cuts[support.bottom].downward;
      --cuts[need.bottom].downward;
      ++cuts[need.top].upward;
      --cuts[support.top].upward;
      if (node <= graph_.variables) cuts[support.top].in_support = true;
    }
    uint64_t wires = 0;
    int32_t downward = 0;
    int32_t upward = 0;
    for (uint32_t level = whole.top; level < whole.bottom; ++level) {
      downward += cuts[level].downward;
      upward += cuts[level].upward;
      if (cuts[level].in_support) wires += std::min(downward, upward);
    }
    return wires;
  }

  const Graph& graph_;
  std::vector<Levels> supports_;
  std::vector<Levels> needs_;
  size_t steps_ = 0;
};

}  // namespace

std::vector<uint32_t> StructuralOrder(const Netlist& netlist) {
  const Graph graph(netlist);
  const Keys shallow_first = Depths(graph);
  const Keys narrow_first = SupportSizes(graph);
  Keys deep_first(shallow_first.size());
  std::ranges::transform(shallow_first, deep_first.begin(), std::negate());
  const std::vector<uint32_t> deepest = RootsByFallingKey(graph, shallow_first);
  const std::vector<uint32_t> widest = RootsByFallingKey(graph, narrow_first);
  const std::vector<uint8_t> hubs =
      netlist.latches.empty() ? std::vector<uint8_t>(graph.fanins.size()) : Controls(graph);

  Order best;
  uint64_t fewest = UINT64_MAX;
  for (Walks walks :
       {Walks{deepest, narrow_first}, Walks{widest, narrow_first}, Walks{deepest, shallow_first},
        Walks{deepest, deep_first}, Walks{graph.roots, narrow_first}}) {
    walks.hubs = hubs;
    walks.sequels = graph.ties;
    Order order = Interleave(graph.fanins, graph.variables, walks);
    const uint64_t wires = Judge(graph, order).Wires(deepest);
    if (wires >= fewest) continue;
    fewest = wires;
    best = std::move(order);
  }
  return best;
}

}  // namespace hearth::formats
