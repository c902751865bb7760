// The two halves of a stable merge sort: sorting tiles, and merging neighbouring runs.
// SortPass, in machine/pass.h, joins them. Elements have at most 16 bytes.
#pragma once

#include "kernels/combinators/merge.h"

namespace hearth::kernels {

// Elements that a block sorts at a time: two copies fill the arena.
inline constexpr Index kSortTile = 2048;

// One block sorts `in`, at most kSortTile elements, into `out`, which may be the same place.
// A barrier of the block follows.
template <typename T, typename Order = Less>
HEARTH_FN void SortTile([[maybe_unused]] Team team, Span<const std::type_identity_t<T>> in,
                        Span<T> out, Order less = {}) {
  static_assert(sizeof(T) <= sizeof(Quad));
#ifdef __CUDACC__
  // Unlike CUB's block sort, this takes time by the elements present, and most tiles are short.
  const auto count = static_cast<uint32_t>(in.size());
  T* from = team.arena<T>();
  T* to = from + kSortTile;
  Move(
      team.Block(), 0, count, [&](Index i) -> T { return in[i]; },
      [&](Index i, T element) { from[i] = element; });
  team.SyncBlock();
  const auto most_each = static_cast<uint32_t>(BitCeil(DivideUp(count, Team::kBlockThreads)));
  for (uint32_t run = 1; run < count; run *= 2) {
    const uint32_t each = Min(most_each, 2 * run);
    for (uint32_t i = team.thread() * each; i < count; i += Team::kBlockThreads * each) {
      const uint32_t first = i & ~(2 * run - 1);
      const uint32_t pair = Min(2 * run, count - first);
      MergePiece(from + first, Min(run, pair), pair, i - first, Min(pair, i - first + each), less,
                 [&](uint32_t place, uint32_t j) { to[first + place] = from[first + j]; });
    }
    team.SyncBlock();
    T* merged = to;
    to = from;
    from = merged;
  }
  for (uint32_t i = team.thread(); i < count; i += Team::kBlockThreads) out[i] = from[i];
  team.SyncBlock();
#else
  T* sorted = out.First(in.size()).data();
  if (in.data() != sorted) std::copy_n(in.data(), in.size(), sorted);
  std::stable_sort(sorted, sorted + in.size(), less);
#endif
}

// `in` is sorted in runs of `run`. Writes out[begin, end), sorted in runs of twice that. `tile`
// divides `begin` and twice `run`, and is at most kMergeTile. No barrier follows.
template <typename T, typename Order>
HEARTH_FN void MergeRuns(Team team, Span<const std::type_identity_t<T>> in, Span<T> out, Index run,
                         Index tile, Index begin, Index end, Order less) {
  MergeTiles<T>(
      team, DivideUp(end - begin, tile),
      [&](Index which) {
        const Index first = begin + which * tile;
        const Index pair = first & ~(2 * run - 1);
        const Index count = Min(2 * run, in.size() - pair);
        const Index a_count = Min(run, count);
        return MergeWork<T>{in.Slice(pair, a_count), in.Slice(pair + a_count, count - a_count),
                            out.Slice(pair, count), first - pair, Min(count, first - pair + tile)};
      },
      less);
}

}  // namespace hearth::kernels
