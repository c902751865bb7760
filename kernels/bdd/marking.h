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

  HEARTH_FN void ReachChildren(Index position) const {
    const Node& node = nodes_[list_[position]];
    const Edge low = node.low;
    const Edge high = node.high;
    const bool new_low = Mark(low);
    const bool new_high = Mark(high);
    if (!new_low && !new_high) return;
    const uint32_t first = Claim(*reached_, new_low && new_high);
    if (new_low) list_[first] = low.node();
    if (new_high) list_[first + (new_low ? 1 : 0)] = high.node();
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
