// Makes a grid from its terrain, and finds each cell's steps once for all searches.
#include "kernels/grid/map.h"
#include "kernels/machine/pass.h"

namespace hearth::kernels::grid {

HEARTH_FN Step LoadStep(Team team, Frame frame) {
  constexpr Index kCellWeight = 2;
  const Map map(frame);
  HEARTH_TRY(Reserve<Cell>(team, frame, kCellsRegion, map.size()));
  const Column<uint8_t> terrains = frame.operand<uint8_t>(0);
  return MapPass(
      team, frame, {map.size(), kCellWeight},
      [&](Index cell) {
        const uint8_t terrain = terrains[cell];
        const Point from = map.PointOf(cell);
        uint32_t steps = 0;
        HEARTH_UNROLL
        for (int direction = 0; direction < kDirections; ++direction) {
          const Point to = Toward(from, direction);
          const bool alike = terrain != 0 && map.Holds(to) && terrains[map.CellAt(to)] == terrain;
          const uint32_t beside =
              IsDiagonal(direction) ? 1 << (direction & 1) | 4 << (direction >> 1 & 1) : 0;
          if (alike && (steps & beside) == beside) steps |= 1 << direction;
        }
        map[cell] = {terrain, static_cast<uint8_t>(steps)};
      },
      [&] {
        // A route visits no cell twice, and the estimate of its rest is no wider than the grid.
        frame.header<Metric>() = Metric::For(map.size() + Min(map.width(), map.height()));
      });
}

}  // namespace hearth::kernels::grid
