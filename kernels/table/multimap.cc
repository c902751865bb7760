// An insert sorts its rows by key, and so has a group for each key, with its values in order. Every
// copy is divided by value and not by key, so a long list is no slower than many short ones.
#include "kernels/table/multimap.h"

#include "kernels/table/passes.h"
#include "kernels/table/probe.h"
#include "kernels/table/upkeep.h"
#include "kernels/table/words.h"

namespace hearth::kernels::table {
namespace {

struct Appending {
  enum Phase : uint32_t {
    kList,
    kSort,
    kGroup,
    kLookUp,
    kAllot,
    kGrow,
    kCommit,
    kMove,
    kWrite,
    kPoint,
    kTidy,
  };

  Upkeep upkeep;
  Index groups;
  Index new_keys;
  // In the pool, for the lists that are new or must move.
  Index new_start;
  Index new_room;
};

// An insert's scratch.
struct Groups {
  HEARTH_FN static Work WorkFor(Team team, Frame frame) {
    return {team, frame.rows() * (sizeof(Slot) + 3 * sizeof(Index))};
  }

  HEARTH_FN Groups(Frame frame, Work work)
      : rows(work.Array<Slot>(frame, 0, frame.rows())),
        starts(work.Array<Index>(frame, 2, frame.rows()).First(Count(frame))),
        lists(work.Array<uint64_t>(frame, 3, frame.rows()).First(Count(frame))),
        offsets(work.Array<Index>(frame, 4, frame.rows()).First(Count(frame))),
        new_start(frame.state<Appending>().new_start) {}

  HEARTH_FN static Index Count(Frame frame) { return frame.state<Appending>().groups; }

  HEARTH_FN uint64_t Key(Index group) const { return rows[starts[group]].key; }
  HEARTH_FN List Before(Index group) const { return List(lists[group]); }
  HEARTH_FN Index CountAfter(Index group) const {
    const Index end = group + 1 == starts.size() ? rows.size() : starts[group + 1];
    return Before(group).count() + end - starts[group];
  }
  HEARTH_FN bool Moves(Index group) const { return CountAfter(group) > Before(group).room(); }
  HEARTH_FN List After(Index group) const {
    return {Moves(group) ? new_start + offsets[group] : Before(group).offset(), CountAfter(group)};
  }

  // Each key with its row.
  Span<Slot> rows;
  // For each group: its first place in those, its key's list so far, and where in the new room its
  // list goes if it moves.
  Span<Index> starts;
  Span<uint64_t> lists;
  Span<Index> offsets;
  Index new_start;
};

HEARTH_FN Step FormGroups(Team team, Frame frame, Work work) {
  Progress& progress = frame.progress();
  const Index count = frame.rows();
  const Span<Slot> rows = work.Array<Slot>(frame, 0, count);
  if (progress.phase == Appending::kList) {
    const WordsIn keys(frame, 0);
    HEARTH_TRY(MapPass(
        team, frame, count, [&](Index row) { rows[row] = {keys[row], row}; },
        [&] { ++progress.phase; }));
  }
  if (progress.phase == Appending::kSort) {
    HEARTH_TRY(SortEntries(team, frame, rows, work.Array<Slot>(frame, 1, count)));
  }
  const Span<Index> starts = work.Array<Index>(frame, 2, count);
  return CompactPass(
      team, frame, count, [&](Index i) { return i == 0 || rows[i].key != rows[i - 1].key; },
      [&](Index i, Index group) { starts[group] = i; },
      [&](Index groups) {
        frame.state<Appending>().groups = groups;
        ++progress.phase;
      });
}

HEARTH_FN Step LookUpGroups(Team team, Frame frame, const Groups& groups) {
  const Slots slots(frame);
  return SummingPass<Lookups>(
      team, frame, groups.starts.size(),
      [&](Lookups burst, Index& absent) {
        LookUp(
            slots, burst, [&](uint32_t group) { return groups.Key(group); },
            [&](uint32_t group, uint32_t place, uint64_t list) {
              absent += place == kNowhere ? 1 : 0;
              groups.lists[group] = list;
              groups.offsets[group] =
                  groups.Moves(group) ? List::RoomFor(groups.CountAfter(group)) : 0;
            });
      },
      [&](Index absent) {
        auto& state = frame.state<Appending>();
        state.new_keys = absent;
        // So a long list that comes in parts, as from an image, leaves no gaps behind it.
        const Index end = frame.header<Header>().pool_used;
        const List first = groups.Before(0);
        const bool extends = groups.Moves(0) && first.offset() + first.room() == end;
        state.new_start = extends ? first.offset() : end;
        ++frame.progress().phase;
      });
}

HEARTH_FN Step WriteGroups(Team team, Frame frame, const Groups& groups) {
  const auto& state = frame.state<Appending>();
  Progress& progress = frame.progress();
  const Span<uint64_t> pool = PoolOf(frame);
  if (progress.phase == Appending::kMove) {
    HEARTH_TRY(PartsPass(
        team, frame, groups.offsets, state.new_keys == state.groups ? 0 : state.new_room,
        [&](Index group, Index j) {
          const List old = groups.Before(group);
          if (j < old.count()) pool[groups.After(group).offset() + j] = pool[old.offset() + j];
        },
        [&] { ++progress.phase; }));
  }
  if (progress.phase == Appending::kWrite) {
    const WordsIn values(frame, 1);
    const Span<uint8_t> won = frame.output<uint8_t>(0);
    HEARTH_TRY(PartsPass(
        team, frame, groups.starts, frame.rows(),
        [&](Index group, Index j) {
          const Index row = groups.rows[groups.starts[group] + j].value;
          const Index position = groups.Before(group).count() + j;
          pool[groups.After(group).offset() + position] = values[row];
          won[row] = position == 0 ? 1 : 0;
        },
        [&] { ++progress.phase; }));
  }
  const Slots slots(frame);
  return MapPass(
      team, frame, state.groups,
      [&](Index group) { Assign(slots, groups.Key(group), groups.After(group).word()); },
      [&] {
        auto& header = frame.header<Header>();
        header.keys += state.new_keys;
        header.values += frame.rows();
        header.pool_used = state.new_start + state.new_room;
        frame.SetLength(0, frame.rows());
        ++progress.phase;
      });
}

}  // namespace

HEARTH_OUTLINED_FN Step AppendValues(Team team, Frame frame) {
  auto& state = frame.state<Appending>();
  const auto& header = frame.header<Header>();
  Progress& progress = frame.progress();
  const Work work = Groups::WorkFor(team, frame);
  if (progress.phase <= Appending::kGroup) {
    if (header.values + frame.rows() > kMostRows) return Fail(team, frame, Error::kTooLarge);
    HEARTH_TRY(work.Reserve(team, frame));
    HEARTH_TRY(FormGroups(team, frame, work));
  }
  if (progress.phase == Appending::kLookUp) {
    HEARTH_TRY(LookUpGroups(team, frame, Groups(frame, work)));
  }
  const Groups groups(frame, work);
  if (progress.phase == Appending::kAllot) {
    HEARTH_TRY(SizesToStarts(team, frame, groups.offsets, state.new_room));
  }
  if (progress.phase == Appending::kGrow) {
    HEARTH_TRY(MakeRoom(team, frame, state.upkeep, header.keys + state.new_keys));
    return Step::kMore;  // A cancel that has waited is seen before the commit.
  }
  if (progress.phase == Appending::kCommit) {
    const Index pool_used = state.new_start + state.new_room;
    if (pool_used > List::kMostOffset) return Fail(team, frame, Error::kTooLarge);
    HEARTH_TRY(ReserveRaw<uint64_t>(team, frame, kPoolRegions + header.pool_side, pool_used));
    team.Once([&] {
      progress.committed = true;
      ++progress.phase;
    });
  }
  if (progress.phase != Appending::kTidy) HEARTH_TRY(WriteGroups(team, frame, groups));
  return Tidy(team, frame, state.upkeep);
}

HEARTH_OUTLINED_FN Step FindValues(Team team, Frame frame) {
  enum Phase : uint32_t { kLookUp, kAddUp, kCopy };
  // More than any device holds.
  constexpr Index kMostFound = Index{1} << 40;
  Progress& progress = frame.progress();
  auto& total = frame.state<Index>();
  const Index rows = frame.rows();
  const Work work(team, 2 * rows * sizeof(Index));
  HEARTH_TRY(ReserveOutput(team, frame, 1, rows));
  HEARTH_TRY(work.Reserve(team, frame));
  const Span<Index> starts = work.Array<Index>(frame, 0, rows);
  const Span<Index> offsets = work.Array<Index>(frame, 1, rows);
  if (progress.phase == kLookUp) {
    const Slots slots(frame);
    const WordsIn keys(frame, 0);
    const Span<uint64_t> counts = frame.output<uint64_t>(1);
    HEARTH_TRY(MapPass(
        team, frame, rows,
        [&](Index row) {
          const List list(ValueOf(slots, keys[row]));
          counts[row] = starts[row] = list.count();
          offsets[row] = list.offset();
        },
        [&] { ++progress.phase; }));
  }
  if (progress.phase == kAddUp) HEARTH_TRY(SizesToStarts(team, frame, starts, total));
  if (total > kMostFound) return Fail(team, frame, Error::kOutOfMemory);
  HEARTH_TRY(ReserveOutput(team, frame, 0, total));
  const Span<const uint64_t> pool = PoolOf(frame);
  const WordsOut values(frame, 0, FormOf(frame).value_type);
  return PartsPass(
      team, frame, starts, total,
      [&](Index row, Index j) { values.Set(starts[row] + j, pool[offsets[row] + j]); },
      [&] {
        frame.SetLength(0, total);
        frame.SetLength(1, rows);
      });
}

}  // namespace hearth::kernels::table
