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
T CompareAndSwap(T& word, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
  Atomic(word).compare_exchange_strong(expected, value, kRelaxed);
  return expected;
}

inline uint32_t Publish(uint32_t& word, uint32_t expected, uint32_t value) {
  Atomic(word).compare_exchange_strong(expected, value, std::memory_order_acq_rel);
  return expected;
}

inline uint32_t LoadPublished(uint32_t& word) {
  return Atomic(word).load(std::memory_order_acquire);
}

// Here these two never race: Publish, or a barrier, comes between them.
inline Quad LoadQuad(const Quad& quad) {
  Quad value;
  std::memcpy(&value, &quad, sizeof value);
  return value;
}

inline void StoreQuad(Quad& quad, Quad value) { std::memcpy(&quad, &value, sizeof value); }

inline uint32_t Claim(uint32_t& counter, bool two = false) {
  return AtomicAdd(counter, two ? 2 : 1);
}

inline void Tally(uint32_t& counter) { AtomicAdd(counter, 1); }

inline uint32_t ClaimTogether(uint32_t& counter, uint32_t count) {
  return count == 0 ? 0 : AtomicAdd(counter, count);
}

template <typename T>
T LoadFromHost(const T& word) {
  return word;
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
