// The combinators as parts of an instruction that can pause.
//
// A pass moves to the team that suits its size, does one bounded chunk for each call, and is done
// when it has called `then` in a Once, which is where the instruction moves to its next phase:
//
//   switch (frame.progress().phase) {
//     case kCheck:
//       HEARTH_TRY(MapPass(team, frame, rows, check_row, [&] { progress.phase = kWrite; }));
//       [[fallthrough]];
//     case kWrite: ...
//
// One pass runs at a time, with the same arguments at each call. If an item has called
// Frame::Reject, the pass fails without calling `then`.
#pragma once

#include "kernels/combinators/burst.h"
#include "kernels/combinators/scan.h"
#include "kernels/combinators/sort.h"
#include "kernels/machine/frame.h"

namespace hearth::kernels {

// The size of a pass whose items each cost as much as `weight` ordinary ones.
struct Items {
  // NOLINTNEXTLINE(google-explicit-constructor): most passes give just a count.
  HEARTH_FN Items(Index item_count, Index item_weight = 1)
      : count(item_count), weight(item_weight) {}
  Index count;
  Index weight;
};

// Calls chunk(begin, end) with the whole team, for the next part of the items, and then ends with
// a barrier. `begin` is a multiple of `unit`.
template <typename Chunk, typename Then>
HEARTH_FN Step ChunkedPass(Team team, Frame frame, Items items, Index unit, Chunk chunk,
                           Then then) {
  if (items.count != 0) HEARTH_TRY(Fit(team, frame, items.count * items.weight));
  Progress& progress = frame.progress();
  const Index begin = progress.cursor;
  const Index most = DivideUp(team.tuning().step_items, items.weight * unit) * unit;
  const Index end = Min(items.count, begin + most);
  chunk(begin, end);
  team.Once([&] {
    frame.AdoptRejection();
    progress.cursor = end == items.count ? 0 : end;
    if (end == items.count && progress.rejection == 0) then();
  });
  if (frame.instruction().error != Error::kNone) return Step::kFailed;
  return end == items.count ? Step::kDone : Step::kMore;
}

// Calls f(i) for each item.
template <typename F, typename Then>
HEARTH_FN Step MapPass(Team team, Frame frame, Items items, F f, Then then) {
  return ChunkedPass(
      team, frame, items, 1,
      [&](Index begin, Index end) { ForEach(team, end - begin, [&](Index i) { f(begin + i); }); },
      then);
}

// Calls f(burst) for bursts of type B, which cover the items.
template <typename B, typename F, typename Then>
HEARTH_FN Step BurstPass(Team team, Frame frame, uint32_t count, F f, Then then) {
  return ChunkedPass(
      team, frame, count, 1, [&](Index begin, Index end) { ForEachBurst<B>(team, begin, end, f); },
      then);
}

// MapPass for items that only move a word, and so cost a fraction of an ordinary one.
template <typename F, typename Then>
HEARTH_FN Step StreamPass(Team team, Frame frame, Index words, F f, Then then) {
  constexpr Index kWordsPerItem = 8;
  return ChunkedPass(
      team, frame, DivideUp(words, kWordsPerItem), 1,
      [&](Index begin, Index end) {
        const Index first = begin * kWordsPerItem;
        ForEach(team, Min(words, end * kWordsPerItem) - first, [&](Index i) { f(first + i); });
      },
      then);
}

// Sets `words` to zeros. They begin and end on the bounds of a Quad.
template <typename T, typename Then>
HEARTH_FN Step ClearPass(Team team, Frame frame, Span<T> words, Then then) {
  const Span<Quad> quads(reinterpret_cast<Quad*>(words.data()),
                         words.size() * sizeof(T) / sizeof(Quad));
  return StreamPass(team, frame, quads.size(), [&](Index i) { quads[i] = {}; }, then);
}

// Scan, over sums of load(i): calls store(i, before, value) for each item, and then(total).
template <typename Load, typename Store, typename Then>
HEARTH_FN Step ScanPass(Team team, Frame frame, Items items, Load load, Store store, Then then) {
  Progress& progress = frame.progress();
  return ChunkedPass(
      team, frame, items, 1,
      [&](Index begin, Index end) {
        const Index carry = progress.carry;
        const Index sum = Scan(
            team, end - begin, Index{0}, [&](Index i) -> Index { return load(begin + i); }, Plus{},
            [&](Index i, Index before, Index value) { store(begin + i, carry + before, value); });
        team.Once([&] { progress.carry = carry + sum; });
      },
      [&] {
        const Index total = progress.carry;
        progress.carry = 0;
        then(total);
      });
}

// Calls emit(i, position) for each item that is kept, with positions in order, and then(count).
template <typename Keep, typename Emit, typename Then>
HEARTH_FN Step CompactPass(Team team, Frame frame, Items items, Keep keep, Emit emit, Then then) {
  return ScanPass(
      team, frame, items, [&](Index i) -> Index { return keep(i) ? 1 : 0; },
      [&](Index i, Index position, Index kept) {
        if (kept != 0) emit(i, position);
      },
      then);
}

// Fills `out` with the start of the stable merge of `a` and `b`, or with all of it.
template <typename T, typename Order, typename Then>
HEARTH_FN Step MergePass(Team team, Frame frame, Span<const std::type_identity_t<T>> a,
                         Span<const std::type_identity_t<T>> b, Span<T> out, Order less,
                         Then then) {
  return ChunkedPass(
      team, frame, out.size(), 1,
      [&](Index begin, Index end) { Merge(team, a, b, out, begin, end, less); }, then);
}

// Sorts `data` stably. `spare` is at least as long.
template <typename T, typename Order, typename Then>
HEARTH_FN Step SortPass(Team team, Frame frame, Span<T> data, Span<T> spare, Order less,
                        Then then) {
  const Index n = data.size();
  const Index tile = team.tuning().tiny ? 8 : kSortTile;
  Index& sorted_run = frame.progress().carry;
  const Index run = sorted_run;
  const Index next_run = run == 0 ? tile : 2 * run;
  // The rounds alternate between the two arrays, so that the last one writes to `data`.
  const bool into_data = n <= next_run || BitWidth((n - 1) / next_run) % 2 == 0;
  const Span<T> to = into_data ? data : spare.First(n);
  HEARTH_TRY(ChunkedPass(
      team, frame, n, 2 * tile,
      [&](Index begin, Index end) {
        if (run != 0) {
          MergeRuns(team, into_data ? spare.First(n) : data, to, run,
                    Min(2 * tile, MergeTileFor(team, end - begin)), begin, end, less);
          return;
        }
        ForEachTile(team, DivideUp(end - begin, tile), [&](Index which) {
          const Index first = begin + which * tile;
          const Index count = Min(tile, n - first);
          SortTile(team, data.Slice(first, count), to.Slice(first, count), less);
        });
      },
      [&] {
        sorted_run = n <= next_run ? 0 : next_run;
        if (n <= next_run) then();
      }));
  return n <= next_run ? Step::kDone : Step::kMore;
}

}  // namespace hearth::kernels
