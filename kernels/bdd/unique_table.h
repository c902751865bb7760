// Finds or makes nodes, from any number of threads at once.
#pragma once

#include "kernels/bdd/layout.h"

namespace hearth::kernels::bdd {

// A slot is 0, or a node's id with bits of its hash in those that no id needs. They spare most
// probes a read of the node.
class UniqueTable {
 public:
  // The search for one node. It goes Begin, Peek, Find and, if that fails, Insert.
  struct Probe {
    Edge low;
    Edge high;
    uint32_t slot;
    uint32_t tag;
    // What the slot held.
    uint32_t entry;
    bool negate;
  };

  // The largest table is cut short. It is at most two thirds full, and the others half.
  HEARTH_FN static uint32_t Slots(uint32_t bits) { return bits == 32 ? 3U << 30 : 1U << bits; }

  HEARTH_FN UniqueTable(Frame frame, uint32_t bits)
      : nodes_(frame.region<Node>(kNodeRegion)),
        slots_(frame.region<uint32_t>(kUniqueRegion)),
        count_(&frame.header<Header>().nodes),
        size_(Slots(bits)),
        id_mask_(static_cast<uint32_t>((uint64_t{1} << Min(bits, 31)) - 1)) {}
  HEARTH_FN explicit UniqueTable(Frame frame)
      : UniqueTable(frame, frame.header<Header>().table_bits) {}

  // `if level's variable then high else low`. Each call may take one of the reserved nodes.
  HEARTH_FN Edge Make(Level level, Edge low, Edge high) const {
    if (low == high) return low;
    Probe probe = Begin(level, low, high);
    Peek(probe);
    NodeId id = Find(level, probe);
    if (id == 0) id = Insert(level, probe, 1 + Claim(*count_));
    return Edge::To(id) ^ probe.negate;
  }

  // The edges differ.
  HEARTH_FN Probe Begin(Level level, Edge low, Edge high) const {
    const bool negate = low.negated();
    const uint64_t hash = Hash((low ^ negate).bits, (high ^ negate).bits, level);
    return {.low = low ^ negate,
            .high = high ^ negate,
            .slot = static_cast<uint32_t>((hash >> 32) * size_ >> 32),
            .tag = static_cast<uint32_t>(hash) & ~id_mask_,
            .negate = negate};
  }

  HEARTH_FN void Peek(Probe& probe) const { probe.entry = LoadPublished(slots_[probe.slot]); }

  // Goes on to the node, or to an empty slot, for which it returns 0.
  HEARTH_FN NodeId Find(Level level, Probe& probe) const {
    for (; probe.entry != 0; Peek(probe)) {
      if ((probe.entry & ~id_mask_) == probe.tag) {
        const Node found = Read(probe.entry & id_mask_);
        if (found.low == probe.low && found.high == probe.high && found.level == level) break;
      }
      probe.slot = Next(probe.slot);
    }
    return probe.entry & id_mask_;
  }

  // Takes ids for Insert, for all the lanes of a warp, and returns this one's first.
  HEARTH_FN NodeId TakeIds(uint32_t count) const { return 1 + ClaimTogether(*count_, count); }

  // Returns the new id, unless another thread has just made the node.
  HEARTH_FN NodeId Insert(Level level, Probe& probe, NodeId id) const {
    Offer(level, probe, id);
    return Confirm(level, probe, id);
  }

  // The two halves of Insert, of which only the second waits for memory.
  HEARTH_FN void Offer(Level level, Probe& probe, NodeId id) const {
    StoreWhole(nodes_[id], {probe.low, probe.high, level, 0});
    probe.entry = Publish(slots_[probe.slot], 0, probe.tag | id);
  }
  HEARTH_FN NodeId Confirm(Level level, Probe& probe, NodeId id) const {
    while (probe.entry != 0) {
      if (const NodeId found = Find(level, probe); found != 0) {
        StoreWhole(nodes_[id], {});
        return found;
      }
      probe.entry = Publish(slots_[probe.slot], 0, probe.tag | id);
    }
    return id;
  }

  // A node that may have been made since the last barrier.
  HEARTH_FN Node Read(NodeId id) const {
    Node node;
    SpinUntil([&] {
      node = LoadWhole(nodes_[id]);
      return node.low != node.high;
    });
    return node;
  }

  // Enters a burst of the nodes, which are known to be absent. Item i is node i + 1.
  HEARTH_FN void Enter(const Burst& burst) const {
    Probe probes[Burst::kItems];
    burst.Each([&](uint32_t k) {
      const Node node = nodes_[1 + burst[k]];
      probes[k] = Begin(node.level, node.low, node.high);
      probes[k].tag |= 1 + burst[k];
      Prefetch(probes[k]);
    });
    burst.Each([&](uint32_t k) {
      Probe& probe = probes[k];
      if (probe.low != probe.high) probe.entry = CompareAndSwap(slots_[probe.slot], 0, probe.tag);
    });
    burst.Each([&](uint32_t k) {
      for (Probe& probe = probes[k]; probe.entry != 0;) {
        probe.slot = Next(probe.slot);
        probe.entry = CompareAndSwap(slots_[probe.slot], 0, probe.tag);
      }
    });
  }

  HEARTH_FN void Prefetch(const Probe& probe) const { PrefetchForCpu(slots_[probe.slot]); }

 private:
  HEARTH_FN uint32_t Next(uint32_t slot) const { return slot + 1 == size_ ? 0 : slot + 1; }

  Span<Node> nodes_;
  Span<uint32_t> slots_;
  uint32_t* count_;
  uint32_t size_;
  uint32_t id_mask_;
};

// Done when the table is built, and has room for `more` nodes or for the most that there can be. It
// may be abandoned at any step. `cleared` is the caller's state, and starts as false.
HEARTH_OUTLINED_FN Step ReserveTable(Team team, Frame frame, bool& cleared, Index more);

// Done when there is memory for this many nodes in all.
HEARTH_FN inline Step ReserveIds(Team team, Frame frame, Index nodes) {
  if (nodes > kMaxIds) return Fail(team, frame, Error::kTooLarge);
  return Reserve<Node>(team, frame, kNodeRegion, 1 + nodes);
}

// In a Once: whether ReserveNodes would have nothing to do.
HEARTH_FN inline bool HasRoom(Frame frame, Index more) {
  const Header& header = frame.header<Header>();
  const Index nodes = header.nodes + more;
  return nodes <= kMaxIds && 2 * nodes <= (Index{1} << header.table_bits) &&
         header.table_bits != 0 && nodes < frame.region<Node>(kNodeRegion).size();
}

// Reserves the table and the memory for `more` nodes, and calls `then` in a Once.
template <typename Then>
HEARTH_FN Step ReserveNodes(Team team, Frame frame, bool& cleared, Index more, Then then) {
  HEARTH_TRY(ReserveTable(team, frame, cleared, more));
  HEARTH_TRY(ReserveIds(team, frame, frame.header<Header>().nodes + more));
  team.Once(then);
  return Step::kDone;
}

}  // namespace hearth::kernels::bdd
