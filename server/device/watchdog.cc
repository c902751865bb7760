#include "server/device/watchdog.h"

#include <algorithm>
#include <chrono>
#include <string>
#include <utility>

#include "server/log.h"

namespace hearth::server {
namespace {

constexpr std::chrono::milliseconds kPatrolPeriod(100);
constexpr std::chrono::milliseconds kLongestLiveStall(5000);

}  // namespace

Watchdog::Watchdog(Backend& backend, Progress progress)
    : backend_(backend), progress_(std::move(progress)), thread_([this] { Patrol(); }) {}

Watchdog::~Watchdog() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  closed_.notify_one();
  thread_.join();
}

void Watchdog::OnFailure(std::function<void()> hook) {
  const std::lock_guard lock(mutex_);
  hook_ = std::move(hook);
}

void Watchdog::Die(std::string_view cause) {
  live_ = false;
  const std::lock_guard lock(mutex_);
  if (hook_) hook_();
  Fatal("the device has failed: " + std::string(cause));
}

bool Watchdog::Rest() {
  std::unique_lock lock(mutex_);
  return !closed_.wait_for(lock, kPatrolPeriod, [&] { return closing_; });
}

void Watchdog::Patrol() {
  const std::chrono::milliseconds bound = backend_.traits().stuck_after;
  std::optional<uint64_t> last;
  // Counted, not timed, so that a process that was suspended goes on.
  std::chrono::milliseconds stalled(0);
  while (Rest()) {
    if (const absl::Status status = backend_.Check(); !status.ok()) {
      Die(std::string(status.message()));
    }
    const std::optional<uint64_t> progress = progress_();
    stalled = progress && progress == last ? stalled + kPatrolPeriod : stalled.zero();
    last = progress;
    if (stalled >= bound) Die("the kernel is stuck");
    const bool live = stalled < std::min(bound / 4, kLongestLiveStall);
    if (live_.exchange(live) == live) continue;
    Log(live ? Severity::kInfo : Severity::kWarning, live ? "device_resumed" : "device_stalled");
  }
}

}  // namespace hearth::server
