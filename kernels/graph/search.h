// Dijkstra's search from one source, a batch of the queue at a time (heap/frontier.h).
//
// A vertex has a label, which only falls, and each fall is pushed once. An entry whose key is no
// longer its vertex's label is stale, and is dropped. So the final labels do not depend on which
// entries came together.
#pragma once

#include "kernels/graph/layout.h"
#include "kernels/heap/frontier.h"

namespace hearth::kernels::graph {

// The vertices whose distances are wanted. With none, all are.
struct Goals {
  // One thread looks at them while the team waits. More are seldom all near the source anyway.
  static constexpr uint32_t kMost = 8;

  HEARTH_FN bool AreBelow(Span<const uint64_t> distances, uint64_t bound) const {
    for (uint32_t i = 0; i < count; ++i) {
      if (distances[vertices[i]] >= bound) return false;
    }
    return count != 0 || bound == kNoPath;
  }

  Vertex vertices[kMost];
  uint32_t count;
};

enum class Measure : uint8_t {
  // Labels are distances. The search's end sets what the header says of them.
  kDistance,
  // Labels, in kZeroCounts, are the fewest arcs of weight 0 on a path of tight arcs.
  kZeros,
};

// A search begins as zeros, but for the first three members. All change only in a Once.
struct Search {
  enum class Stage : uint8_t { kClear, kRounds, kPrune, kRestore, kOver };

  Vertex source;
  Measure measure;
  Goals goals;

  Stage stage;
  uint32_t width;
  // How many rounds in a row have been too narrow for the grid.
  uint32_t narrow_rounds;
  // How much of the batch this round has expanded, and how many entries that has pushed.
  uint32_t expanded;
  uint32_t pushed;
  // What has been pushed since the root's bound was set, and how much may be.
  Index spent;
  Index allowance;
  Index live_leaves;
  // Items set this when a path is too long.
  uint32_t overflowed;
  heap::Frontier::State queue;
};

// Done when the search is over. It adds the vertices that get a distance to Report::done.
HEARTH_OUTLINED_FN Step RunSearch(Team team, Frame frame, Search& search);

}  // namespace hearth::kernels::graph
