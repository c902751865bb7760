// Swaps two neighbouring levels in place, so that every id keeps its function.
//
// While the order is changing, a node's `level` is a **label**: the level that its variable had at
// the start. Each label has a layer, which lists its nodes, and the unique table's memory counts
// the references to each node.
//
// Of the upper layer's nodes, those with no child in the lower stay as they are. The others move:
// each takes the lower label, and has as children two nodes of the upper label, which may be new.
// Lower nodes that only movers reached then die, and no others do.
//
// Nothing is reused. Lists, tables and ids are cut from the ends of arrays, and when the lists' is
// used up, a collection starts them all afresh.
#pragma once

#include "kernels/bdd/collect.h"

namespace hearth::kernels::bdd {

// In kLayerRegion, by label.
struct Layer {
  // Its list, in kMemberRegion.
  uint32_t begin;
  uint32_t count;
  uint32_t variable;
  // The level that it is to have.
  Level target;
  // The layers that are sifted with it: how many, and how many of them are above it.
  uint32_t unit_size;
  uint32_t unit_offset;
  // Of a unit's first layer: the last pass that has sifted it.
  uint32_t sifted_in;
};

// All zeros at the start of a reordering.
struct Swapper {
  enum class Stage : uint8_t {
    kCollect,
    kClearReferences,
    kPlaceLists,
    kFillLists,
    kClearRivals,
    kSplit,
    kRelink,
  };
  Stage stage;
  // Nodes have died since the last collection.
  bool littered;
  // Memory has run short, so the arrays are as small as they can be.
  bool frugal;
  Level upper;
  Level lower;
  // Copies from the two layers.
  uint32_t upper_begin, upper_count, lower_begin, lower_count;
  // The lengths of the two new lists, which items claim from; and how many nodes move.
  uint32_t new_upper_count, new_lower_count, movers;
  uint32_t members_used, members;
  uint32_t rivals_used, rivals;
  uint32_t live;
};

// In a Once: prepares to swap two labels that both have nodes.
HEARTH_OUTLINED_FN void BeginSwap(Frame frame, Swapper& swapper, Level upper, Level lower);

// Done when the arrays are ready for the swap. If it runs out of room, no node has changed.
HEARTH_OUTLINED_FN Step PrepareSwap(Team team, Frame frame, Swapper& swapper,
                                    Collection& collection, const LiveValues& values);

// The items of the swap's current pass, and some of them done. No barrier follows.
HEARTH_FN inline Index SwapItems(const Swapper& swapper) {
  return swapper.stage == Swapper::Stage::kSplit ? swapper.upper_count
                                                 : Index{swapper.movers} + swapper.lower_count;
}
HEARTH_FN void RunSwapItems(Team team, Frame frame, Swapper& swapper, Index begin, Index end);

// In a Once, after a pass: says whether the swap is complete.
HEARTH_FN bool EndSwapPass(Frame frame, Swapper& swapper);

// Takes a swap that is prepared one chunk further, and is done when that chunk is. If it completes
// the swap, calls `then` in a Once.
template <typename Then>
HEARTH_FN Step AdvanceSwap(Team team, Frame frame, Swapper& swapper, Then then) {
  // Both passes are for the team that suits the first, since most swaps are brief.
  if (swapper.stage == Swapper::Stage::kSplit) {
    HEARTH_TRY(Fit(team, Index{swapper.upper_count} + swapper.lower_count));
  }
  Index& cursor = frame.progress().cursor;
  const Index items = SwapItems(swapper);
  const Index end = Min(items, cursor + team.tuning().step_items);
  RunSwapItems(team, frame, swapper, cursor, end);
  team.Once([&] {
    cursor = end == items ? 0 : end;
    if (end == items && EndSwapPass(frame, swapper)) then();
  });
  return Step::kDone;
}

}  // namespace hearth::kernels::bdd
