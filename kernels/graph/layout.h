// A graph in device memory: its arcs in compressed rows, and what its last search found.
//
// The arcs of a row are in an order that differs between runs, on which no result depends.
#pragma once

#include "kernels/graph/sizes.h"
#include "kernels/machine/frame.h"

namespace hearth::kernels::graph {

using Vertex = uint32_t;

inline constexpr uint64_t kNoPath = ~uint64_t{0};
inline constexpr Vertex kNoParent = ~Vertex{0};
// The most arcs that one item follows. A longer row is cut into pieces. Smaller ones would balance
// a warp better, and send more rows through extra rounds.
inline constexpr uint32_t kPieceArcs = 32;

enum GraphRegion : int {
  kOffsets = 1,  // Where each row begins, and the last ends.
  kArcs,
  kHighWeights,  // The high half of each arc's weight, if any needs one.
  kDistances,
  kParents,

  kLeaves = kFirstScratch,  // The frontier's four parts.
  kEvenRoot,
  kOddRoot,
  kSpareRoot,
  kLiveLeaves,
  kZeroCounts,
  kRequests,
  kTrails,
};

struct alignas(8) Arc {
  Vertex head;
  uint32_t low_weight;
};

struct Header {
  Index arcs;
  // The load's items set these three.
  uint32_t most_degree;
  uint32_t wide;       // Some weight has a high half.
  uint32_t has_zeros;  // Some arc between two vertices has weight 0.

  // The distances from `source` that are less than `known_below` are final. It is 0 while a search
  // runs, and kNoPath after one that did not stop early.
  Vertex source;
  uint64_t known_below;
  // The search ran to its end, and met a path that is too long. So a vertex with no distance may
  // have such a path, and has a parent if it does.
  bool overflowed;
  bool has_parents;
};

// The length of a path with one more arc, or kNoPath if that is too great.
HEARTH_FN inline uint64_t Extend(uint64_t distance, uint64_t weight) {
  return distance + Min(weight, ~distance);
}

// A view, good for one step.
struct Graph {
  HEARTH_FN explicit Graph(Frame frame)
      : vertices(frame.parameters().shape),
        offsets(frame.region<uint32_t>(kOffsets)),
        arcs(frame.region<Arc>(kArcs)),
        high_weights(frame.region<uint32_t>(kHighWeights)),
        distances(frame.region<uint64_t>(kDistances)),
        parents(frame.region<Vertex>(kParents)),
        wide(high_weights.size() != 0) {}

  HEARTH_FN uint64_t Weight(Index place, Arc arc) const {
    return wide ? uint64_t{high_weights[place]} << 32 | arc.low_weight : arc.low_weight;
  }

  Index vertices;
  Span<uint32_t> offsets;
  Span<Arc> arcs;
  Span<uint32_t> high_weights;
  Span<uint64_t> distances;
  Span<Vertex> parents;
  bool wide;
};

// Tells, after a search, which arcs lie on shortest paths, or on those that are too long.
class Tightness {
 public:
  HEARTH_FN explicit Tightness(const Header& header)
      : greatest_(header.overflowed ? kNoPath : header.known_below - 1) {}

  HEARTH_FN bool operator()(uint64_t from, uint64_t weight, uint64_t to) const {
    return to <= greatest_ && Extend(from, weight) == to;
  }

 private:
  uint64_t greatest_;
};

}  // namespace hearth::kernels::graph
