// Moves about so many of the least entries out of a queue's unsorted leaves, in no order, and
// closes the gaps that they leave. It reads the leaves once, and writes only what moves.
//
// The pivot is a sample. Equal entries are told apart by their places, so any input divides as a
// random one does. If too many come before the pivot, nothing has changed yet, and another is
// tried.
#pragma once

#include "kernels/combinators/nth.h"
#include "kernels/combinators/pick.h"

namespace hearth::kernels::heap {

// The leaves hold at most this many times the room for what is taken, or no sample would do.
inline constexpr Index kLeavesPerRoom = 16;
// Counters have 32 bits, and may pass the room by a chunk.
inline constexpr Index kMostRoom = Index{1} << 30;

// What a refill has done so far. It starts as zeros.
template <typename T>
struct RefillState {
  T pivot;  // The greatest entry taken.
  Index pivot_place;
  Index cursor;
  // The leaves are a body and a tail, which has as many entries as the root has room. Items count
  // the entries taken from each, and those that the tail keeps, which will fill the body's gaps.
  uint32_t from_body;
  uint32_t from_tail;
  uint32_t kept;
  // Once the leaves have been divided, how many entries are taken.
  uint32_t taken;
};

// The last three have the same size: the room.
template <typename T>
struct RefillMemory {
  Span<T> leaves;
  Span<T> root;
  Span<T> tail;
  Span<Index> gaps;
};

namespace refill_internal {

// Samples before the pivot. With 16, about one try in a thousand takes twice what it wants.
inline constexpr Index kPivotRank = 16;

// The place of a pivot that about `wanted` entries precede. Every block finds the same.
template <typename T, typename Order>
HEARTH_FN Index ChoosePivot(Team team, Span<T> leaves, Index wanted, Order less) {
  const Index n = leaves.size();
  const Index samples = Min(Min(n, kMostForNth), DivideUp(kPivotRank * n, wanted));
  const Index gap = n / samples;
  const Index longer = n % samples;
  // Seeded by the clock, so that no input is bad twice. No result depends on the choice.
  const uint64_t seed = team.now();
  const auto place = [&](uint32_t i) {
    uint64_t bits = (seed + i) * 0x9e37'79b9'7f4a'7c15;
    bits = (bits ^ bits >> 32) * 0xd6e8'feb8'6659'fd93;
    return i * gap + Min<Index>(i, longer) + ((bits >> 32) * (gap + (i < longer ? 1 : 0)) >> 32);
  };
  const auto rank = static_cast<uint32_t>(Max(samples * wanted / n, 1) - 1);
  return place(NthInBlock(
      team, static_cast<uint32_t>(samples), rank, [&](uint32_t i) -> T { return leaves[place(i)]; },
      less));
}

template <typename T, typename Order>
HEARTH_FN void Divide(Team team, RefillState<T>& state, const RefillMemory<T>& memory, Index room,
                      Index begin, Index end, Index pivot_place, Order less) {
  const Index body = memory.leaves.size() - room;
  const T pivot = memory.leaves[pivot_place];
  const auto load = [&](Index place) -> T { return memory.leaves[place]; };
  const auto takes = [&](Index place, T entry) {
    return !less(pivot, entry) && (place <= pivot_place || less(entry, pivot));
  };
  Pick(team, Min(begin, body), Min(end, body), state.from_body, load, takes,
       [&](Index place, uint32_t gap, T entry) {
         if (gap >= room) return;
         memory.root[gap] = entry;
         memory.gaps[gap] = place;
       });
  for (int kept = 0; kept < 2; ++kept) {
    Pick(
        team, Max(begin, body), Max(end, body), kept != 0 ? state.kept : state.from_tail, load,
        [&](Index place, T entry) { return takes(place, entry) != (kept != 0); },
        [&](Index, uint32_t i, T entry) { memory.tail[kept != 0 ? i : room - 1 - i] = entry; });
  }
}

}  // namespace refill_internal

// Does one bounded step, which ends with a barrier, and says whether it was the last. That one
// calls then(taken) in its Once: the first `taken` entries of the root, at least one, are the
// least, and the leaves are that many fewer. `wanted` is at most half the room, and at least half
// of one part in kLeavesPerRoom of the leaves.
template <typename T, typename Order, typename Then>
HEARTH_FN bool Refill(Team team, RefillState<T>& state, const RefillMemory<T>& memory, Index wanted,
                      Order less, Then then) {
  const Index n = memory.leaves.size();
  const bool whole = n <= 2 * wanted;
  const Index room = whole ? n : Min(Min(memory.root.size(), 3 * wanted), n);
  const Index begin = state.cursor;
  const Index chunk = StreamChunk(team);
  if (!whole && state.taken == 0) {
    const Index end = Min(n, begin + chunk);
    const Index pivot_place = begin == 0
                                  ? refill_internal::ChoosePivot(team, memory.leaves, wanted, less)
                                  : state.pivot_place;
    refill_internal::Divide(team, state, memory, room, begin, end, pivot_place, less);
    team.Once([&] {
      const uint32_t taken = state.from_body + state.from_tail;
      state.pivot = memory.leaves[pivot_place];
      state.pivot_place = pivot_place;
      state.cursor = end == n ? 0 : end;
      if (end == n) state.taken = taken;
      if (taken > room) state = {};
    });
    return false;
  }

  const Index end = Min(room, begin + chunk);
  const Index gaps = state.from_body;
  const Index kept = state.kept;
  const Span<T> tail = whole ? memory.leaves : memory.tail;
  struct Moved {
    T entry;
    Index place;
  };
  Move(
      team, begin, end,
      [&](Index i) -> Moved { return {tail[i], i < gaps ? memory.gaps[i] : n - room + i - gaps}; },
      [&](Index i, const Moved& moved) {
        (i < kept ? memory.leaves[moved.place] : memory.root[gaps + i - kept]) = moved.entry;
      });
  team.Once([&] {
    state.cursor = end;
    if (end != room) return;
    then(whole ? n : state.taken);
    state = {};
  });
  return end == room;
}

}  // namespace hearth::kernels::heap
