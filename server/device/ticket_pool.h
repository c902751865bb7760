// Lends out the numbers from 0 to a count, each standing for a buffer. Any thread may use it.
//
// A quarter of the tickets are kept for holders that have none. Of the rest, a holder leaves free
// at least half as many as it has, and one that comes back goes to the waiting holder with the
// fewest.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <list>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "server/device/waiter.h"

namespace hearth::server {

class TicketPool {
 public:
  // One tenant, in one pool. It outlives its tickets.
  class Holder {
   public:
    // As many tickets as `credit` has, in its own pool, do not count against this one.
    explicit Holder(const Holder* credit = nullptr) : credit_(credit) {}

   private:
    friend class TicketPool;
    uint32_t weight() const;

    const Holder* credit_;
    std::atomic<uint32_t> held_ = 0;
    uint32_t seat_ = 0;
  };

  class Ticket {
   public:
    Ticket(TicketPool& pool, Holder& holder, uint32_t number)
        : pool_(&pool), holder_(holder), number_(number) {}
    Ticket(Ticket&& other) noexcept
        : pool_(std::exchange(other.pool_, nullptr)),
          holder_(other.holder_),
          number_(other.number_) {}
    ~Ticket() {
      if (pool_ != nullptr) pool_->Give(holder_, number_);
    }

    uint32_t number() const { return number_; }
    // Below the pool's count, and the same for just the tickets of one holder. A holder that comes
    // back gets its last seat again, unless another has needed it.
    uint32_t seat() const { return holder_.seat_; }

   private:
    TicketPool* pool_;
    Holder& holder_;
    uint32_t number_;
  };

  explicit TicketPool(uint32_t count);

  // Waits for a ticket whatever the waiter says: for pools whose tickets come back soon.
  Ticket Take(Holder& holder, Waiter& waiter) { return *Take(holder, waiter, false); }
  std::optional<Ticket> TakeUnlessStopped(Holder& holder, Waiter& waiter) {
    return Take(holder, waiter, true);
  }

 private:
  struct Seat {
    const Holder* last = nullptr;
    bool taken = false;
  };
  struct Claimant {
    Holder& holder;
    std::optional<uint32_t> number;
    std::condition_variable served;
  };

  std::optional<Ticket> Take(Holder& holder, Waiter& waiter, bool stoppable);
  void Give(Holder& holder, uint32_t number);
  bool MayTake(const Holder& holder) const;
  uint32_t Lend(Holder& holder);
  void ServeClaimants();

  std::mutex mutex_;
  std::vector<uint32_t> free_;
  std::vector<Seat> seats_;
  uint32_t last_seat_ = 0;
  // In the order that they came.
  std::list<Claimant*> claimants_;
};

}  // namespace hearth::server
