#include "client/offload/offloader.h"

#include <algorithm>
#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/time/clock.h"
#include "client/offload/cpu_cost.h"
#include "client/offload/daemon_call.h"
#include "client/offload/float_flags.h"
#include "client/status_macros.h"

namespace hearth::offload {
namespace {

// A call is offloaded if it should take at most this much of its time on the CPU.
constexpr double kMostTimeShare = 0.8;
// A call that has taken the CPU's time, and this much more, is given up on.
constexpr absl::Duration kGrace = absl::Milliseconds(100);
constexpr absl::Duration kForcedPatience = absl::Hours(1);
// So that a call in a signal handler does not wait for ever for the one that it has interrupted.
constexpr absl::Duration kLongestBufferWait = absl::Seconds(60);
// After so many, calls begin to be declined without asking.
constexpr uint32_t kDeclinesInARow = 3;
constexpr uint32_t kForcedDeclinesInARow = 256;
constexpr char kLateReason[] = "the daemon did not answer in time";

// The three buffers together, of which one may be twice this, then take half of the host's memory.
uint64_t MostBufferBytes(uint64_t daemon_memory_bytes) {
  return std::min<uint64_t>(daemon_memory_bytes,
                            sysconf(_SC_PHYS_PAGES) / 8 * sysconf(_SC_PAGESIZE));
}

bool HasLostTheLease(const absl::Status& status) {
  const Reason reason = ReasonOf(status);
  return reason == Reason::kUnavailable || reason == Reason::kOutcomeUnknown ||
         reason == Reason::kLeaseLost || reason == Reason::kStaleHandle;
}

std::string ReasonToGive(const absl::Status& status) {
  if (HasLostTheLease(status)) return "the daemon was away";
  return std::string(absl::StrContains(status.message(), "requirement") ? kUnmetReason
                                                                        : status.message());
}

}  // namespace

Offloader::Offloader(const Plan& plan, Client client, uint64_t daemon_memory_bytes,
                     OffloadOptions options)
    : client_(std::move(client)),
      options_(options),
      workspace_(client_, MostBufferBytes(daemon_memory_bytes)) {
  const Tally tally(options.always ? kForcedDeclinesInARow : kDeclinesInARow);
  for (const PlannedFunction& planned : plan.functions) functions_.push_back({&planned, tally});
}

Role::Choice Offloader::Choose(ObjectFile& object, Board& board) {
  Choice choice;
  for (uint32_t number = 0; number < functions_.size(); ++number) {
    Function& function = functions_[number];
    const PlannedFunction& planned = *function.planned;
    // An object with a build id may have any name. One without is hashed only if its name fits.
    if (std::filesystem::path(planned.object).filename() != object.file_name() &&
        (object.build_id().bytes.empty() || object.identity() != planned.object_id)) {
      continue;
    }
    const auto is_same = [&](const HookedRoutine& hooked) {
      return hooked.routine->place.address == planned.address;
    };
    absl::StatusOr<std::shared_ptr<const Routine>> routine = Admit(planned, object);
    if (routine.ok() && std::ranges::any_of(choice.hooks, is_same)) {
      routine = absl::AlreadyExistsError("the plan has it twice");
    }
    const std::lock_guard lock(mutex_);
    if (!routine.ok()) {
      if (function.routine == nullptr) function.obstacle = std::string(routine.status().message());
      continue;
    }
    // Any other has the same address and code.
    if (function.routine == nullptr) {
      function.routine = *std::move(routine);
      function.obstacle.clear();
      board.functions[number].least_work =
          options_.always ? 0 : LeastWorthwhileWork(planned.profile);
      PrepareBuffers(planned);
    }
    choice.hooks.push_back({number, function.routine});
  }
  // Others, such as runtimes, mostly have the instruction only to save the flags.
  const bool is_users = !choice.hooks.empty() || !object.interpreter().empty();
  choice.reads_float_flags =
      !options_.ignore_float_flags &&
      (ImportsFloatFlagReader(object) || (is_users && HasFloatFlagInstruction(object)));
  return choice;
}

absl::StatusOr<std::shared_ptr<const Routine>> Offloader::Admit(const PlannedFunction& planned,
                                                                ObjectFile& object) const {
  HEARTH_CLIENT_LET(routine, Routine::Lift(object, planned));
  if (options_.always) return routine;
  if (planned.profile.empty()) return absl::FailedPreconditionError("it has not been timed");
  if (routine->estimate.empty()) {
    return absl::FailedPreconditionError("its loops' counts are too intricate to estimate");
  }
  if (IsCalledTooOften(planned.profile)) {
    return absl::FailedPreconditionError("its profiled calls were too many and too short to pay");
  }
  return routine;
}

void Offloader::PrepareBuffers(const PlannedFunction& planned) {
  for (const CallProfile& calls : planned.profile) {
    const CallSizes sizes{calls.input_bytes, calls.result_bytes, calls.staging_bytes};
    if (calls.declined.empty() &&
        CpuTime(planned.profile, calls.work) > kCallOverhead + workspace_.CopyTime(sizes)) {
      workspace_.Prepare(sizes);
    }
  }
}

void Offloader::NoteUnpatched(uint32_t function, const absl::Status& why) {
  const std::lock_guard lock(mutex_);
  functions_[function].obstacle = std::string(why.message());
}

void Offloader::Serve(const Caller& caller, Board& board) {
  const absl::Time start = absl::Now();
  const uint32_t number = caller.request().function;
  if (number >= functions_.size()) return;
  Function& function = functions_[number];
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const Routine> routine = function.routine;
  if (routine == nullptr) return;

  const uint64_t work = std::min(caller.request().work, kMostEstimatedWork);
  const absl::Duration cpu_time = CpuTime(function.planned->profile, work);
  const absl::Duration patience = options_.always ? kForcedPatience : cpu_time + kGrace;
  const absl::Time deadline = start + patience;
  FunctionBoard& shared = board.functions[number];
  Tally& tally = function.tally;
  // The client library takes seconds to give up on a daemon that has stalled. The program need not.
  if (!deadlines_.empty() && *deadlines_.begin() < start) {
    tally.NoteDeclined(kLateReason);
    return tally.BackOff(work, shared);
  }
  const auto pending = deadlines_.insert(deadline);
  lock.unlock();
  const absl::Cleanup settle = [&] {
    if (!lock.owns_lock()) lock.lock();
    deadlines_.erase(pending);
  };

  caller.Send(wire::Patience{absl::ToInt64Nanoseconds(patience)});
  const absl::StatusOr<absl::Duration> waited =
      Offload(function, *routine, caller, cpu_time, deadline);
  const absl::Duration time = absl::Now() - start;
  const absl::Status& status = waited.status();
  if (HasLostTheLease(status)) ForgetLease();

  lock.lock();
  if (status.ok()) {
    tally.NoteOffloaded(time);
    if (!options_.always) tally.Weigh(work, cpu_time - (time - *waited), shared);
  } else if (time >= patience) {
    tally.NoteDeclined(kLateReason);
    tally.Weigh(work, -patience, shared);
  } else {
    tally.NoteDeclined(ReasonToGive(status));
    // Buffers that were not ready soon will be.
    if (!absl::IsDeadlineExceeded(status)) tally.BackOff(work, shared);
  }
}

absl::StatusOr<absl::Duration> Offloader::Offload(Function& function, const Routine& routine,
                                                  const Caller& caller, absl::Duration cpu_time,
                                                  absl::Time deadline) {
  if (routine.uses_floats && caller.request().program_reads_float_flags != 0) {
    return absl::FailedPreconditionError(
        "the program may read the floating-point exception flags: see --ignore-float-flags");
  }
  HEARTH_CLIENT_LET(layout, CallLayout::Of(routine, caller));
  if (layout.shows_store_order && !options_.ignore_store_order) {
    return absl::FailedPreconditionError(
        "another thread or process may rely on the order of its stores: see --ignore-store-order");
  }
  const absl::Duration budget = options_.always ? absl::InfiniteDuration()
                                                : cpu_time * kMostTimeShare - kCallOverhead / 2 -
                                                      workspace_.CopyTime(layout.sizes);
  if (budget <= absl::ZeroDuration()) {
    return absl::FailedPreconditionError("its copies would take longer than the CPU");
  }
  const auto rest = [&] { return CallOptions{deadline - absl::Now(), &cancellation_}; };
  HEARTH_CLIENT_LET(nest, NestOf(function, routine, rest()));
  const DaemonCall call(client_, nest, routine, layout);
  HEARTH_CLIENT_LET(estimate, call.Check(budget, rest()));

  const absl::Time asked = absl::Now();
  HEARTH_CLIENT_LET(
      loan, workspace_.Borrow(layout.sizes, std::min(budget - estimate, kLongestBufferWait)));
  const absl::Duration waited = absl::Now() - asked;
  HEARTH_CLIENT_LET(copy_time, call.Run(caller, *loan, rest()));
  workspace_.NoteCopyTime(layout.sizes, copy_time);
  return waited;
}

absl::StatusOr<Handle> Offloader::NestOf(Function& function, const Routine& routine,
                                         const CallOptions& options) {
  std::unique_lock lock(mutex_);
  if (function.nest != 0) return function.nest;
  lock.unlock();
  HEARTH_CLIENT_LET(nest, RegisterNest(client_, routine, options));
  lock.lock();
  return function.nest = nest;
}

void Offloader::ForgetLease() {
  workspace_.Reset();
  const std::lock_guard lock(mutex_);
  for (Function& function : functions_) function.nest = 0;
}

void Offloader::Cancel() {
  cancellation_.Cancel();
  workspace_.Cancel();
}

std::vector<FunctionReport> Offloader::Report(const Board& board) const {
  std::vector<FunctionReport> reports;
  for (const Function& function : functions_) {
    FunctionReport report{function.planned->name, function.planned->object, function.obstacle};
    function.tally.AddTo(report, board.functions[reports.size()]);
    reports.push_back(std::move(report));
  }
  return reports;
}

}  // namespace hearth::offload
