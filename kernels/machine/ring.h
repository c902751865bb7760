// The memory through which the host and the machine talk, and the machine's own.
//
// A job lives in a slot. The host writes its image to the slot's request buffer and announces it in
// the ring. The machine works on a copy in device memory, writes that to the reply buffer, and
// raises the slot's count of replies. Each word of host memory has one writer, since atomics are
// not atomic across the bus.
#pragma once

#include <cstdint>

#include "kernels/machine/job.h"
#include "kernels/team/tuning.h"

namespace hearth::kernels {

// Jobs in flight: about one for each block.
inline constexpr uint32_t kSlots = 128;
// Room for a hundred small instructions. Larger columns have memory of their own.
inline constexpr uint32_t kSlotBytes = 64 * 1024;
// A slot has at most three messages unread: a late cancel, a job, and its cancel. The rest of the
// room is for a request to park.
inline constexpr uint32_t kRingSize = 4 * kSlots;

// One word of the ring, so that it arrives whole.
struct Message {
  // Counts messages from 1, and so tells a new one from what the last lap left.
  uint32_t serial;
  // kSlots asks the kernel to park after its next round.
  uint8_t slot;
  // Whose time the job takes. Each tenant with jobs in flight has its own number, below kSlots.
  uint8_t share;
  // The job's size in Quads, or 0 to cancel it.
  uint16_t quads;
};
static_assert(sizeof(Message) == sizeof(uint64_t));

struct SlotImage {
  Quad quads[kSlotBytes / sizeof(Quad)];
};

struct alignas(64) ReplyCount {
  uint32_t value;
};

// The latest report from a slice that left its job unfinished.
struct alignas(64) SlotReport {
  Report report;
  // Which of the slot's replies, counting from 1, was then to come. It follows that job's first
  // report, and so tells its figures from those that an earlier job left.
  uint32_t reply;
};

// In host memory that the device can reach.
struct Mailbox {
  // The host writes these.
  alignas(128) Quad ring[kRingSize / 2];
  SlotImage requests[kSlots];

  // The machine writes these.
  alignas(128) uint32_t parked_launch;  // The last launch that has stopped reading the ring.
  alignas(128) uint64_t busy_nanos;
  ReplyCount reply_counts[kSlots];
  SlotReport reports[kSlots];
  SlotImage replies[kSlots];
};

enum class SlotState : uint8_t { kFree, kArrived, kOnBlock, kOnGrid };

struct Slot {
  SlotState state;
  bool cancelled;
  uint8_t share;
  uint16_t quads;
  uint32_t replies;
  uint32_t reported_reply;  // SlotReport::reply, without a read across the bus.
};

// What the grid does next: a slice of each small job, a block each, then one slice of a large job.
struct Round {
  uint32_t small_count;
  bool has_large;
  // Block 0 runs this round without waking the others.
  bool alone;
  bool last;
  uint8_t small_slots[kSlots];
};

// One slice of a large job. It is chosen after the round's small jobs, which may turn out large.
struct Turn {
  uint32_t slot;
  uint32_t share;
  // Its share's clock when it began. It never falls.
  uint64_t clock;
  uint64_t began;
  uint64_t most_nanos;
  // Once it has ended: how long it took if its job has left the grid, and otherwise 0.
  uint64_t parting_nanos;
};

struct Share {
  // Runs on by the time that the share has on the grid.
  uint64_t clock;
  // The last round in which it had a small job that had paused, and how many.
  uint32_t round;
  uint32_t resumed;
};

// In device memory, all zeros before the first launch. It outlives each launch.
struct Machine {
  GridState grid;
  Round round;
  Turn turn;
  uint32_t rounds;
  uint32_t messages_read;
  uint32_t active_count;
  bool parking;
  uint64_t busy_nanos;
  uint8_t active[kSlots];
  Slot slots[kSlots];
  Share shares[kSlots];
  alignas(128) SlotImage images[kSlots];
};

struct Schedule {
  // A round waits for its slowest slice, so these bound the wait of a new job.
  uint64_t block_slice_nanos;
  uint64_t grid_slice_nanos;
  // The kernel parks after this long with nothing to do...
  uint64_t idle_nanos;
  // ...and after this long in any case, if a watchdog would end it.
  uint64_t resident_nanos;
  // The most small jobs that block 0 runs in turn, rather than wake the grid.
  uint32_t alone_jobs;
  // The most small jobs of one share that a round resumes: one for each block.
  uint32_t resumed_jobs;
};

// The kernel's argument.
struct Launch {
  Machine* machine;
  Mailbox* mailbox;
  Tuning tuning;
  Schedule schedule;
  uint32_t serial;
};

}  // namespace hearth::kernels
