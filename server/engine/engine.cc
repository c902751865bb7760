#include "server/engine/engine.h"

#include <thread>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/strip.h"
#include "server/engine/instructions.h"
#include "server/engine/journal.h"
#include "server/engine/random.h"

namespace hearth::server {
namespace {

constexpr auto kRenewAgainAfter = std::chrono::milliseconds(1);

// By number, as Metrics::RecordError takes them.
std::vector<std::string> ReasonNames() {
  std::vector<std::string> names;
  for (int reason = 0; reason <= v1::Reason_MAX; ++reason) {
    names.emplace_back(absl::StripPrefix(v1::Reason_Name(reason), "REASON_"));
  }
  return names;
}

}  // namespace

Engine::Engine(Device& device, EngineOptions options)
    : options_(std::move(options)),
      boot_id_(absl::StrCat(absl::Hex(RandomBits(), absl::kZeroPad16))),
      device_(device),
      budgets_(limits()),
      claims_(limits().claims),
      waiting_deletes_(limits().waiting_deletes),
      tenants_(options_, device_, budgets_),
      metrics_(InstructionNames(), ReasonNames(), [this] { return Read(); }),
      catalog_(limits()),
      leases_(limits(), metrics_) {}

Services Engine::ServicesFor(Tenant& tenant) {
  return {limits(), tenant,  tenant.device(), metrics_, catalog_, tenant.host_memory(),
          claims_,  journal_};
}

std::shared_ptr<const Reply> Engine::Execute(const v1::Program& program, const Origin& origin) {
  ++running_;
  const absl::Cleanup finished = [this] { --running_; };
  if (phase_ == Phase::kRecovering) return Refuse(RecoveringError());
  if (program.lease() == 0) {
    if (program.sequence() != 0) {
      return Refuse(Error(v1::REASON_INVALID_ARGUMENT, "a sequence number needs a lease"));
    }
    Lease lease(limits(), origin.tenant);
    return ExecuteOnce(program, origin, lease);
  }
  const auto lease = leases_.Use(origin.tenant, program.lease());
  if (!lease.ok()) return Recall(program, origin, lease.status());
  (*lease)->replies().Acknowledge(program.received_through(), program.awaited());
  auto reply = ExecuteOnce(program, origin, **lease);
  // Its use has renewed the lease as of its arrival.
  if (Clock::now() - origin.arrived > kRenewAgainAfter) leases_.Renew(program.lease());
  return reply;
}

std::shared_ptr<const Reply> Engine::ExecuteOnce(const v1::Program& program, const Origin& origin,
                                                 Lease& lease) {
  Watch watch(program, origin, lease, phase_, waiting_deletes_);
  if (program.sequence() == 0) return Run(program, origin, lease, watch, nullptr);
  ReplyLog& replies = lease.replies();
  auto admission = replies.Admit(program.sequence());
  while (admission.ok() && !admission->first) {
    watch.Shadow(admission->entry.get());
    if (auto reply = replies.AwaitReply(*admission->entry, watch)) return reply;
    if (!watch.Why().ok()) {
      return Refuse(Error(v1::REASON_OUTCOME_UNKNOWN, "the first attempt was still running when ",
                          watch.Why().message()));
    }
    watch.Shadow(nullptr);
    admission = replies.Admit(program.sequence());
  }
  if (!admission.ok()) return Refuse(admission.status());
  watch.Follow(*admission->entry);
  auto reply = Run(program, origin, lease, watch, admission->entry.get());
  replies.Finish(program.sequence(), *admission->entry, reply);
  return reply;
}

std::shared_ptr<const Reply> Engine::Run(const v1::Program& program, const Origin& origin,
                                         Lease& lease, Watch& watch, ReplyLog::Entry* entry) {
  if (!origin.refusal.ok()) return Refuse(origin.refusal, origin.faulty_instruction);
  if (const absl::Status serving = CheckServing(); !serving.ok()) return Refuse(serving);
  if (origin.await_turn && !origin.await_turn(watch)) return Refuse(watch.Why());
  uint64_t seen = 0;
  std::shared_ptr<const Reply> reply;
  {
    Execution execution(ServicesFor(origin.tenant), lease, watch, origin.rights);
    reply = std::make_shared<Reply>(execution.Execute(program, entry));
    seen = execution.seen();
  }
  if (seen != 0) {
    if (origin.end_turn) origin.end_turn();
    journal_.load()->AwaitDurable(seen, watch);
  }
  watch.LogIfSlowerThan(options_.slow_request);
  return reply;
}

absl::Status Engine::Attend(const Origin& origin, const char* operation,
                            absl::FunctionRef<absl::Status(Execution&)> work) {
  ++running_;
  const absl::Cleanup finished = [this] { --running_; };
  HEARTH_RETURN_IF_ERROR(CheckServing());
  Lease lease(limits(), origin.tenant);
  Watch watch(v1::Program::default_instance(), origin, lease, phase_, waiting_deletes_);
  watch.ListAs(operation);
  Execution execution(ServicesFor(origin.tenant), lease, watch, origin.rights);
  absl::Status status = work(execution);
  execution.AwaitDurable();
  return status;
}

void Engine::IfServing(absl::FunctionRef<void()> work) {
  ++running_;
  if (phase_ == Phase::kServing) work();
  --running_;
}

absl::Status Engine::CheckServing() const {
  const Phase phase = phase_;
  if (phase == Phase::kServing) return absl::OkStatus();
  return phase == Phase::kRecovering ? RecoveringError() : StoppingError();
}

std::shared_ptr<const Reply> Engine::Recall(const v1::Program& program, const Origin& origin,
                                            const absl::Status& lost) {
  const Journal* journal = journal_;
  std::optional<v1::Results> results =
      journal == nullptr ? std::nullopt : journal->Recall(origin.tenant.name(), program);
  if (!results) return Refuse(lost);
  if (results->has_failure()) {
    metrics_.RecordError(results->failure().reason());
  } else if (results->results_size() < program.instructions_size()) {
    *results->mutable_failure() = ToFailure(
        Error(v1::REASON_LEASE_LOST,
              "lease lost: the daemon has restarted, and has kept the changes before this one"),
        results->results_size());
    metrics_.RecordError(v1::REASON_LEASE_LOST);
  }
  return std::make_shared<Reply>(Reply{results->SerializeAsString(), Charge(budgets_.host_memory)});
}

std::shared_ptr<const Reply> Engine::Refuse(const absl::Status& why,
                                            std::optional<uint32_t> instruction) {
  v1::Results results;
  *results.mutable_failure() = ToFailure(why, instruction);
  metrics_.RecordError(results.failure().reason());
  return std::make_shared<Reply>(Reply{results.SerializeAsString(), Charge(budgets_.host_memory)});
}

void Engine::EndRecovery(Journal& journal) {
  journal_ = &journal;
  Phase recovering = Phase::kRecovering;
  phase_.compare_exchange_strong(recovering, Phase::kServing);
}

void Engine::Drain(Clock::duration grace) {
  const auto spend = [this](Phase phase, Clock::duration most) {
    phase_ = phase;
    const Clock::time_point deadline = Clock::now() + most;
    while (running_ != 0 && Clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  };
  spend(Phase::kDraining, grace);
  // Their calls stay open meanwhile, for the replies that say which instructions stand.
  spend(Phase::kStopping, std::chrono::seconds(1));
}

Readings Engine::Read() const {
  const Memory& memory = device_.memory();
  Readings readings{.memory_limit_bytes = memory.limit(),
                    .host_memory_bytes = budgets_.host_memory.used(),
                    .kernel_busy_seconds = device_.busy_nanos() * 1e-9,
                    .kernel_launches = device_.launches(),
                    .leases = leases_.size(),
                    .claims = claims_.used(),
                    .waiting_deletes = waiting_deletes_.used()};
  for (size_t use = 0; use < kMemoryUseNames.size(); ++use) {
    readings.memory_bytes_by_kind.emplace_back(kMemoryUseNames[use],
                                               memory.used(static_cast<MemoryUse>(use)));
  }
  if (const Journal* journal = journal_) journal->Report(readings);
  return readings;
}

}  // namespace hearth::server
