// Gives a snapshot a moment at which no change of names is half made: one whose image is in the log
// and whose Bind is not, or whose record is and which the catalog does not show yet.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "absl/functional/function_ref.h"
#include "server/device/waiter.h"

namespace hearth::server::durable {

class NameGate {
 public:
  // For a change of names. False if the waiter stopped first.
  bool Enter(Waiter& waiter);
  void Leave();

  // Calls `work` while no one is inside, unless the waiter stops first. For one thread at a time.
  bool WhileEmpty(Waiter& waiter, absl::FunctionRef<void()> work);

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t inside_ = 0;
  bool closed_ = false;
};

}  // namespace hearth::server::durable
