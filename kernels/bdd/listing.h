// The nodes under an instruction's functions, sorted by level, and folds over them from the bottom.
#pragma once

#include "kernels/bdd/marking.h"

namespace hearth::kernels::bdd {

struct Listing {
  enum class Stage : uint8_t {
    kCheck,
    kRoots,
    kSpread,
    kClearLevels,
    kCountLevels,
    kScan,
    kSort,
    kSorted,
  };
  HEARTH_FN uint32_t size() const { return marking.wave_end; }

  Stage stage;
  Marking marking;
  // A fold has yet to reach the positions before this.
  uint32_t unfolded;
};

// Done when operand 0 has been checked, and its nodes counted.
HEARTH_OUTLINED_FN Step FindNodes(Team team, Frame frame, Listing& listing);
// Done when they are sorted as well, from the top down.
HEARTH_OUTLINED_FN Step ListNodes(Team team, Frame frame, Listing& listing);

// A sorted listing. Each node's `visit` is the stamp plus its position.
class ListedNodes {
 public:
  HEARTH_FN ListedNodes(Frame frame, const Listing& listing)
      : nodes_(frame.region<Node>(kNodeRegion)),
        ids_(frame.region<const NodeId>(kByLevelRegion)),
        starts_(frame.region<const uint32_t>(kLevelStartRegion)),
        stamp_(listing.marking.stamp) {}

  HEARTH_FN NodeId id(Index position) const { return ids_[position]; }
  HEARTH_FN Node node(Index position) const { return nodes_[ids_[position]]; }
  // Of an edge that is no constant.
  HEARTH_FN Index PositionOf(Edge edge) const { return nodes_[edge.node()].visit - stamp_; }
  HEARTH_FN Level LevelOf(Edge edge) const { return nodes_[edge.node()].level; }
  // The level may be one past the last.
  HEARTH_FN uint32_t Start(Level level) const { return starts_[level]; }
  HEARTH_FN Level LevelAt(Index position) const { return nodes_[ids_[position]].level; }
  // Changes what PositionOf says of a node.
  HEARTH_FN void Renumber(NodeId id, Index position) const { nodes_[id].visit = stamp_ + position; }

 private:
  Span<Node> nodes_;
  Span<const NodeId> ids_;
  Span<const uint32_t> starts_;
  uint32_t stamp_;
};

// Calls level_pass(begin, end, then) for each level's positions, from the bottom up.
template <typename LevelPass>
HEARTH_FN Step EachLevelPass(Team team, Frame frame, Listing& listing, LevelPass level_pass) {
  const ListedNodes listed(frame, listing);
  const uint64_t started = team.now();
  while (listing.unfolded != 0) {
    const uint32_t end = listing.unfolded;
    const uint32_t begin = listed.Start(listed.LevelAt(end - 1));
    HEARTH_TRY(level_pass(begin, end, [&] { listing.unfolded = begin; }));
    if (StepIsOver(team, started)) return Step::kMore;
  }
  return Step::kDone;
}

// Calls f(position, node) for each node, after its children. Each costs `weight` ordinary items.
template <typename F>
HEARTH_FN Step FoldPass(Team team, Frame frame, Listing& listing, Index weight, F f) {
  const ListedNodes listed(frame, listing);
  return EachLevelPass(team, frame, listing, [&](uint32_t begin, uint32_t end, auto then) {
    return MapPass(
        team, frame, {end - begin, weight}, [&](Index i) { f(begin + i, listed.node(begin + i)); },
        then);
  });
}

}  // namespace hearth::kernels::bdd
