// What one namespace takes of the daemon, within its quota. Any thread may call these.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/device/device.h"
#include "server/engine/budget.h"
#include "server/engine/job_list.h"
#include "server/engine/options.h"
#include "server/metrics/striped_counts.h"

namespace hearth::server {

// The daemon's, of which each tenant has a part.
struct Budgets {
  explicit Budgets(const Limits& limits)
      : host_memory(limits.host_bytes),
        handles(limits.structure_handles),
        buffers(limits.buffer_bytes),
        leases(limits.leases),
        calls(limits.calls) {}

  Budget host_memory;
  Budget handles;
  Budget buffers;
  Budget leases;
  Budget calls;
};

struct WorkDone {
  uint64_t programs = 0;
  uint64_t instructions = 0;
  uint64_t rows = 0;
  uint64_t nanos = 0;
};

class Tenant : public std::enable_shared_from_this<Tenant> {
 public:
  Tenant(Device& device, Budgets& whole);

  // These two stay as they are while a pointer to the tenant is held, or it holds anything.
  const std::string& name() const { return name_; }
  const Quota& quota() const { return quota_; }

  // All of the namespace's jobs and device memory go through this.
  Device& device() { return device_; }
  Budget& host_memory() { return host_memory_; }
  Budget& handles() { return handles_; }
  Budget& buffers() { return buffers_; }
  JobList& jobs() { return jobs_; }

  // Each is a charge of one, or else OVERLOADED. No quota covers these, but a namespace gets only
  // three quarters of the daemon's, so that one whose clients leak them does not shut out the rest.
  absl::StatusOr<Charge> TakeLease();
  absl::StatusOr<Charge> TakeCall();

  // Between these two it is bound only by the daemon's limits, so that recovery can pass a quota
  // that has been lowered. If it is then over its quota, it is refused more.
  void LiftQuota() { Enforce({}); }
  void RestoreQuota() { Enforce(quota_); }

  void Count(const WorkDone& work);
  v1::NamespaceActivity Describe() const;

 private:
  friend class TenantTable;

  enum Counted : uint8_t { kPrograms, kInstructions, kRows, kNanos, kCounts };

  bool HoldsNothing() const;
  void Enforce(const Quota& quota);
  void Assign(const std::string& name, const Quota& quota);

  std::string name_;
  Quota quota_;
  Device device_;
  Budget host_memory_;
  Budget handles_;
  Budget buffers_;
  Budget leases_;
  Budget calls_;
  JobList jobs_;
  StripedCounts counts_{kCounts};
};

// Charges and blocks point into a tenant without owning it. So none is freed before the table: one
// that is unused and holds nothing goes to another namespace.
class TenantTable {
 public:
  TenantTable(const EngineOptions& options, Device& device, Budgets& whole)
      : options_(options), device_(device), whole_(whole) {}

  absl::StatusOr<std::shared_ptr<Tenant>> Find(const std::string& space);
  // Those that are in use or hold anything, by name.
  std::vector<std::shared_ptr<Tenant>> Active() const;

 private:
  static bool IsIdle(const std::shared_ptr<Tenant>& tenant);
  void RetireIdle();

  const EngineOptions& options_;
  Device& device_;
  Budgets& whole_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Tenant>> tenants_;
  std::vector<std::shared_ptr<Tenant>> spare_;
  // The size at which to look for idle ones next.
  size_t retire_at_ = 0;
};

}  // namespace hearth::server
