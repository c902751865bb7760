// The instructions that give out versions. An update whose rows fit in the fresh tier takes a pass
// or two and no scratch, after its share of any spread settle. Any other settles, with that tier.
#include "kernels/esfa/batch.h"
#include "kernels/esfa/cells.h"
#include "kernels/esfa/fused.h"
#include "kernels/esfa/settle.h"

namespace hearth::kernels::esfa::update {
namespace {

enum Phase : uint32_t { kBegin, kShareSettle, kApply, kIssueFresh, kSettle };

struct State {
  Index steps_owed;
};

// Rows that may build on each other become cells this many at a time, each looking at the others of
// its slice. More would save barriers, and lengthen those walks.
constexpr Index kSliceRows = kCudaBlockThreads / kLevels;
// More such rows than this are quicker settled, whatever the size of the array.
constexpr Index kMostLinkedCells = 4096;
// An array whose fresh limit is lower settles too quickly for spreading to be worth its memory.
constexpr Index kLeastLimitToSpread = 8192;
// An update takes a step of a spread settle for every so many rows. More would shorten the wait of
// a middling one, and leave more cells to move at the end.
constexpr Index kRowsPerStep = 16;

HEARTH_FN bool FitsFresh(Team team, Frame frame) {
  const Header& header = frame.header<Header>();
  const Index settling = header.settle.spread ? header.settle.cells : 0;
  const Index room = settling != 0 ? Min(2 * settling, kMaxFresh) : FreshLimit(team, header);
  return header.fresh + frame.rows() <= room && !IsMostlyDead(team, header) &&
         (frame.rows() <= kMostLinkedCells || !Batch(frame).is_linked());
}

// A small update has found the fresh tier of a large array full.
HEARTH_FN bool ShouldSpread(Team team, Frame frame) {
  const Header& header = frame.header<Header>();
  const Index limit = FreshLimit(team, header);
  return header.fresh + frame.rows() > limit && frame.rows() <= limit / 8 &&
         (limit >= kLeastLimitToSpread || team.tuning().tiny) && !header.spreading_failed &&
         !IsMostlyDead(team, header);
}

HEARTH_OUTLINED_FN void JoinSettle(Team team, Frame frame) {
  team.Once([&] {
    const Settle& settle = frame.header<Header>().settle;
    if (!settle.spread) BeginSettle(frame, /*spread=*/true);
    frame.progress().cursor = settle.cursor;
    frame.progress().carry = settle.carry;
    frame.progress().phase = kShareSettle;
    // A tiny tier has room for few later cells, and its settle takes many steps.
    frame.state<State>().steps_owed =
        team.tuning().tiny ? 7 * frame.rows() : DivideUp(frame.rows(), kRowsPerStep);
  });
}

// One step of the spread settle. An update that does not fit beside it takes them all. If the
// settle fails, the update goes on without it.
HEARTH_OUTLINED_FN Step ShareSettle(Team team, Frame frame) {
  const Step step = SettleStep(team, frame);
  if (step != Step::kMore && step != Step::kDone && step != Step::kFailed) return step;
  team.Once([&] {
    if (step == Step::kMore) {
      Index& owed = frame.state<State>().steps_owed;
      owed -= Min(owed, 1);
      if (!RecordSettle(frame) || owed != 0 || !FitsFresh(team, frame)) return;
    } else {
      frame.Recover();
      frame.header<Header>().spreading_failed = step == Step::kFailed;
      EndSpreadSettle(frame);
    }
    frame.progress().cursor = 0;
    frame.progress().carry = 0;
    frame.progress().phase = kApply;
  });
  return Step::kMore;
}

// Writes a cell for each row, past the end of the tier until every handle has proved good. A lone
// result is issued with no further pass.
HEARTH_FN Step AddCells(Team team, Frame frame) {
  auto& header = frame.header<Header>();
  const Index rows = frame.rows();
  const Batch batch(frame);
  HEARTH_TRY(ReserveRaw<Cell>(team, frame, kCellRegion, header.fresh + rows));
  HEARTH_TRY(members::ReserveHandles(team, frame, batch.results()));
  return ChunkedPass(
      team, frame, {rows, kLevels}, 1,
      [&](Index begin, Index end) {
        const Index slice_rows = batch.is_linked() ? kSliceRows : rows;
        for (Index slice = begin; slice < end; slice += slice_rows) {
          if (slice != begin) team.Sync();
          ForEach(team, Min(slice_rows, end - slice) * kLevels, [&](Index item) {
            WriteCell(frame, batch, slice, slice + item / kLevels,
                      static_cast<uint32_t>(item % kLevels));
          });
        }
      },
      [&] {
        // A cancel after this leaves cells that no handle holds, as a delete does.
        header.fresh += static_cast<uint32_t>(rows);
        frame.progress().phase = kIssueFresh;
        if (batch.results() != 1) return;
        const members::HandleTable handles(frame);
        frame.SetValue(0, handles.Issue(0, header.next_version() - 1));
        handles.EndIssue(1);
      });
}

}  // namespace

HEARTH_FN Step EmptyStep(Team team, Frame frame) {
  HEARTH_TRY(members::ReserveHandles(team, frame, 1));
  return members::IssuePass(team, frame, 1, [](Index) { return kEmptyVersion; });
}

HEARTH_FN Step UpdateStep(Team team, Frame frame) {
  const auto& header = frame.header<Header>();
  Progress& progress = frame.progress();
  const Index rows = frame.rows();
  if (rows > kMaxUpdateRows) return Fail(team, frame, Error::kTooLarge);
  if (progress.phase == kBegin && MayFuse(team, frame) && RunFused(team, frame)) return Step::kDone;
  if (progress.phase == kBegin && (header.settle.spread || ShouldSpread(team, frame))) {
    JoinSettle(team, frame);
  }
  if (progress.phase == kShareSettle) return ShareSettle(team, frame);
  if (progress.phase == kBegin || progress.phase == kApply) {
    if (FitsFresh(team, frame)) {
      HEARTH_TRY(AddCells(team, frame));
      if (Batch(frame).results() == 1) return Step::kDone;
    } else {
      team.Once([&] {
        BeginSettle(frame, /*spread=*/false);
        progress.phase = kSettle;
      });
    }
  }
  if (progress.phase == kSettle) return SettleStep(team, frame);
  const Index first = header.next_version() - rows;
  return members::IssuePass(team, frame, rows,
                            [&](Index row) { return static_cast<Version>(first + row); });
}

HEARTH_FN Step WriteStep(Team team, Frame frame) {
  if (frame.rows() != 0) return UpdateStep(team, frame);
  // With no rows, the result is another handle to the same version.
  Version version = kEmptyVersion;
  if (!members::HandleTable(frame).Find(frame.operand<uint64_t>(0)[0], version)) {
    return Fail(team, frame, Error::kStaleHandle);
  }
  HEARTH_TRY(members::ReserveHandles(team, frame, 1));
  return members::IssuePass(team, frame, 1, [&](Index) { return version; });
}

}  // namespace hearth::kernels::esfa::update
