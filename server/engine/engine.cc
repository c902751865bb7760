#include "server/engine/engine.h"

#include <thread>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/strip.h"
#include "server/engine/instructions.h"
#include "server/engine/random.h"

namespace hearth::server {
namespace {

// A timeout beyond this is as good as none, and would overflow the clock.
constexpr uint64_t kLongestTimeoutMicros = uint64_t{1} << 50;

// By number, as Metrics::RecordError takes them.
std::vector<std::string> ReasonNames() {
  std::vector<std::string> names;
  for (int reason = 0; reason <= v1::Reason_MAX; ++reason) {
    names.emplace_back(absl::StripPrefix(v1::Reason_Name(reason), "REASON_"));
  }
  return names;
}

absl::Status Stopping() { return Error(v1::REASON_UNAVAILABLE, "the daemon is stopping"); }

}  // namespace

// Every reason to stop a program.
class Engine::Watch final : public Stopper {
 public:
  Watch(Engine& engine, const v1::Program& program, const Origin& origin, const Lease& lease)
      : engine_(engine),
        origin_(origin),
        lease_(lease),
        deadline_(origin.deadline),
        aside_(engine.waiting_deletes_) {
    if (program.timeout_micros() != 0 && program.timeout_micros() < kLongestTimeoutMicros) {
      deadline_ =
          std::min(deadline_, origin.arrived + std::chrono::microseconds(program.timeout_micros()));
    }
  }

  void Follow(ReplyLog::Entry& entry) { entry_ = &entry; }
  // For a retry, which stands aside if the first attempt does.
  void Shadow(const ReplyLog::Entry& entry) { first_attempt_ = &entry; }

  bool Poll() override {
    if (first_attempt_ != nullptr && first_attempt_->stands_aside) StandAside().IgnoreError();
    return Judge(engine_.stopping_, origin_.call.Poll());
  }

  bool PollAfresh() override { return Judge(engine_.draining_, origin_.call.HasEnded()); }

  absl::Status Why() const override { return why_; }

  absl::Status StandAside() override {
    if (aside_.amount() != 0) return absl::OkStatus();
    if (!aside_.Add(1)) {
      return Error(v1::REASON_OVERLOADED, aside_.budget().limit(),
                   " deletes are waiting for entries (limit waiting_deletes)");
    }
    if (!origin_.call.StandAside()) {
      aside_.Refund(1);
      return Error(v1::REASON_OVERLOADED,
                   "no thread is left to read the stream while this waits (limit calls)");
    }
    if (entry_ != nullptr) entry_->stands_aside = true;
    return absl::OkStatus();
  }

 private:
  bool Judge(bool stopping, bool call_ended) {
    if (!why_.ok()) return true;
    if (stopping) {
      why_ = Stopping();
    } else if (deadline_ != Clock::time_point::max() && Clock::now() >= deadline_) {
      why_ = Error(v1::REASON_DEADLINE_EXCEEDED, "the program's deadline has passed");
    } else if (call_ended || lease_.ended() || (entry_ != nullptr && entry_->cancelled)) {
      why_ = Error(v1::REASON_CANCELLED, "the program was cancelled");
    }
    return !why_.ok();
  }

  const Engine& engine_;
  const Origin& origin_;
  const Lease& lease_;
  Clock::time_point deadline_;
  Charge aside_;
  ReplyLog::Entry* entry_ = nullptr;
  const ReplyLog::Entry* first_attempt_ = nullptr;
  absl::Status why_;
};

Engine::Engine(Device& device, const Limits& limits)
    : limits_(limits),
      boot_id_(absl::StrCat(absl::Hex(RandomBits(), absl::kZeroPad16))),
      device_(device),
      host_memory_(limits.host_bytes),
      handles_(limits.structure_handles),
      claims_(limits.claims),
      waiting_deletes_(limits.waiting_deletes),
      metrics_(InstructionNames(), ReasonNames(), [this] { return Read(); }),
      catalog_(limits_),
      leases_(limits_, handles_, metrics_),
      services_{limits_, device_, metrics_, catalog_, host_memory_, claims_} {}

std::shared_ptr<const Reply> Engine::Execute(const v1::Program& program, const Origin& origin) {
  ++running_;
  const absl::Cleanup finished = [this] { --running_; };
  if (program.lease() == 0) {
    if (program.sequence() != 0) {
      return Refuse(Error(v1::REASON_INVALID_ARGUMENT, "a sequence number needs a lease"));
    }
    Lease lease(limits_, handles_);
    return ExecuteOnce(program, origin, lease);
  }
  const auto lease = leases_.Use(origin.space, program.lease());
  if (!lease.ok()) return Refuse(lease.status());
  (*lease)->replies().Acknowledge(program.received_through(), program.awaited());
  auto reply = ExecuteOnce(program, origin, **lease);
  leases_.Renew(program.lease());
  return reply;
}

std::shared_ptr<const Reply> Engine::ExecuteOnce(const v1::Program& program, const Origin& origin,
                                                 Lease& lease) {
  Watch watch(*this, program, origin, lease);
  if (program.sequence() == 0) return Run(program, origin, lease, watch);
  ReplyLog& replies = lease.replies();
  const auto admission = replies.Admit(program.sequence());
  if (!admission.ok()) return Refuse(admission.status());
  if (!admission->first) {
    watch.Shadow(*admission->entry);
    if (auto reply = replies.AwaitReply(*admission->entry, watch)) return reply;
    return Refuse(Error(v1::REASON_OUTCOME_UNKNOWN, "the first attempt was still running when ",
                        watch.Why().message()));
  }
  watch.Follow(*admission->entry);
  auto reply = Run(program, origin, lease, watch);
  replies.Finish(program.sequence(), *admission->entry, reply);
  return reply;
}

std::shared_ptr<const Reply> Engine::Run(const v1::Program& program, const Origin& origin,
                                         Lease& lease, Watch& watch) {
  if (!origin.refusal.ok()) return Refuse(origin.refusal, origin.faulty_instruction);
  if (draining_) return Refuse(Stopping());
  if (origin.await_turn && !origin.await_turn(watch)) return Refuse(watch.Why());
  return std::make_shared<Reply>(Execution(services_, origin.space, lease, watch).Execute(program));
}

std::shared_ptr<const Reply> Engine::Refuse(const absl::Status& why,
                                            std::optional<uint32_t> instruction) {
  v1::Results results;
  *results.mutable_failure() = ToFailure(why, instruction);
  metrics_.RecordError(results.failure().reason());
  return std::make_shared<Reply>(Reply{results.SerializeAsString(), Charge(host_memory_)});
}

absl::StatusOr<v1::CancelResponse> Engine::Answer(const std::string& space,
                                                  const v1::CancelRequest& request) {
  HEARTH_ASSIGN_OR_RETURN(const auto lease, leases_.Use(space, request.lease()));
  HEARTH_RETURN_IF_ERROR(lease->replies().Cancel(request.sequence()));
  return v1::CancelResponse();
}

absl::StatusOr<v1::ProgressResponse> Engine::Answer(const std::string& space,
                                                    const v1::ProgressRequest& request) {
  HEARTH_ASSIGN_OR_RETURN(const auto lease, leases_.Use(space, request.lease()));
  HEARTH_ASSIGN_OR_RETURN(const auto access, lease->Find(request.handle()));
  v1::ProgressResponse response;
  if (access->structure()->kind() == v1::STRUCTURE_KIND_VECTOR) {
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

absl::StatusOr<v1::OpenLeaseResponse> Engine::Answer(const std::string& space,
                                                     const v1::OpenLeaseRequest& request) {
  if (draining_) return Stopping();
  return leases_.Open(space, request.duration_millis());
}

absl::StatusOr<v1::RenewLeaseResponse> Engine::Answer(const std::string& space,
                                                      const v1::RenewLeaseRequest& request) {
  HEARTH_ASSIGN_OR_RETURN(const auto lease, leases_.Use(space, request.lease()));
  lease->replies().Acknowledge(request.received_through(), request.awaited());
  return v1::RenewLeaseResponse();
}

absl::StatusOr<v1::CloseLeaseResponse> Engine::Answer(const std::string& space,
                                                      const v1::CloseLeaseRequest& request) {
  HEARTH_RETURN_IF_ERROR(leases_.Close(space, request.lease()));
  return v1::CloseLeaseResponse();
}

absl::StatusOr<v1::ListResponse> Engine::Answer(const std::string& space,
                                                const v1::ListRequest& request) {
  return catalog_.List(space, request);
}

absl::StatusOr<v1::InfoResponse> Engine::Answer(const std::string& /*space*/,
                                                const v1::InfoRequest& /*request*/) {
  v1::InfoResponse info;
  info.set_version(HEARTH_VERSION);
  info.set_boot_id(boot_id_);
  info.set_backend(device_.traits().name);
  info.set_backend_detail(device_.traits().detail);
  for (std::string& name : InstructionNames()) info.add_instructions(std::move(name));
  info.mutable_limits()->insert({{"message_bytes", limits_.message_bytes},
                                 {"instructions", limits_.instructions},
                                 {"name_bytes", limits_.name_bytes},
                                 {"bdd_variables", limits_.bdd_variables},
                                 {"bdd_name_bytes", limits_.bdd_name_bytes},
                                 {"bdd_build_items", limits_.bdd_build_items},
                                 {"host_bytes", limits_.host_bytes},
                                 {"kept_replies", limits_.kept_replies},
                                 {"kept_reply_bytes", limits_.kept_reply_bytes},
                                 {"leases", limits_.leases},
                                 {"structure_handles", limits_.structure_handles},
                                 {"names", limits_.names},
                                 {"claims", limits_.claims},
                                 {"calls", limits_.calls},
                                 {"stream_programs", limits_.stream_programs},
                                 {"waiting_deletes", limits_.waiting_deletes}});
  info.set_memory_bytes(device_.memory().limit());
  info.set_memory_used_bytes(device_.memory().used());
  return info;
}

void Engine::Drain(Clock::duration grace) {
  draining_ = true;
  const Clock::time_point deadline = Clock::now() + grace;
  while (running_ != 0 && Clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  stopping_ = true;
}

Readings Engine::Read() const {
  const Memory& memory = device_.memory();
  Readings readings{.memory_limit_bytes = memory.limit(),
                    .host_memory_bytes = host_memory_.used(),
                    .kernel_busy_seconds = device_.busy_nanos() * 1e-9,
                    .kernel_launches = device_.launches(),
                    .leases = leases_.size(),
                    .claims = claims_.used(),
                    .waiting_deletes = waiting_deletes_.used()};
  for (size_t use = 0; use < kMemoryUseNames.size(); ++use) {
    readings.memory_bytes_by_kind.emplace_back(kMemoryUseNames[use],
                                               memory.used(static_cast<MemoryUse>(use)));
  }
  return readings;
}

}  // namespace hearth::server
