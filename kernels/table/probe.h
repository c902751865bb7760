// Finding and placing keys. A probe ends at an empty slot, of which there are as many as keys. The
// hash is seeded at random, so whatever the keys are, a long one is exponentially unlikely.
#pragma once

#include "kernels/combinators/vote.h"
#include "kernels/table/layout.h"
#include "kernels/table/tuning.h"

namespace hearth::kernels::table {

// If `wanted`, fills a slot that is empty. `seen` is then zeros, and stays so only if it does.
//
// A GPU has several of these in flight only if each has registers of its own to return into. So the
// test is inside the instruction, and the caller uses both halves of `seen`.
HEARTH_FN inline void TryToFill(bool wanted, Slot& slot, Slot entry, Slot& seen) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  if constexpr (kSwapsWholeSlots) {
    asm volatile(
        "{ .reg .b128 seen, entry; .reg .pred wanted; setp.ne.u32 wanted, %5, 0;"
        "  mov.b128 seen, {%0, %1}; mov.b128 entry, {%2, %3};"
        "  @wanted atom.relaxed.gpu.global.cas.b128 seen, [%4], seen, entry;"
        "  mov.b128 {%0, %1}, seen; }"
        : "+l"(seen.key), "+l"(seen.value)
        : "l"(entry.key), "l"(entry.value), "l"(&slot), "r"(uint32_t{wanted})
        : "memory");
    return;
  }
#endif
  if (wanted) seen.key = CompareAndSwap(slot.key, 0, entry.key);
}

// Follows a TryToFill that found the slot empty. It is apart so that several can be in flight.
HEARTH_FN inline void FinishFilling(Slot& slot, uint64_t value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  if (kSwapsWholeSlots) return;
#endif
  slot.value = value;
}

// The key's value, or 0. No slot may be changing.
HEARTH_FN inline uint64_t ValueOf(const Slots& slots, uint64_t key) {
  if (!slots.exist()) return 0;
  for (uint32_t place = slots.Home(key);; place = slots.After(place)) {
    const Slot slot = slots[place];
    if (slot.key == Slots::Stored(key) || slot.key == 0) return slot.value;
  }
}

// Gives a key a value. Other threads may be doing so for other keys.
HEARTH_FN inline void Assign(const Slots& slots, uint64_t key, uint64_t value) {
  for (uint32_t place = slots.Home(key);; place = slots.After(place)) {
    const uint64_t old = CompareAndSwap(slots[place].key, 0, Slots::Stored(key));
    if (old != 0 && old != Slots::Stored(key)) continue;
    slots[place].value = value;
    return;
  }
}

// Calls done(i, place, value) for each item i of the burst, with kNowhere and 0 if key_of(i) is
// absent. No slot may be changing.
template <typename KeyOf, typename Done>
HEARTH_FN void LookUp(const Slots& slots, Lookups burst, KeyOf key_of, Done done) {
  // The key while it is sought, and then its value.
  uint64_t words[Lookups::kItems];
  uint32_t places[Lookups::kItems];
  bool busy[Lookups::kItems];
  burst.Each([&](uint32_t k) { words[k] = key_of(burst[k]); });
  burst.Each([&](uint32_t k) {
    busy[k] = burst.Has(k) && slots.exist();
    places[k] = busy[k] ? slots.Home(words[k]) : kNowhere;
    words[k] = busy[k] ? Slots::Stored(words[k]) : 0;
    if (busy[k]) PrefetchForCpu(slots[places[k]]);
  });
  for (bool more = true; AnyInWarp(more);) {
    Slot firsts[Lookups::kItems];
    Slot seconds[Lookups::kItems];
    burst.Each([&](uint32_t k) {
      firsts[k] = seconds[k] = {0, 0};
      if (!busy[k]) return;
      firsts[k] = slots[places[k]];
      seconds[k] = slots[Index{places[k]} + 1];
    });
    more = false;
    burst.Each([&](uint32_t k) {
      if (!busy[k]) return;
      const bool in_first = firsts[k].key == words[k];
      const bool found = in_first || seconds[k].key == words[k];
      busy[k] = !found && seconds[k].key != 0;
      more |= busy[k];
      if (busy[k]) {
        places[k] = slots.After(places[k], 2);
      } else {
        places[k] = found ? places[k] + (in_first ? 0 : 1) : kNowhere;
        words[k] = in_first ? firsts[k].value : seconds[k].value;
      }
    });
  }
  burst.Each([&](uint32_t k) {
    if (burst.Has(k)) done(burst[k], places[k], words[k]);
  });
}

// Sees that the key of entry_of(i) has a slot, for each item i of the burst, and calls
// done(i, place, filled). Of the items with a new key, any one fills its slot, with encode(value).
// `looks_first` costs a new key a read, and spares one that is present the atomics.
template <typename EntryOf, typename Encode, typename Done>
HEARTH_FN void Place(const Slots& slots, Placings burst, bool looks_first, EntryOf entry_of,
                     Encode encode, Done done) {
  Slot entries[Placings::kItems];
  uint32_t places[Placings::kItems];
  bool busy[Placings::kItems];
  bool filled[Placings::kItems];
  burst.Each([&](uint32_t k) { entries[k] = entry_of(burst[k]); });
  burst.Each([&](uint32_t k) {
    busy[k] = burst.Has(k);
    filled[k] = false;
    places[k] = slots.Home(entries[k].key);
    entries[k] = {Slots::Stored(entries[k].key), encode(entries[k].value)};
    PrefetchForCpu(slots[places[k]]);
  });
  for (bool more = true; AnyInWarp(more);) {
    Slot seen[Placings::kItems];
    bool empty[Placings::kItems];
    burst.Each([&](uint32_t k) {
      seen[k] = {0, 0};
      if (busy[k] && looks_first) seen[k].key = AtomicLoad(slots[places[k]].key);
    });
    burst.Each([&](uint32_t k) { empty[k] = busy[k] && seen[k].key == 0; });
    burst.Each([&](uint32_t k) { TryToFill(empty[k], slots[places[k]], entries[k], seen[k]); });
    more = false;
    burst.Each([&](uint32_t k) {
      if (!busy[k]) return;
      filled[k] = (seen[k].key | seen[k].value) == 0;
      if (filled[k]) FinishFilling(slots[places[k]], entries[k].value);
      busy[k] = !filled[k] && seen[k].key != entries[k].key;
      more |= busy[k];
      if (busy[k]) places[k] = slots.After(places[k]);
    });
  }
  burst.Each([&](uint32_t k) {
    if (burst.Has(k)) done(burst[k], places[k], filled[k]);
  });
}

// Raises a mark. Looking first keeps the many rows of one key from queueing for its word.
HEARTH_FN inline void Bid(uint32_t& mark, uint32_t bid, bool looks_first = true) {
  if (!looks_first || AtomicLoad(mark) < bid) AtomicMax(mark, bid);
}

}  // namespace hearth::kernels::table
