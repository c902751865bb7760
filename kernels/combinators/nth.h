// Finding one rank among a few elements, by one block.
#pragma once

#include <algorithm>
#include <numeric>

#include "kernels/team/team.h"

namespace hearth::kernels {

inline constexpr uint32_t kMostForNth = kCudaBlockThreads;

// The i in [0, count) for which a stable sort would put load(i) at `rank`. Every thread of the
// block gets it. It overwrites the first 16 KiB of the arena.
template <typename Load, typename Order>
HEARTH_FN uint32_t NthInBlock(Team team, uint32_t count, uint32_t rank, Load load, Order less) {
  using T = decltype(load(0U));
  T* elements = team.arena<T>();
  auto* places = team.arena<uint32_t>() + kMostForNth * sizeof(Quad) / sizeof(uint32_t);
  const auto before = [&](uint32_t i, uint32_t j) {
    return i < j ? !less(elements[j], elements[i]) : less(elements[i], elements[j]);
  };
  for (uint32_t i = team.thread(); i < count; i += Team::kBlockThreads) elements[i] = load(i);
#ifdef __CUDACC__
  team.SyncBlock();
  if (team.thread() < count) {
    uint32_t lesser = 0;
    for (uint32_t i = 0; i < count && lesser <= rank; ++i) lesser += before(i, team.thread());
    if (lesser == rank) places[0] = team.thread();
  }
  team.SyncBlock();
  const uint32_t nth = places[0];
  team.SyncBlock();  // Frees the arena.
  return nth;
#else
  std::iota(places, places + count, 0);
  std::nth_element(places, places + rank, places + count, before);
  return places[rank];
#endif
}

}  // namespace hearth::kernels
