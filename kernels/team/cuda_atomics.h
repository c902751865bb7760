// The GPU's half of atomics.h.
#pragma once

#include <cuda/atomic>

#include "kernels/team/target.h"

namespace hearth::kernels {

template <typename T>
HEARTH_FN cuda::atomic_ref<T, cuda::thread_scope_device> Atomic(T& word) {
  return cuda::atomic_ref<T, cuda::thread_scope_device>(word);
}
inline constexpr auto kRelaxed = cuda::memory_order_relaxed;

HEARTH_FN inline uint64_t ClockNanos() {
  uint64_t now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

[[noreturn]] HEARTH_FN inline void Fault() {
  __trap();
  __builtin_unreachable();
}

HEARTH_FN inline void Relax() {}

// The intrinsics, unlike atomic_ref, keep what the compiler knows of the address space.
template <typename T>
using Intrinsic = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;

template <typename T>
HEARTH_FN T AtomicAdd(T& word, std::type_identity_t<T> value) {
  return atomicAdd(reinterpret_cast<Intrinsic<T>*>(&word), Intrinsic<T>{value});
}

template <typename T>
HEARTH_FN T AtomicMin(T& word, std::type_identity_t<T> value) {
  return atomicMin(reinterpret_cast<Intrinsic<T>*>(&word), Intrinsic<T>{value});
}

template <typename T>
HEARTH_FN T AtomicMax(T& word, std::type_identity_t<T> value) {
  return atomicMax(reinterpret_cast<Intrinsic<T>*>(&word), Intrinsic<T>{value});
}

template <typename T>
HEARTH_FN T AtomicOr(T& word, std::type_identity_t<T> value) {
  return atomicOr(reinterpret_cast<Intrinsic<T>*>(&word), Intrinsic<T>{value});
}

template <typename T>
HEARTH_FN T CompareAndSwap(T& word, std::type_identity_t<T> expected,
                           std::type_identity_t<T> value) {
  return atomicCAS(reinterpret_cast<Intrinsic<T>*>(&word), Intrinsic<T>{expected},
                   Intrinsic<T>{value});
}

// A releasing fence would stall the warp, and an acquiring one empty the L1 cache.
HEARTH_FN inline uint32_t Publish(uint32_t& word, uint32_t expected, uint32_t value) {
  return atomicCAS(&word, expected, value);
}

HEARTH_FN inline Quad LoadQuad(const Quad& quad) {
  Quad value;
  asm volatile(
      "{ .reg .b128 whole; ld.relaxed.gpu.global.b128 whole, [%2]; mov.b128 {%0, %1}, whole; }"
      : "=l"(value.low), "=l"(value.high)
      : "l"(&quad)
      : "memory");
  return value;
}

HEARTH_FN inline void StoreQuad(Quad& quad, Quad value) {
  asm volatile(
      "{ .reg .b128 whole; mov.b128 whole, {%0, %1}; st.relaxed.gpu.global.b128 [%2], whole; }"
      :
      : "l"(value.low), "l"(value.high), "l"(&quad)
      : "memory");
}

// One atomic serves all the lanes of a warp that want the same counter. The counters of one pass
// lie within 4 GiB of each other, so the low half of the address tells them apart.
//
// The mask of active lanes is good only for code with no loop. nvcc takes it to be the same in all
// the lanes that later run together, and a barrier on it after a probing loop can hang the warp.
HEARTH_FN inline uint32_t Claim(uint32_t& counter, bool two = false) {
  const uint32_t lanes = __activemask();
  const uint32_t peers =
      __match_any_sync(lanes, static_cast<uint32_t>(reinterpret_cast<uintptr_t>(&counter)));
  const uint32_t seconds = __ballot_sync(lanes, two) & peers;
  const uint32_t earlier = (1U << (threadIdx.x % 32)) - 1;
  const uint32_t before = __popc(peers & earlier) + __popc(seconds & earlier);
  uint32_t first = 0;
  if (before == 0) first = atomicAdd(&counter, __popc(peers) + __popc(seconds));
  return __shfl_sync(lanes, first, __ffs(peers) - 1) + before;
}

HEARTH_FN inline void Tally(uint32_t& counter) {
  const uint32_t peers = __match_any_sync(
      __activemask(), static_cast<uint32_t>(reinterpret_cast<uintptr_t>(&counter)));
  if (__ffs(peers) - 1 == threadIdx.x % 32) atomicAdd(&counter, __popc(peers));
}

inline constexpr uint32_t kWholeWarp = ~0U;

class PendingClaim {
 public:
  PendingClaim() = default;
  HEARTH_FN explicit PendingClaim(uint32_t* counter) : peers_(0), first_(0) {
    const uint32_t lanes = __ballot_sync(kWholeWarp, counter != nullptr);
    if (counter == nullptr) return;
    peers_ = __match_any_sync(lanes, static_cast<uint32_t>(reinterpret_cast<uintptr_t>(counter)));
    if (Before() == 0) first_ = atomicAdd(&InDeviceMemory(counter), __popc(peers_));
  }

  HEARTH_FN uint32_t Await() const {
    return __shfl_sync(kWholeWarp, first_, __ffs(peers_) - 1) + Before();
  }

 private:
  HEARTH_FN uint32_t Before() const { return __popc(peers_ & ((1U << (threadIdx.x % 32)) - 1)); }

  uint32_t peers_;
  uint32_t first_;
};

HEARTH_FN inline uint32_t ClaimTogether(uint32_t& counter, uint32_t count) {
  const uint32_t lane = threadIdx.x % 32;
  uint32_t through = count;
  for (uint32_t distance = 1; distance < 32; distance *= 2) {
    const uint32_t earlier = __shfl_up_sync(kWholeWarp, through, distance);
    if (lane >= distance) through += earlier;
  }
  uint32_t first = 0;
  if (lane == 31 && through != 0) first = atomicAdd(&counter, through);
  return __shfl_sync(kWholeWarp, first, 31) + through - count;
}

template <typename T>
HEARTH_FN T LoadFromHost(const T& word) {
  if constexpr (std::is_same_v<T, Quad>) {
    Quad value;
    asm volatile("ld.volatile.global.v2.u64 {%0, %1}, [%2];"
                 : "=l"(value.low), "=l"(value.high)
                 : "l"(&word)
                 : "memory");
    return value;
  } else {
    return *static_cast<const volatile T*>(&word);
  }
}

HEARTH_FN inline Quad PollHost(Quad& words) { return LoadFromHost(words); }

HEARTH_FN inline void ReportToHost(uint64_t& word, uint64_t value) {
  cuda::atomic_ref<uint64_t, cuda::thread_scope_system>(word).store(value, kRelaxed);
}

HEARTH_FN inline void SignalHost(uint32_t& word, uint32_t value) {
  cuda::atomic_ref<uint32_t, cuda::thread_scope_system>(word).store(value,
                                                                    cuda::memory_order_release);
}

}  // namespace hearth::kernels
