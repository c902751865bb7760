// What both ends of a ring need of Linux. None of it is part of the protocol.
#pragma once

#include <linux/futex.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <ctime>
#include <string>
#include <thread>
#include <utility>

namespace hearth::same_host {

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.Release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }
  int Release() { return std::exchange(number_, -1); }

 private:
  int number_ = -1;
};

// `path` must be shorter than sun_path.
inline sockaddr_un SocketAddress(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  return address;
}

// Bytes for sendmsg or recvmsg, with room for one descriptor.
class Envelope {
 public:
  Envelope(void* data, size_t bytes) : part_{data, bytes} {}
  Envelope(const Envelope&) = delete;
  Envelope& operator=(const Envelope&) = delete;

  // `file` may be -1. Neither of these waits.
  ssize_t Send(int socket, int file) {
    if (file < 0) return send(socket, part_.iov_base, part_.iov_len, MSG_NOSIGNAL | MSG_DONTWAIT);
    cmsghdr* control = CMSG_FIRSTHDR(&header_);
    control->cmsg_len = CMSG_LEN(sizeof file);
    control->cmsg_level = SOL_SOCKET;
    control->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(control), &file, sizeof file);
    return sendmsg(socket, &header_, MSG_NOSIGNAL | MSG_DONTWAIT);
  }
  // It leaves `file` as it is unless one comes.
  ssize_t Receive(int socket, Descriptor& file) {
    const ssize_t received = recvmsg(socket, &header_, MSG_CMSG_CLOEXEC | MSG_DONTWAIT);
    const cmsghdr* control = received > 0 ? CMSG_FIRSTHDR(&header_) : nullptr;
    if (control != nullptr && control->cmsg_type == SCM_RIGHTS &&
        control->cmsg_len >= CMSG_LEN(sizeof(int))) {
      int number = -1;
      std::memcpy(&number, CMSG_DATA(control), sizeof number);
      file = Descriptor(number);
    }
    return received;
  }

 private:
  iovec part_;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control_{};
  msghdr header_{.msg_iov = &part_,
                 .msg_iovlen = 1,
                 .msg_control = control_.data(),
                 .msg_controllen = control_.size()};
};

// Returns when woken by any process, when `word` is not `value`, or after `most`, which is under a
// second.
inline void SleepOn(std::atomic<uint32_t>& word, uint32_t value, std::chrono::nanoseconds most) {
  const timespec timeout{.tv_sec = 0, .tv_nsec = most.count()};
  syscall(SYS_futex, &word, FUTEX_WAIT, value, &timeout, nullptr, 0);
}

inline void WakeSleeper(std::atomic<uint32_t>& word) {
  syscall(SYS_futex, &word, FUTEX_WAKE, 1, nullptr, nullptr, 0);
}

// Those that this process may run on.
inline uint32_t Cores() {
  static const uint32_t kCores = [] {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
      return std::thread::hardware_concurrency();
    }
    return static_cast<unsigned>(CPU_COUNT(&allowed));
  }();
  return kCores;
}

// How a thread stays awake while it waits: at first with no system call, and then offering its
// core to any thread that wants it. With few cores the thread that it waits for is likely to.
struct Vigil {
  std::chrono::nanoseconds spin;
  std::chrono::nanoseconds awake;

  static bool HasCoresToSpare() { return Cores() >= 4; }

  // Passes a moment. False if it is time to sleep.
  bool Keep(std::chrono::nanoseconds waited) const {
    if (waited < spin) {
#if defined(__x86_64__)
      __builtin_ia32_pause();
#endif
      return true;
    }
    if (waited >= awake) return false;
    sched_yield();
    return true;
  }
};

}  // namespace hearth::same_host
