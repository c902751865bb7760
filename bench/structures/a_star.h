// A plain A* on a grid, as a peer: a binary heap, the octile distance, and a query to a thread.
#pragma once

#include <cstdint>
#include <vector>

#include "client/formats/grid_map.h"

namespace hearth::bench {

// Whether one step leads from a cell to another.
bool IsStep(const formats::GridMap& map, uint32_t from, uint32_t to);

struct AStarAnswer {
  std::vector<double> lengths;  // Infinite where there is no route.
  double seconds = 0;           // Without making its tables.
};

inline constexpr uint64_t kMostAStarCells = 1 << 24;
// It stops at the cap on a peer's time.
AStarAnswer AStarOnAllCores(const formats::GridMap& map, const std::vector<uint32_t>& starts,
                            const std::vector<uint32_t>& goals);

}  // namespace hearth::bench
