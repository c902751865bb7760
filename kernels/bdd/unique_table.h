// Finds or makes nodes, from any number of threads at once.
#pragma once

#include <bit>

#include "kernels/bdd/layout.h"

namespace hearth::kernels::bdd {

// A slot is 0, or a node's id with bits of its hash in those that no id needs. They spare most
// probes a read of the node.
class UniqueTable {
 public:
  HEARTH_FN UniqueTable(Frame frame, uint32_t bits)
      : nodes_(frame.region<Node>(kNodeRegion)),
        slots_(frame.region<uint32_t>(kUniqueRegion)),
        count_(&frame.header<Header>().nodes),
        shift_(64 - bits),
        mask_(static_cast<uint32_t>((uint64_t{1} << bits) - 1)) {}
  HEARTH_FN explicit UniqueTable(Frame frame)
      : UniqueTable(frame, frame.header<Header>().table_bits) {}

  // `if level's variable then high else low`. Each call may take one of the reserved nodes.
  HEARTH_FN Edge Make(Level level, Edge low, Edge high) const {
    if (low == high) return low;
    const bool negate = low.negated();
    return Edge::To(FindOrInsert({low ^ negate, high ^ negate, level, 0})) ^ negate;
  }

  // Enters a node that is known to be absent.
  HEARTH_FN void Enter(NodeId id) const {
    const Node node = nodes_[id];
    if (node.low == node.high) return;
    const uint64_t hash = Hash(node.low.bits, node.high.bits, node.level);
    uint32_t slot = Home(hash);
    while (CompareAndSwap(slots_[slot], 0, Tag(hash) | id) != 0) slot = (slot + 1) & mask_;
  }

 private:
  HEARTH_FN uint32_t Home(uint64_t hash) const { return static_cast<uint32_t>(hash >> shift_); }
  HEARTH_FN uint32_t Tag(uint64_t hash) const { return static_cast<uint32_t>(hash) & ~mask_; }

  // Probes from `slot` to the wanted node, or to an empty slot, for which it returns 0.
  HEARTH_FN NodeId Find(const Node& wanted, uint32_t tag, uint32_t& slot) const {
    for (;; slot = (slot + 1) & mask_) {
      const uint32_t entry = LoadPublished(slots_[slot]);
      if (entry == 0) return 0;
      if ((entry & ~mask_) != tag) continue;
      const auto found =
          std::bit_cast<Node>(LoadUncached(reinterpret_cast<const Quad&>(nodes_[entry & mask_])));
      if (found.low == wanted.low && found.high == wanted.high && found.level == wanted.level) {
        return entry & mask_;
      }
    }
  }

  HEARTH_FN NodeId FindOrInsert(const Node& wanted) const {
    const uint64_t hash = Hash(wanted.low.bits, wanted.high.bits, wanted.level);
    uint32_t slot = Home(hash);
    if (const NodeId found = Find(wanted, Tag(hash), slot); found != 0) return found;

    const NodeId made = 1 + Claim(*count_);
    nodes_[made] = wanted;
    while (Publish(slots_[slot], 0, Tag(hash) | made) != 0) {
      if (const NodeId found = Find(wanted, Tag(hash), slot); found != 0) {
        nodes_[made] = {};
        return found;
      }
    }
    return made;
  }

  Span<Node> nodes_;
  Span<uint32_t> slots_;
  uint32_t* count_;
  uint32_t shift_;
  uint32_t mask_;
};

// Done when the table is built and has room for `more` nodes. It may be abandoned at any step.
// `cleared` is the caller's state, and starts as false.
HEARTH_OUTLINED_FN Step ReserveTable(Team team, Frame frame, bool& cleared, Index more);

// Reserves the table and the memory for `more` nodes, and calls `then` in a Once.
template <typename Then>
HEARTH_FN Step ReserveNodes(Team team, Frame frame, bool& cleared, Index more, Then then) {
  HEARTH_TRY(ReserveTable(team, frame, cleared, more));
  HEARTH_TRY(Reserve<Node>(team, frame, kNodeRegion, 1 + frame.header<Header>().nodes + more));
  team.Once(then);
  return Step::kDone;
}

}  // namespace hearth::kernels::bdd
