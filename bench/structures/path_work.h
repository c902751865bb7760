// Shortest paths from one source of a generated graph, in Hearth and by a binary-heap Dijkstra.
#pragma once

#include <cstdint>

#include "bench/structures/batches.h"

namespace hearth::bench {

// Each vertex has the same number of arcs, with weights from 1 to 1,000.
class GeneratedGraph {
 public:
  // Eight arcs from each vertex, to any.
  static GeneratedGraph Random(uint32_t vertices) { return {vertices, 0}; }
  // Arcs to the four neighbours. One that would cross the border is a loop.
  static GeneratedGraph Grid(uint32_t side) { return {side * side, side}; }

  uint32_t vertices() const { return vertices_; }
  uint64_t arcs() const { return uint64_t{vertices_} << degree_bits(); }

  struct Resident {
    Owned graph;
    Timing create;
  };
  absl::StatusOr<Resident> Create(const Rig& rig) const;
  // Finds every distance and parent. A graph keeps its last search, so `source` must differ.
  absl::StatusOr<Timing> Search(const Rig& rig, const Owned& graph, uint32_t source,
                                Route route) const;
  absl::StatusOr<PeerTime> HeapDijkstra(uint32_t source) const;

 private:
  GeneratedGraph(uint32_t vertices, uint32_t side) : vertices_(vertices), side_(side) {}

  int degree_bits() const { return side_ == 0 ? 3 : 2; }
  uint32_t Tail(uint64_t arc) const { return arc >> degree_bits(); }
  uint64_t FirstArc(uint64_t vertex) const { return vertex << degree_bits(); }
  uint32_t Head(uint64_t arc) const;

  // Distances are right if no arc gives a shorter one, and each is that of its parent's arc.
  absl::Status Check(uint32_t source, const Buffer<uint64_t>& distances,
                     const Buffer<uint32_t>& parents) const;

  uint32_t vertices_;
  uint32_t side_;  // 0 unless it is a grid.
};

}  // namespace hearth::bench
