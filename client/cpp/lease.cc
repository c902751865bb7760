#include "client/cpp/lease.h"

#include <algorithm>
#include <ctime>
#include <mutex>
#include <utility>

namespace hearth::internal {
namespace {

// Of a lease's duration. It allows for the two hosts' clocks running at different rates.
constexpr double kSureShare = 0.9;

}  // namespace

absl::Duration Uptime() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return absl::DurationFromTimespec(now);
}

Lease::Lease(uint64_t id, absl::Duration duration, absl::Duration asked_at)
    : id_(id), duration_(duration), renewed_at_nanos_(absl::ToInt64Nanoseconds(asked_at)) {}

// Replies that are read in the order of their programs leave no exceptions to list.
template <typename Request>
void Lease::Acknowledge(Request& request) const {
  request.set_lease(id_);
  request.set_received_through(last_settled_);
  request.clear_awaited();
  for (const uint64_t sequence : unsettled_) {
    if (sequence > last_settled_) break;
    request.add_awaited(sequence);
  }
}

void Lease::Stamp(v1::Program& program, bool numbered) {
  const std::lock_guard lock(mutex_);
  Acknowledge(program);
  program.set_sequence(numbered ? unsettled_.emplace_back(++last_sequence_) : 0);
}

void Lease::Settle(uint64_t sequence) {
  const std::lock_guard lock(mutex_);
  unsettled_.erase(std::ranges::lower_bound(unsettled_, sequence));
  last_settled_ = std::max(last_settled_, sequence);
}

uint64_t Lease::AllSettledThrough() {
  const std::lock_guard lock(mutex_);
  return unsettled_.empty() ? last_settled_ : unsettled_.front() - 1;
}

v1::RenewLeaseRequest Lease::Renewal() {
  v1::RenewLeaseRequest request;
  const std::lock_guard lock(mutex_);
  Acknowledge(request);
  return request;
}

void Lease::NoteRenewed(absl::Duration asked_at) {
  renewed_at_nanos_ = absl::ToInt64Nanoseconds(asked_at);
}

bool Lease::CannotHaveExpired() const {
  return Uptime() - absl::Nanoseconds(renewed_at_nanos_.load()) < kSureShare * duration_;
}

std::shared_ptr<SameHostChannel> Lease::ring() {
  const std::lock_guard lock(mutex_);
  return ring_;
}

std::shared_ptr<BlockPool> Lease::pool() {
  const std::lock_guard lock(mutex_);
  return pool_;
}

void Lease::Share(std::shared_ptr<SameHostChannel> ring) {
  const std::lock_guard lock(mutex_);
  if (ended_) return;
  ring_.swap(ring);
  if (pool_ == nullptr) pool_ = std::make_shared<BlockPool>(id_);
}

void Lease::End() {
  // They are destroyed after the lock is given up.
  std::shared_ptr<SameHostChannel> ring;
  std::shared_ptr<BlockPool> pool;
  const std::lock_guard lock(mutex_);
  ended_ = true;
  ring_.swap(ring);
  pool_.swap(pool);
}

}  // namespace hearth::internal
