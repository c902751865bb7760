// The open leases, and the thread that ends those that are not renewed. Any thread may call it.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

#include "absl/container/flat_hash_map.h"
#include "hearth/v1/service.pb.h"
#include "server/engine/lease.h"
#include "server/metrics/metrics.h"

namespace hearth::server {

class LeaseTable {
 public:
  LeaseTable(const Limits& limits, Metrics& metrics);
  ~LeaseTable();

  absl::StatusOr<v1::OpenLeaseResponse> Open(Tenant& tenant, uint64_t duration_millis);
  // Finds a lease and renews it. It does not expire while the pointer is held.
  absl::StatusOr<std::shared_ptr<Lease>> Use(Tenant& tenant, uint64_t id);
  // It renews nothing.
  bool Has(Tenant& tenant, uint64_t id);
  // Restarts a lease's time, if it is still open.
  void Renew(uint64_t id);
  absl::Status Close(Tenant& tenant, uint64_t id);
  size_t size() const;

 private:
  struct Entry {
    Clock::duration duration;
    Clock::time_point expiry;
    std::shared_ptr<Lease> lease;
    Charge place;
  };

  // With the mutex held.
  absl::StatusOr<Entry*> Find(Tenant& tenant, uint64_t id);
  void ExpireLeases();

  const Limits& limits_;
  Metrics& metrics_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  absl::flat_hash_map<uint64_t, Entry> entries_;
  Clock::time_point next_sweep_ = Clock::time_point::max();
  bool closing_ = false;
  std::thread sweeper_;
};

}  // namespace hearth::server
