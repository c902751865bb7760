// Stable merging of two sorted runs: among equals, those of `a` come first. Elements have at most
// 16 bytes.
#pragma once

#include <algorithm>

#include "kernels/combinators/block.h"
#include "kernels/combinators/map.h"
#include "kernels/combinators/search.h"

namespace hearth::kernels {

// Outputs that a block merges at a time: as many as fit in the arena, to spread the searches.
inline constexpr Index kMergeTile = 4096;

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
// together, and tries 32 places at once, since each probe waits on memory.
template <typename T, typename Order>
HEARTH_FN Index Split(Span<const T> a, Span<const T> b, Index outputs, Order less) {
  Index low = outputs > b.size() ? outputs - b.size() : 0;
  Index high = Min(outputs, a.size());
  const auto taken = [&](Index i) { return !less(b[outputs - 1 - i], a[i]); };
#ifdef __CUDACC__
  while (low < high) {
    const Index gap = DivideUp(high - low, 32);
    const Index probe = low + (threadIdx.x % 32 + 1) * gap - 1;
    low += gap * __popc(__ballot_sync(~0U, probe < high && taken(probe)));
    high = Min(high, low + gap - 1);
  }
  return low;
#else
  return low + PartitionPoint(high - low, [&](Index i) { return taken(low + i); });
#endif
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
  for (uint32_t i = team.thread(); i < count; i += Team::kBlockThreads) {
    runs[i] = i < a_count ? a[a_begin + i] : b[begin - a_begin + i - a_count];
  }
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
  ForEachTile(team, DivideUp(end - begin, kMergeTile), [&](Index tile) {
    const Index first = begin + tile * kMergeTile;
    MergeTile(team, a, b, out, first, Min(end, first + kMergeTile), less);
  });
}

}  // namespace hearth::kernels
