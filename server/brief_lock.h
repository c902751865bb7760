// For a mutex that many requests take, and that none holds for long. A thread that sleeps on one
// loses tens of microseconds, and so does every request that shares the thread.
#pragma once

#include <mutex>

namespace hearth::server {

inline void LockBriefly(std::unique_lock<std::mutex>& lock) {
  constexpr int kTries = 200;
  for (int tried = 0; tried < kTries; ++tried) {
    if (lock.try_lock()) return;
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
  }
  lock.lock();
}

[[nodiscard]] inline std::unique_lock<std::mutex> BriefLock(std::mutex& mutex) {
  std::unique_lock lock(mutex, std::defer_lock);
  LockBriefly(lock);
  return lock;
}

}  // namespace hearth::server
