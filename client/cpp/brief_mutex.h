// A mutex that is held for nanoseconds, so that a thread that finds it taken does better to try
// again than to make a system call.
#pragma once

#include <mutex>

namespace hearth::internal {

class BriefMutex {
 public:
  void lock() {
    for (int tries = 0; tries < kTries; ++tries) {
      if (mutex_.try_lock()) return;
#if defined(__x86_64__)
      __builtin_ia32_pause();
#endif
    }
    mutex_.lock();
  }
  void unlock() { mutex_.unlock(); }

 private:
  static constexpr int kTries = 100;

  std::mutex mutex_;
};

}  // namespace hearth::internal
