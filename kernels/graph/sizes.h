// What the host and the machine agree on about a graph. Parameters::shape is its vertices.
#pragma once

#include <cstdint>

namespace hearth::kernels::graph {

// An arc's place has 32 bits, and so has the count of what a round pushes, which may be a little
// more than the arcs.
inline constexpr uint64_t kMaxArcs = 4'000'000'000;
// A graph holds this much with no arc at all.
inline constexpr uint64_t kBytesPerVertex = 16;
// The words of a sum of distances, the lowest first.
inline constexpr uint32_t kSumLimbs = 2;

}  // namespace hearth::kernels::graph
