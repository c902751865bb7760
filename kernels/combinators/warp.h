// Work that a warp does together. The CPU does its lanes' parts in turn, and combines them by the
// same tree, so that floating-point results have the same bits on both.
#pragma once

#include <array>
#include <bit>

#include "kernels/combinators/map.h"

namespace hearth::kernels {

inline constexpr uint32_t kLanes = 32;
inline constexpr uint32_t kWarps = kCudaBlockThreads / kLanes;

#ifdef __CUDACC__
HEARTH_FN inline uint32_t Lane() { return threadIdx.x % kLanes; }
HEARTH_FN inline uint32_t Warp() { return threadIdx.x / kLanes; }

template <typename T, typename F>
HEARTH_FN T MapWords(T value, F f) {
  struct Parts {
    uint32_t words[sizeof(T) / sizeof(uint32_t)];
  };
  auto parts = std::bit_cast<Parts>(value);
  HEARTH_UNROLL
  for (uint32_t& word : parts.words) word = f(word);
  return std::bit_cast<T>(parts);
}

template <typename T>
HEARTH_FN T FromLane(T value, uint32_t lane) {
  return MapWords(value, [&](uint32_t word) { return __shfl_sync(kWholeWarp, word, lane); });
}

// The first `distance` lanes get their own.
template <typename T>
HEARTH_FN T FromEarlierLane(T value, uint32_t distance) {
  return MapWords(value, [&](uint32_t word) { return __shfl_up_sync(kWholeWarp, word, distance); });
}

template <typename Word>
HEARTH_FN Word OrOfLanes(Word value) {
  return MapWords(value, [](uint32_t word) { return __reduce_or_sync(kWholeWarp, word); });
}

// An inclusive scan of the first kCount lanes' values.
template <uint32_t kCount = kLanes, typename T, typename Op>
HEARTH_FN T ScanLanes(T value, const Op& op) {
  HEARTH_UNROLL
  for (uint32_t distance = 1; distance < kCount; distance *= 2) {
    const T earlier = FromEarlierLane(value, distance);
    if (Lane() >= distance) value = op(earlier, value);
  }
  return value;
}
#else
inline uint32_t Lane() { return 0; }
inline uint32_t Warp() { return 0; }

template <typename T>
T FromLane(T value, uint32_t /*lane*/) {
  return value;
}

template <typename Word>
Word OrOfLanes(Word value) {
  return value;
}

template <typename T, size_t kCount, typename Op>
void ScanLanes(std::array<T, kCount>& values, const Op& op) {
  for (size_t distance = 1; distance < kCount; distance *= 2) {
    for (size_t lane = kCount - 1; lane >= distance; --lane) {
      values[lane] = op(values[lane - distance], values[lane]);
    }
  }
}
#endif

// The fold of f(lane) over a warp, all of whose lanes call and get it. `op` is commutative.
template <typename F, typename Op>
HEARTH_FN auto FoldLanes(F f, const Op& op) {
#ifdef __CUDACC__
  auto value = f(Lane());
  HEARTH_UNROLL
  for (uint32_t distance = kLanes / 2; distance > 0; distance /= 2) {
    value = op(value, FromLane(value, Lane() ^ distance));
  }
  return value;
#else
  std::array<decltype(f(0)), kLanes> values{};
  for (uint32_t lane = 0; lane < kLanes; ++lane) values[lane] = f(lane);
  for (uint32_t distance = kLanes / 2; distance > 0; distance /= 2) {
    for (uint32_t lane = 0; lane < distance; ++lane) {
      values[lane] = op(values[lane], values[lane + distance]);
    }
  }
  return values[0];
#endif
}

// Of the lanes that share a piece of work, the one that writes its result.
HEARTH_FN inline bool IsFirstLane(Team team) { return team.thread() % kLanes == 0; }

// Calls f(i) on all the lanes of one warp, for each i in [0, n). No barrier follows.
template <typename F>
HEARTH_FN void ForEachWarp(Team team, Index n, F f) {
#ifdef __CUDACC__
  for (Index i = Warp() * team.blocks() + team.block(); i < n; i += team.blocks() * kWarps) {
    f(i);
    __syncwarp();
  }
#else
  ForEach(team, n, f);
#endif
}

// The same for [begin, end), whose items take unequal times. Calls for consecutive ranges share
// `claims`, which is 0 before the first, whose range begins at 0.
template <typename F>
HEARTH_FN void ClaimByWarps(Team team, Index begin, Index end, [[maybe_unused]] Index& claims,
                            F f) {
#ifdef __CUDACC__
  // Each item ends with one claim, so those of earlier ranges number `begin`.
  for (Index i = begin + Warp() * team.blocks() + team.block(); i < end;) {
    f(i);
    if (Lane() == 0) i = AtomicAdd(claims, 1) + team.blocks() * kWarps;
    i = FromLane(i, 0);
  }
#else
  ForEach(team, end - begin, [&](Index i) { f(begin + i); });
#endif
}

}  // namespace hearth::kernels
