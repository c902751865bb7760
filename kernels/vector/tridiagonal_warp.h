// A warp's lanes as the tridiagonal solver sees them. On the CPU one thread plays them all in turn,
// so the arithmetic is written once.
#pragma once

#include "kernels/team/team.h"

namespace hearth::kernels::vector::tridiagonal {

inline constexpr uint32_t kLanes = 32;
// How many of a warp's lanes are threads.
inline constexpr uint32_t kLaneThreads = Min(kLanes, Team::kBlockThreads);

// lower * x[before] + diagonal * x + upper * x[after] = right.
template <typename T>
struct Equation {
  T lower;
  T diagonal;
  T upper;
  T right;
};

template <typename V>
class PerLane {
 public:
  HEARTH_FN V& operator[](uint32_t own) { return values_[own / kLaneThreads % kValues]; }

  // Another lane's value, which is not changing. All lanes call this together.
  HEARTH_FN V Of(uint32_t lane) const {
#ifdef __CUDACC__
    const auto fetch = [&](auto word) { return __shfl_sync(~0U, word, lane); };
    const V& own = values_[0];
    if constexpr (std::is_arithmetic_v<V>) {
      return fetch(own);
    } else {
      return {fetch(own.lower), fetch(own.diagonal), fetch(own.upper), fetch(own.right)};
    }
#else
    return values_[lane % kLanes];
#endif
  }

 private:
  static constexpr uint32_t kValues = kLanes / kLaneThreads;

  V values_[kValues] = {};
};

// Calls f(lane) for each lane. What they write to the arena, they all see afterwards.
template <typename F>
HEARTH_FN void EachLane(F f) {
#ifdef __CUDACC__
  f(threadIdx.x % kLanes);
  __syncwarp();
#else
  for (uint32_t lane = 0; lane < kLanes; ++lane) f(lane);
#endif
}

// A bit for each lane whose flag is set.
HEARTH_FN inline uint32_t Ballot(PerLane<bool>& flags) {
#ifdef __CUDACC__
  return __ballot_sync(~0U, flags[0]);
#else
  uint32_t bits = 0;
  EachLane([&](uint32_t lane) { bits |= uint32_t{flags[lane]} << lane; });
  return bits;
#endif
}

// Starts a copy from device memory to the arena, which takes no register.
template <typename T>
HEARTH_FN void StartCopy(T& to, const T* from) {
#ifdef __CUDACC__
  const auto address = static_cast<uint32_t>(__cvta_generic_to_shared(&to));
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address), "l"(from),
               "n"(sizeof(T)));
#else
  to = *from;
#endif
}

HEARTH_FN inline void AwaitCopies() {
#ifdef __CUDACC__
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

HEARTH_FN inline void Prefetch([[maybe_unused]] const void* address) {
#ifdef __CUDACC__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

// Sets a flag that other warps may be setting too.
HEARTH_FN inline void Raise(uint8_t& flag) {
#ifdef __CUDACC__
  flag = 1;
#else
  Atomic(flag).store(1, kRelaxed);
#endif
}

}  // namespace hearth::kernels::vector::tridiagonal
