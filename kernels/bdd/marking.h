// Finds the nodes under some roots, in waves, and lists them.
//
// A marking has a stamp above every `visit` so far, and the range of a value for each node above
// that. So nothing is cleared before or after, and it may be abandoned at any step.
#pragma once

#include "kernels/bdd/layout.h"

namespace hearth::kernels::bdd {

struct Marking {
  // 0 until the marking has begun.
  uint32_t stamp;
  // The part of the list whose children are being reached.
  uint32_t wave_begin;
  uint32_t wave_end;
  // The length of the list, which items claim from.
  uint32_t reached;
};

class Marker {
 public:
  HEARTH_FN Marker(Frame frame, Marking& marking, int list_region)
      : nodes_(frame.region<Node>(kNodeRegion)),
        list_(frame.region<NodeId>(list_region)),
        reached_(&marking.reached),
        stamp_(marking.stamp) {}

  HEARTH_FN void Reach(Edge edge) const {
    if (Mark(edge)) list_[Claim(*reached_)] = edge.node();
  }

  // Item i is at this position in the list, plus i.
  template <typename B>
  HEARTH_FN void ReachChildren(uint32_t position, const B& burst) const {
    NodeId ids[B::kItems];
    Edge children[B::kItems][2];
    uint32_t visits[B::kItems][2];
    const auto each_child = [&](auto f) {
      burst.Each([&](uint32_t k) {
        f(children[k][0], visits[k][0]);
        f(children[k][1], visits[k][1]);
      });
    };
    burst.Each([&](uint32_t k) { ids[k] = list_[position + burst[k]]; });
    burst.Each([&](uint32_t k) {
      children[k][0] = burst.Has(k) ? nodes_[ids[k]].low : Edge::False();
      children[k][1] = burst.Has(k) ? nodes_[ids[k]].high : Edge::False();
    });
    // Reading first spares a node with many parents as many atomics, which would queue.
    each_child([&](Edge child, uint32_t& visit) {
      visit = child.constant() ? stamp_ : AtomicLoad(nodes_[child.node()].visit);
    });
    each_child([&](Edge child, uint32_t& visit) {
      if (visit < stamp_) visit = AtomicMax(nodes_[child.node()].visit, stamp_);
    });
    uint32_t firsts = 0;
    each_child([&](Edge /*child*/, uint32_t visit) { firsts += visit < stamp_ ? 1 : 0; });
    uint32_t place = ClaimTogether(*reached_, firsts);
    each_child([&](Edge child, uint32_t visit) {
      if (visit < stamp_) list_[place++] = child.node();
    });
  }

 private:
  // Whether this thread is the first to reach the edge's node.
  HEARTH_FN bool Mark(Edge edge) const {
    return !edge.constant() && AtomicMax(nodes_[edge.node()].visit, stamp_) < stamp_;
  }

  Span<Node> nodes_;
  Span<NodeId> list_;
  uint32_t* reached_;
  uint32_t stamp_;
};

// Done when the marking has its stamp, and its list has room for this many roots.
HEARTH_OUTLINED_FN Step BeginMarking(Team team, Frame frame, Marking& marking, int list_region,
                                     Index roots);

// In a Once, after the roots have been reached.
HEARTH_FN inline void EndRoots(Marking& marking) { marking.wave_end = marking.reached; }

// Done when the list, of `wave_end` nodes, is complete.
HEARTH_OUTLINED_FN Step Spread(Team team, Frame frame, Marking& marking, int list_region);

}  // namespace hearth::kernels::bdd
