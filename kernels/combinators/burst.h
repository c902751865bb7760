// Map, a few items at a time for each thread. A function that takes them through its stages
// together overlaps their waits for memory, and needs one ClaimTogether for them all.
#pragma once

#include "kernels/team/team.h"

namespace hearth::kernels {

// One thread's items. On the GPU, every lane of a warp gets a burst, even one with no item.
class Burst {
 public:
#ifdef __CUDACC__
  static constexpr uint32_t kItems = 2;  // More would not fit in the registers.
  static constexpr uint32_t kStride = 32;
#else
  static constexpr uint32_t kItems = 32;
  static constexpr uint32_t kStride = 1;
#endif

  HEARTH_FN Burst(Index first, Index end) : first_(first), end_(end) {}

  HEARTH_FN Index operator[](uint32_t k) const { return first_ + Index{k} * kStride; }

  // Calls f(k) for each item that there is. Arrays of kItems can be indexed by k.
  template <typename F>
  HEARTH_FN void Each(F f) const {
    HEARTH_UNROLL
    for (uint32_t k = 0; k < kItems; ++k) {
      if ((*this)[k] < end_) f(k);
    }
  }

 private:
  Index first_;
  Index end_;
};

// Starts a read that a later stage will need. A GPU's threads overlap their reads without this.
template <typename T>
HEARTH_FN void PrefetchForCpu([[maybe_unused]] const T& value) {
#ifndef __CUDACC__
  __builtin_prefetch(&value);
#endif
}

// Calls f(burst) until the bursts have covered [begin, end). No barrier follows.
template <typename F>
HEARTH_FN void ForEachBurst(Team team, Index begin, Index end, F f) {
#ifdef __CUDACC__
  constexpr Index kWarpItems = Burst::kItems * Burst::kStride;
  const Index stride = Index{team.blocks()} * Team::kBlockThreads * Burst::kItems;
  for (Index first = begin + (team.thread() / 32 * team.blocks() + team.block()) * kWarpItems;
       first < end; first += stride) {
    f(Burst(first + team.thread() % 32, end));
    __syncwarp();
  }
#else
  const Index own_end = begin + (end - begin) * (team.block() + 1) / team.blocks();
  for (Index first = begin + (end - begin) * team.block() / team.blocks(); first < own_end;
       first += Burst::kItems) {
    f(Burst(first, own_end));
  }
#endif
}

}  // namespace hearth::kernels
