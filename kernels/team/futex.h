// Sleeping on a word, with a time limit, which std::atomic::wait lacks. Host only.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <cstdint>
#include <ctime>

namespace hearth::kernels {

// Returns when woken, when `word` is not `value`, or after `nanos`, which is under a second.
inline void FutexWait(uint32_t& word, uint32_t value, int64_t nanos) {
  const timespec timeout{.tv_sec = 0, .tv_nsec = nanos};
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, &timeout, nullptr, 0);
}

inline void FutexWakeAll(uint32_t& word) {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
}

}  // namespace hearth::kernels
