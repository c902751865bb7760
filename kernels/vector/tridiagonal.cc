// VectorTridiagonal. Every system is first tried without pivoting, and its flag then says whether
// it is hard. Those are solved again with pivoting, after which the flag says what is singular.
#include "kernels/machine/pass.h"
#include "kernels/vector/immediates.h"
#include "kernels/vector/tridiagonal_dominant.h"
#include "kernels/vector/tridiagonal_pivoting.h"

namespace hearth::kernels {
namespace vector::tridiagonal {
namespace {

enum Phase : uint32_t { kClear, kDominant, kEliminate, kSubstitute, kBlank, kSolved };

struct State {
  // Counts up through the levels, and on down again.
  uint32_t pass;
  // Of each hard system, the rows that this phase has done.
  Index rows_done;
  uint8_t any_hard;
};

// How many times a system is reduced before it fits in a tile.
HEARTH_FN uint32_t Reductions(Index size) {
  uint32_t count = 0;
  for (; size > kTileRows; size = DivideUp(size, kStripRows)) ++count;
  return count;
}

HEARTH_FN Index ReducedRows(Index size) {
  Index rows = 0;
  while (size > kTileRows) rows += size = DivideUp(size, kStripRows);
  return rows;
}

template <typename T>
HEARTH_FN Level<T> LevelOf(Frame frame, Index systems) {
  auto& state = frame.state<State>();
  Level<T> level = {};
  for (int band = kLower; band < kBands; ++band) {
    const Operand& operand = frame.instruction().operands[band];
    level.bands[band] = static_cast<const T*>(operand.data);
    level.strides[band] = operand.shape == Shape::kRepeat ? 0 : 1;
  }
  level.x = frame.output<T>(0).data();
  level.next = frame.region<T>(kWorkRegion).data();
  level.hard = frame.output<uint8_t>(1).data();
  level.any_hard = &state.any_hard;
  level.size = frame.immediate(0);
  level.systems = systems;
  const uint32_t top = Reductions(level.size);
  const uint32_t depth = Min(state.pass, 2 * top - state.pass);
  for (uint32_t i = 0; i < depth; ++i) {
    level.size = level.strips();
    for (int band = kLower; band < kBands; ++band) {
      level.bands[band] = level.x = level.next;
      level.strides[band] = 1;
      level.next += systems * level.size;
    }
  }
  level.lane_bits = BitWidth(Min(level.strips(), kLanes) - 1);
  level.stage = depth == top ? Stage::kSolve : state.pass < top ? Stage::kReduce : Stage::kExpand;
  level.given = depth == 0;
  return level;
}

template <typename T>
HEARTH_OUTLINED_FN Step DominantPass(Team team, Frame frame, Index systems) {
  // Its rows are streamed, and cost less than ordinary items.
  constexpr Index kTileWeight = kTileRows / 4;
  Level<T>& level = OwnDesk<T>(team).level;
  EachLane([&](uint32_t lane) {
    if (lane == 0) level = LevelOf<T>(frame, systems);
  });
  return ChunkedPass(
      team, frame, {level.tiles(), kTileWeight}, 1,
      [&](Index begin, Index end) { SolveTiles<T>(team, begin, end - begin); },
      [&] {
        auto& state = frame.state<State>();
        if (state.pass++ < 2 * Reductions(frame.immediate(0))) return;
        frame.progress().phase = state.any_hard != 0 ? kEliminate : kSolved;
      });
}

// The next few rows of every hard system.
HEARTH_OUTLINED_FN Step PivotingPass(Team team, Frame frame, Index systems) {
  const Index size = frame.immediate(0);
  const Index most_rows = team.tuning().tiny ? 24 : 128;
  const bool eliminates = frame.progress().phase == kEliminate;
  const Index begin = frame.state<State>().rows_done;
  const Index end = Min(size, begin + most_rows);
  const Span<uint8_t> flags = frame.output<uint8_t>(1);
  return MapPass(
      team, frame, {systems, DivideUp(Min(size, most_rows), 4)},
      [&](Index system) {
        if (flags[system] == 0) return;
        const PivotingSolver solver(frame, systems, system);
        if (eliminates) {
          solver.Eliminate(begin, end);
        } else if (solver.Substitute(begin, end) && end == size) {
          flags[system] = 0;
        }
      },
      [&] {
        frame.state<State>().rows_done = end == size ? 0 : end;
        if (end == size) ++frame.progress().phase;
      });
}

HEARTH_FN Step BlankPass(Team team, Frame frame, bool narrow) {
  const Index size = frame.immediate(0);
  return MapPass(
      team, frame, frame.rows(),
      [&](Index row) {
        if (frame.output<uint8_t>(1)[row / size] == 0) return;
        if (narrow) {
          frame.output<uint32_t>(0)[row] = 0x7fc0'0000;
        } else {
          frame.output<uint64_t>(0)[row] = 0x7ff8'0000'0000'0000;
        }
      },
      [&] { frame.progress().phase = kSolved; });
}

// Done when it has finished a pass.
HEARTH_FN Step NextPass(Team team, Frame frame, Index systems) {
  const Index size = frame.immediate(0);
  const bool narrow = frame.instruction().operands[kRight].type == Type::kF32;
  switch (frame.progress().phase) {
    case kClear:
      // A tile that holds whole systems clears their flags itself.
      if (size > kTileRows) {
        const Index bytes = systems * ReducedRows(size) * kBands * (narrow ? 4 : 8);
        HEARTH_TRY(ReserveRaw<uint8_t>(team, frame, kWorkRegion, bytes));
        return MapPass(
            team, frame, systems, [&](Index system) { frame.output<uint8_t>(1)[system] = 0; },
            [&] { frame.progress().phase = kDominant; });
      }
      [[fallthrough]];
    case kDominant:
      return narrow ? DominantPass<float>(team, frame, systems)
                    : DominantPass<double>(team, frame, systems);
    case kEliminate:
    case kSubstitute:
      HEARTH_TRY(
          ReserveRaw<uint8_t>(team, frame, kWorkRegion, PivotingSolver::WorkBytes(systems, size)));
      return PivotingPass(team, frame, systems);
    default:
      return BlankPass(team, frame, narrow);
  }
}

}  // namespace
}  // namespace vector::tridiagonal

HEARTH_FN Step vector::SolveStep(Team team, Frame frame) {
  const Index size = frame.immediate(0);
  if (size == 0 || frame.rows() % size != 0) {
    team.Once([&] { frame.instruction().faulty_operand = tridiagonal::kRight; });
    return Fail(team, frame, Error::kPartialRow);
  }
  const Index systems = frame.rows() / size;
  if (systems != 0) {
    HEARTH_TRY(ReserveOutput(team, frame, 0, frame.rows()));
    HEARTH_TRY(ReserveOutput(team, frame, 1, systems));
    HEARTH_TRY(tridiagonal::NextPass(team, frame, systems));
    if (frame.progress().phase != tridiagonal::kSolved) return Step::kMore;
  }
  team.Once([&] {
    frame.SetLength(0, frame.rows());
    frame.SetLength(1, systems);
  });
  return Step::kDone;
}

}  // namespace hearth::kernels
