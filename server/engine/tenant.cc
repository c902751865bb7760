#include "server/engine/tenant.h"

#include <algorithm>

#include "server/engine/catalog.h"
#include "server/engine/error.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

// Up to this many, an idle namespace keeps its counts.
constexpr size_t kKeptTenants = 256;

// Of the default calls, this is more than Limits::waiting_deletes, so an insert can still come.
uint64_t NamespacePart(const Budget& whole) { return whole.limit() - whole.limit() / 4; }

absl::StatusOr<Charge> TakeOne(Budget& part, const char* what, const char* limit) {
  Charge charge(part);
  if (charge.Add(1)) return charge;
  const Budget& full = part.tightest();
  return Error(v1::REASON_OVERLOADED, full.limit(), " ", what,
               full.is_quota() ? " in this namespace, which is the most that one may have" : "",
               " (limit ", limit, ")");
}

}  // namespace

Tenant::Tenant(Device& device, Budgets& whole)
    : device_(device, 0),
      host_memory_(0, whole.host_memory),
      handles_(0, whole.handles),
      buffers_(0, whole.buffers),
      leases_(NamespacePart(whole.leases), whole.leases),
      calls_(NamespacePart(whole.calls), whole.calls) {}

absl::StatusOr<Charge> Tenant::TakeLease() { return TakeOne(leases_, "leases are open", "leases"); }

absl::StatusOr<Charge> Tenant::TakeCall() {
  return TakeOne(calls_, "calls are in progress", "calls");
}

void Tenant::Count(const WorkDone& work) {
  counts_.Add(kPrograms, work.programs);
  counts_.Add(kInstructions, work.instructions);
  counts_.Add(kRows, work.rows);
  counts_.Add(kNanos, work.nanos);
}

v1::NamespaceActivity Tenant::Describe() const {
  v1::NamespaceActivity activity;
  activity.set_name(name_);
  activity.set_programs(counts_[kPrograms]);
  activity.set_instructions(counts_[kInstructions]);
  activity.set_rows(counts_[kRows]);
  activity.set_running_nanos(counts_[kNanos]);
  activity.set_memory_bytes(device_.memory().used());
  activity.set_handles(handles_.used());
  activity.set_queued_bytes(host_memory_.used());
  activity.set_buffer_bytes(buffers_.used());
  jobs_.Describe(activity);
  return activity;
}

bool Tenant::HoldsNothing() const {
  return device_.memory().used() == 0 && host_memory_.used() == 0 && handles_.used() == 0 &&
         buffers_.used() == 0;
}

void Tenant::Enforce(const Quota& quota) {
  device_.memory().set_quota(quota.memory_bytes);
  host_memory_.set_limit(quota.queued_bytes);
  handles_.set_limit(quota.handles);
  buffers_.set_limit(quota.buffer_bytes);
}

void Tenant::Assign(const std::string& name, const Quota& quota) {
  name_ = name;
  quota_ = quota;
  Enforce(quota);
  counts_.Clear();
}

absl::StatusOr<std::shared_ptr<Tenant>> TenantTable::Find(const std::string& space) {
  HEARTH_RETURN_IF_ERROR(CheckNamespace(space));
  const std::lock_guard lock(mutex_);
  if (const auto found = tenants_.find(space); found != tenants_.end()) return found->second;
  const uint64_t most = options_.limits.namespaces;
  if (tenants_.size() >= std::min<uint64_t>(most, std::max(retire_at_, kKeptTenants))) RetireIdle();
  if (tenants_.size() >= most) {
    return Error(v1::REASON_OVERLOADED, most, " namespaces are in use (limit namespaces)");
  }
  if (spare_.empty()) spare_.push_back(std::make_shared<Tenant>(device_, whole_));
  const std::shared_ptr<Tenant>& tenant = tenants_[space] = std::move(spare_.back());
  spare_.pop_back();
  const auto own = options_.quotas_by_namespace.find(space);
  tenant->Assign(space, own == options_.quotas_by_namespace.end() ? options_.quota : own->second);
  return tenant;
}

std::vector<std::shared_ptr<Tenant>> TenantTable::Active() const {
  std::vector<std::shared_ptr<Tenant>> active;
  const std::lock_guard lock(mutex_);
  for (const auto& [name, tenant] : tenants_) {
    if (!IsIdle(tenant)) active.push_back(tenant);
  }
  return active;
}

bool TenantTable::IsIdle(const std::shared_ptr<Tenant>& tenant) {
  // Taking a reference, unlike counting them, is ordered after the last user's giving one up.
  return std::shared_ptr<Tenant>(tenant).use_count() == 2 && tenant->HoldsNothing();
}

void TenantTable::RetireIdle() {
  for (auto it = tenants_.begin(); it != tenants_.end();) {
    if (IsIdle(it->second)) {
      spare_.push_back(std::move(it->second));
      it = tenants_.erase(it);
    } else {
      ++it;
    }
  }
  retire_at_ = 2 * tenants_.size();
}

}  // namespace hearth::server
