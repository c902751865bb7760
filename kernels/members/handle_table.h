// The handles to a structure's members (BDD functions, array versions), kept and checked on the
// device, since they come in columns that the host may never see.
//
// A handle is (generation << 32 | slot) ^ key. A slot's generation rises at each release, and the
// slot is retired before it wraps, so a released handle is never taken for a newer one. The key is
// random, so a handle of another structure or boot is refused with all but certainty.
//
// A structure with members starts its header with a members::Header, and leaves kHandleRegion to
// this table. What a value means is its own affair; it may rewrite values when it collects.
#pragma once

#include "kernels/machine/pass.h"

namespace hearth::kernels::members {

inline constexpr int kHandleRegion = 1;
inline constexpr Index kMaxHandles = Index{1} << 31;

struct Header {
  // Slots at or past this have never been used.
  uint32_t slots;
  uint32_t free_count;
};

struct alignas(16) Entry {
  uint32_t value;
  uint32_t generation;
  uint32_t owner;  // 0 if the slot is free.
  // Not about this slot: the first `free_count` entries hold the stack of free slots.
  uint32_t free_slot;
};

class HandleTable {
 public:
  HEARTH_FN explicit HandleTable(Frame frame)
      : header_(&frame.header<Header>()),
        entries_(frame.region<Entry>(kHandleRegion)),
        key_(frame.parameters().handle_key),
        slots_(header_->slots),
        owner_(frame.instruction().owner) {}

  // Every slot ever used. Those with an owner are the structure's roots.
  HEARTH_FN Span<Entry> entries() const { return entries_.First(slots_); }

  // Whether the handle is live and belongs to the instruction's owner. If so, sets `value`.
  HEARTH_FN bool Find(uint64_t handle, uint32_t& value) const {
    return Find(handle, value, owner_);
  }
  HEARTH_FN bool Find(uint64_t handle, uint32_t& value, uint32_t owner) const {
    if (Slot(handle) >= slots_) return false;
    const Entry entry = entries_[Slot(handle)];
    value = entry.value;
    return entry.owner == owner && entry.generation == Generation(handle);
  }

  // The value of a handle that has been checked.
  HEARTH_FN uint32_t operator[](uint64_t handle) const { return entries_[Slot(handle)].value; }

  // Makes the handle for one row of a batch that has been reserved. The instruction must commit
  // before the first row, unless a single step issues them all, and call EndIssue after the last.
  HEARTH_FN uint64_t Issue(Index row, uint32_t value) const { return Issue(row, value, owner_); }
  HEARTH_FN uint64_t Issue(Index row, uint32_t value, uint32_t owner) const {
    const Index free_count = header_->free_count;
    const Index slot =
        row < free_count ? entries_[free_count - 1 - row].free_slot : slots_ + (row - free_count);
    Entry& entry = entries_[slot];
    entry.value = value;
    entry.owner = owner;
    return (uint64_t{entry.generation} << 32 | slot) ^ key_;
  }

  // In a Once.
  HEARTH_FN void EndIssue(Index rows) const {
    const auto reused = static_cast<uint32_t>(Min(rows, header_->free_count));
    header_->free_count -= reused;
    header_->slots += static_cast<uint32_t>(rows) - reused;
  }

  // Frees a handle if it is live and the owner's. Of several threads with the same one, one does.
  HEARTH_FN void Release(uint64_t handle) const {
    if (Slot(handle) >= slots_) return;
    Entry& entry = entries_[Slot(handle)];
    if (AtomicLoad(entry.generation) == Generation(handle)) ReleaseSlot(Slot(handle));
  }

  HEARTH_FN void ReleaseSlot(uint32_t slot) const {
    Entry& entry = entries_[slot];
    if (CompareAndSwap(entry.owner, owner_, 0) != owner_) return;
    if (AtomicAdd(entry.generation, 1) < kLastGeneration) {
      entries_[Claim(header_->free_count)].free_slot = slot;
    }
  }

  // Marks a handle that has been checked. It is no good until ReleaseUnlessSpared has seen its
  // slot.
  HEARTH_FN void Spare(uint64_t handle) const {
    AtomicStore(entries_[Slot(handle)].generation, Generation(handle) | kSpared);
  }

  HEARTH_FN void ReleaseUnlessSpared(uint32_t slot) const {
    Entry& entry = entries_[slot];
    if (entry.owner != owner_) return;
    if ((entry.generation & kSpared) == 0) return ReleaseSlot(slot);
    entry.generation &= ~kSpared;
  }

 private:
  // Leaves the top bit of a handle to the key, and that of a live slot's generation to Spare.
  static constexpr uint32_t kLastGeneration = 0x7fffffff;
  static constexpr uint32_t kSpared = kLastGeneration + 1;

  HEARTH_FN uint32_t Slot(uint64_t handle) const { return static_cast<uint32_t>(handle ^ key_); }
  HEARTH_FN uint32_t Generation(uint64_t handle) const { return (handle ^ key_) >> 32; }

  Header* header_;
  Span<Entry> entries_;
  uint64_t key_;
  uint32_t slots_;
  uint32_t owner_;
};

// Done when the table has room for `count` more handles.
HEARTH_FN inline Step ReserveSlots(Team team, Frame frame, Index count) {
  const Header& header = frame.header<Header>();
  const Index slots = header.slots + (count - Min(count, header.free_count));
  if (slots > kMaxHandles) return Fail(team, frame, Error::kTooLarge);
  return Reserve<Entry>(team, frame, kHandleRegion, slots);
}

// Done when the table, and output 0, have room for `rows` more handles.
HEARTH_FN inline Step ReserveHandles(Team team, Frame frame, Index rows) {
  // The output first: if it is refused, the table has not grown for nothing.
  HEARTH_TRY(ReserveOutput(team, frame, 0, rows));
  return ReserveSlots(team, frame, rows);
}

// In a Once: gives back the room that was reserved for handles and never used.
HEARTH_FN inline void TrimHandles(Frame frame) {
  frame.Trim(kHandleRegion, frame.header<Header>().slots * sizeof(Entry));
}

// Checks that the first `operands` operands hold live handles in every row.
template <typename Then>
HEARTH_FN Step CheckHandlesPass(Team team, Frame frame, int operands, Then then) {
  const HandleTable handles(frame);
  return MapPass(
      team, frame, frame.rows(),
      [&](Index row) {
        for (int which = 0; which < operands; ++which) {
          uint32_t value = 0;
          if (!handles.Find(frame.operand<uint64_t>(which)[row], value)) {
            frame.Reject(Error::kStaleHandle, which, row);
          }
        }
      },
      then);
}

// Fills output 0 with a handle to value(row) for each of `rows` rows, which have been reserved.
// It commits the instruction, and is its last pass.
template <typename Value>
HEARTH_FN Step IssuePass(Team team, Frame frame, Index rows, uint32_t owner, Value value) {
  if (rows > team.tuning().step_items && !frame.progress().committed) {
    team.Once([&] { frame.progress().committed = true; });
  }
  const HandleTable handles(frame);
  const Span<uint64_t> out = frame.output<uint64_t>(0);
  return MapPass(
      team, frame, rows, [&](Index row) { out[row] = handles.Issue(row, value(row), owner); },
      [&] {
        handles.EndIssue(rows);
        frame.SetLength(0, rows);
      });
}

template <typename Value>
HEARTH_FN Step IssuePass(Team team, Frame frame, Index rows, Value value) {
  return IssuePass(team, frame, rows, frame.instruction().owner, value);
}

}  // namespace hearth::kernels::members
