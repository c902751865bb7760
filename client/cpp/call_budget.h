// What is left of a caller's timeout, across the several round trips that one call can take.
#pragma once

#include <hearth/options.h>

#include <algorithm>
#include <chrono>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/time/time.h"
#include "client/cpp/failure.h"

namespace hearth::internal {

// Asked before each wait: how long to block before asking again. Zero or less gives up.
using Patience = absl::FunctionRef<absl::Duration()>;

class CallBudget {
 public:
  explicit CallBudget(const CallOptions& call) : call_(call) {
    if (!unlimited()) start_ = std::chrono::steady_clock::now();
  }

  // Negative once it is overdue.
  absl::Duration remaining() const {
    if (unlimited()) return call_.timeout;
    return call_.timeout - absl::FromChrono(std::chrono::steady_clock::now() - start_);
  }
  CallOptions rest() const { return {remaining(), call_.cancellation}; }
  bool cancellable() const { return call_.cancellation != nullptr; }
  bool cancelled() const { return cancellable() && call_.cancellation->cancelled(); }

  // OK while the call may go on.
  absl::Status Check() const {
    if (cancelled()) {
      return Fail(absl::StatusCode::kCancelled, Reason::kCancelled, "the call was cancelled");
    }
    if (remaining() > absl::ZeroDuration()) return absl::OkStatus();
    return Fail(absl::StatusCode::kDeadlineExceeded, Reason::kDeadlineExceeded,
                "the call's time ran out");
  }

  // How long to block before looking again. Zero or less: stop waiting.
  absl::Duration NextWait() const {
    if (cancelled()) return absl::ZeroDuration();
    return cancellable() ? std::min(remaining(), kCancellationPoll) : remaining();
  }

 private:
  // Polling lets a signal handler cancel. A shorter period reacts sooner and wakes more often.
  static constexpr absl::Duration kCancellationPoll = absl::Milliseconds(10);

  bool unlimited() const { return call_.timeout == absl::InfiniteDuration(); }

  CallOptions call_;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace hearth::internal
