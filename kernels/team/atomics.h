// Accesses to words that several threads use between two barriers. All are relaxed and of device
// scope unless stated, since barriers do the ordering. Words are unsigned, of 32 or 64 bits.
//
//   AtomicAdd, AtomicMin, AtomicMax, AtomicOr, CompareAndSwap    return the old value
//   Claim(counter, two)        AtomicAdd of 1 or 2, with one atomic for the lanes of a warp that
//                              are in step. The device does under a billion a second on one word
//   Tally(counter)             the same for 1, with no wait for the old value
//   ClaimTogether(counter, n)  AtomicAdd of any n, with one atomic for a warp. All its lanes call
//   PendingClaim(counter)      Claim of 1, or with null of nothing, whose value is awaited later.
//                              All the lanes of a warp make one, and await it
//   StoreWhole, LoadWhole      16 bytes that no one sees half written
//   Publish(word, old, new)    a CompareAndSwap that announces what StoreWhole wrote over zeros.
//                              Whoever sees the new value may still load zeros, and tries again
//
// Memory shared with the host, where each word has one writer:
//   PollHost(quad)             what the host wrote before a word is then read by LoadFromHost
//   LoadFromHost(word)         reads it once, from no cache. A client may be writing it meanwhile
//   SignalHost(word, value)    follows all that this thread has written or seen
//   ReportToHost(word, value)  a statistic, in no order
#pragma once

#include <bit>

#include "kernels/team/tuning.h"

#ifdef __CUDACC__
#include "kernels/team/cuda_atomics.h"  // IWYU pragma: export
#else
#include "kernels/team/cpu_atomics.h"  // IWYU pragma: export
#endif

namespace hearth::kernels {

template <typename T>
HEARTH_FN T AtomicLoad(T& word) {
  return Atomic(word).load(kRelaxed);
}

template <typename T>
HEARTH_FN void AtomicStore(T& word, std::type_identity_t<T> value) {
  Atomic(word).store(value, kRelaxed);
}

template <typename T>
HEARTH_FN T LoadWhole(const T& value) {
  return std::bit_cast<T>(LoadQuad(reinterpret_cast<const Quad&>(value)));
}

template <typename T>
HEARTH_FN void StoreWhole(T& to, std::type_identity_t<T> value) {
  StoreQuad(reinterpret_cast<Quad&>(to), std::bit_cast<Quad>(value));
}

// Waits for another running thread, which must itself be waiting for nothing. The bound is a count,
// which takes no clock and so little code: a try lasts a read of the L2 cache, 100 ns at least.
// A loop that mostly gets on by itself has the same bound, and does not give up its core.
template <typename Ready>
HEARTH_FN void SpinUntil(Ready ready, bool relaxes = true) {
  auto tries = static_cast<uint32_t>(kWaitBoundNanos / 100);
#ifdef __CUDACC__
#pragma unroll 1
#endif
  while (!ready()) {
    if (--tries == 0) Fault();
    if (relaxes) Relax();
  }
}

}  // namespace hearth::kernels
