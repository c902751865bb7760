#include "server/durable/snapshotter.h"

#include <algorithm>
#include <chrono>
#include <string>
#include <utility>

#include "server/durable/snapshot.h"
#include "server/engine/error.h"
#include "server/images/plain_stopper.h"
#include "server/log.h"

namespace hearth::server::durable {
namespace {

// It looks at the log this often, so that no write has to wake it.
constexpr auto kLookInterval = std::chrono::milliseconds(50);
constexpr int kMostRetryFactor = 64;

}  // namespace

Snapshotter::Snapshotter(store::DataDirectory& directory, Engine& engine, Books& books,
                         DurabilityOptions options, const store::Recovery& recovery)
    : directory_(directory),
      engine_(engine),
      books_(books),
      options_(std::move(options)),
      snapshot_bytes_(recovery.snapshot_bytes),
      inherited_log_bytes_(recovery.log_records == 0 ? 0 : recovery.log_bytes),
      thread_(&Snapshotter::Run, this) {}

void Snapshotter::Stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  stopped_.notify_one();
  if (thread_.joinable()) thread_.join();
}

bool Snapshotter::Pause(Clock::duration time) {
  std::unique_lock lock(mutex_);
  return !stopped_.wait_for(lock, time, [&] { return stopping_.load(); });
}

void Snapshotter::Run() {
  uint64_t refusals_answered = 0;
  int retry_factor = 1;
  for (Clock::duration pause = kLookInterval; Pause(pause);) {
    pause = kLookInterval;
    const store::LogCounters counters = directory_.log().counters();
    const uint64_t log_bytes = inherited_log_bytes_ + counters.bytes - replaced_log_bytes_;
    const bool long_log = log_bytes > std::max(options_.snapshot_after_bytes, snapshot_bytes_);
    // Only a snapshot gives back the room of what has been deleted or dropped.
    const bool full_disk = log_bytes != 0 && counters.refusals != refusals_answered;
    if (!long_log && !full_disk) continue;
    if (TryOne()) {
      refusals_answered = counters.refusals;
      retry_factor = 1;
      if (full_disk) pause = options_.snapshot_retry;
    } else {
      pause = options_.snapshot_retry * retry_factor;
      retry_factor = std::min(2 * retry_factor, kMostRetryFactor);
    }
  }
}

bool Snapshotter::TryOne() {
  const Clock::time_point start = Clock::now();
  PlainStopper stopper([this] {
    return stopping_ ? Error(v1::REASON_UNAVAILABLE, "the daemon is stopping") : absl::OkStatus();
  });
  books_.receipts.ForgetExpired();
  const absl::StatusOr<SnapshotTaken> taken = TakeSnapshot(directory_, engine_, books_, stopper);
  if (!taken.ok()) {
    if (stopping_) return false;
    ++failed_;
    Log(Severity::kError, "snapshot_failed", {{"error", std::string(taken.status().message())}});
    return false;
  }
  snapshot_bytes_ = taken->bytes;
  inherited_log_bytes_ = 0;
  replaced_log_bytes_ = taken->log_bytes;
  ++completed_;
  Log(Severity::kInfo, "snapshot",
      {{"number", taken->first_number},
       {"bytes", taken->bytes},
       {"seconds", std::chrono::duration<double>(Clock::now() - start).count()}});
  return true;
}

}  // namespace hearth::server::durable
