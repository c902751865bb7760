// Collection, and how an instruction lives with it.
//
// A collection marks what the roots reach, and moves the survivors from the end of the nodes into
// the gaps before them. It works in the unique table's memory, and so cannot run out.
#pragma once

#include "kernels/bdd/marking.h"

namespace hearth::kernels::bdd {

struct Collection {
  enum class Stage : uint8_t {
    kIdle,
    kReachHandles,
    kReachValues,
    kSpread,
    kFindGaps,
    kMove,
    kMendNodes,
    kMendHandles,
    kMendValues,
  };
  Stage stage;
  // Gives the memory that it frees back to the host, rather than keep it for more nodes.
  bool trims;
  Marking marking;
  uint32_t gaps_found;
  uint32_t gaps_filled;
};

// The running instruction's edges, which a collection keeps and mends.
struct LiveValues {
  Span<Edge> edges;
  // If not empty, an edge is dead, and becomes false, when its last layer is before `layer`.
  Span<const uint32_t> last_layers;
  uint32_t layer;
};

// Whether there are enough new nodes to pay for a collection.
HEARTH_FN inline bool CollectionIsDue(Team team, const Header& header) {
  // Fewer nodes than this take less memory than is worth a collection's barriers.
  const Index least = team.tuning().tiny ? 32 : 1 << 20;
  return header.nodes > Max(least, Index{3} * header.survivors);
}

// In a Once.
HEARTH_FN inline void RequestCollection(Frame frame, Collection& collection, bool trims) {
  collection = {.stage = Collection::Stage::kReachHandles, .trims = trims};
  frame.header<Header>().table_bits = 0;
}

// Done when no collection is requested or running.
HEARTH_OUTLINED_FN Step Collect(Team team, Frame frame, Collection& collection,
                                const LiveValues& values);

struct Recovery {
  Collection collection;
  // The error with which the instruction ends, once its garbage is gone.
  Error failure;
};

// One step of an instruction that can run out of room. If it does, `retry` is called in a Once, to
// abandon the work in hand and say whether to try again. Either way the scratch and the garbage are
// given back first, so that a failure leaves the memory to others.
template <typename Body, typename Retry>
HEARTH_FN Step RecoveringStep(Team team, Frame frame, Recovery& recovery, const LiveValues& values,
                              Body body, Retry retry) {
  if (recovery.collection.stage != Collection::Stage::kIdle) {
    HEARTH_TRY(Collect(team, frame, recovery.collection,
                       recovery.failure == Error::kNone ? values : LiveValues{}));
  }
  if (recovery.failure != Error::kNone) {
    team.Once([&] { members::TrimHandles(frame); });
    return Fail(team, frame, recovery.failure);
  }
  const Step step = body();
  if (step != Step::kFailed) return step;
  const Error error = frame.instruction().error;
  if (error != Error::kOutOfMemory && error != Error::kTooLarge) return step;
  team.Once([&] {
    frame.Recover();
    frame.progress().cursor = frame.progress().carry = 0;
    for (int region = kValueRegion + 1; region < kRegions; ++region) frame.Trim(region, 0);
    RequestCollection(frame, recovery.collection, /*trims=*/true);
    if (!retry()) recovery.failure = error;
  });
  return Step::kMore;
}

}  // namespace hearth::kernels::bdd
