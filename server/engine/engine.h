// Everything between a decoded request and the device. Any thread may call it; a program runs on
// the thread that brings it.
#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "hearth/v1/service.pb.h"
#include "server/engine/execution.h"
#include "server/engine/lease_table.h"
#include "server/engine/origin.h"
#include "server/engine/watch.h"

namespace hearth::server {

class Engine {
 public:
  struct NewBuffer {
    uint64_t handle;
    // For the client to map. The caller closes it.
    int file;
  };

  Engine(Device& device, EngineOptions options);

  // A caller keeps its tenant for as long as it uses it.
  absl::StatusOr<std::shared_ptr<Tenant>> FindTenant(const std::string& space) {
    return tenants_.Find(space);
  }

  std::shared_ptr<const Reply> Execute(const v1::Program& program, const Origin& origin);
  // Work that is no program, but is listed, cancelled and drained as one is. It returns once what
  // the work has seen is durable.
  absl::Status Attend(const Origin& origin, const char* operation,
                      absl::FunctionRef<absl::Status(Execution&)> work);

  // These two are for a SingleBatch. The first renews the lease, and a drain waits for the second.
  absl::StatusOr<std::shared_ptr<Lease>> UseLease(Tenant& tenant, uint64_t lease) {
    return leases_.Use(tenant, lease);
  }
  void IfServing(absl::FunctionRef<void()> work);

  absl::StatusOr<v1::CancelResponse> Answer(Tenant& tenant, const v1::CancelRequest& request);
  absl::StatusOr<v1::ProgressResponse> Answer(Tenant& tenant, const v1::ProgressRequest& request);
  absl::StatusOr<v1::OpenLeaseResponse> Answer(Tenant& tenant, const v1::OpenLeaseRequest& request);
  absl::StatusOr<v1::RenewLeaseResponse> Answer(Tenant& tenant,
                                                const v1::RenewLeaseRequest& request);
  absl::StatusOr<v1::CloseLeaseResponse> Answer(Tenant& tenant,
                                                const v1::CloseLeaseRequest& request);
  absl::StatusOr<v1::ListResponse> Answer(Tenant& tenant, const v1::ListRequest& request);
  absl::StatusOr<v1::InfoResponse> Answer(Tenant& tenant, const v1::InfoRequest& request);
  // Without a namespace's quotas.
  v1::InfoResponse Info() const;
  // It renews nothing.
  bool HasLease(Tenant& tenant, uint64_t lease) { return leases_.Has(tenant, lease); }
  v1::ActivityResponse Activity(absl::FunctionRef<bool(const std::string& space)> visible) const;
  absl::StatusOr<NewBuffer> CreateBuffer(Tenant& tenant, uint64_t lease, uint64_t bytes);

  // Between these two it refuses whatever could miss what is still to be recovered. The journal
  // lasts until it is taken away, when no call is in progress.
  Phase phase() const { return phase_; }
  void BeginRecovery() { phase_ = Phase::kRecovering; }
  void EndRecovery(Journal& journal);
  void DetachJournal() { journal_ = nullptr; }

  // Refuses new programs, gives those that are running this long, and then cancels them.
  void Drain(Clock::duration grace);

  const Limits& limits() const { return options_.limits; }
  Clock::duration slow_request() const { return options_.slow_request; }
  Journal* journal() const { return journal_; }
  Catalog& catalog() { return catalog_; }
  Metrics& metrics() { return metrics_; }
  Services ServicesFor(Tenant& tenant);

 private:
  std::shared_ptr<const Reply> ExecuteOnce(const v1::Program& program, const Origin& origin,
                                           Lease& lease);
  std::shared_ptr<const Reply> Run(const v1::Program& program, const Origin& origin, Lease& lease,
                                   Watch& watch, ReplyLog::Entry* entry);
  // Why a new program may not begin, if so.
  absl::Status CheckServing() const;
  // The reply to a program whose lease is lost, with what an earlier start has logged of it.
  std::shared_ptr<const Reply> Recall(const v1::Program& program, const Origin& origin,
                                      const absl::Status& lost);
  // The reply to a program that is not run.
  std::shared_ptr<const Reply> Refuse(const absl::Status& why,
                                      std::optional<uint32_t> instruction = std::nullopt);
  Readings Read() const;

  const EngineOptions options_;
  const std::string boot_id_;
  Device& device_;
  Budgets budgets_;
  Budget claims_;
  Budget waiting_deletes_;
  TenantTable tenants_;
  Metrics metrics_;
  Catalog catalog_;
  LeaseTable leases_;

  std::atomic<Journal*> journal_ = nullptr;
  std::atomic<uint64_t> running_ = 0;
  std::atomic<Phase> phase_ = Phase::kServing;
};

}  // namespace hearth::server
