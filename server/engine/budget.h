// A bounded quantity that any thread may draw on.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace hearth::server {

class Budget {
 public:
  explicit Budget(uint64_t limit) : limit_(limit) {}
  uint64_t limit() const { return limit_; }
  uint64_t used() const { return used_; }

 private:
  friend class Charge;
  const uint64_t limit_;
  std::atomic<uint64_t> used_ = 0;
};

// A share of a budget, returned when this is destroyed.
class Charge {
 public:
  explicit Charge(Budget& budget) : budget_(&budget) {}
  Charge(Charge&& other) noexcept
      : budget_(other.budget_), amount_(std::exchange(other.amount_, 0)) {}
  ~Charge() { Refund(amount_); }

  const Budget& budget() const { return *budget_; }
  uint64_t amount() const { return amount_; }

  // False, with nothing added, if the budget lacks it.
  [[nodiscard]] bool Add(uint64_t amount) {
    uint64_t used = budget_->used_;
    do {
      if (amount > budget_->limit_ - used) return false;
    } while (!budget_->used_.compare_exchange_weak(used, used + amount));
    amount_ += amount;
    return true;
  }

  void Refund(uint64_t amount) {
    if (amount == 0) return;
    budget_->used_ -= amount;
    amount_ -= amount;
  }

 private:
  Budget* budget_;
  uint64_t amount_ = 0;
};

}  // namespace hearth::server
