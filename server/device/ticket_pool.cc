#include "server/device/ticket_pool.h"

#include <algorithm>

#include "proto/same_host/brief_mutex.h"

namespace hearth::server {

uint32_t TicketPool::Holder::weight() const {
  const uint32_t held = held_;
  return credit_ == nullptr ? held : held - std::min(held, credit_->held_.load());
}

TicketPool::TicketPool(uint32_t count) : seats_(count) {
  while (count > 0) free_.push_back(--count);
}

std::optional<TicketPool::Ticket> TicketPool::Take(Holder& holder, Waiter& waiter, bool stoppable) {
  std::unique_lock lock = same_host::BriefLock(mutex_);
  if (claimants_.empty() && MayTake(holder)) {
    return std::make_optional<Ticket>(*this, holder, Lend(holder));
  }
  Claimant claimant{.holder = holder};
  const auto place = claimants_.insert(claimants_.end(), &claimant);
  ServeClaimants();
  Await(
      lock, claimant.served, waiter, [&] { return claimant.number.has_value(); },
      [&](bool stop) { return stop && stoppable; });
  if (claimant.number) return std::make_optional<Ticket>(*this, holder, *claimant.number);
  claimants_.erase(place);
  return std::nullopt;
}

void TicketPool::Give(Holder& holder, uint32_t number) {
  const std::unique_lock lock = same_host::BriefLock(mutex_);
  free_.push_back(number);
  if (--holder.held_ == 0) seats_[holder.seat_].taken = false;
  ServeClaimants();
}

bool TicketPool::MayTake(const Holder& holder) const {
  const uint32_t weight = holder.weight();
  return free_.size() > (weight == 0 ? 0 : seats_.size() / 4 + weight / 2);
}

uint32_t TicketPool::Lend(Holder& holder) {
  if (holder.held_++ == 0) {
    if (seats_[holder.seat_].last != &holder) {
      // Some seat is free, since some ticket is.
      do {
        last_seat_ = (last_seat_ + 1) % seats_.size();
      } while (seats_[last_seat_].taken);
      holder.seat_ = last_seat_;
    }
    seats_[holder.seat_] = {.last = &holder, .taken = true};
  }
  const uint32_t number = free_.back();
  free_.pop_back();
  return number;
}

void TicketPool::ServeClaimants() {
  while (!claimants_.empty()) {
    const auto neediest = std::ranges::min_element(
        claimants_, {}, [](const Claimant* claimant) { return claimant->holder.weight(); });
    Claimant& claimant = **neediest;
    if (!MayTake(claimant.holder)) return;
    claimant.number = Lend(claimant.holder);
    claimant.served.notify_one();
    claimants_.erase(neediest);
  }
}

}  // namespace hearth::server
