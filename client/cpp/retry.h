// Paces one call's attempts to reach a daemon that it has lost, and decides when to stop.
#pragma once

#include <chrono>

#include "absl/time/time.h"
#include "client/cpp/call_budget.h"

namespace hearth::internal {

class Session;

class Retry {
 public:
  Retry(Session& session, const CallBudget& budget) : session_(session), budget_(budget) {}

  // After an attempt has failed: waits until another is worth making. False: make none.
  bool Again();

 private:
  using Clock = std::chrono::steady_clock;

  // How long to block before looking again. Zero or less: give up.
  absl::Duration NextWait() const;

  Session& session_;
  const CallBudget& budget_;
  int outages_ = 0;
  Clock::time_point outage_began_;
  Clock::time_point attempt_began_;
  absl::Duration pause_;
};

}  // namespace hearth::internal
