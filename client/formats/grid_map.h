// Reads a grid in MovingAI's `.map` format.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/text_file.h"

namespace hearth::formats {

struct GridMap {
  // A route stays on one terrain. Swamp is land, since it can be entered from there.
  static constexpr uint8_t kBlocked = 0;
  static constexpr uint8_t kLand = 1;
  static constexpr uint8_t kWater = 2;

  uint32_t width = 0;
  uint32_t height = 0;
  // The cell in column x of row y is y * width + x.
  std::vector<uint8_t> terrain;
};

// The path "-" is standard input.
absl::StatusOr<GridMap> ReadGridMap(const std::string& path);
absl::StatusOr<GridMap> ReadGridMap(const TextFile& file);

}  // namespace hearth::formats
