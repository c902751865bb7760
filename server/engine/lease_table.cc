#include "server/engine/lease_table.h"

#include <utility>
#include <vector>

#include "proto/same_host/brief_mutex.h"
#include "server/engine/error.h"
#include "server/engine/random.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

constexpr uint64_t kShortestMillis = 100;
constexpr uint64_t kDefaultMillis = 30'000;
constexpr uint64_t kLongestMillis = 24 * 60 * 60 * 1000;
// A sweep looks at every lease, so sweeps are this far apart at least.
constexpr auto kSweepGap = std::chrono::milliseconds(50);

}  // namespace

LeaseTable::LeaseTable(const Limits& limits, Metrics& metrics)
    : limits_(limits), metrics_(metrics), sweeper_([this] { ExpireLeases(); }) {}

LeaseTable::~LeaseTable() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_one();
  sweeper_.join();
}

absl::StatusOr<v1::OpenLeaseResponse> LeaseTable::Open(Tenant& tenant, uint64_t duration_millis) {
  if (duration_millis == 0) duration_millis = kDefaultMillis;
  if (duration_millis < kShortestMillis || duration_millis > kLongestMillis) {
    return Error(v1::REASON_INVALID_ARGUMENT, "a lease lasts from ", kShortestMillis, " to ",
                 kLongestMillis, " ms");
  }
  HEARTH_ASSIGN_OR_RETURN(Charge place, tenant.TakeLease());
  const std::lock_guard lock(mutex_);
  uint64_t id = 0;
  while (id == 0 || entries_.contains(id)) id = RandomBits();
  const std::chrono::milliseconds duration(duration_millis);
  const Clock::time_point expiry = Clock::now() + duration;
  auto lease = std::make_shared<Lease>(limits_, tenant, duration_millis);
  entries_.emplace(id, Entry{duration, expiry, std::move(lease), std::move(place)});
  if (expiry < next_sweep_) {
    next_sweep_ = expiry;
    changed_.notify_one();
  }
  v1::OpenLeaseResponse response;
  response.set_lease(id);
  response.set_duration_millis(duration_millis);
  return response;
}

absl::StatusOr<LeaseTable::Entry*> LeaseTable::Find(Tenant& tenant, uint64_t id) {
  const auto found = entries_.find(id);
  if (found != entries_.end() && &found->second.lease->tenant() == &tenant) return &found->second;
  return Error(v1::REASON_LEASE_LOST,
               "lease lost: it has expired or been closed, or is of another "
               "namespace or an earlier start of the daemon");
}

absl::StatusOr<std::shared_ptr<Lease>> LeaseTable::Use(Tenant& tenant, uint64_t id) {
  const Clock::time_point now = Clock::now();
  const std::unique_lock lock = same_host::BriefLock(mutex_);
  HEARTH_ASSIGN_OR_RETURN(Entry * entry, Find(tenant, id));
  entry->expiry = now + entry->duration;
  return entry->lease;
}

bool LeaseTable::Has(Tenant& tenant, uint64_t id) {
  const std::lock_guard lock(mutex_);
  return Find(tenant, id).ok();
}

void LeaseTable::Renew(uint64_t id) {
  const std::unique_lock lock = same_host::BriefLock(mutex_);
  const auto found = entries_.find(id);
  if (found != entries_.end()) found->second.expiry = Clock::now() + found->second.duration;
}

absl::Status LeaseTable::Close(Tenant& tenant, uint64_t id) {
  std::unique_lock lock(mutex_);
  HEARTH_RETURN_IF_ERROR(Find(tenant, id).status());
  const auto closed = entries_.extract(id);
  // Under the lock, so that whoever hears that the lease is lost finds its claims ended.
  closed.mapped().lease->End();
  lock.unlock();  // Freeing its structures is slow.
  return absl::OkStatus();
}

size_t LeaseTable::size() const {
  const std::lock_guard lock(mutex_);
  return entries_.size();
}

void LeaseTable::ExpireLeases() {
  std::unique_lock lock(mutex_);
  while (!closing_) {
    const Clock::time_point now = Clock::now();
    if (now < next_sweep_) {
      changed_.wait_until(lock, std::min(next_sweep_, now + std::chrono::hours(1)));
      continue;
    }
    std::vector<std::shared_ptr<Lease>> expired;
    next_sweep_ = Clock::time_point::max();
    for (auto it = entries_.begin(); it != entries_.end();) {
      Entry& entry = it->second;
      if (entry.expiry <= now && entry.lease.use_count() == 1) {
        entry.lease->End();
        expired.push_back(std::move(entry.lease));
        metrics_.RecordLeaseExpiry();
        entries_.erase(it++);
      } else {
        next_sweep_ = std::min(next_sweep_, std::max(entry.expiry, now + kSweepGap));
        ++it;
      }
    }
    lock.unlock();
    expired.clear();
    lock.lock();
  }
}

}  // namespace hearth::server
