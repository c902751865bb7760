// Finds or makes nodes, from any number of threads at once.
#pragma once

#include "kernels/bdd/layout.h"

namespace hearth::kernels::bdd {

// A slot is 0, or a node's id with bits of its hash in those that no id needs. They spare most
// probes a read of the node. A search starts at the first of four slots, which are read at once.
class UniqueTable {
 public:
  // The search for one node, which goes a read at a time so that several can go together.
  struct Probe {
    enum class State : uint8_t { kLook, kVerify, kMissing, kFound };
    HEARTH_FN bool open() const { return state < State::kMissing; }
    HEARTH_FN bool missing() const { return state == State::kMissing; }
    // Once it is found.
    HEARTH_FN Edge edge() const { return Edge::To(id) ^ negate; }

    Edge low;
    Edge high;
    uint32_t slot;
    uint32_t tag;
    // The node is known to have this id or a later one, if it exists.
    NodeId least;
    NodeId id;
    State state;
    bool negate;
  };

  // The largest table is cut short. It is at most two thirds full, and the others half.
  HEARTH_FN static uint32_t Slots(uint32_t bits) { return bits == 32 ? 3U << 30 : 1U << bits; }

  HEARTH_FN UniqueTable(Frame frame, uint32_t bits)
      : nodes_(frame.region<Node>(kNodeRegion)),
        slots_(frame.region<uint32_t>(kUniqueRegion)),
        header_(&frame.header<Header>()),
        size_(Slots(bits)),
        id_mask_(static_cast<uint32_t>((uint64_t{1} << Min(bits, 31)) - 1)) {}
  HEARTH_FN explicit UniqueTable(Frame frame)
      : UniqueTable(frame, frame.header<Header>().table_bits) {}

  // `if level's variable then high else low`. Each call may take one of the reserved nodes.
  HEARTH_FN Edge Make(Level level, Edge low, Edge high) const {
    Probe probe = Begin(level, low, high, 0);
    Search(level, probe);
    if (probe.missing()) {
      const NodeId id = 1 + Claim(header_->nodes);
      Confirm(level, probe, id, Offer(level, probe, id));
    }
    return probe.edge();
  }

  HEARTH_FN Probe Begin(Level level, Edge low, Edge high, NodeId least) const {
    const bool negate = low.negated();
    const uint64_t hash = Hash((low ^ negate).bits, (high ^ negate).bits, level);
    return {.low = low ^ negate,
            .high = high ^ negate,
            .slot = static_cast<uint32_t>((hash >> 32) * size_ >> 32) & ~3U,
            .tag = static_cast<uint32_t>(hash) & ~id_mask_,
            .least = least,
            .id = low.node(),
            .state = low == high ? Probe::State::kFound : Probe::State::kLook,
            .negate = negate};
  }

  // Takes a burst's probes on until none is open.
  template <typename B>
  HEARTH_FN void Search(Level level, const B& burst, Probe (&probes)[B::kItems]) const {
    SpinUntil(
        [&] {
          Quad fetched[B::kItems];
          burst.Each([&](uint32_t k) {
            if (probes[k].open()) PrefetchForCpu(Target(probes[k]));
          });
          burst.Each([&](uint32_t k) {
            fetched[k] = probes[k].open() ? LoadQuad(Target(probes[k])) : Quad{};
          });
          bool open = false;
          burst.Each([&](uint32_t k) {
            if (probes[k].open()) Digest(level, probes[k], fetched[k]);
            open = open || probes[k].open();
          });
          return !open;
        },
        /*relaxes=*/false);
  }

  // Takes ids for Offer, for all the lanes of a warp, and returns this one's first.
  HEARTH_FN NodeId TakeIds(uint32_t count) const {
    return 1 + ClaimTogether(header_->nodes, count);
  }

  // Makes a node that is missing, and returns what Confirm needs. Only that waits for memory.
  HEARTH_FN uint32_t Offer(Level level, const Probe& probe, NodeId id) const {
    StoreWhole(nodes_[id], {probe.low, probe.high, level, 0});
    return Publish(slots_[probe.slot], 0, probe.tag | id);
  }

  // Finds the node that was offered, or an equal one that another thread has just made.
  HEARTH_FN void Confirm(Level level, Probe& probe, NodeId id, uint32_t displaced) const {
    while (displaced != 0) {
      probe.state = Probe::State::kLook;
      Search(level, probe);
      if (!probe.missing()) {
        StoreWhole(nodes_[id], {});
        AtomicAdd(header_->wasted, 1);
        return;
      }
      displaced = Publish(slots_[probe.slot], 0, probe.tag | id);
    }
    probe.id = id;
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
  template <typename B>
  HEARTH_FN void Enter(const B& burst) const {
    Node nodes[B::kItems];
    Probe probes[B::kItems];
    uint32_t displaced[B::kItems];
    burst.Each([&](uint32_t k) { nodes[k] = nodes_[1 + burst[k]]; });
    burst.Each([&](uint32_t k) {
      probes[k] = Begin(nodes[k].level, nodes[k].low, burst.Has(k) ? nodes[k].high : nodes[k].low,
                        UINT32_MAX);
    });
    for (bool open = true; open;) {
      Search(0, burst, probes);
      burst.Each([&](uint32_t k) {
        const Probe& probe = probes[k];
        displaced[k] =
            probe.missing() ? CompareAndSwap(slots_[probe.slot], 0, probe.tag | (1 + burst[k])) : 0;
      });
      open = false;
      burst.Each([&](uint32_t k) {
        probes[k].state = displaced[k] == 0 ? Probe::State::kFound : Probe::State::kLook;
        open = open || displaced[k] != 0;
      });
    }
  }

 private:
  HEARTH_FN const Quad& Target(const Probe& probe) const {
    return probe.state == Probe::State::kVerify
               ? reinterpret_cast<const Quad&>(nodes_[probe.id])
               : reinterpret_cast<const Quad&>(slots_[probe.slot & ~3U]);
  }

  HEARTH_FN void Search(Level level, Probe& probe) const {
    SpinUntil(
        [&] {
          if (probe.open()) Digest(level, probe, LoadQuad(Target(probe)));
          return !probe.open();
        },
        /*relaxes=*/false);
  }

  HEARTH_FN void Digest(Level level, Probe& probe, Quad fetched) const {
    if (probe.state == Probe::State::kVerify) {
      const auto node = std::bit_cast<Node>(fetched);
      if (node.low == node.high) return;  // It is on its way.
      const bool equal = node.low == probe.low && node.high == probe.high && node.level == level;
      probe.state = equal ? Probe::State::kFound : Probe::State::kLook;
      probe.slot = Next(probe.slot);
      return;
    }
    // The first slot from here on that is empty or may be the node's.
    uint32_t stop = 4;
    uint32_t found = 0;
    HEARTH_UNROLL
    for (uint32_t i = 4; i-- != 0;) {
      const auto entry = static_cast<uint32_t>((i < 2 ? fetched.low : fetched.high) >> i % 2 * 32);
      const bool likely = (entry & ~id_mask_) == probe.tag && (entry & id_mask_) >= probe.least;
      if (i < probe.slot % 4 || (entry != 0 && !likely)) continue;
      stop = i;
      found = entry;
    }
    probe.slot = stop == 4 ? Next(probe.slot | 3) : (probe.slot & ~3U) + stop;
    probe.id = found & id_mask_;
    if (stop != 4) probe.state = found == 0 ? Probe::State::kMissing : Probe::State::kVerify;
  }

  HEARTH_FN uint32_t Next(uint32_t slot) const { return slot + 1 == size_ ? 0 : slot + 1; }

  Span<Node> nodes_;
  Span<uint32_t> slots_;
  Header* header_;
  uint32_t size_;
  uint32_t id_mask_;
};

// Done when the table is built, and has room for `more` nodes or for the most that there can be. It
// may be abandoned at any step. `cleared` is the caller's state, and starts as false.
HEARTH_OUTLINED_FN Step ReserveTable(Team team, Frame frame, bool& cleared, Index more);

// Done when there is memory for this many nodes in all.
HEARTH_FN inline Step ReserveIds(Team team, Frame frame, Index nodes) {
  if (nodes > kMaxIds) return Fail(team, frame, Error::kTooLarge);
  if (nodes < frame.region<Node>(kNodeRegion).size()) return Step::kDone;
  // Up to here memory is cheaper than asking for it.
  constexpr Index kCheapNodes = Index{1} << 17;
  const Index ample = team.tuning().tiny ? 0 : Min(8 * nodes, kCheapNodes);
  return Reserve<Node>(team, frame, kNodeRegion, Max(1 + nodes, ample));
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
