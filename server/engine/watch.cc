#include "server/engine/watch.h"

#include <algorithm>

#include "server/engine/instructions.h"
#include "server/log.h"

namespace hearth::server {
namespace {

// A timeout beyond this is as good as none, and would overflow the clock.
constexpr uint64_t kLongestTimeoutMicros = uint64_t{1} << 50;
// Quicker programs are spared the list's lock.
constexpr auto kListedAfter = std::chrono::milliseconds(1);

}  // namespace

absl::Status RecoveringError() {
  return Error(v1::REASON_UNAVAILABLE, "the daemon is still reading its data directory");
}

absl::Status StoppingError() { return Error(v1::REASON_UNAVAILABLE, "the daemon is stopping"); }

void LogSlowRequest(const Tenant& tenant, uint64_t job, Clock::duration taken,
                    uint64_t instructions, OuterKinds kinds) {
  Log(Severity::kWarning, "slow_request",
      {{"namespace", tenant.name()},
       {"job", job},
       {"seconds", std::chrono::duration<double>(taken).count()},
       {"instructions", instructions},
       {"first_operation", OperationName(kinds.first)},
       {"last_operation", OperationName(kinds.last)}});
}

Watch::Watch(const v1::Program& program, const Origin& origin, const Lease& lease,
             const std::atomic<Phase>& phase, Budget& waiting_deletes)
    : origin_(origin),
      lease_(lease),
      phase_(phase),
      deadline_(origin.deadline),
      aside_(waiting_deletes),
      job_{.program = program, .arrived = origin.arrived} {
  if (program.timeout_micros() != 0 && program.timeout_micros() < kLongestTimeoutMicros) {
    deadline_ =
        std::min(deadline_, origin.arrived + std::chrono::microseconds(program.timeout_micros()));
  }
}

Watch::~Watch() {
  if (job_id_ != 0) origin_.tenant.jobs().Remove(job_id_);
}

void Watch::LogIfSlowerThan(Clock::duration slow) const {
  const Clock::duration taken = Clock::now() - origin_.arrived;
  if (taken < slow || aside_.amount() != 0) return;
  const v1::Program& program = job_.program;
  const int count = program.instructions_size();
  LogSlowRequest(origin_.tenant, job_id_, taken, count,
                 {InstructionKind(program, 0), InstructionKind(program, count - 1)});
}

bool Watch::Poll() {
  if (first_attempt_ != nullptr && first_attempt_->stands_aside) StandAside().IgnoreError();
  return Judge(Phase::kStopping, origin_.call.Poll());
}

absl::Status Watch::StandAside() {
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

bool Watch::Judge(Phase stops_at, bool call_ended) {
  if (!why_.ok()) return true;
  const Clock::time_point now = Clock::now();
  if (job_id_ == 0 && first_attempt_ == nullptr && now - origin_.arrived > kListedAfter) {
    job_id_ = origin_.tenant.jobs().Add(job_);
  }
  if (job_.unstoppable) return false;
  if (phase_ >= stops_at) {
    why_ = StoppingError();
  } else if (now >= deadline_) {
    why_ = Error(v1::REASON_DEADLINE_EXCEEDED, "the program's deadline has passed");
  } else if (job_.cancelled) {
    why_ = Error(v1::REASON_CANCELLED, "the program was cancelled as job ", job_id_);
  } else if (call_ended || lease_.ended() || (entry_ != nullptr && entry_->cancelled)) {
    why_ = Error(v1::REASON_CANCELLED, "the program was cancelled");
  }
  return !why_.ok();
}

}  // namespace hearth::server
