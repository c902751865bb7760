// Stable merging of two sorted runs: among equals, those of `a` come first. Elements have at most
// 16 bytes.
#pragma once

#include <algorithm>

#include "kernels/combinators/block.h"
#include "kernels/combinators/map_search.h"
#include "kernels/combinators/move.h"

namespace hearth::kernels {

// Outputs that a block merges at a time: as many as fit in the arena, to spread the searches.
inline constexpr Index kMergeTile = 4096;

// The tile for `n` outputs: smaller, down to one for each thread, if that gives every block one.
HEARTH_FN inline Index MergeTileFor(Team team, Index n) {
  return Min(kMergeTile, Max(BitCeil(DivideUp(n, team.blocks())), kCudaBlockThreads));
}

// Part of a merge: out[begin, end), at most kMergeTile elements.
template <typename T>
struct MergeWork {
  Span<const T> a;
  Span<const T> b;
  Span<T> out;
  Index begin;
  Index end;
};

// One thread finds the places [begin, end) of a merge, and calls emit(place, i) for each with the
// element that goes there. `runs` holds `count` elements, of which the first `a_count` are one run.
template <typename T, typename Order, typename Emit>
HEARTH_FN void MergePiece(const T* runs, uint32_t a_count, uint32_t count, uint32_t begin,
                          uint32_t end, Order less, Emit emit) {
  const uint32_t low = begin - Min(begin, count - a_count);
  uint32_t a = low + PartitionPoint(Min(begin, a_count) - low, [&](uint32_t i) {
                 return !less(runs[a_count + begin - 1 - low - i], runs[low + i]);
               });
  uint32_t b = a_count + begin - a;
  for (uint32_t place = begin; place < end; ++place) {
    const bool of_b = a == a_count || (b != count && less(runs[b], runs[a]));
    emit(place, of_b ? b++ : a++);
  }
}

namespace merge_internal {

// How many of the first `outputs` merged elements come from `a`. On the GPU a warp calls this
// together.
template <typename T, typename Order>
HEARTH_FN Index Split(Span<const T> a, Span<const T> b, Index outputs, Order less) {
  const Index low = outputs > b.size() ? outputs - b.size() : 0;
  return low + SearchTogether(Min(outputs, a.size()) - low,
                              [&](Index i) { return !less(b[outputs - 1 - low - i], a[low + i]); });
}

#ifdef __CUDACC__
// The arena holds a tile, then the order of its elements, then the splits of several tiles.
inline constexpr uint32_t kOrderOffset = kMergeTile * sizeof(Quad);
inline constexpr uint32_t kSplitsOffset = kOrderOffset + kMergeTile * sizeof(uint16_t);

// One block merges load(i), whose first `a_count` of `count` are one run, and calls
// store(place, element). It has read them all before it writes any. A barrier follows.
template <typename T, typename Load, typename Order, typename Store>
HEARTH_FN void MergeInArena(Team block, uint32_t a_count, uint32_t count, Load load, Order less,
                            Store store) {
  T* runs = block.arena<T>();
  uint16_t* order = block.arena<uint16_t>() + kOrderOffset / sizeof(uint16_t);
  Move<8>(block, 0, count, load, [&](Index i, T element) { runs[i] = element; });
  block.SyncBlock();
  // An odd number for each thread spreads them over the banks.
  const uint32_t each = (count + Team::kBlockThreads - 1) / Team::kBlockThreads | 1;
  if (const uint32_t first = block.thread() * each; first < count) {
    MergePiece(runs, a_count, count, first, Min(count, first + each), less,
               [&](uint32_t place, uint32_t i) { order[place] = static_cast<uint16_t>(i); });
  }
  block.SyncBlock();
  for (uint32_t i = block.thread(); i < count; i += Team::kBlockThreads) store(i, runs[order[i]]);
  block.SyncBlock();
}
#endif

}  // namespace merge_internal

// Does work(tile), a MergeWork<T>, for each tile in [0, tiles). No barrier follows.
template <typename T, typename Work, typename Order>
HEARTH_FN void MergeTiles(Team team, Index tiles, Work work, Order less) {
  static_assert(sizeof(T) <= sizeof(Quad));
#ifdef __CUDACC__
  // The splits wait on memory, so each pair of warps finds those of one of the block's next tiles.
  constexpr uint32_t kAtOnce = Team::kBlockThreads / 64;
  Index* splits = team.arena<Index>() + merge_internal::kSplitsOffset / sizeof(Index);
  const uint32_t warp = team.thread() / 32;
  uint32_t turn = 0;
  for (Index tile = team.block(); tile < tiles;
       tile += team.blocks(), turn = (turn + 1) % kAtOnce) {
    if (turn == 0) {
      if (const Index later = tile + warp / 2 * team.blocks(); later < tiles) {
        const MergeWork<T> own = work(later);
        splits[warp] =
            merge_internal::Split(own.a, own.b, warp % 2 == 0 ? own.begin : own.end, less);
      }
      team.SyncBlock();
    }
    const MergeWork<T> own = work(tile);
    const Index a_begin = splits[2 * turn];
    const auto a_count = static_cast<uint32_t>(splits[2 * turn + 1] - a_begin);
    const T* a = own.a.data() + a_begin;
    const T* b = own.b.data() + (own.begin - a_begin) - a_count;
    merge_internal::MergeInArena<T>(
        team.Block(), a_count, static_cast<uint32_t>(own.end - own.begin),
        [&](Index i) -> T { return InDeviceMemory((i < a_count ? a : b) + i); }, less,
        [&](uint32_t place, T element) { own.out[own.begin + place] = element; });
  }
#else
  ForEachTile(team, tiles, [&](Index tile) {
    const auto [a, b, out, begin, end] = work(tile);
    const Index a_begin = merge_internal::Split(a, b, begin, less);
    const Index a_end = merge_internal::Split(a, b, end, less);
    std::merge(a.data() + a_begin, a.data() + a_end, b.data() + (begin - a_begin),
               b.data() + (end - a_end), out.Slice(begin, end - begin).data(), less);
  });
#endif
}

// Writes out[begin, end) of the merge. `out` overlaps neither run. No barrier follows.
template <typename T, typename Order = Less>
HEARTH_FN void Merge(Team team, Span<const std::type_identity_t<T>> a,
                     Span<const std::type_identity_t<T>> b, Span<T> out, Index begin, Index end,
                     Order less = {}) {
  const Index tile = MergeTileFor(team, end - begin);
  MergeTiles<T>(
      team, DivideUp(end - begin, tile),
      [&](Index which) {
        const Index first = begin + which * tile;
        return MergeWork<T>{a, b, out, first, Min(end, first + tile)};
      },
      less);
}

}  // namespace hearth::kernels
