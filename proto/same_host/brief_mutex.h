// For a mutex that many requests take, and that none holds for long. A thread that sleeps on one
// loses tens of microseconds, and so does every request that shares the thread. It is not part of
// the protocol.
#pragma once

#include <mutex>

namespace hearth::same_host {

// Takes a mutex, or a lock on one.
template <typename Lockable>
void LockBriefly(Lockable& lockable) {
  constexpr int kTries = 200;
  for (int tried = 0; tried < kTries; ++tried) {
    if (lockable.try_lock()) return;
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
  }
  lockable.lock();
}

[[nodiscard]] inline std::unique_lock<std::mutex> BriefLock(std::mutex& mutex) {
  LockBriefly(mutex);
  return {mutex, std::adopt_lock};
}

// One that is always taken so.
class BriefMutex {
 public:
  void lock() { LockBriefly(mutex_); }
  void unlock() { mutex_.unlock(); }

 private:
  std::mutex mutex_;
};

}  // namespace hearth::same_host
