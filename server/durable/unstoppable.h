// Waits as a program does, for work that must end whatever becomes of the program.
#pragma once

#include <atomic>

#include "absl/status/status.h"
#include "server/engine/stopper.h"

namespace hearth::server::durable {

class Unstoppable final : public Stopper {
 public:
  explicit Unstoppable(Waiter& waiter) : waiter_(waiter) {}

  bool Poll() override {
    waiter_.Poll();
    return false;
  }
  bool shares_thread() const override { return waiter_.shares_thread(); }
  void Yield() override { waiter_.Yield(); }
  void YieldUntil(const std::atomic<bool>& ready) override { waiter_.YieldUntil(ready); }
  bool PollAfresh() override { return Poll(); }
  absl::Status Why() const override { return absl::OkStatus(); }
  absl::Status StandAside() override { return absl::OkStatus(); }

 private:
  Waiter& waiter_;
};

}  // namespace hearth::server::durable
