// The programs of one ring that need threads of their own. Like a stream, a ring runs a limited
// number at once, not counting those that stand aside, and each thread counts as a call. The others
// wait in the order that they came. Any thread may call it.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>

#include "server/engine/budget.h"

namespace hearth::server {

class RingRequest;
class WorkerPool;

class Backlog {
 public:
  // `calls` has paid for one thread, so that the ring can always go on.
  Backlog(WorkerPool& workers, Charge calls, uint64_t most_running);
  ~Backlog();

  void Add(std::unique_ptr<RingRequest> request);
  // For a program that is running. False if no thread could be had for the others.
  bool StandAside();

 private:
  void Serve(RingRequest& request);
  // These have the mutex held. The first makes the charge right for so many programs, if it can.
  bool PayFor(uint64_t running, uint64_t aside);
  void StartWaiting();

  WorkerPool& workers_;
  const uint64_t most_running_;
  std::mutex mutex_;
  Charge calls_;
  std::deque<std::unique_ptr<RingRequest>> waiting_;
  uint64_t running_ = 0;
  uint64_t aside_ = 0;
};

}  // namespace hearth::server
