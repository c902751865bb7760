#include "kernels/grid/crew.h"

#include "kernels/grid/scout.h"
#include "kernels/machine/pass.h"

namespace hearth::kernels::grid {
namespace {

enum CrewPhase : uint8_t { kCheckRows, kEquip, kSearch };
static_assert(kSearch + 1 == kSearched);

constexpr bool kOnGpu = Team::kBlockThreads > 1;

// How long the scouts work between two meetings. A lone block holds up the whole device's round.
constexpr uint64_t kGridShiftNanos = kOnGpu ? 350'000 : 1'000'000;
constexpr uint64_t kBlockShiftNanos = 50'000;

// A scout is added when the searches so far have taken as long as getting and clearing its memory
// will. So short ones on a large grid never pay for more tables. The first bytes count as free.
constexpr Index kBytesPerNano = kOnGpu ? 64 : 2;
constexpr Index kFreeBytes = Index{4} << 20;

// A queue holds the rim of what has been explored, and grows by this factor if that is longer.
constexpr Index kLeavesGrowth = 4;
HEARTH_FN Index FirstLeaves(Team team, const Map& map) {
  return team.tuning().tiny ? 8
                            : Min(2 * map.size() + 2, 16 * Min(map.width(), map.height()) + 2048);
}

// In a Once: decides how many scouts there should be.
HEARTH_OUTLINED_FN void Hire(Team team, Frame frame, Crew& crew) {
  const Index each = Table::Words(Map(frame)) * sizeof(uint64_t) +
                     QueueEntries(team, crew.leaves) * sizeof(heap::Frontier::Item);
  const Index waiting = frame.rows() - Min(frame.rows(), crew.rows_taken);
  const Index most = Min(Min(crew.most_scouts, crew.scouts + waiting),
                         1 + frame.immediate(kBudgetImmediate) / each);
  const Index earned = 1 + (kFreeBytes + crew.nanos * kBytesPerNano) / each;
  // Asking for memory is slow too, so the crew at least doubles.
  if (most <= crew.scouts || earned < Min(most, 2 * crew.scouts)) return;
  crew.scouts_wanted = Min(most, earned);
  frame.progress().phase = kEquip;
}

// In a Once.
HEARTH_FN void Muster(Team team, Frame frame, Crew& crew, Index most_scouts) {
  crew = {.most_scouts = most_scouts, .leaves = FirstLeaves(team, Map(frame))};
  frame.progress().phase = kSearched;
  Hire(team, frame, crew);
}

HEARTH_FN Step CheckRows(Team team, Frame frame, Crew& crew) {
  const Index cells = Map(frame).size();
  const Column<uint32_t> starts = frame.operand<uint32_t>(kStartsOperand);
  const Column<uint32_t> goals = frame.operand<uint32_t>(kGoalsOperand);
  return MapPass(
      team, frame, frame.rows(),
      [&](Index row) {
        if (starts[row] >= cells) frame.Reject(Error::kOutOfRange, kStartsOperand, row);
        if (goals[row] >= cells) frame.Reject(Error::kOutOfRange, kGoalsOperand, row);
      },
      [&] { Muster(team, frame, crew, frame.immediate(kBlocksImmediate)); });
}

HEARTH_FN Step Equip(Team team, Frame frame, const Crew& crew) {
  const Index words = Table::Words(Map(frame));
  const Index scouts = crew.scouts_wanted;
  HEARTH_TRY(Reserve<uint64_t>(team, frame, kFirstTableRegion, words));
  HEARTH_TRY(Reserve<Route>(team, frame, kRoutesRegion, frame.rows()));
  HEARTH_TRY(Reserve<Scout>(team, frame, kScoutsRegion, crew.most_scouts));
  HEARTH_TRY(Reserve<uint32_t>(team, frame, kTrailsRegion, crew.trail_room));
  HEARTH_TRY(Reserve<heap::Frontier::Item>(team, frame, kQueuesRegion,
                                           scouts * QueueEntries(team, crew.leaves)));
  return Reserve<uint64_t>(team, frame, kOtherTablesRegion, (scouts - 1) * words);
}

// In a Once.
HEARTH_FN void Dismiss(Frame frame) {
  frame.Trim(kOtherTablesRegion, 0);
  frame.Trim(kQueuesRegion, 0);
}

// When memory is refused, does without the new scouts, or else starts again with half of them.
HEARTH_FN Step Economize(Team team, Frame frame, Crew& crew) {
  if (crew.scouts_wanted == 1) return Step::kFailed;
  team.Once([&] {
    frame.Recover();
    if (crew.scouts != 0 && crew.scouts_wanted > crew.scouts) {
      crew.most_scouts = crew.scouts_wanted = crew.scouts;
      return;
    }
    Dismiss(frame);
    Muster(team, frame, crew, crew.scouts_wanted / 2);
  });
  return Step::kMore;
}

HEARTH_FN Step ClearTables(Team team, Frame frame, Crew& crew) {
  const Index words = Table::Words(Map(frame));
  const Index first = Max(crew.scouts, 1);
  const Span<uint64_t> tables = frame.region<uint64_t>(kOtherTablesRegion);
  return ClearPass(team, frame,
                   tables.Slice((first - 1) * words, (crew.scouts_wanted - first) * words), [&] {
                     while (crew.scouts < crew.scouts_wanted) {
                       frame.region<Scout>(kScoutsRegion)[crew.scouts++].phase = 0;
                     }
                     crew.trail_room = frame.region<uint32_t>(kTrailsRegion).size();
                     frame.progress().phase = kSearch;
                   });
}

// In a Once, after the scouts have worked for `nanos`.
HEARTH_FN void Meet(Team team, Frame frame, Crew& crew, uint64_t nanos) {
  Progress& progress = frame.progress();
  progress.report = {.done = crew.rows_done, .total = frame.rows(), .nodes = 0};
  if (crew.rows_done == frame.rows()) {
    Dismiss(frame);
    progress.phase = kSearched;
    return;
  }
  if (crew.overflows != 0 || crew.trail_claimed > crew.trail_room) progress.phase = kEquip;
  if (crew.overflows != 0) crew.leaves *= kLeavesGrowth;
  crew.overflows = 0;
  crew.trail_room = Max(crew.trail_room, crew.trail_claimed);
  crew.nanos += nanos;
  Hire(team, frame, crew);
}

HEARTH_FN Step RunShift(Team team, Frame frame, Crew& crew, Wanted wanted) {
  if (team.is_grid() != (crew.scouts > 1)) {
    return team.is_grid() ? Step::kNeedsBlock : Step::kNeedsGrid;
  }
  const uint64_t nanos = team.is_grid() ? kGridShiftNanos : kBlockShiftNanos;
  ForEachTile(team, crew.scouts,
              [&](Index which) { RunScout(team.Block(), frame, which, wanted, nanos); });
  team.Once([&] { Meet(team, frame, crew, nanos); });
  return Step::kMore;
}

}  // namespace

HEARTH_FN Step SearchRows(Team team, Frame frame, Wanted wanted) {
  auto& crew = frame.state<Crew>();
  switch (frame.progress().phase) {
    case kCheckRows:
      HEARTH_TRY(CheckRows(team, frame, crew));
      return Step::kMore;
    case kEquip: {
      const Step step = Equip(team, frame, crew);
      if (step == Step::kFailed) return Economize(team, frame, crew);
      HEARTH_TRY(step);
      HEARTH_TRY(ClearTables(team, frame, crew));
      [[fallthrough]];
    }
    case kSearch:
      return RunShift(team, frame, crew, wanted);
    default:
      return Step::kDone;
  }
}

}  // namespace hearth::kernels::grid
