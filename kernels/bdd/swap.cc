#include "kernels/bdd/swap.h"

#include "kernels/bdd/request.h"
#include "kernels/bdd/unique_table.h"

namespace hearth::kernels::bdd {
namespace {

// A slot of the table of the upper label's nodes. Each node that stays, and each that a mover
// wants, offers an id for its pair of edges, and the least wins: the existing node's, if there is
// one.
struct alignas(16) Rival {
  uint64_t edges;
  uint32_t id_complement;
};

// A node that moves. Each of its new children is an edge or, if `wanted`, an edge to a slot.
struct alignas(16) Mover {
  NodeId id;
  Edge children[2];
  bool wanted[2];
};

HEARTH_FN Index RivalSlots(const Swapper& swapper) {
  return BitCeil(3 * Index{swapper.upper_count});
}

HEARTH_FN Index MostMembers(const Swapper& swapper) {
  return 3 * Index{swapper.upper_count} + swapper.lower_count;
}

class SwapView {
 public:
  HEARTH_FN SwapView(Frame frame, Swapper& swapper)
      : swapper_(&swapper),
        nodes_(frame.region<Node>(kNodeRegion)),
        references_(frame.region<uint32_t>(kUniqueRegion)),
        members_(frame.region<NodeId>(kMemberRegion)),
        movers_(frame.region<Mover>(kMoverRegion)),
        rivals_(frame.region<Rival>(kRivalRegion).Slice(swapper.rivals_used, RivalSlots(swapper))),
        upper_(swapper.upper),
        lower_(swapper.lower),
        first_id_(1 + frame.header<Header>().nodes),
        new_upper_(swapper.members_used),
        new_lower_(new_upper_ + 2 * swapper.upper_count) {}

  // Sorts an upper node into those that stay and those that move.
  HEARTH_FN void Sort(uint32_t member) const {
    const NodeId id = members_[member];
    const Node node = nodes_[id];
    const Node low = NodeOf(nodes_, node.low);
    const Node high = NodeOf(nodes_, node.high);
    const bool moves = low.level == lower_ || high.level == lower_;
    const uint32_t rank = Claim(moves ? swapper_->new_lower_count : swapper_->new_upper_count);
    members_[(moves ? new_lower_ : new_upper_) + rank] = id;
    if (!moves) {
      Offer(node.low, node.high, id);
      return;
    }
    Count(node.low, -1);
    Count(node.high, -1);
    Mover mover{.id = id};
    HEARTH_UNROLL
    for (int side = 0; side < 2; ++side) {
      const Edge if_low = low.level == lower_ ? low.Child(node.low, side != 0) : node.low;
      const Edge if_high = high.level == lower_ ? high.Child(node.high, side != 0) : node.high;
      const bool negate = if_low.negated();
      mover.wanted[side] = if_low != if_high;
      mover.children[side] =
          if_low == if_high
              ? if_low
              : Edge::To(Offer(if_low ^ negate, if_high ^ negate, NewId(rank, side))) ^ negate;
    }
    movers_[rank] = mover;
  }

  // Gives a mover its children, and makes those whose ids it has won.
  HEARTH_FN void Move(uint32_t rank) const {
    Mover mover = movers_[rank];
    bool won[2] = {};
    HEARTH_UNROLL
    for (int side = 0; side < 2; ++side) {
      Edge& child = mover.children[side];
      if (mover.wanted[side]) {
        const Rival rival = rivals_[child.node()];
        child = Edge::To(~rival.id_complement) ^ child.negated();
        won[side] = child.node() == NewId(rank, side);
        if (won[side]) {
          Link(child.node(), upper_, {static_cast<uint32_t>(rival.edges)},
               {static_cast<uint32_t>(rival.edges >> 32)});
        }
      }
    }
    Link(mover.id, lower_, mover.children[0], mover.children[1]);
    if (!won[0] && !won[1]) return;
    const uint32_t first = new_upper_ + Claim(swapper_->new_upper_count, won[0] && won[1]);
    if (won[0]) members_[first] = NewId(rank, 0);
    if (won[1]) members_[first + (won[0] ? 1 : 0)] = NewId(rank, 1);
  }

  // Lists a lower node again, unless it has died.
  HEARTH_FN void Keep(uint32_t member) const {
    const NodeId id = members_[member];
    const Node node = nodes_[id];
    if (references_[id] != 0) {
      members_[new_lower_ + Claim(swapper_->new_lower_count)] = id;
      return;
    }
    Count(node.low, -1);
    Count(node.high, -1);
    nodes_[id] = {};
  }

 private:
  HEARTH_FN NodeId NewId(uint32_t mover, int side) const { return first_id_ + 2 * mover + side; }

  HEARTH_FN void Count(Edge edge, int change) const {
    if (!edge.constant()) AtomicAdd(references_[edge.node()], change);
  }

  HEARTH_FN void Link(NodeId id, Level label, Edge low, Edge high) const {
    nodes_[id] = {low, high, label, 0};
    Count(low, 1);
    Count(high, 1);
  }

  // Returns the slot.
  HEARTH_FN uint32_t Offer(Edge low, Edge high, NodeId id) const {
    const uint64_t edges = uint64_t{high.bits} << 32 | low.bits;
    for (auto slot = static_cast<uint32_t>(Hash(low.bits, high.bits, 0));; ++slot) {
      slot &= rivals_.size() - 1;
      const uint64_t found = CompareAndSwap(rivals_[slot].edges, 0, edges);
      if (found != 0 && found != edges) continue;
      AtomicMax(rivals_[slot].id_complement, ~id);
      return slot;
    }
  }

  Swapper* swapper_;
  Span<Node> nodes_;
  Span<uint32_t> references_;
  Span<NodeId> members_;
  Span<Mover> movers_;
  Span<Rival> rivals_;
  Level upper_;
  Level lower_;
  NodeId first_id_;
  // Where the new lists begin.
  uint32_t new_upper_;
  uint32_t new_lower_;
};

// The lists' array holds all the live nodes and any one swap. More makes collections rarer.
HEARTH_FN Index MembersFor(Team team, const Swapper& swapper) {
  const Index least = 4 * Index{swapper.live};
  if (swapper.frugal || team.tuning().tiny) return least;
  return Max(least, Min<Index>(Index{64} * swapper.live, Index{1} << 24));
}

// Counts the references to each node, and lists the nodes by label. They have just been collected.
HEARTH_FN Step ListMembers(Team team, Frame frame, Swapper& swapper, const LiveValues& values) {
  const Index live = swapper.live;
  const Index size = MembersFor(team, swapper);
  if (size > UINT32_MAX) return Fail(team, frame, Error::kTooLarge);
  HEARTH_TRY(Reserve<NodeId>(team, frame, kMemberRegion, size));
  HEARTH_TRY(Reserve<uint32_t>(team, frame, kUniqueRegion, 1 + live));
  const Span<uint32_t> references = frame.region<uint32_t>(kUniqueRegion);
  if (swapper.stage == Swapper::Stage::kClearReferences) {
    // Swaps take fewer ids than they take of the lists' array, and the region gains only zeros.
    HEARTH_TRY(ClearPass(team, frame,
                         references.First(Min(references.size(), WholeQuads(1 + live + size))),
                         [&] { swapper.stage = Swapper::Stage::kPlaceLists; }));
  }
  const Span<Layer> layers = frame.region<Layer>(kLayerRegion);
  if (swapper.stage == Swapper::Stage::kPlaceLists) {
    // Each list is filled from its end.
    HEARTH_TRY(ScanPass(
        team, frame, VariableCount(frame), [&](Index label) { return layers[label].count; },
        [&](Index label, Index before, Index own) { layers[label].begin = before + own; },
        [&](Index /*total*/) { swapper.stage = Swapper::Stage::kFillLists; }));
  }
  const Span<const Node> nodes = frame.region<const Node>(kNodeRegion);
  const Span<NodeId> members = frame.region<NodeId>(kMemberRegion);
  const Span<members::Entry> handles = members::HandleTable(frame).entries();
  const auto count = [&](Edge edge) {
    if (!edge.constant()) AtomicAdd(references[edge.node()], 1);
  };
  const auto fill = [&](Index i) {
    if (i < live) {
      const Node node = nodes[1 + i];
      members[AtomicAdd(layers[node.level].begin, ~0U) - 1] = 1 + i;
      count(node.low);
      count(node.high);
    } else if (i - live >= handles.size()) {
      count(values.edges[i - live - handles.size()]);
    } else if (handles[i - live].owner != 0) {
      count({handles[i - live].value});
    }
  };
  return MapPass(team, frame, live + handles.size() + values.edges.size(), fill, [&] {
    swapper.members = size;
    swapper.members_used = live;
    BeginSwap(frame, swapper, swapper.upper, swapper.lower);
  });
}

HEARTH_FN Step ClearRivals(Team team, Frame frame, Swapper& swapper) {
  // Enough for many small swaps, and little enough to stay in the cache.
  constexpr Index kRoomyTable = Index{1} << 17;
  const Index slots = RivalSlots(swapper);
  if (slots > kMaxIds) return Fail(team, frame, Error::kTooLarge);
  const bool least = swapper.frugal || team.tuning().tiny;
  const Index size =
      least ? slots : Max(slots, Min(BitCeil(16 * Index{swapper.live}), kRoomyTable));
  HEARTH_TRY(Reserve<Rival>(team, frame, kRivalRegion, size));
  return ClearPass(team, frame, frame.region<Rival>(kRivalRegion).First(size), [&] {
    swapper.rivals = size;
    swapper.rivals_used = 0;
    swapper.stage = Swapper::Stage::kSplit;
  });
}

}  // namespace

HEARTH_FN void BeginSwap(Frame frame, Swapper& swapper, Level upper, Level lower) {
  const Span<Layer> layers = frame.region<Layer>(kLayerRegion);
  const Layer upper_layer = layers[upper];
  const Layer lower_layer = layers[lower];
  swapper.upper = upper;
  swapper.lower = lower;
  swapper.upper_begin = upper_layer.begin;
  swapper.upper_count = upper_layer.count;
  swapper.lower_begin = lower_layer.begin;
  swapper.lower_count = lower_layer.count;
  swapper.new_upper_count = swapper.new_lower_count = 0;
  swapper.stage =
      swapper.members_used + MostMembers(swapper) > swapper.members ? Swapper::Stage::kCollect
      : swapper.rivals_used + RivalSlots(swapper) > swapper.rivals  ? Swapper::Stage::kClearRivals
                                                                    : Swapper::Stage::kSplit;
}

HEARTH_FN Step PrepareSwap(Team team, Frame frame, Swapper& swapper, Collection& collection,
                           const LiveValues& values) {
  if (swapper.stage == Swapper::Stage::kCollect) {
    team.Once([&] {
      if (swapper.littered) RequestCollection(frame, collection, /*trims=*/swapper.frugal);
      swapper.littered = false;
      swapper.stage = Swapper::Stage::kClearReferences;
    });
    return Step::kMore;
  }
  if (swapper.stage < Swapper::Stage::kClearRivals) {
    HEARTH_TRY(ListMembers(team, frame, swapper, values));
  }
  if (swapper.stage == Swapper::Stage::kClearRivals) HEARTH_TRY(ClearRivals(team, frame, swapper));
  if (swapper.stage != Swapper::Stage::kSplit) return Step::kDone;
  const Index ids = frame.header<Header>().nodes + 2 * Index{swapper.upper_count};
  HEARTH_TRY(Reserve<Mover>(team, frame, kMoverRegion, swapper.upper_count));
  HEARTH_TRY(ReserveIds(team, frame, ids));
  return Reserve<uint32_t>(team, frame, kUniqueRegion, 1 + ids);
}

HEARTH_FN void RunSwapItems(Team team, Frame frame, Swapper& swapper, Index begin, Index end) {
  const SwapView view(frame, swapper);
  if (swapper.stage == Swapper::Stage::kSplit) {
    const uint32_t first = swapper.upper_begin + begin;
    ForEach(team, end - begin, [&](Index i) { view.Sort(first + i); });
    return;
  }
  const uint32_t movers = swapper.movers;
  const uint32_t lower_begin = swapper.lower_begin;
  ForEach(team, end - begin, [&](Index offset) {
    const Index i = begin + offset;
    if (i < movers) {
      view.Move(i);
    } else {
      view.Keep(lower_begin + (i - movers));
    }
  });
}

HEARTH_FN bool EndSwapPass(Frame frame, Swapper& swapper) {
  const Swapper was = swapper;
  if (was.stage == Swapper::Stage::kSplit && was.new_lower_count != 0) {
    swapper.movers = was.new_lower_count;
    swapper.stage = Swapper::Stage::kRelink;
    return false;
  }
  swapper.rivals_used = was.rivals_used + RivalSlots(was);
  if (was.stage == Swapper::Stage::kSplit) return true;  // With no mover, the old lists stand.
  const Span<Layer> layers = frame.region<Layer>(kLayerRegion);
  const uint32_t new_lower = was.members_used + 2 * was.upper_count;
  layers[was.upper].begin = was.members_used;
  layers[was.upper].count = was.new_upper_count;
  layers[was.lower].begin = new_lower;
  layers[was.lower].count = was.new_lower_count;
  swapper.members_used = new_lower + was.new_lower_count;
  swapper.live =
      was.live + was.new_upper_count + was.new_lower_count - was.upper_count - was.lower_count;
  swapper.littered = true;
  frame.header<Header>().nodes += 2 * was.movers;
  return true;
}

}  // namespace hearth::kernels::bdd
