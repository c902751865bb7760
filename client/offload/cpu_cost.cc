#include "client/offload/cpu_cost.h"

#include <algorithm>

#include "client/offload/board.h"

namespace hearth::offload {
namespace {

// Few loops are quicker.
constexpr double kQuickNanosPerStep = 0.02;
// A shorter call's time is mostly that of measuring it.
constexpr double kLeastTrustedNanos = 20'000;
// A much larger call may have been slow for want of cache.
constexpr uint64_t kMostTrustedRatio = 4;
constexpr absl::Duration kHookTime = absl::Nanoseconds(50);
constexpr absl::Duration kUnnoticedTime = absl::Milliseconds(1);

}  // namespace

absl::Duration CpuTime(std::span<const CallProfile> profile, uint64_t work) {
  double nanos_per_step = kQuickNanosPerStep;
  uint64_t nearest = 0;
  for (const CallProfile& calls : profile) {
    if (calls.nanos_per_step * static_cast<double>(calls.work) < kLeastTrustedNanos ||
        calls.work / kMostTrustedRatio > work) {
      continue;
    }
    const uint64_t distance = std::max(calls.work, work) - std::min(calls.work, work);
    if (nearest == 0 || distance < nearest) {
      nearest = distance + 1;
      nanos_per_step = calls.nanos_per_step;
    }
  }
  return std::min(absl::Nanoseconds(nanos_per_step * static_cast<double>(work)), absl::Hours(24));
}

uint64_t LeastWorthwhileWork(std::span<const CallProfile> profile) {
  uint64_t work = 8;
  while (work < kMostEstimatedWork && CpuTime(profile, work + work / 8) < kCallOverhead) {
    work += work / 8;
  }
  return work;
}

bool IsCalledTooOften(std::span<const CallProfile> profile) {
  absl::Duration balance = kUnnoticedTime;
  for (const CallProfile& calls : profile) {
    const absl::Duration time = CpuTime(profile, calls.work);
    balance += (time < kCallOverhead ? -kHookTime : time) * static_cast<double>(calls.calls);
  }
  return balance < absl::ZeroDuration();
}

}  // namespace hearth::offload
