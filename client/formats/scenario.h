// Reads the queries on a grid in MovingAI's `.scen` format.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/grid_map.h"
#include "client/formats/text_file.h"

namespace hearth::formats {

// The columns have a row for each query, in the file's order.
struct Scenario {
  // Cells of the map.
  std::vector<uint32_t> starts;
  std::vector<uint32_t> goals;
  // What the file says that the shortest routes measure.
  std::vector<double> lengths;
};

// Each query must be for a map of this one's size. The path "-" is standard input.
absl::StatusOr<Scenario> ReadScenario(const std::string& path, const GridMap& map);
absl::StatusOr<Scenario> ReadScenario(const TextFile& file, const GridMap& map);

}  // namespace hearth::formats
