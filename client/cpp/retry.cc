#include "client/cpp/retry.h"

#include <algorithm>

#include "absl/time/clock.h"
#include "client/cpp/session.h"

namespace hearth::internal {
namespace {

// An attempt that lasts this long had reached the daemon, so its failure is a new outage.
constexpr std::chrono::seconds kReachedAfter{1};
// So a program that brings the daemon down each time is not sent for ever.
constexpr int kMostOutages = 8;
// Between attempts on a daemon that takes connections and no calls, as one that is recovering does.
constexpr absl::Duration kLongestRetryPause = absl::Milliseconds(50);

}  // namespace

bool Retry::Again() {
  const Clock::time_point now = Clock::now();
  if (outages_ == 0 || (now - attempt_began_ > kReachedAfter && outages_ < kMostOutages)) {
    ++outages_;
    outage_began_ = now;
    pause_ = absl::ZeroDuration();
  }
  absl::SleepFor(std::min(pause_, NextWait()));
  pause_ = std::min(2 * pause_ + absl::Milliseconds(1), kLongestRetryPause);
  for (absl::Duration wait; (wait = NextWait()) > absl::ZeroDuration();) {
    if (session_.transport().AwaitConnection(wait)) {
      attempt_began_ = Clock::now();
      return true;
    }
  }
  return false;
}

absl::Duration Retry::NextWait() const {
  if (session_.closing().cancelled()) return absl::ZeroDuration();
  const absl::Duration spent = absl::FromChrono(Clock::now() - outage_began_);
  return std::min({session_.options().retry_time - spent, budget_.NextWait(), kLongestRetryPause});
}

}  // namespace hearth::internal
