// Makes a graph hold the distances from one source, and if need be each vertex's parent. It does
// only what the last query has not done already.
//
// Of a vertex's shortest paths, those with the fewest arcs of weight 0 count, and its parent is the
// least vertex that comes just before it on one. So parents form no cycle, and are the same on
// every run.
#pragma once

#include "kernels/graph/search.h"

namespace hearth::kernels::graph {

// What FindTree has done so far. It starts as zeros.
struct TreeState {
  enum class Stage : uint8_t {
    kStart,
    kSearch,
    kCountZeros,
    kClearParents,
    kChooseParents,
    kFound
  };

  Stage stage;
  Search search;
};

// Done when the goals' distances are final, and if `wants_parents` the parents on their paths too.
HEARTH_OUTLINED_FN Step FindTree(Team team, Frame frame, TreeState& state, Vertex source,
                                 const Goals& goals, bool wants_parents);

// After FindTree: whether every path to a vertex with no distance is too long, rather than absent.
HEARTH_FN inline bool IsTooFar(const Graph& graph, const Header& header, Index vertex) {
  return header.overflowed && graph.parents[vertex] != kNoParent;
}

}  // namespace hearth::kernels::graph
