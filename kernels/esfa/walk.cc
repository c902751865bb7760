// Each row has a stretch of candidates, and wants those that are hits, up to a limit. An item of a
// pass is one candidate of one row, so one long stretch and many short ones are equally parallel.
//
// Hits are first counted, in rounds. A row takes a wider window in each, until it has enough, so it
// looks at no more than a few times the candidates that it must. One more pass writes them out.
#include "kernels/esfa/walk.h"

#include "kernels/esfa/candidates.h"
#include "kernels/esfa/passes.h"
#include "kernels/machine/exposed.h"

namespace hearth::kernels::esfa {
namespace walk {
namespace {

constexpr int kRowRegion = kFirstScratch;
// More hits than a row can have.
constexpr Index kNoLimit = Index{1} << 32;
// How many times wider a window is than all the row's earlier ones. It trades rounds for probes.
constexpr Index kWindowGrowth = 7;
// A seek tries this many candidates on one thread, which mostly spares it the rounds.
constexpr Index kNearCandidates = 4;

enum Stage : uint32_t {
  kOpenRows,
  kPlanRound,
  kCountRound,
  kPlaceResults,
  kSumHits,
  kPlanListing,
  kList,
};

struct State {
  StrayListing strays;
  uint32_t stage;
  Index items;
  Index results;
};

struct Row {
  Version version;
  Version before;  // Of a diff.
  // The ranks of its candidates.
  Index first;
  Index length;
  // The pass looks at `window` of them after the `passed` ones, as the items from `first_item` on.
  Index passed;
  Index window;
  Index first_item;
  Index hits;
  Index earlier_hits;
  Index first_result;
};

struct Probe {
  uint32_t index;
  bool hit;
  Content content;
};

HEARTH_FN Opcode OpcodeOf(Frame frame) { return frame.instruction().opcode; }
HEARTH_FN bool IsSeek(Frame frame) { return OpcodeOf(frame) == Opcode::kEsfaSeek; }
HEARTH_FN bool IsBackward(Frame frame) { return IsSeek(frame) && frame.immediate(0) != 0; }
HEARTH_FN Span<Row> RowsOf(Frame frame) {
  return frame.region<Row>(kRowRegion).First(frame.rows());
}

HEARTH_FN Index LimitOf(Frame frame) {
  if (IsSeek(frame)) return 1;
  return OpcodeOf(frame) == Opcode::kEsfaRange ? Min(frame.immediate(0), kNoLimit) : kNoLimit;
}

// The outputs are a prefix of: counts, indices, values, flags. A seek has no counts.
HEARTH_FN int OutputsOf(Frame frame) {
  switch (OpcodeOf(frame)) {
    case Opcode::kEsfaSize:
      return 1;
    case Opcode::kEsfaFind:
      return 2;
    case Opcode::kEsfaDiff:
      return 4;
    default:
      return 3;
  }
}

HEARTH_FN void WriteResult(Frame frame, Index position, const Probe& probe) {
  const int indices = IsSeek(frame) ? 0 : 1;
  const int columns = OutputsOf(frame) - indices;
  frame.output<uint32_t>(indices)[position] = probe.index;
  if (columns > 1) frame.output<uint64_t>(indices + 1)[position] = probe.content.value;
  if (columns > 2) frame.output<uint8_t>(indices + 2)[position] = probe.content.present ? 1 : 0;
}

// Looks at a row's candidate, counted in the direction of the walk.
HEARTH_OUTLINED_FN Probe Look(Frame frame, Index which, Index offset) {
  const Candidates candidates(frame);
  const Row& row = RowsOf(frame)[which];
  const uint32_t index =
      candidates[row.first + (IsBackward(frame) ? row.length - 1 - offset : offset)];
  const Content content = candidates.tiers().Read(row.version, index);
  bool hit = content.present;
  if (OpcodeOf(frame) == Opcode::kEsfaFind) {
    hit = hit && content.value == frame.operand<uint64_t>(1)[which];
  } else if (OpcodeOf(frame) == Opcode::kEsfaDiff) {
    hit = content != candidates.tiers().Read(row.before, index);
  }
  return {index, hit, content};
}

// The lowest index that a row asks about, and one past the highest.
struct Bounds {
  Index low;
  Index end;
};

HEARTH_FN Bounds BoundsOf(Frame frame, Index which) {
  if (OpcodeOf(frame) != Opcode::kEsfaRange && !IsSeek(frame)) return {0, kNoLimit};
  const Index index = ExposedColumn<uint32_t>(frame, 1).Read(which);
  if (!IsSeek(frame)) return {index, ExposedColumn<uint32_t>(frame, 2).Read(which) + Index{1}};
  const Index inclusive = frame.immediate(1);
  if (IsBackward(frame)) return {0, index + inclusive};
  return {index + 1 - inclusive, kNoLimit};
}

HEARTH_FN void SeekNearby(Frame frame, Index which) {
  Row& row = RowsOf(frame)[which];
  for (; row.passed < Min(row.length, kNearCandidates); ++row.passed) {
    const Probe probe = Look(frame, which, row.passed);
    if (!probe.hit) continue;
    row.length = row.passed;
    return WriteResult(frame, which, probe);
  }
  WriteResult(frame, which, {});
}

HEARTH_FN void OpenRow(Frame frame, Index which) {
  const members::HandleTable handles(frame);
  Row row{};
  const int operands = OpcodeOf(frame) == Opcode::kEsfaDiff ? 2 : 1;
  for (int operand = 0; operand < operands; ++operand) {
    row.before = row.version;
    if (!handles.Find(ExposedColumn<uint64_t>(frame, operand).Read(which), row.version)) {
      return frame.Reject(Error::kStaleHandle, operand, which);
    }
  }
  const Candidates candidates(frame);
  const Bounds bounds = BoundsOf(frame, which);
  row.first = candidates.Below(bounds.low);
  row.length = Max(candidates.Below(bounds.end), row.first) - row.first;
  RowsOf(frame)[which] = row;
  if (IsSeek(frame)) SeekNearby(frame, which);
}

HEARTH_OUTLINED_FN Step OpenRows(Team team, Frame frame) {
  const Index rows = frame.rows();
  for (int output = 0; output < (IsSeek(frame) ? OutputsOf(frame) : 1); ++output) {
    HEARTH_TRY(ReserveOutput(team, frame, output, rows));
  }
  HEARTH_TRY(Reserve<Row>(team, frame, kRowRegion, rows));
  return MapPass(
      team, frame, {rows, kNearCandidates * kReadWeight}, [&](Index i) { OpenRow(frame, i); },
      NextOf(frame.state<State>().stage));
}

// The stages that are running sums over the rows, which share one scan. This is what a row adds.
HEARTH_FN Index Summand(uint32_t stage, const Row& row, Index limit) {
  const Index passed = row.passed + row.window;
  switch (stage) {
    case kPlanRound:
      return row.hits >= limit ? 0 : Min(row.length - passed, Max(limit, kWindowGrowth * passed));
    case kPlaceResults:
      return Min(row.hits, limit);
    case kSumHits:
      return row.hits;
    default:
      return row.hits == 0 ? 0 : passed;
  }
}

HEARTH_OUTLINED_FN Step SumRows(Team team, Frame frame) {
  auto& state = frame.state<State>();
  const uint32_t stage = state.stage;
  const Span<Row> rows = RowsOf(frame);
  const Index limit = LimitOf(frame);
  return ScanPass(
      team, frame, {rows.size(), kScatterWeight},
      [&](Index i) { return Summand(stage, rows[i], limit); },
      [&](Index i, Index before, Index own) {
        Row& row = rows[i];
        if (stage == kPlaceResults) {
          row.first_result = IsSeek(frame) ? i : before;
          if (!IsSeek(frame)) frame.output<uint64_t>(0)[i] = own;
        } else if (stage == kSumHits) {
          row.earlier_hits = before;
        } else {
          row.passed = stage == kPlanRound ? row.passed + row.window : 0;
          row.window = own;
          row.first_item = before;
        }
      },
      [&](Index total) {
        (stage == kPlaceResults ? state.results : state.items) = total;
        state.stage = stage == kPlanRound && total == 0 ? kPlaceResults : stage + 1;
      });
}

// Counts the hits in every row's window, or writes them out.
HEARTH_OUTLINED_FN Step ScanWindows(Team team, Frame frame) {
  auto& state = frame.state<State>();
  const bool listing = state.stage == kList;
  const Span<Row> rows = RowsOf(frame);
  const auto row_of = [&](Index item) {
    return PartitionPoint(rows.size(), [&](Index i) { return rows[i].first_item <= item; }) - 1;
  };
  const auto look = [&](Index which, Index item) {
    return Look(frame, which, rows[which].passed + (item - rows[which].first_item));
  };
  return ScanPass(
      team, frame, {state.items, 4 * kReadWeight},
      [&](Index item) { return look(row_of(item), item).hit ? 1 : 0; },
      [&](Index item, Index before, Index hit) {
        if (listing && hit == 0) return;
        const Index which = row_of(item);
        Row& row = rows[which];
        if (!listing) {
          if (item == row.first_item) AtomicAdd(row.hits, 0 - before);
          if (item == row.first_item + row.window - 1) AtomicAdd(row.hits, before + hit);
        } else if (before - row.earlier_hits < LimitOf(frame)) {
          WriteResult(frame, row.first_result + (before - row.earlier_hits), look(which, item));
        }
      },
      [&](Index) { state.stage = listing ? kList + 1 : kPlanRound; });
}

}  // namespace
}  // namespace walk

HEARTH_FN Step WalkStep(Team team, Frame frame) {
  auto& state = frame.state<walk::State>();
  HEARTH_TRY(ListStrays(team, frame, state.strays));
  const int outputs = walk::OutputsOf(frame);
  const auto length_of = [&](int output) {
    return output == 0 || walk::IsSeek(frame) ? frame.rows() : state.results;
  };
  if (state.stage > walk::kList ||
      (state.stage > walk::kPlaceResults && (state.results == 0 || outputs == 1))) {
    team.Once([&] {
      for (int output = 0; output < outputs; ++output) frame.SetLength(output, length_of(output));
    });
    return Step::kDone;
  }
  switch (state.stage) {
    case walk::kOpenRows:
      return AndMore(walk::OpenRows(team, frame));
    case walk::kList:
      for (int output = 1; output < outputs; ++output) {
        HEARTH_TRY(ReserveOutput(team, frame, output, length_of(output)));
      }
      [[fallthrough]];
    case walk::kCountRound:
      return AndMore(walk::ScanWindows(team, frame));
    default:
      return AndMore(walk::SumRows(team, frame));
  }
}

HEARTH_FN Step SeekStep(Team team, Frame frame) { return WalkStep(team, frame); }
HEARTH_FN Step RangeStep(Team team, Frame frame) { return WalkStep(team, frame); }
HEARTH_FN Step FindStep(Team team, Frame frame) { return WalkStep(team, frame); }
HEARTH_FN Step DiffStep(Team team, Frame frame) { return WalkStep(team, frame); }

}  // namespace hearth::kernels::esfa
