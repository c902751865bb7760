// A bounded quantity that any thread may draw on.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <utility>

namespace hearth::server {

class Budget {
 public:
  explicit Budget(uint64_t limit) : limit_(limit) {}
  // A quota: what is drawn on it is drawn on the whole as well.
  Budget(uint64_t limit, Budget& whole) : limit_(limit), whole_(&whole) {}

  uint64_t limit() const { return limit_; }
  uint64_t used() const { return used_; }
  bool is_quota() const { return whole_ != nullptr; }
  // This or its whole, whichever has less left: the one to name in a refusal.
  const Budget& tightest() const { return is_quota() && whole_->left() < left() ? *whole_ : *this; }

  // Under what is drawn, it refuses all until enough has been returned.
  void set_limit(uint64_t limit) { limit_ = limit; }

 private:
  friend class Charge;

  uint64_t left() const { return limit() - std::min(limit(), used()); }

  bool Draw(uint64_t amount) {
    uint64_t used = used_;
    do {
      if (const uint64_t limit = limit_; used > limit || amount > limit - used) return false;
    } while (!used_.compare_exchange_weak(used, used + amount));
    if (!is_quota() || whole_->Draw(amount)) return true;
    used_ -= amount;
    return false;
  }

  void Return(uint64_t amount) {
    if (is_quota()) whole_->Return(amount);
    used_ -= amount;
  }

  std::atomic<uint64_t> limit_;
  Budget* const whole_ = nullptr;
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
    if (amount != 0 && !budget_->Draw(amount)) return false;
    amount_ += amount;
    return true;
  }

  // Moves part of it to a charge of its own.
  Charge Split(uint64_t amount) {
    Charge part(*budget_);
    part.amount_ = amount;
    amount_ -= amount;
    return part;
  }

  void Refund(uint64_t amount) {
    if (amount == 0) return;
    budget_->Return(amount);
    amount_ -= amount;
  }

 private:
  Budget* budget_;
  uint64_t amount_ = 0;
};

}  // namespace hearth::server
