// The engine's brief calls, which run no program.
#include "server/engine/engine.h"
#include "server/engine/instructions.h"
#include "server/engine/journal.h"

namespace hearth::server {
namespace {

class Patience final : public Waiter {
 public:
  bool Poll() override { return false; }
};

}  // namespace

absl::StatusOr<v1::CancelResponse> Engine::Answer(Tenant& tenant,
                                                  const v1::CancelRequest& request) {
  if (request.job() != 0) {
    if (request.lease() != 0 || request.sequence() != 0) {
      return Error(v1::REASON_INVALID_ARGUMENT, "give a job, or a lease and a sequence number");
    }
    HEARTH_RETURN_IF_ERROR(tenant.jobs().Cancel(request.job()));
    return v1::CancelResponse();
  }
  HEARTH_ASSIGN_OR_RETURN(const auto lease, leases_.Use(tenant, request.lease()));
  HEARTH_RETURN_IF_ERROR(lease->replies().Cancel(request.sequence()));
  return v1::CancelResponse();
}

absl::StatusOr<v1::ProgressResponse> Engine::Answer(Tenant& tenant,
                                                    const v1::ProgressRequest& request) {
  HEARTH_ASSIGN_OR_RETURN(const auto lease, leases_.Use(tenant, request.lease()));
  HEARTH_ASSIGN_OR_RETURN(const auto access, lease->Find(request.handle()));
  v1::ProgressResponse response;
  if (const v1::StructureKind kind = access->structure()->kind();
      kind == v1::STRUCTURE_KIND_VECTOR || kind == v1::STRUCTURE_KIND_BUFFER ||
      kind == v1::STRUCTURE_KIND_NEST) {
    response.set_memory_bytes(access->structure()->memory_bytes());
    return response;
  }
  const MachineStructure& structure = access->machine_structure();
  const kernels::Report report = structure.report();
  // The figures arrive one by one, so two may be of different slices.
  response.set_done(std::min(report.done, report.total));
  response.set_total(report.total);
  response.set_nodes(report.nodes);
  response.set_memory_bytes(structure.working_bytes());
  return response;
}

absl::StatusOr<v1::OpenLeaseResponse> Engine::Answer(Tenant& tenant,
                                                     const v1::OpenLeaseRequest& request) {
  HEARTH_RETURN_IF_ERROR(CheckServing());
  return leases_.Open(tenant, request.duration_millis());
}

absl::StatusOr<v1::RenewLeaseResponse> Engine::Answer(Tenant& tenant,
                                                      const v1::RenewLeaseRequest& request) {
  HEARTH_ASSIGN_OR_RETURN(const auto lease, leases_.Use(tenant, request.lease()));
  lease->replies().Acknowledge(request.received_through(), request.awaited());
  return v1::RenewLeaseResponse();
}

absl::StatusOr<v1::CloseLeaseResponse> Engine::Answer(Tenant& tenant,
                                                      const v1::CloseLeaseRequest& request) {
  HEARTH_RETURN_IF_ERROR(leases_.Close(tenant, request.lease()));
  return v1::CloseLeaseResponse();
}

absl::StatusOr<v1::ListResponse> Engine::Answer(Tenant& tenant, const v1::ListRequest& request) {
  if (phase_ == Phase::kRecovering) return RecoveringError();
  v1::ListResponse response = catalog_.List(tenant.name(), request);
  if (Journal* journal = journal_) {
    Patience patience;
    journal->AwaitDurable(catalog_.last_record(), patience);
  }
  return response;
}

v1::InfoResponse Engine::Info() const {
  v1::InfoResponse info;
  info.set_version(HEARTH_VERSION);
  info.set_boot_id(boot_id_);
  info.set_backend(device_.traits().name);
  info.set_backend_detail(device_.traits().detail);
  for (std::string& name : InstructionNames()) info.add_instructions(std::move(name));
  info.mutable_limits()->insert({{"message_bytes", limits().message_bytes},
                                 {"instructions", limits().instructions},
                                 {"loop_rounds", limits().loop_rounds},
                                 {"loop_depth", limits().loop_depth},
                                 {"name_bytes", limits().name_bytes},
                                 {"bdd_variables", limits().bdd_variables},
                                 {"bdd_name_bytes", limits().bdd_name_bytes},
                                 {"bdd_build_items", limits().bdd_build_items},
                                 {"host_bytes", limits().host_bytes},
                                 {"buffer_bytes", limits().buffer_bytes},
                                 {"kept_replies", limits().kept_replies},
                                 {"kept_reply_bytes", limits().kept_reply_bytes},
                                 {"record_bytes", limits().record_bytes},
                                 {"leases", limits().leases},
                                 {"namespaces", limits().namespaces},
                                 {"structure_handles", limits().structure_handles},
                                 {"names", limits().names},
                                 {"claims", limits().claims},
                                 {"calls", limits().calls},
                                 {"stream_programs", limits().stream_programs},
                                 {"waiting_deletes", limits().waiting_deletes},
                                 {"archive_idle_millis", limits().archive_idle_millis}});
  info.set_memory_bytes(device_.memory().limit());
  info.set_memory_used_bytes(device_.memory().used());
  const Journal* journal = journal_;
  info.set_durability(journal == nullptr ? "none" : journal->mode());
  return info;
}

absl::StatusOr<v1::InfoResponse> Engine::Answer(Tenant& tenant,
                                                const v1::InfoRequest& /*request*/) {
  v1::InfoResponse info = Info();
  const Quota& quota = tenant.quota();
  for (const auto& [name, most] : {std::pair("memory", quota.memory_bytes),
                                   {"handles", quota.handles},
                                   {"queued", quota.queued_bytes},
                                   {"buffers", quota.buffer_bytes}}) {
    if (most != kNoQuota) (*info.mutable_quotas())[name] = most;
  }
  return info;
}

v1::ActivityResponse Engine::Activity(
    absl::FunctionRef<bool(const std::string& space)> visible) const {
  v1::ActivityResponse response;
  for (const std::shared_ptr<Tenant>& tenant : tenants_.Active()) {
    if (visible(tenant->name())) *response.add_namespaces() = tenant->Describe();
  }
  return response;
}

absl::StatusOr<Engine::NewBuffer> Engine::CreateBuffer(Tenant& tenant, uint64_t lease_id,
                                                       uint64_t bytes) {
  HEARTH_ASSIGN_OR_RETURN(const auto lease, leases_.Use(tenant, lease_id));
  HEARTH_ASSIGN_OR_RETURN(const auto buffer,
                          Buffer::Create(tenant.device(), tenant.buffers(), bytes));
  if (!lease->PayForHandles(1)) return HandlesError(tenant.handles());
  return NewBuffer{lease->AddHandle(lease->AccessTo(buffer)), buffer->memory().TakeFile()};
}

}  // namespace hearth::server
