// The CPU's half of atomics.h.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "kernels/team/futex.h"
#include "kernels/team/target.h"

namespace hearth::kernels {

template <typename T>
std::atomic_ref<T> Atomic(T& word) {
  return std::atomic_ref<T>(word);
}
inline constexpr auto kRelaxed = std::memory_order_relaxed;

inline uint64_t ClockNanos() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

[[noreturn]] inline void Fault() { std::abort(); }

inline void Relax() { std::this_thread::yield(); }

template <typename T>
T AtomicAdd(T& word, std::type_identity_t<T> value) {
  return Atomic(word).fetch_add(value, kRelaxed);
}

template <typename T>
T AtomicMin(T& word, std::type_identity_t<T> value) {
  T old = Atomic(word).load(kRelaxed);
  while (value < old && !Atomic(word).compare_exchange_weak(old, value, kRelaxed)) {
  }
  return old;
}

template <typename T>
T AtomicMax(T& word, std::type_identity_t<T> value) {
  T old = Atomic(word).load(kRelaxed);
  while (old < value && !Atomic(word).compare_exchange_weak(old, value, kRelaxed)) {
  }
  return old;
}

template <typename T>
T AtomicOr(T& word, std::type_identity_t<T> value) {
  return Atomic(word).fetch_or(value, kRelaxed);
}

template <typename T>
T CompareAndSwap(T& word, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
  Atomic(word).compare_exchange_strong(expected, value, kRelaxed);
  return expected;
}

inline uint32_t Publish(uint32_t& word, uint32_t expected, uint32_t value) {
  Atomic(word).compare_exchange_strong(expected, value, std::memory_order_acq_rel);
  return expected;
}

// Only words that are each whole change while this reads: Publish, or a barrier, comes between it
// and any StoreQuad.
inline Quad LoadQuad(const Quad& quad) {
  auto* words = reinterpret_cast<uint32_t*>(const_cast<Quad*>(&quad));
  const auto word = [&](int i) -> uint64_t {
    return Atomic(words[i]).load(std::memory_order_acquire);
  };
  return {word(0) | word(1) << 32, word(2) | word(3) << 32};
}

inline void StoreQuad(Quad& quad, Quad value) { std::memcpy(&quad, &value, sizeof value); }

inline uint32_t Claim(uint32_t& counter, bool two = false) {
  return AtomicAdd(counter, two ? 2 : 1);
}

inline void Tally(uint32_t& counter) { AtomicAdd(counter, 1); }

class PendingClaim {
 public:
  PendingClaim() = default;
  explicit PendingClaim(uint32_t* counter) : value_(counter == nullptr ? 0 : Claim(*counter)) {}
  uint32_t Await() const { return value_; }

 private:
  uint32_t value_;
};

inline uint32_t ClaimTogether(uint32_t& counter, uint32_t count) {
  return count == 0 ? 0 : AtomicAdd(counter, count);
}

template <typename T>
T LoadFromHost(const T& word) {
  if constexpr (std::is_same_v<T, Quad>) {
    return {LoadFromHost(word.low), LoadFromHost(word.high)};
  } else {
    return __atomic_load_n(&word, __ATOMIC_RELAXED);
  }
}

inline Quad PollHost(Quad& words) {
  return {Atomic(words.low).load(std::memory_order_acquire),
          Atomic(words.high).load(std::memory_order_acquire)};
}

inline void ReportToHost(uint64_t& word, uint64_t value) { Atomic(word).store(value, kRelaxed); }

inline void SignalHost(uint32_t& word, uint32_t value) {
  Atomic(word).store(value, std::memory_order_release);
  FutexWakeAll(word);
}

}  // namespace hearth::kernels
