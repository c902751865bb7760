// How a thread that serves a request waits.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

namespace hearth::server {

using Clock = std::chrono::steady_clock;

// The request on whose behalf a thread works. The thread polls it throughout every wait.
class Waiter {
 public:
  // Whether the work should stop.
  virtual bool Poll() = 0;

  // Some requests take turns on one thread. Such a request never spins or sleeps, and holds no
  // mutex while it waits: it calls Yield, which runs the others, and looks again.
  virtual bool shares_thread() const { return false; }
  virtual void Yield() {}
  // As Yield, but it need not return until `ready` is set or a millisecond has passed.
  virtual void YieldUntil(const std::atomic<bool>& /*ready*/) { Yield(); }

 protected:
  ~Waiter() = default;
};

// How long to sleep before polling again: a small share of the wait so far, within bounds.
inline Clock::duration Nap(Clock::duration waited, Clock::duration longest) {
  return std::clamp<Clock::duration>(waited / 8, std::chrono::microseconds(20), longest);
}

// Waits for `ready`, or until `give_up(stop)` is true of what the waiter says. `lock` is held in
// both. Returns whether it is ready.
template <typename Ready, typename GiveUp>
bool Await(std::unique_lock<std::mutex>& lock, std::condition_variable& changed, Waiter& waiter,
           Ready ready, GiveUp give_up) {
  if (ready()) return true;
  const Clock::time_point start = Clock::now();
  const bool sleeps = !waiter.shares_thread();
  for (;;) {
    if (sleeps &&
        changed.wait_for(lock, Nap(Clock::now() - start, std::chrono::milliseconds(10)), ready)) {
      return true;
    }
    lock.unlock();
    waiter.Yield();
    const bool stop = waiter.Poll();
    lock.lock();
    if (ready()) return true;
    if (give_up(stop)) return false;
  }
}

template <typename Ready>
bool Await(std::unique_lock<std::mutex>& lock, std::condition_variable& changed, Waiter& waiter,
           Ready ready) {
  return Await(lock, changed, waiter, ready, [](bool stop) { return stop; });
}

}  // namespace hearth::server
