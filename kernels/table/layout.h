// The memory of a hash table.
//
// Slots are probed one after another from a key's home, which is even: so the first two lie in one
// sector of a GPU's memory. At most half are in use. A slot of zeros is empty, and there is none
// between a key and its home, since an erase closes its gaps. Key 0 has a slot past the others,
// where it is stored as 1. Which slot a key gets depends on timing, and no result shows it.
//
// After the slots comes a mark for each, by which the rows of a batch that share a key agree on
// one of them. Marks are 0 between instructions.
//
// A multimap's slot gives a List in its pool of values. A list that outgrows its room moves to the
// end of the pool. One that is there already, and is the first of its batch, grows where it is.
#pragma once

#include <bit>

#include "kernels/machine/frame.h"
#include "kernels/table/form.h"

namespace hearth::kernels::table {

// Slots and the pool each have two regions, and move from one to the other when they are rebuilt.
inline constexpr int kSlotRegions = 1;
inline constexpr int kPoolRegions = 3;
inline constexpr int kKeptWorkRegion = 5;

struct Header {
  Index keys;
  // The most keys that the slots may hold, which is half their number.
  Index room;
  // It does not shrink below this.
  Index capacity;
  uint64_t next_id;
  // Of a multimap.
  Index values;
  Index pool_used;
  uint8_t slot_side;
  uint8_t pool_side;
};

struct alignas(16) Slot {
  uint64_t key;
  uint64_t value;
};

inline constexpr uint32_t kNowhere = ~0U;

HEARTH_FN inline Form FormOf(Frame frame) { return std::bit_cast<Form>(frame.parameters().shape); }

class Slots {
 public:
  HEARTH_FN explicit Slots(Frame frame)
      : Slots(frame, frame.header<Header>().slot_side, frame.header<Header>().room) {}
  HEARTH_FN Slots(Frame frame, int side, Index room)
      : slots_(frame.region<Slot>(kSlotRegions + side).First(Count(room))),
        marks_(reinterpret_cast<uint32_t*>(slots_.data() + Count(room)), Count(room)),
        seed_(frame.parameters().shape),
        end_(static_cast<uint32_t>(2 * room)) {}

  // With key 0's slot, and an empty one that makes it a pair.
  HEARTH_FN static Index Count(Index room) { return room == 0 ? 0 : 2 * room + 2; }
  HEARTH_FN static Index Bytes(Index room) {
    return Count(room) * (sizeof(Slot) + sizeof(uint32_t));
  }
  HEARTH_FN static uint64_t Stored(uint64_t key) { return key == 0 ? 1 : key; }

  HEARTH_FN Index count() const { return slots_.size(); }
  HEARTH_FN bool exist() const { return end_ != 0; }
  HEARTH_FN Slot& operator[](Index place) const { return slots_[place]; }
  HEARTH_FN uint32_t& mark(Index place) const { return marks_[place]; }

  HEARTH_FN bool IsApart(Index place) const { return place == end_; }
  // Of a slot that is in use.
  HEARTH_FN uint64_t KeyAt(Index place) const { return IsApart(place) ? 0 : slots_[place].key; }

  // The finaliser of MurmurHash3, with the seed in both its rounds. Homes keep their order when a
  // table grows, so a rebuild moves through memory as a copy does.
  HEARTH_FN uint32_t Home(uint64_t key) const {
    uint64_t hash = key ^ seed_;
    hash = (hash ^ hash >> 33) * 0xff51'afd7'ed55'8ccd + seed_;
    hash = (hash ^ hash >> 33) * 0xc4ce'b9fe'1a85'ec53;
    return key == 0 ? end_ : static_cast<uint32_t>((hash >> 32) * end_ >> 32) & ~1U;
  }
  HEARTH_FN uint32_t After(uint32_t place, uint32_t step = 1) const {
    return place + step == end_ ? 0 : place + step;
  }
  HEARTH_FN uint32_t Before(uint32_t place) const { return (place == 0 ? end_ : place) - 1; }

 private:
  Span<Slot> slots_;
  Span<uint32_t> marks_;
  uint64_t seed_;
  uint32_t end_;
};

// The values of one key of a multimap. That of an absent key is 0.
class List {
 public:
  static constexpr Index kMostOffset = Index{1} << 33;

  HEARTH_FN explicit List(uint64_t word) : word_(word) {}
  HEARTH_FN List(Index offset, Index count) : word_(offset << kCountBits | count) {}

  HEARTH_FN static Index RoomFor(Index count) { return count == 0 ? 0 : BitCeil(count); }

  HEARTH_FN uint64_t word() const { return word_; }
  HEARTH_FN Index offset() const { return word_ >> kCountBits; }
  HEARTH_FN Index count() const { return word_ & ((Index{1} << kCountBits) - 1); }
  HEARTH_FN Index room() const { return RoomFor(count()); }

 private:
  static constexpr int kCountBits = 31;

  uint64_t word_;
};

HEARTH_FN inline Span<uint64_t> PoolOf(Frame frame) {
  return frame.region<uint64_t>(kPoolRegions + frame.header<Header>().pool_side);
}

}  // namespace hearth::kernels::table
