// The priority queue's memory: a batched heap of two levels, and a buffer.
//
//   root     | greatest ... least |                       in one of two regions, by turns
//   buffer   | greatest ... least | not yet sorted |
//   leaves   | in no order |
//
// The root and the buffer are the front. Between instructions:
//  - No leaf is less than any entry of the front. While there are leaves, the root's first entry is
//    the greatest of the front, and so the bound that tells an insert where an entry belongs.
//  - The front has at most Room(peak) entries. The regions are large enough for `peak` entries
//    however they are divided, and that counts the claimed ones. So deleting needs no memory, nor
//    does putting entries back.
#pragma once

#include "kernels/heap/refill.h"
#include "kernels/machine/pass.h"

namespace hearth::kernels::heap {

inline constexpr int kLeafRegion = 1;
inline constexpr int kBufferRegion = 2;
inline constexpr int kFirstRootRegion = 3;
// These two are for wide payloads (format.h).
inline constexpr int kPayloadRegion = 5;
inline constexpr int kFreeSlotRegion = 6;

inline constexpr Index kMostEntries = kMostRoom * kLeavesPerRoom;

struct Header {
  Index leaves;
  Index root;
  Index buffered;
  // How many of the buffer's entries are in order.
  Index sorted;
  Index claimed;
  Index peak;
  // Slots for wide payloads that have been used, and those of them that are free.
  Index slots;
  Index free_slots;
  uint32_t side;

  HEARTH_FN Index front() const { return root + buffered; }
  HEARTH_FN Index size() const { return leaves + front(); }
};

// The sizes at which a queue changes its ways.
class Sizes {
 public:
  HEARTH_FN explicit Sizes(Team team) : tiny_(team.tuning().tiny) {}

  // A buffer that one block keeps in order. A queue that has never held more has nothing else.
  HEARTH_FN Index small_buffer() const { return tiny_ ? 4 : Index{kSortTile}; }
  // A queue that has never held more has no leaves.
  HEARTH_FN Index least_room() const { return tiny_ ? 16 : 1 << 14; }
  // What a refill wants at least: enough to repay its dozen barriers.
  HEARTH_FN Index least_refill() const { return tiny_ ? 2 : 1 << 14; }

  // The front takes three times its room in memory. A middling queue gives it a greater share,
  // since short sorts leave the grid waiting.
  HEARTH_FN Index Room(Index peak) const {
    const Index middling = tiny_ ? 0 : Min<Index>(peak / 4, 1 << 18);
    return Min(peak, Max(Max(least_room(), middling), 2 * DivideUp(peak, 2 * kLeavesPerRoom)));
  }

  // The entries that a region needs room for.
  HEARTH_FN Index Capacity(int region, Index peak) const {
    if (region == kLeafRegion) return peak > least_room() ? peak : 0;
    return region == kBufferRegion || peak > small_buffer() ? Room(peak) : 0;
  }

 private:
  bool tiny_;
};

// A view of a queue, good for one step. It follows the header, which is written only in a Once.
template <typename Item>
class Heap {
 public:
  HEARTH_FN explicit Heap(Frame frame) : frame_(frame), header_(&frame.header<Header>()) {}

  HEARTH_FN Header& header() const { return *header_; }

  // All the room that each part has.
  HEARTH_FN Span<Item> leaves() const { return frame_.region<Item>(kLeafRegion); }
  HEARTH_FN Span<Item> buffer() const { return frame_.region<Item>(kBufferRegion); }
  HEARTH_FN Span<Item> root() const { return Side(header_->side); }
  HEARTH_FN Span<Item> spare() const { return Side(header_->side ^ 1); }

 private:
  HEARTH_FN Span<Item> Side(uint32_t side) const {
    return frame_.region<Item>(kFirstRootRegion + static_cast<int>(side));
  }

  Frame frame_;
  Header* header_;
};

// Done when the team suits moving this many entries.
HEARTH_FN inline Step FitMove(Team team, Frame frame, Index entries) {
  constexpr Index kEntriesPerItem = 8;
  return Fit(team, frame, entries / kEntriesPerItem);
}

}  // namespace hearth::kernels::heap
