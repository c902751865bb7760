// A lock that is given in the order asked for, and whose waiters can give up. Whoever holds one may
// wait for other things, and need not leave on the thread that entered.
#pragma once

#include <condition_variable>
#include <list>
#include <mutex>

#include "server/device/waiter.h"

namespace hearth::server {

class Turnstile {
 public:
  // False if the waiter stopped first.
  bool Enter(Waiter& waiter) {
    std::unique_lock lock(mutex_);
    const auto place = line_.emplace(line_.end());
    if (Await(lock, *place, waiter, [&] { return place == line_.begin(); })) return true;
    line_.erase(place);
    return false;
  }

  void Leave() {
    const std::lock_guard lock(mutex_);
    line_.pop_front();
    if (!line_.empty()) line_.front().notify_one();
  }

 private:
  std::mutex mutex_;
  // The first has the lock.
  std::list<std::condition_variable> line_;
};

}  // namespace hearth::server
