#include "kernels/table/upkeep.h"

#include "kernels/table/passes.h"
#include "kernels/table/probe.h"

namespace hearth::kernels::table {
namespace {

enum Stage : uint8_t { kIdle, kMovingSlots, kMeasuringLists, kCopyingLists, kPointingAtLists };

// Moves the keys to slots with `upkeep.room`, and sets the stage to idle.
HEARTH_OUTLINED_FN Step MoveSlots(Team team, Frame frame, Upkeep& upkeep) {
  auto& header = frame.header<Header>();
  const int side = 1 - header.slot_side;
  HEARTH_TRY(Reserve<uint8_t>(team, frame, kSlotRegions + side, Slots::Bytes(upkeep.room)));
  const Slots from(frame);
  const Slots to(frame, side, upkeep.room);
  return MapPass(
      team, frame, header.keys == 0 ? 0 : from.count(),
      [&](Index place) {
        if (from[place].key != 0) Assign(to, from.KeyAt(place), from[place].value);
      },
      [&] {
        frame.Trim(kSlotRegions + header.slot_side, 0);
        header.slot_side = side;
        header.room = upkeep.room;
        upkeep.stage = kIdle;
      });
}

// Moves the lists to a pool with no gaps, and sets the stage to idle.
HEARTH_OUTLINED_FN Step MoveLists(Team team, Frame frame, Upkeep& upkeep) {
  constexpr int kStartsRegion = kFirstScratch + 1;
  auto& header = frame.header<Header>();
  const int side = 1 - header.pool_side;
  const Slots slots(frame);
  HEARTH_TRY(ReserveRaw<Index>(team, frame, kStartsRegion, slots.count()));
  const Span<Index> starts = frame.region<Index>(kStartsRegion).First(slots.count());
  if (upkeep.stage == kMeasuringLists) {
    HEARTH_TRY(ScanPass(
        team, frame, slots.count(), [&](Index place) { return List(slots[place].value).room(); },
        [&](Index place, Index before, Index) { starts[place] = before; },
        [&](Index total) {
          upkeep.pool_used = total;
          upkeep.stage = kCopyingLists;
        }));
  }
  if (upkeep.stage == kCopyingLists) {
    HEARTH_TRY(ReserveRaw<uint64_t>(team, frame, kPoolRegions + side, upkeep.pool_used));
    const Span<const uint64_t> from = PoolOf(frame);
    const Span<uint64_t> to = frame.region<uint64_t>(kPoolRegions + side);
    HEARTH_TRY(PartsPass(
        team, frame, starts, upkeep.pool_used,
        [&](Index place, Index j) {
          const List list(slots[place].value);
          if (j < list.count()) to[starts[place] + j] = from[list.offset() + j];
        },
        [&] { upkeep.stage = kPointingAtLists; }));
  }
  return MapPass(
      team, frame, slots.count(),
      [&](Index place) {
        Slot& slot = slots[place];
        if (slot.key != 0) slot.value = List(starts[place], List(slot.value).count()).word();
      },
      [&] {
        frame.Trim(kPoolRegions + header.pool_side, 0);
        header.pool_side = side;
        header.pool_used = upkeep.pool_used;
        upkeep.stage = kIdle;
      });
}

// The room that a replay asks for, if that holds this many keys, and otherwise 0.
HEARTH_FN Index PlannedRoom(Frame frame, Index keys) {
  const Index planned = Min<Index>(frame.immediate(kPlannedRoom), kMostRows);
  return planned >= keys ? planned : 0;
}

// It writes outside a Once, since only the host reads this.
HEARTH_FN Step ReportRoom(Team team, Frame frame) {
  if (team.block() == 0 && team.thread() == 0) {
    frame.instruction().immediates[kFinalRoom] = frame.header<Header>().room;
  }
  return Step::kDone;
}

}  // namespace

HEARTH_OUTLINED_FN Step MakeRoom(Team team, Frame frame, Upkeep& upkeep, Index keys) {
  Progress& progress = frame.progress();
  const Index room = frame.header<Header>().room;
  if (keys > kMostRows) return Fail(team, frame, Error::kTooLarge);
  if (keys > room) {
    if (upkeep.stage == kIdle) {
      team.Once([&] {
        const Index planned = PlannedRoom(frame, keys);
        const Index doubled = Min(kMostRows, Max(Max(keys, 2 * room), LeastRoom(team)));
        upkeep.room = planned != 0 ? planned : doubled;
        upkeep.stage = kMovingSlots;
        progress.committed = true;
      });
    }
    const Step step = MoveSlots(team, frame, upkeep);
    const Index least = Max(keys, room + room / kLeastGrowthShare);
    if (step == Step::kFailed && upkeep.room > least) {
      team.Once([&] {
        frame.Recover();
        upkeep.room = Max(least, room + (upkeep.room - room) / 2);
      });
      return Step::kMore;
    }
    HEARTH_TRY(step);
  }
  team.Once([&] {
    progress.committed = false;
    ++progress.phase;
  });
  return Step::kDone;
}

HEARTH_OUTLINED_FN Step Tidy(Team team, Frame frame, Upkeep& upkeep) {
  const auto& header = frame.header<Header>();
  if (upkeep.stage == kIdle) {
    const bool replays = frame.immediate(kPlannedRoom) != 0;
    const Index room = replays ? PlannedRoom(frame, Max(header.keys, header.capacity))
                               : Max(Max(2 * header.keys, header.capacity), LeastRoom(team));
    const bool sparse = replays ? room != 0 && header.room > room
                                : header.room > 4 * room && header.room > KeptRoom(team);
    // With no erase, the pool has under four times the values. Closing its gaps reads every slot.
    const bool gappy = header.pool_used > 4 * header.values + header.room;
    if (!sparse && !gappy) return ReportRoom(team, frame);
    team.Once([&] {
      upkeep.room = room;
      upkeep.stage = sparse ? kMovingSlots : kMeasuringLists;
    });
  }
  const Step step = upkeep.stage == kMovingSlots ? MoveSlots(team, frame, upkeep)
                                                 : MoveLists(team, frame, upkeep);
  if (step != Step::kFailed) return step == Step::kDone ? Step::kMore : step;
  team.Once([&] { frame.Recover(); });
  return ReportRoom(team, frame);
}

// Its immediates are the capacity, the next id, the room for a multimap's values, and kPlannedRoom.
HEARTH_FN Step ReserveStep(Team team, Frame frame) {
  const Index values = Min<Index>(frame.immediate(2), List::kMostOffset);
  const Index keys = Max<Index>(frame.immediate(0), frame.immediate(kPlannedRoom));
  HEARTH_TRY(MakeRoom(team, frame, frame.state<Upkeep>(), keys));
  HEARTH_TRY(
      ReserveRaw<uint64_t>(team, frame, kPoolRegions + frame.header<Header>().pool_side, values));
  team.Once([&] {
    auto& header = frame.header<Header>();
    header.capacity = frame.immediate(0);
    header.next_id = Max(header.next_id, frame.immediate(1));
  });
  return Step::kDone;
}

}  // namespace hearth::kernels::table
