// A resident grid that finds shortest routes by A*. A step goes to one of a cell's eight
// neighbours, and costs 1, or the square root of 2 if it is diagonal. It stays on one terrain, and
// so do the two cells beside a diagonal step. Thread-safe.
#pragma once

#include <hearth/structure.h>

#include <cstdint>
#include <string_view>
#include <vector>

namespace hearth {

class Grid : public Structure {
 public:
  struct Route {
    double length = 0;            // Infinite if there is no route.
    std::vector<uint32_t> cells;  // From start to goal. Empty if there is no route.
  };

  // A terrain for each cell, row by row. 0 is blocked.
  static absl::StatusOr<Grid> Create(const Client& client, uint32_t width, uint32_t height,
                                     const Values<uint8_t>& terrain, const CallOptions& call = {});
  static absl::StatusOr<Grid> Open(const Client& client, std::string_view name,
                                   const CallOptions& call = {});
  // Takes over a grid that a Program returned.
  static Grid Adopt(const Client& client, Handle handle, uint32_t width, uint32_t height) {
    return {client, handle, width, height};
  }

  uint32_t width() const { return width_; }
  uint32_t height() const { return height_; }
  // `x` must be less than width().
  uint32_t Cell(uint32_t x, uint32_t y) const { return y * width_ + x; }

  // A shortest route for each row, the same on every run. A blocked cell has none, even to itself.
  absl::StatusOr<std::vector<Route>> Routes(const Values<uint32_t>& starts,
                                            const Values<uint32_t>& goals,
                                            const CallOptions& call = {}) const;
  absl::StatusOr<std::vector<double>> Lengths(const Values<uint32_t>& starts,
                                              const Values<uint32_t>& goals,
                                              const CallOptions& call = {}) const;
  // The cells that the search for one route explores.
  absl::StatusOr<std::vector<uint32_t>> Explored(uint32_t start, uint32_t goal,
                                                 const CallOptions& call = {}) const;

 private:
  Grid(const Client& client, Handle handle, uint32_t width, uint32_t height)
      : Structure(client, handle), width_(width), height_(height) {}
  Grid(Structure structure, uint32_t width, uint32_t height)
      : Structure(std::move(structure)), width_(width), height_(height) {}

  uint32_t width_;
  uint32_t height_;
};

}  // namespace hearth
