// The order of a settle's stages; those that number the live versions, and those that put the new
// tier in place. rebuild.cc has the ones between.
#include "kernels/esfa/settle.h"

#include "kernels/esfa/batch.h"
#include "kernels/esfa/rebuild.h"
#include "kernels/esfa/tiers.h"
#include "kernels/esfa/workspace.h"

namespace hearth::kernels::esfa {
namespace settle {
namespace {

enum Stage : uint32_t {
  kClear,
  kAttach,
  kMarkLive,
  kRank,
  kNumber,
  kListAdded,
  kSortAdded,
  kPlaceAdded,
  kFindShadowed,
  kClearGroups,
  kSiftOld,
  kCountOld,
  kWriteOld,
  kWriteAdded,
  kWriteDirectory,
  kReserveHome,
  kRecodeHandles,  // These three are committed.
  kMoveLaterCells,
  kSwitch,
  kCopyHome,
};

HEARTH_FN auto Next(Frame frame) { return NextOf(frame.header<Header>().settle.stage); }

// The rows that get handles.
HEARTH_FN Index Results(Frame frame) {
  return frame.header<Header>().settle.spread ? 0 : Batch(frame).results();
}

// Several threads may do this to one byte. The GPU has no atomics so narrow, and needs none.
HEARTH_FN void StoreFlag(uint8_t& flag) {
#ifdef __CUDACC__
  flag = 1;
#else
  AtomicStore(flag, 1);
#endif
}

// Makes every version childless and dead.
HEARTH_OUTLINED_FN Step Clear(Team team, Frame frame) {
  const Workspace work(frame);
  HEARTH_TRY(ReserveRaw<uint8_t>(team, frame, work.region(), work.bytes()));
  return MapPass(
      team, frame, Max(work.settled(), work.unsettled()),
      [&](Index item) {
        const auto i = static_cast<uint32_t>(item);
        if (i < work.settled()) {
          work.heads()[i] = Link::kEnd | i;
          work.live()[i] = i == kEmptyVersion ? 1 : 0;  // Which so keeps its code.
        }
        if (i < work.unsettled()) {
          work.tour()[i] = {work.Exit(i), 0};
          work.shadowed()[i] = {Link::kEnd, 0};
        }
      },
      Next(frame));
}

// Puts each unsettled version first among its siblings. Their order shows in no result.
HEARTH_OUTLINED_FN Step Attach(Team team, Frame frame) {
  const Workspace work(frame);
  const Tiers tiers(frame);
  const Batch batch(frame);
  const uint32_t cells = frame.header<Header>().settle.cells;
  // Siblings wait for each other at one word.
  const Index weight = 4 * kScatterWeight;
  return MapPass(
      team, frame, {work.unsettled(), weight},
      [&](Index item) {
        const auto write = static_cast<uint32_t>(item);
        const Version parent = write < cells ? tiers.cell(static_cast<CellId>(write + 1)).parent
                                             : batch.parent(write - cells);
        uint32_t& first = parent < work.settled() ? work.heads()[parent]
                                                  : work.tour()[parent - work.settled()].next;
        work.tour()[work.Exit(write)] = {Atomic(first).exchange(write, kRelaxed), 0};
      },
      Next(frame));
}

// The roots are the handles, the update's results, and what later cells are built on. Whatever
// becomes a root afterwards was one now.
HEARTH_OUTLINED_FN Step MarkLive(Team team, Frame frame) {
  const Workspace work(frame);
  const Tiers tiers(frame);
  const Header& header = frame.header<Header>();
  const Span<members::Entry> entries = members::HandleTable(frame).entries();
  const Version end = work.settled() + work.unsettled();
  const Index results = Results(frame);
  const uint32_t fresh = header.fresh;
  const auto root = [&](Index i) -> Version {
    if (i < entries.size()) return entries[i].owner == 0 ? end : entries[i].value;
    i -= entries.size();
    if (i < results) return static_cast<Version>(end - 1 - i);
    return tiers.cell(static_cast<CellId>(fresh - (i - results))).next_base;
  };
  return MapPass(
      team, frame, entries.size() + results + (fresh - header.settle.cells),
      [&](Index i) {
        const Version version = root(i);
        if (version < work.settled()) {
          StoreFlag(work.live()[version]);
        } else if (version < end) {
          AtomicStore(work.tour()[version - work.settled()].sum, 1);
        }
      },
      Next(frame));
}

HEARTH_OUTLINED_FN Step Number(Team team, Frame frame) {
  const Workspace work(frame);
  Settle& settle = frame.header<Header>().settle;
  return ScanPass(
      team, frame, work.settled(),
      [&](Index head) {
        const uint32_t first = work.heads()[head];
        return work.live()[head] + ((first & Link::kEnd) != 0 ? 0 : work.tour()[first].sum);
      },
      [&](Index head, Index start, Index size) {
        work.heads()[head] = static_cast<Version>(start);
        if (size == 0) AtomicStore(settle.codes_vanish, 1);
      },
      [&](Index codes) {
        work.heads()[work.settled()] = static_cast<Version>(codes);
        settle.result.last_version = static_cast<Version>(codes - 1);
        ++settle.stage;
      });
}

// Lasting memory is asked for last, so that a batch that is refused leaves little of it behind.
HEARTH_OUTLINED_FN Step ReserveHome(Team team, Frame frame) {
  const Settle& settle = frame.header<Header>().settle;
  HEARTH_TRY(ReserveRaw<uint8_t>(team, frame, kSettledRegion,
                                 SettledBytes(settle.result.endpoints, settle.result.indices)));
  HEARTH_TRY(members::ReserveHandles(team, frame, Results(frame)));
  team.Once(Next(frame));
  return Step::kDone;
}

HEARTH_OUTLINED_FN Step RecodeHandles(Team team, Frame frame) {
  if (!frame.progress().committed) team.Once([&] { frame.progress().committed = true; });
  const Workspace work(frame);
  const Span<members::Entry> entries = members::HandleTable(frame).entries();
  return MapPass(
      team, frame, entries.size(),
      [&](Index slot) {
        const members::Entry entry = entries[slot];
        if (entry.owner != 0) entries[slot].value = work.Renumbered(entry.value);
      },
      Next(frame));
}

// They go to the start of the tier, and are no more than the cells that leave it.
HEARTH_OUTLINED_FN Step MoveLaterCells(Team team, Frame frame) {
  const Workspace work(frame);
  const Tiers tiers(frame);
  const Header& header = frame.header<Header>();
  const uint32_t gone = header.settle.cells;
  return MapPass(
      team, frame, Index{header.fresh - gone} * kLevels,
      [&](Index item) {
        const auto id = static_cast<CellId>(item / kLevels + 1);
        const Index level = item % kLevels;
        const Cell& from = tiers.cell(static_cast<CellId>(gone + id));
        Cell& to = tiers.cell(id);
        TrieNode node = from.path[level];
        HEARTH_UNROLL
        for (CellId& nearest : node.nearest) {
          nearest = static_cast<CellId>(nearest - Min<uint32_t>(nearest, gone));
        }
        to.path[level] = node;
        if (level != 0) return;
        to.index = from.index;
        to.parent = work.Renumbered(from.parent);
        to.content = from.content;
        to.base = work.Renumbered(from.next_base);
      },
      Next(frame));
}

// The header changes last, since the workspace takes its shape from it.
HEARTH_OUTLINED_FN Step Switch(Team team, Frame frame) {
  const Workspace work(frame);
  Header& header = frame.header<Header>();
  if (!header.settle.spread) {
    const Index results = Results(frame);
    const Index first = work.unsettled() - results;
    HEARTH_TRY(members::IssuePass(team, frame, results, [&](Index row) {
      return work.CodeAt(static_cast<uint32_t>(first + row));
    }));
  }
  team.Once([&] {
    header.settled = header.settle.result;
    header.settled.away_region = work.result_region();
    header.fresh -= header.settle.cells;
    header.cells_listed = 0;
    header.strays = 0;
    frame.Trim(kStrayRegion, 0);
    header.spreading_failed = false;
    header.settle.cells = 0;
    ++header.settle.stage;
    // Any later update can finish a spread settle from here.
    frame.progress().committed = !header.settle.spread;
  });
  return Step::kDone;
}

// The tier's own region grows where it lies, and so has little slack. The one that it was built in
// is whatever the host had spare.
HEARTH_OUTLINED_FN Step CopyHome(Team team, Frame frame) {
  Header& header = frame.header<Header>();
  const Index bytes = SettledBytes(header.settled.endpoints, header.settled.indices);
  const Span<const Quad> from = frame.region<Quad>(static_cast<int>(header.settled.away_region));
  const Span<Quad> to = frame.region<Quad>(kSettledRegion);
  return StreamPass(
      team, frame, DivideUp(bytes, sizeof(Quad)), [&](Index i) { to[i] = from[i]; },
      [&] {
        header.settled.away_region = 0;
        frame.Trim(kSettledRegion, bytes);
        frame.Trim(kCellRegion,
                   Max<Index>(2 * FreshLimit(team, header), header.fresh) * sizeof(Cell));
      });
}

HEARTH_FN Step RunStage(Team team, Frame frame) {
  Settle& settle = frame.header<Header>().settle;
  const Workspace work(frame);
  switch (settle.stage) {
    case kClear:
      return Clear(team, frame);
    case kAttach:
      return Attach(team, frame);
    case kMarkLive:
      return MarkLive(team, frame);
    case kRank:
      return JumpPass(team, frame, work.tour(), settle.links_open, settle.stage);
    case kNumber:
      return Number(team, frame);
    case kListAdded:
      return rebuild::ListAdded(team, frame);
    case kSortAdded:
      return SortEndpointsPass(team, frame, work.added().First(settle.added), work.sort_spare(),
                               settle.stage);
    case kPlaceAdded:
      return rebuild::PlaceAdded(team, frame);
    case kFindShadowed:
      return JumpPass(team, frame, work.shadowed(), settle.links_open, settle.stage);
    case kClearGroups:
      return rebuild::ClearGroups(team, frame);
    case kSiftOld:
      return rebuild::SiftOld(team, frame);
    case kCountOld:
      return rebuild::CountOld(team, frame);
    case kWriteOld:
      return rebuild::WriteOld(team, frame);
    case kWriteAdded:
      return rebuild::WriteAdded(team, frame);
    case kWriteDirectory:
      return rebuild::WriteDirectory(team, frame);
    case kReserveHome:
      return ReserveHome(team, frame);
    case kRecodeHandles:
      return RecodeHandles(team, frame);
    case kMoveLaterCells:
      return MoveLaterCells(team, frame);
    default:
      return Switch(team, frame);
  }
}

}  // namespace
}  // namespace settle

HEARTH_FN void BeginSettle(Frame frame, bool spread) {
  Header& header = frame.header<Header>();
  header.settle = {};
  header.settle.spread = spread;
  header.settle.cells = header.fresh;
  header.settle.rows = spread ? 0 : static_cast<uint32_t>(frame.rows());
  frame.progress().keeps_grid = !spread;
}

HEARTH_FN Step SettleStep(Team team, Frame frame) {
  if (frame.header<Header>().settle.stage == settle::kCopyHome)
    return settle::CopyHome(team, frame);
  return AndMore(settle::RunStage(team, frame));
}

HEARTH_FN bool RecordSettle(Frame frame) {
  Settle& state = frame.header<Header>().settle;
  const Progress& progress = frame.progress();
  // Between instructions a handle could be copied to a slot that marking has passed.
  const bool marking = state.stage == settle::kMarkLive && progress.cursor != 0;
  state.cursor = marking ? 0 : progress.cursor;
  state.carry = progress.carry;
  return !marking && !progress.committed;
}

}  // namespace hearth::kernels::esfa
