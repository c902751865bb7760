// The instructions that search a grid, and what each makes of its searches.
#include "kernels/combinators/search.h"
#include "kernels/grid/crew.h"
#include "kernels/machine/pass.h"

namespace hearth::kernels::grid {
namespace {

enum AnswerPhase : uint8_t { kCountCells = kSearched, kWriteCells };

HEARTH_FN double LengthOf(uint64_t cost, const Metric& metric) {
  constexpr double kRootOfTwo = 1.4142135623730951;
  if (cost == kEndless) return __builtin_huge_val();
  const Metric::Steps steps = metric.StepsIn(cost);
  return static_cast<double>(steps.straights) + static_cast<double>(steps.diagonals) * kRootOfTwo;
}

}  // namespace

HEARTH_FN Step RoutesStep(Team team, Frame frame) {
  const bool lengths_only = frame.immediate(kLengthsOnlyImmediate) != 0;
  const Index rows = frame.rows();
  HEARTH_TRY(ReserveOutput(team, frame, 0, rows));
  HEARTH_TRY(ReserveOutput(team, frame, 1, lengths_only ? 0 : rows));
  HEARTH_TRY(SearchRows(team, frame, lengths_only ? Wanted::kLengths : Wanted::kCells));

  Index& total = frame.state<Crew>().cells;
  const Span<Route> routes = frame.region<Route>(kRoutesRegion);
  if (frame.progress().phase == kCountCells) {
    HEARTH_TRY(ScanPass(
        team, frame, rows, [&](Index row) { return routes[row].cells; },
        [&](Index row, Index place, Index count) {
          routes[row].place = place;
          frame.output<double>(0)[row] = LengthOf(routes[row].cost, frame.header<Metric>());
          if (!lengths_only) frame.output<uint64_t>(1)[row] = count;
        },
        [&](Index cells) {
          total = cells;
          frame.progress().phase = kWriteCells;
        }));
  }
  HEARTH_TRY(ReserveOutput(team, frame, 2, total));
  constexpr Index kSearchWeight = 2;
  const Span<const uint32_t> trails = frame.region<uint32_t>(kTrailsRegion);
  const Span<uint32_t> cells = frame.output<uint32_t>(2);
  return MapPass(
      team, frame, {total, kSearchWeight},
      [&](Index i) {
        const Index row = PartitionPoint(rows, [&](Index r) { return routes[r].place <= i; }) - 1;
        cells[i] = trails[routes[row].trail + i - routes[row].place];
      },
      [&] {
        frame.SetLength(0, rows);
        frame.SetLength(1, lengths_only ? 0 : rows);
        frame.SetLength(2, total);
      });
}

HEARTH_FN Step ExploredStep(Team team, Frame frame) {
  HEARTH_TRY(SearchRows(team, frame, Wanted::kLabels));
  const Map map(frame);
  const uint32_t start = frame.operand<uint32_t>(kStartsOperand)[0];
  const Point goal = map.PointOf(frame.operand<uint32_t>(kGoalsOperand)[0]);
  const Metric metric = frame.header<Metric>();
  const Table table(frame, map, 0);
  const uint64_t datum = table.datum();
  const uint64_t best = frame.region<Route>(kRoutesRegion)[0].cost;

  // Only the rows within the route's length of the start are looked at.
  const Index reach = best / metric.straight;
  const Index start_row = map.PointOf(start).y;
  const Index first = (start_row - Min(start_row, reach)) * map.width();
  const Index end = Min(map.height(), start_row + reach + 1) * map.width();

  // The first pass counts the cells, and the second writes them.
  Index& total = frame.state<Crew>().cells;
  const bool writes = frame.progress().phase == kWriteCells;
  HEARTH_TRY(ReserveOutput(team, frame, 0, total));
  const Span<uint32_t> cells = frame.output<uint32_t>(0);
  HEARTH_TRY(CompactPass(
      team, frame, map[start].terrain == 0 ? 0 : end - first,
      [&](Index i) {
        const uint64_t cost = datum - table[first + i];
        return cost < CostBound(map, metric) &&
               cost + metric.Between(map.PointOf(first + i), goal) <= best;
      },
      [&](Index i, Index place) {
        if (writes) cells[place] = static_cast<uint32_t>(first + i);
      },
      [&](Index count) {
        total = count;
        frame.progress().phase = kWriteCells;
        if (writes) frame.SetLength(0, count);
      }));
  return writes ? Step::kDone : Step::kMore;
}

}  // namespace hearth::kernels::grid
