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
    kClearTail,
  };
  Stage stage;
  // Gives the memory that it frees back to the host, rather than keep it for more nodes.
  bool trims;
  bool was_committed;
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

// In a Once.
HEARTH_FN inline void RequestCollection(Frame frame, Collection& collection, bool trims) {
  collection = {.stage = Collection::Stage::kReachHandles,
                .trims = trims,
                .was_committed = frame.progress().committed};
  frame.header<Header>().table_bits = 0;
}

// Done when no collection is requested or running.
HEARTH_OUTLINED_FN Step Collect(Team team, Frame frame, Collection& collection,
                                const LiveValues& values);

// Of a step that has failed.
HEARTH_FN inline bool RanOutOfRoom(Frame frame) {
  const Error error = frame.instruction().error;
  return error == Error::kOutOfMemory || error == Error::kTooLarge;
}

// In a Once, after that: takes the error back, and gives up the pass and the scratch from a region
// on.
HEARTH_FN inline void AbandonScratch(Frame frame, int first_region) {
  frame.Recover();
  frame.progress().cursor = frame.progress().carry = 0;
  for (int region = first_region; region < kRegions; ++region) frame.Trim(region, 0);
}

}  // namespace hearth::kernels::bdd
