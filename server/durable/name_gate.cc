#include "server/durable/name_gate.h"

#include <chrono>

namespace hearth::server::durable {

bool NameGate::Enter(Waiter& waiter) {
  std::unique_lock lock(mutex_);
  if (!Await(lock, changed_, waiter, [&] { return !closed_; })) return false;
  ++inside_;
  return true;
}

void NameGate::Leave() {
  const std::lock_guard lock(mutex_);
  if (--inside_ == 0) changed_.notify_all();
}

bool NameGate::WhileEmpty(Waiter& waiter, absl::FunctionRef<void()> work) {
  std::unique_lock lock(mutex_);
  bool stopped = false;
  const auto empties_within = [&](Clock::duration time) {
    const Clock::time_point until = Clock::now() + time;
    return Await(
        lock, changed_, waiter, [&] { return inside_ == 0; },
        [&](bool stop) {
          stopped = stop;
          return stop || Clock::now() >= until;
        });
  };
  const auto open = [&] {
    closed_ = false;
    changed_.notify_all();
  };
  // One long program must not hold up everyone's names, so the gate is shut for a small share of
  // the wait. The spells grow, so that programs which overlap cannot keep it from ever emptying.
  for (Clock::duration spell = std::chrono::milliseconds(10);; spell *= 2) {
    closed_ = true;
    if (empties_within(spell)) break;
    open();
    if (!stopped && empties_within(8 * spell)) break;
    if (stopped) return false;
  }
  closed_ = true;
  lock.unlock();
  work();
  lock.lock();
  open();
  return true;
}

}  // namespace hearth::server::durable
