// Lends out the numbers from 0 to a count, each standing for a buffer. Any thread may use it.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "server/device/waiter.h"

namespace hearth::server {

class TicketPool {
 public:
  class Ticket {
   public:
    Ticket(TicketPool& pool, uint32_t number) : pool_(&pool), number_(number) {}
    Ticket(Ticket&& other) noexcept
        : pool_(std::exchange(other.pool_, nullptr)), number_(other.number_) {}
    ~Ticket() {
      if (pool_ != nullptr) pool_->Give(number_);
    }
    uint32_t number() const { return number_; }

   private:
    TicketPool* pool_;
    uint32_t number_;
  };

  explicit TicketPool(uint32_t count) {
    while (count > 0) free_.push_back(--count);
  }

  // Waits for a ticket whatever the waiter says: for pools whose tickets come back soon.
  Ticket Take(Waiter& waiter) { return *Take(waiter, false); }
  std::optional<Ticket> TakeUnlessStopped(Waiter& waiter) { return Take(waiter, true); }

 private:
  std::optional<Ticket> Take(Waiter& waiter, bool stoppable) {
    std::unique_lock lock(mutex_);
    if (!Await(
            lock, returned_, waiter, [&] { return !free_.empty(); },
            [&](bool stop) { return stop && stoppable; })) {
      return std::nullopt;
    }
    const uint32_t number = free_.back();
    free_.pop_back();
    return std::make_optional<Ticket>(*this, number);
  }

  void Give(uint32_t number) {
    const std::lock_guard lock(mutex_);
    free_.push_back(number);
    returned_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<uint32_t> free_;
};

}  // namespace hearth::server
