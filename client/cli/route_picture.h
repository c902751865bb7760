// Draws a grid, the cells that a search explored and the route that it found, as a PNG.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/grid_map.h"

namespace hearth::cli {

// All are cells of the map.
struct PicturedSearch {
  uint32_t start = 0;
  uint32_t goal = 0;
  std::vector<uint32_t> explored;
  std::vector<uint32_t> route;  // Empty if there is none.
};

// A cell is a square of one pixel or more. With no search, it draws just the map.
absl::StatusOr<std::string> DrawRoute(const formats::GridMap& map, const PicturedSearch* search);

}  // namespace hearth::cli
