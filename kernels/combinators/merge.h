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

// Where element i of the concatenation of two sorted runs goes when they are merged. `runs` holds
// `count` elements, of which the first `a_count` are one run.
template <typename T, typename Order>
HEARTH_FN uint32_t MergedPosition(const T* runs, uint32_t a_count, uint32_t count, uint32_t i,
                                  Order less) {
  const T own = runs[i];
  if (i < a_count) {
    return i + PartitionPoint(count - a_count,
                              [&](uint32_t j) { return less(runs[a_count + j], own); });
  }
  return i - a_count + PartitionPoint(a_count, [&](uint32_t j) { return !less(own, runs[j]); });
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

}  // namespace merge_internal

// One block writes out[begin, end) of the merge, at most kMergeTile elements.
template <typename T, typename Order>
HEARTH_FN void MergeTile([[maybe_unused]] Team team, Span<const T> a, Span<const T> b, Span<T> out,
                         Index begin, Index end, Order less) {
  static_assert(sizeof(T) <= sizeof(Quad));
#ifdef __CUDACC__
  T* runs = team.arena<T>();
  Index* splits = team.arena<Index>() + kMergeTile * sizeof(Quad) / sizeof(Index);
  const uint32_t warp = team.thread() / 32;
  if (warp < 2) {
    const Index split = merge_internal::Split(a, b, warp == 0 ? begin : end, less);
    if (team.thread() % 32 == 0) splits[warp] = split;
  }
  team.SyncBlock();
  const Index a_begin = splits[0];
  const auto a_count = static_cast<uint32_t>(splits[1] - a_begin);
  const auto count = static_cast<uint32_t>(end - begin);
  Move(
      team.Block(), 0, count,
      [&](Index i) -> T {
        return *(i < a_count ? &a[a_begin + i] : &b[begin - a_begin + i - a_count]);
      },
      [&](Index i, T element) { runs[i] = element; });
  team.SyncBlock();
  for (uint32_t i = team.thread(); i < count; i += Team::kBlockThreads) {
    out[begin + MergedPosition(runs, a_count, count, i, less)] = runs[i];
  }
  team.SyncBlock();  // Frees the arena.
#else
  const Index a_begin = merge_internal::Split(a, b, begin, less);
  const Index a_end = merge_internal::Split(a, b, end, less);
  std::merge(a.data() + a_begin, a.data() + a_end, b.data() + (begin - a_begin),
             b.data() + (end - a_end), out.Slice(begin, end - begin).data(), less);
#endif
}

// Writes out[begin, end) of the merge. `out` overlaps neither run. No barrier follows.
template <typename T, typename Order = Less>
HEARTH_FN void Merge(Team team, Span<const std::type_identity_t<T>> a,
                     Span<const std::type_identity_t<T>> b, Span<T> out, Index begin, Index end,
                     Order less = {}) {
  const Index tile = MergeTileFor(team, end - begin);
  ForEachTile(team, DivideUp(end - begin, tile), [&](Index which) {
    const Index first = begin + which * tile;
    MergeTile(team, a, b, out, first, Min(end, first + tile), less);
  });
}

}  // namespace hearth::kernels
