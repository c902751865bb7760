// Which jobs run next, so that tenants get equal shares of the machine's time. One thread calls
// these, while no job runs.
//
// The grid goes to the share whose clock is earliest. No clock counts as earlier than the last
// turn's, so a share gains nothing by idling (start-time fair queueing). A share's own jobs take
// turns, since whichever runs goes to the back of Machine::active.
#pragma once

#include "kernels/machine/ring.h"

namespace hearth::kernels {

// Whether a share may go on with one more small job in this round, which is then counted.
HEARTH_FN inline bool Resume(Share& share, uint32_t round, uint32_t most) {
  if (share.round != round) {
    share.round = round;
    share.resumed = 0;
  }
  return share.resumed++ < most;
}

// Fills in the round's jobs. One that has just arrived always runs.
HEARTH_FN inline void ChooseSmallJobs(Machine& machine, const Schedule& schedule) {
  Round& round = machine.round;
  const uint32_t serial = ++machine.rounds;
  const uint32_t count = machine.active_count;
  uint32_t chosen = 0;
  bool has_large = false;
  for (uint32_t i = 0; i < count; ++i) {
    const uint8_t which = machine.active[i];
    const Slot& slot = machine.slots[which];
    has_large |= slot.state == SlotState::kOnGrid;
    if (slot.state == SlotState::kArrived ||
        (slot.state == SlotState::kOnBlock &&
         Resume(machine.shares[slot.share], serial, schedule.resumed_jobs))) {
      round.small_slots[chosen++] = which;
    } else {
      machine.active[i - chosen] = which;
    }
  }
  for (uint32_t i = 0; chosen != count && i < chosen; ++i) {
    machine.active[count - chosen + i] = round.small_slots[i];
  }
  round.small_count = chosen;
  round.has_large = has_large;
}

// Chooses among the large jobs, of which there is at least one.
HEARTH_OUTLINED_FN inline void BeginTurn(Machine& machine, const Schedule& schedule, uint64_t now) {
  Turn& turn = machine.turn;
  const uint32_t count = machine.active_count;
  uint32_t place = 0;
  uint64_t earliest = UINT64_MAX;
  for (uint32_t i = 0; i < count; ++i) {
    const Slot& slot = machine.slots[machine.active[i]];
    const uint64_t clock = Max(machine.shares[slot.share].clock, turn.clock);
    if (slot.state == SlotState::kOnGrid && clock < earliest) {
      earliest = clock;
      place = i;
    }
  }
  const uint8_t which = machine.active[place];
  for (uint32_t i = place + 1; i < count; ++i) machine.active[i - 1] = machine.active[i];
  machine.active[count - 1] = which;

  // A share whose job has just left is likely to send the next at once. It would get little of the
  // grid if each had to wait for a whole slice, so this one is only as long as that job's last.
  constexpr uint64_t kShortestPart = 8;
  const uint32_t share = machine.slots[which].share;
  const uint64_t whole = schedule.grid_slice_nanos;
  const bool brief = turn.parting_nanos != 0 && turn.share != share;
  turn.most_nanos = brief ? Min(whole, Max(turn.parting_nanos, whole / kShortestPart)) : whole;
  turn.slot = which;
  turn.share = share;
  turn.clock = earliest;
  turn.began = now;
}

HEARTH_FN inline void EndTurn(Machine& machine, uint64_t now) {
  Turn& turn = machine.turn;
  // Blocks' timers are coarse, and need not quite agree.
  const uint64_t nanos = Max(now, turn.began + 1) - turn.began;
  machine.shares[turn.share].clock = turn.clock + nanos;
  turn.parting_nanos = machine.slots[turn.slot].state == SlotState::kOnGrid ? 0 : nanos;
}

}  // namespace hearth::kernels
