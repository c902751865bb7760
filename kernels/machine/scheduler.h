// Reads the ring and plans each round. One thread of block 0 runs it, while no job does.
#pragma once

#include <bit>

#include "kernels/machine/ring.h"
#include "kernels/machine/turns.h"
#include "kernels/team/atomics.h"

namespace hearth::kernels {

// When things last happened. Only the planning thread's copy is kept up.
struct Times {
  uint64_t launched;
  uint64_t planned;
  uint64_t grid_woken;
};

class Scheduler {
 public:
  HEARTH_FN explicit Scheduler(const Launch& launch)
      : machine_(&InDeviceMemory(launch.machine)),
        mailbox_(launch.mailbox),
        schedule_(launch.schedule) {}

  HEARTH_FN void Plan(Times& times) const {
    const uint64_t idle_since = ClockNanos();
    machine_->busy_nanos += idle_since - times.planned;
    ReportToHost(mailbox_->busy_nanos, machine_->busy_nanos);
    ForgetFinishedJobs();

    // This ends, since a slot gets no new job until a round has run its last.
    while (ReadRing()) {
    }
    uint64_t now = ClockNanos();
    while (machine_->active_count == 0 && !machine_->parking &&
           now - idle_since < schedule_.idle_nanos) {
      Relax();
      ReadRing();  // A message that ends a silence is run at once, with no look for another.
      now = ClockNanos();
    }
    times.planned = now;

    Round& round = machine_->round;
    ChooseSmallJobs(*machine_, schedule_);
    round.last = machine_->active_count == 0 || machine_->parking ||
                 now - times.launched > schedule_.resident_nanos;
    machine_->parking = false;
    round.alone = !round.last && !round.has_large && round.small_count <= schedule_.alone_jobs &&
                  now - times.grid_woken < kLongestAloneNanos;
    if (!round.alone) times.grid_woken = now;
  }

 private:
  // Keeps the other blocks' wait at the barrier far below its bound.
  static constexpr uint64_t kLongestAloneNanos = 1'000'000'000;

  HEARTH_FN void ForgetFinishedJobs() const {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < machine_->active_count; ++i) {
      const uint8_t slot = machine_->active[i];
      if (machine_->slots[slot].state != SlotState::kFree) machine_->active[kept++] = slot;
    }
    machine_->active_count = kept;
  }

  // Makes one read across the bus, which takes a microsecond, and says whether to make another.
  HEARTH_FN bool ReadRing() const {
    const uint32_t read = machine_->messages_read;
    const Quad pair = PollHost(mailbox_->ring[read % kRingSize / 2]);
    return (read % 2 == 1 || Accept(pair.low)) && Accept(pair.high);
  }

  // False if the word is not yet the next message.
  HEARTH_FN bool Accept(uint64_t word) const {
    const auto message = std::bit_cast<Message>(word);
    if (message.serial != machine_->messages_read + 1) return false;
    machine_->messages_read = message.serial;
    if (message.slot == kSlots) {
      machine_->parking = true;
      return true;
    }
    Slot& slot = machine_->slots[message.slot];
    slot.cancelled = message.quads == 0;
    if (slot.cancelled) return true;
    slot.state = SlotState::kArrived;
    slot.share = message.share;
    slot.quads = message.quads;
    machine_->active[machine_->active_count++] = message.slot;
    return true;
  }

  Machine* machine_;
  Mailbox* mailbox_;
  Schedule schedule_;
};

}  // namespace hearth::kernels
