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

}  // namespace

HEARTH_OUTLINED_FN Step MakeRoom(Team team, Frame frame, Upkeep& upkeep, Index keys) {
  Progress& progress = frame.progress();
  const Index room = frame.header<Header>().room;
  if (keys > kMostRows) return Fail(team, frame, Error::kTooLarge);
  if (keys > room) {
    if (upkeep.stage == kIdle) {
      team.Once([&] {
        upkeep.room = Min(kMostRows, Max(Max(keys, 2 * room), LeastRoom(team)));
        upkeep.stage = kMovingSlots;
        progress.committed = true;
      });
    }
    HEARTH_TRY(MoveSlots(team, frame, upkeep));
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
    const Index room = Max(Max(2 * header.keys, header.capacity), LeastRoom(team));
    const bool sparse = header.room > 4 * room && header.room > KeptRoom(team);
    // With no erase, the pool has under four times the values. Closing its gaps reads every slot.
    const bool gappy = header.pool_used > 4 * header.values + header.room;
    if (!sparse && !gappy) return Step::kDone;
    team.Once([&] {
      upkeep.room = room;
      upkeep.stage = sparse ? kMovingSlots : kMeasuringLists;
    });
  }
  const Step step = upkeep.stage == kMovingSlots ? MoveSlots(team, frame, upkeep)
                                                 : MoveLists(team, frame, upkeep);
  if (step != Step::kFailed) return step == Step::kDone ? Step::kMore : step;
  team.Once([&] { frame.Recover(); });
  return Step::kDone;
}

HEARTH_FN Step ReserveStep(Team team, Frame frame) {
  HEARTH_TRY(MakeRoom(team, frame, frame.state<Upkeep>(), frame.immediate(0)));
  team.Once([&] {
    auto& header = frame.header<Header>();
    header.capacity = frame.immediate(0);
    header.next_id = Max(header.next_id, frame.immediate(1));
  });
  return Step::kDone;
}

}  // namespace hearth::kernels::table
