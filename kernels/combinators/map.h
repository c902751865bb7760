// Map: a function of each index, in any order and all at once.
#pragma once

#include <numeric>

#include "kernels/team/team.h"

namespace hearth::kernels {

// Calls f(i) for each i in [0, n). No barrier follows.
template <typename F>
HEARTH_FN void ForEach(Team team, Index n, F f) {
#ifdef __CUDACC__
  // Consecutive warps of items go to different blocks, so that a short range uses them all.
  const uint32_t lane = team.thread() % 32;
  const uint32_t stride = team.blocks() * Team::kBlockThreads;
  for (Index first = (team.thread() / 32 * team.blocks() + team.block()) * 32; first < n;
       first += stride) {
    if (first + lane < n) f(first + lane);
    __syncwarp();
  }
#else
  const Index begin = n * team.block() / team.blocks();
  const Index end = n * (team.block() + 1) / team.blocks();
  if (!team.tuning().tiny) {
    for (Index i = begin; i < end; ++i) f(i);
    return;
  }
  Index stride = n * 5 / 8 + 1;
  while (std::gcd(stride, n) != 1) ++stride;
  for (Index i = begin; i < end; ++i) f(((i + 1) * stride) % n);
#endif
}

template <typename F>
HEARTH_FN void Map(Team team, Index n, F f) {
  ForEach(team, n, f);
  team.Sync();
}

// Calls f(tile) on all the threads of one block, for each tile in [0, tiles). No barrier follows.
template <typename F>
HEARTH_FN void ForEachTile(Team team, Index tiles, F f) {
  for (Index tile = team.block(); tile < tiles; tile += team.blocks()) f(tile);
}

}  // namespace hearth::kernels
