// The instructions that give out versions. An update whose rows fit in the fresh tier takes two
// passes and no scratch. Any other settles, together with that tier.
#include "kernels/esfa/settle.h"
#include "kernels/esfa/tiers.h"

namespace hearth::kernels::esfa::update {
namespace {

enum Phase : uint32_t { kBegin, kIssueFresh, kSettle };

// When the rows do not fit in the fresh tier, or when most settled versions have been deleted, and
// enough of them to repay the work.
HEARTH_FN bool ShouldSettle(Team team, const Header& header, Index rows) {
  const Index limit = FreshLimit(team, header);
  const Index held = header.handles.slots - header.handles.free_count;
  return header.fresh + rows > limit || header.last_settled > 2 * held + limit;
}

// Writes a cell for each row, past the end of the tier until every handle has proved good. An item
// is one node of a cell's path, so that the nodes are copied side by side.
HEARTH_FN Step AddCells(Team team, Frame frame) {
  auto& header = frame.header<Header>();
  const Index rows = frame.rows();
  const Index fresh = header.fresh;
  HEARTH_TRY(Reserve<Cell>(team, frame, kCellRegion, fresh + rows));
  HEARTH_TRY(members::ReserveHandles(team, frame, rows));

  const members::HandleTable handles(frame);
  const Tiers tiers(frame);
  const Column<uint64_t> versions = frame.operand<uint64_t>(0);
  const Column<uint32_t> indices = frame.operand<uint32_t>(1);
  const Column<uint64_t> values = frame.operand<uint64_t>(2);
  return MapPass(
      team, frame, rows * kLevels,
      [&](Index item) {
        const Index row = item / kLevels;
        const auto level = static_cast<uint32_t>(item % kLevels);
        Write write{kEmptyVersion, indices[row], values[row]};
        if (!handles.Find(versions[row], write.parent)) {
          return frame.Reject(Error::kStaleHandle, 0, row);
        }
        const auto id = static_cast<CellId>(fresh + row + 1);
        const Version base = tiers.BaseOf(write.parent);
        const CellId source = tiers.NearestCell(write.parent, write.index, level);
        Cell& cell = tiers.cell(id);
        cell.path[level] = source == kNoCell ? TrieNode{} : tiers.cell(source).path[level];
        cell.path[level].nearest[Digit(write.index, level)] = id;
        if (level != 0) return;
        cell.write = write;
        cell.base = base;
      },
      [&] {
        // A cancel after this leaves cells that no handle holds, as a delete does.
        header.fresh += static_cast<uint32_t>(rows);
        frame.progress().phase = kIssueFresh;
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
  if (progress.phase == kBegin) {
    if (rows > kMaxUpdateRows) return Fail(team, frame, Error::kTooLarge);
    if (ShouldSettle(team, header, rows)) {
      HEARTH_TRY(members::CheckHandlesPass(team, frame, 1, [&] { progress.phase = kSettle; }));
    } else {
      HEARTH_TRY(AddCells(team, frame));
    }
  }
  if (progress.phase == kSettle) return SettleStep(team, frame);
  const Index first = header.next_version() - rows;
  return members::IssuePass(team, frame, rows,
                            [&](Index row) { return static_cast<Version>(first + row); });
}

}  // namespace hearth::kernels::esfa::update
