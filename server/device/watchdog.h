// A thread that ends the process if the machine faults, busy or idle, or is stuck. So no wait for
// the machine needs a bound of its own, or a call to the driver.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string_view>
#include <thread>

#include "server/device/backend.h"

namespace hearth::server {

class Watchdog {
 public:
  // Gives a number that changes with each round, or nothing if the machine has no work.
  using Progress = std::function<std::optional<uint64_t>()>;

  Watchdog(Backend& backend, Progress progress);
  ~Watchdog();

  // As Device has them.
  bool live() const { return live_; }
  void OnFailure(std::function<void()> hook);

  [[noreturn]] void Die(std::string_view cause);

 private:
  void Patrol();
  // False if it is time to stop.
  bool Rest();

  Backend& backend_;
  const Progress progress_;
  std::atomic<bool> live_ = true;
  std::mutex mutex_;
  std::condition_variable closed_;
  bool closing_ = false;
  std::function<void()> hook_;
  std::thread thread_;
};

}  // namespace hearth::server
