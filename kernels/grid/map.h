// A resident grid: its cells, the steps between them, and what those cost.
#pragma once

#include "kernels/machine/frame.h"

namespace hearth::kernels::grid {

// With more, a cost could pass 64 bits.
inline constexpr Index kMostCells = Index{1} << 30;

inline constexpr int kCellsRegion = 1;

// Parameters::shape.
inline constexpr uint64_t PackShape(uint32_t width, uint32_t height) {
  return uint64_t{height} << 32 | width;
}

struct alignas(2) Cell {
  uint8_t terrain;
  // A bit for each direction in which a step is allowed.
  uint8_t steps;
};

struct alignas(8) Point {
  int32_t x;
  int32_t y;
};

// West, east, north and south, and then north-west, north-east, south-west and south-east.
inline constexpr int kDirections = 8;
HEARTH_FN constexpr bool IsDiagonal(int direction) { return direction >= 4; }
HEARTH_FN constexpr Point Toward(Point from, int direction) {
  constexpr uint32_t kAcross = 0x2020'1120;
  constexpr uint32_t kDown = 0x2200'2011;
  return {from.x + static_cast<int32_t>(kAcross >> 4 * direction & 3) - 1,
          from.y + static_cast<int32_t>(kDown >> 4 * direction & 3) - 1};
}

// The grid's header. Costs are whole numbers, and diagonal / straight is a convergent of the square
// root of 2. No fraction with a denominator below `straight` lies between the two, so routes with
// fewer diagonal steps than that compare by cost exactly as they do by length, and a cost tells how
// many steps of each kind it is made of.
struct Metric {
  uint64_t straight;
  uint64_t diagonal;
  // Of `diagonal`, modulo `straight`.
  uint64_t inverse;

  HEARTH_FN static Metric For(Index most_diagonals) {
    Metric metric{2, 3, 1};
    while (metric.straight <= most_diagonals) {
      metric = {metric.straight + metric.diagonal, 2 * metric.straight + metric.diagonal, 0};
    }
    // The square of `diagonal` is twice that of `straight`, give or take 1.
    const uint64_t residue = metric.diagonal - metric.straight;
    metric.inverse = residue * residue % metric.straight == 1 ? residue : metric.straight - residue;
    return metric;
  }

  HEARTH_FN uint64_t OfStep(int direction) const {
    return IsDiagonal(direction) ? diagonal : straight;
  }

  // With nothing in the way.
  HEARTH_FN uint64_t Between(Point a, Point b) const {
    const auto across = static_cast<uint32_t>(Max(a.x - b.x, b.x - a.x));
    const auto down = static_cast<uint32_t>(Max(a.y - b.y, b.y - a.y));
    return Max(across, down) * straight + Min(across, down) * (diagonal - straight);
  }

  struct Steps {
    Index straights;
    Index diagonals;
  };
  HEARTH_OUTLINED_FN Steps StepsIn(uint64_t cost) const {
    const Index diagonals = cost % straight * inverse % straight;
    return {(cost - diagonals * diagonal) / straight, diagonals};
  }
};

// Of a goal that has no route.
inline constexpr uint64_t kEndless = ~uint64_t{0};

class Map {
 public:
  HEARTH_FN explicit Map(Frame frame)
      : cells_(frame.region<Cell>(kCellsRegion)),
        width_(static_cast<int32_t>(frame.parameters().shape)),
        height_(static_cast<int32_t>(frame.parameters().shape >> 32)) {}

  HEARTH_FN Index width() const { return width_; }
  HEARTH_FN Index height() const { return height_; }
  HEARTH_FN Index size() const { return width() * height(); }

  HEARTH_FN bool Holds(Point point) const {
    return point.x >= 0 && point.x < width_ && point.y >= 0 && point.y < height_;
  }
  HEARTH_FN uint32_t CellAt(Point point) const { return point.y * width_ + point.x; }
  HEARTH_FN Point PointOf(Index cell) const {
    const auto narrow = static_cast<int32_t>(cell);
    return {narrow % width_, narrow / width_};
  }
  HEARTH_FN Cell& operator[](Index cell) const { return cells_[cell]; }

 private:
  Span<Cell> cells_;
  int32_t width_;
  int32_t height_;
};

}  // namespace hearth::kernels::grid
