// Map, a few items at a time for each thread.
//
// A multiprocessor has too few warps to hide a long chain of reads, and a warp waits for its
// slowest lane at each. So a function takes its burst through each stage together, issuing all of a
// stage's reads before it uses any, and needs one ClaimTogether for them all. A stage sets its
// values on every path: one left unset lives on from the last burst, and is spilled.
#pragma once

#include "kernels/team/team.h"

namespace hearth::kernels {

// One thread's items. `kGpuItems` is as many as its registers can hold. On the GPU every lane of a
// warp gets a burst, even one with no item.
template <uint32_t kGpuItems>
class Burst {
 public:
#ifdef __CUDACC__
  static constexpr uint32_t kItems = kGpuItems;
  static constexpr uint32_t kStride = 32;
#else
  static constexpr uint32_t kItems = 64;
  static constexpr uint32_t kStride = 1;
#endif

  HEARTH_FN Burst(uint32_t first, uint32_t end) : first_(first), end_(end) {}

  HEARTH_FN bool Has(uint32_t k) const { return first_ + k * kStride < end_; }
  HEARTH_FN uint32_t first() const { return first_; }
  // Whether all are there, and so one address serves them. On the CPU they are all that Each
  // visits.
  HEARTH_FN bool is_whole() const { return kStride == 1 || Has(kItems - 1); }
  // One that is not there reads as the last, so that reads need no branch.
  HEARTH_FN uint32_t operator[](uint32_t k) const { return Min(first_ + k * kStride, end_ - 1); }

  // Calls f(k) for k below kItems. On the CPU it leaves out those that are not there.
  template <typename F>
  HEARTH_FN void Each(F f) const {
    HEARTH_UNROLL
    for (uint32_t k = 0; k < kItems && (kStride != 1 || Has(k)); ++k) f(k);
  }

 private:
  uint32_t first_;
  uint32_t end_;
};

// Ends a branch for whole bursts, whose accesses nvcc would otherwise merge with the other
// branch's.
HEARTH_FN inline void KeepApart() { asm volatile(""); }

// Starts a read that a later stage will need, for a CPU, whose reads hold up those after them.
template <typename T>
HEARTH_FN void PrefetchForCpu([[maybe_unused]] const T& value) {
#ifndef __CUDACC__
  __builtin_prefetch(&value);
  asm volatile("");  // Or GCC finds that the caller has no effect, and drops it.
#endif
}

// Calls f(burst) until bursts of type B have covered [begin, end), below 2^31. No barrier follows.
template <typename B, typename F>
HEARTH_FN void ForEachBurst(Team team, uint32_t begin, uint32_t end, F f) {
#ifdef __CUDACC__
  const uint32_t stride = team.blocks() * Team::kBlockThreads * B::kItems;
  for (uint32_t first =
           begin + (team.thread() / 32 * team.blocks() + team.block()) * 32 * B::kItems;
       first < end; first += stride) {
    f(B(first + team.thread() % 32, end));
    __syncwarp();
  }
#else
  const auto share = [&](Index block) -> uint32_t {
    return begin + (end - begin) * block / team.blocks();
  };
  const uint32_t own_end = share(team.block() + 1);
  for (uint32_t first = share(team.block()); first < own_end; first += B::kItems) {
    f(B(first, own_end));
  }
#endif
}

}  // namespace hearth::kernels
