// Merging two short runs back into the places that they came from, through a block's arena.
#pragma once

#include <algorithm>

#include "kernels/combinators/merge.h"

namespace hearth::kernels {

// One block merges two sorted runs, of at most kMergeTile elements in all, so that `low` holds the
// least and `high` the rest. Nothing is written until every thread of the block has arrived, and a
// barrier follows; runs that are already in order are only read, with no barrier at all.
template <typename T, typename Order = Less>
HEARTH_FN void MergeInPlace(Team team, Span<T> low, Span<T> high, Order less = {}) {
  static_assert(sizeof(T) <= sizeof(Quad));
  const auto low_count = static_cast<uint32_t>(low.size());
  const auto high_count = static_cast<uint32_t>(high.size());
  if (low_count == 0 || high_count == 0 || !less(high[0], low[low_count - 1])) return;
#ifdef __CUDACC__
  const auto place = [&](Index i) -> T& { return i < low_count ? low[i] : high[i - low_count]; };
  merge_internal::MergeInArena<T>(
      team.Block(), low_count, low_count + high_count, [&](Index i) -> T { return place(i); }, less,
      [&](uint32_t i, T element) { place(i) = element; });
#else
  T* arena = team.arena<T>();
  std::merge(low.data(), low.data() + low_count, high.data(), high.data() + high_count, arena,
             less);
  std::copy_n(arena, low_count, low.data());
  std::copy_n(arena + low_count, high_count, high.data());
#endif
}

}  // namespace hearth::kernels
