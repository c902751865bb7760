// The quick programs that take turns on one poller's thread, which alone may call this.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "server/device/waiter.h"

namespace hearth::server {

class Fiber;
class RingRequest;

class FiberTask {
 public:
  virtual void Run(Fiber& fiber) = 0;

 protected:
  ~FiberTask() = default;
};

class FiberSet {
 public:
  FiberSet();
  // It must be empty.
  ~FiberSet();

  bool empty() const { return spare_.size() == runners_.size(); }
  // Some have been woken, and have yet to be resumed.
  bool has_woken() const { return !woken_.empty(); }

  // Takes a request, and runs it until it waits. False, and it is left with what has been read of
  // it, if it is not quick or no fiber can be had.
  bool Start(std::unique_ptr<RingRequest>& request, Clock::time_point now);
  // The same for a task, which must last until it has ended.
  bool Start(FiberTask& task, Clock::time_point now);
  // Resumes those that are due to look again, and a few that have been woken. Returns whether any
  // was woken or has ended.
  bool Advance(Clock::time_point now);

 private:
  struct Runner;
  struct Waiting {
    Runner* runner;
    // Null if only the fiber can tell when its wait is over.
    const std::atomic<bool>* awaited;
    Clock::time_point look_at;
  };

  // The last of `spare_`, or null if none can be had.
  Runner* SpareRunner();
  void Begin(Runner& runner, Clock::time_point now);
  // Returns whether its program has ended.
  bool Resume(Runner& runner, Clock::time_point now);

  std::vector<std::unique_ptr<Runner>> runners_;
  std::vector<Runner*> spare_;
  // In the order that they began to wait.
  std::vector<Waiting> waiting_;
  std::vector<Runner*> woken_;
  std::vector<Runner*> due_;
};

}  // namespace hearth::server
