#include "client/cpp/session.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <optional>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "client/cpp/failure.h"
#include "hearth/v1/service.pb.h"

namespace hearth::internal {
namespace {

// More sends outlast more broken connections, and take longer to report a daemon that is gone.
constexpr int kMaxSends = 4;
constexpr absl::Duration kReconnectTime = absl::Seconds(2);
// How long the daemon gets to say how a stopped program ended. An instruction that has committed
// must finish, so less would turn more successes into unknown outcomes.
constexpr absl::Duration kStopTime = absl::Seconds(3);
// A lease that could not be closed in this time is left to run out.
constexpr absl::Duration kCloseTime = absl::Seconds(1);
// Two renewals in a row may then fail.
constexpr int kRenewalsPerLease = 4;

std::atomic<bool> forked = false;

void WatchForFork() {
  static std::once_flag once;
  std::call_once(once, [] { pthread_atfork(nullptr, nullptr, [] { forked = true; }); });
}

absl::Status CheckNotForked() {
  if (!forked) return absl::OkStatus();
  return Fail(absl::StatusCode::kFailedPrecondition, Reason::kUnavailable,
              "this process was forked from one that had connected to Hearth, and gRPC does not "
              "survive fork(): fork before the first Connect, or exec afterwards");
}

bool OnlyReads(const v1::Instruction& instruction) {
  switch (instruction.operation_case()) {
    case v1::Instruction::kVectorRead:
    case v1::Instruction::kQueuePeek:
    case v1::Instruction::kQueueSize:
    case v1::Instruction::kArrayLookup:
    case v1::Instruction::kArraySize:
    case v1::Instruction::kArrayFirst:
    case v1::Instruction::kArrayLast:
    case v1::Instruction::kArrayNext:
    case v1::Instruction::kArrayPrevious:
    case v1::Instruction::kArrayRange:
    case v1::Instruction::kArrayFind:
    case v1::Instruction::kArrayDiff:
    case v1::Instruction::kSelectionIntervals:
    case v1::Instruction::kGraphSummary:
    case v1::Instruction::kGraphDistances:
    case v1::Instruction::kGraphPaths:
    case v1::Instruction::kGridRoutes:
    case v1::Instruction::kGridExplored:
    case v1::Instruction::kKnapsackSolve:
    case v1::Instruction::kBddEqual:
    case v1::Instruction::kBddNodeCount:
    case v1::Instruction::kBddModelCount:
    case v1::Instruction::kBddImplies:
    case v1::Instruction::kBddSupport:
    case v1::Instruction::kBddEvaluate:
    case v1::Instruction::kBddPick:
    case v1::Instruction::kBddCubes:
    case v1::Instruction::kBddSample:
    case v1::Instruction::kBddWeightedCount:
    case v1::Instruction::kBddExport:
    case v1::Instruction::kBddNames:
    case v1::Instruction::kBddOrder:
      return instruction.delivery() != v1::DELIVERY_RESIDENT;
    default:
      return false;
  }
}

// The delete that the program starts with, if it waits and was cancelled before it took anything.
v1::QueueDeleteMin* CancelledWait(v1::Program& program, const v1::Results& reply) {
  if (reply.failure().reason() != v1::REASON_CANCELLED || !reply.results().empty() ||
      program.instructions().empty() ||
      program.instructions(0).queue_delete_min().wait_micros() == 0) {
    return nullptr;
  }
  return program.mutable_instructions(0)->mutable_queue_delete_min();
}

uint64_t TimeoutMicros(absl::Duration timeout) {
  if (timeout == absl::InfiniteDuration()) return 0;
  return std::max<int64_t>(absl::ToInt64Microseconds(timeout), 1);
}

}  // namespace

// Decides how long to wait for one program's reply. The daemon enforces the timeout and is told of
// a cancellation, so the wait goes on past both, to learn which instructions stand.
class Session::Vigil {
 public:
  Vigil(Session& session, uint64_t sequence, const CallBudget& budget)
      : session_(session), sequence_(sequence), budget_(budget) {}

  absl::Duration NextWait() {
    if (!grace_) {
      if (const absl::Duration wait = budget_.NextWait(); wait > absl::ZeroDuration()) return wait;
      grace_.emplace(CallOptions{kStopTime, &session_.closing_});
      if (budget_.cancelled()) SendCancel(*grace_);
    }
    return grace_->NextWait();
  }

  bool exhausted() const { return grace_ && !grace_->Check().ok(); }

 private:
  void SendCancel(const CallBudget& budget) {
    v1::CancelRequest request;
    request.set_lease(session_.lease_);
    request.set_sequence(sequence_);
    v1::CancelResponse response;
    session_.transport_.Call("Cancel", request, response, budget).IgnoreError();
  }

  Session& session_;
  const uint64_t sequence_;
  const CallBudget& budget_;
  std::optional<CallBudget> grace_;
};

absl::StatusOr<std::shared_ptr<Session>> Session::Open(const ClientOptions& options) {
  HEARTH_CLIENT_TRY(CheckNotForked());
  WatchForFork();
  HEARTH_CLIENT_LET(endpoint, Endpoint::Create(options));
  // A forked child has none of the threads and must not close its parent's lease, so it leaks.
  std::shared_ptr<Session> session(new Session(options, std::move(endpoint)), [](Session* ended) {
    if (!forked) delete ended;
  });
  if (options.lease == absl::ZeroDuration()) {
    v1::ActivityResponse activity;
    HEARTH_CLIENT_TRY(session->transport_.Call("Activity", v1::ActivityRequest(), activity,
                                               CallBudget({.timeout = options.connect_timeout})));
    return session;
  }
  v1::OpenLeaseRequest request;
  request.set_duration_millis(absl::ToInt64Milliseconds(options.lease));
  v1::OpenLeaseResponse response;
  HEARTH_CLIENT_TRY(session->transport_.Call("OpenLease", request, response,
                                             CallBudget({.timeout = options.connect_timeout})));
  session->lease_ = response.lease();
  session->renewer_ = std::thread(&Session::KeepRenewing, session.get(), options.lease);
  return session;
}

Session::Session(ClientOptions options, Endpoint endpoint)
    : options_(std::move(options)),
      transport_(std::move(endpoint)),
      releases_([this](v1::Program& program) {
        v1::Results reply;
        HEARTH_CLIENT_TRY(RunNumbered(program, reply, CallBudget({.cancellation = &closing_})));
        return StatusOf(reply);
      }) {}

absl::Status Session::Run(v1::Program& program, v1::Results& reply, const CallBudget& budget) {
  const bool releases_were_behind = releases_.behind();
  const auto start = std::chrono::steady_clock::now();
  HEARTH_CLIENT_TRY(RunNumbered(program, reply, budget));
  // Unless the caller stopped it, a broken connection did. It waits again for the time that is
  // left.
  for (int runs = 1; runs < kMaxSends && !budget.cancelled(); ++runs) {
    v1::QueueDeleteMin* const wait = CancelledWait(program, reply);
    if (wait == nullptr) break;
    const uint64_t whole = wait->wait_micros();
    const absl::Cleanup restore = [&] { wait->set_wait_micros(whole); };
    const absl::Duration waited = absl::FromChrono(std::chrono::steady_clock::now() - start);
    wait->set_wait_micros(TimeoutMicros(absl::Microseconds(whole) - waited));
    reply.Clear();
    HEARTH_CLIENT_TRY(RunNumbered(program, reply, budget));
  }
  // The room may be held by objects that the caller has destroyed. No instruction took effect.
  if (releases_were_behind && reply.failure().reason() == v1::REASON_OUT_OF_MEMORY &&
      reply.results().empty() && releases_.Flush(budget).ok()) {
    reply.Clear();
    return RunNumbered(program, reply, budget);
  }
  return absl::OkStatus();
}

absl::Status Session::Query(const char* method, const Transport::Message& request,
                            Transport::Message& response) {
  HEARTH_CLIENT_TRY(CheckUsable());
  const CallBudget budget({.timeout = options_.connect_timeout});
  absl::Status status = transport_.Call(method, request, response, budget);
  if (ReasonOf(status) != Reason::kUnavailable ||
      !transport_.AwaitConnection(std::min(budget.remaining(), kReconnectTime))) {
    return status;
  }
  return transport_.Call(method, request, response, budget);
}

void Session::Release(ReleaseQueue::Entry entry) {
  if (!forked) releases_.Add(std::move(entry));
}

absl::Status Session::FlushReleases(const CallBudget& budget) {
  HEARTH_CLIENT_TRY(CheckUsable());
  return releases_.Flush(budget);
}

void Session::Close() {
  if (forked) return;
  std::call_once(close_once_, [&] {
    {
      const std::lock_guard lock(mutex_);
      closing_.Cancel();
    }
    closed_.notify_one();
    if (lease_ != 0) {
      v1::CloseLeaseRequest request;
      request.set_lease(lease_);
      v1::CloseLeaseResponse response;
      transport_.Call("CloseLease", request, response, CallBudget({.timeout = kCloseTime}))
          .IgnoreError();
    }
    releases_.Stop();
    if (renewer_.joinable()) renewer_.join();
  });
}

absl::Status Session::CheckUsable() const {
  HEARTH_CLIENT_TRY(CheckNotForked());
  if (!closing_.cancelled()) return absl::OkStatus();
  return Fail(absl::StatusCode::kFailedPrecondition, Reason::kLeaseLost, "the client is closed");
}

template <typename Request>
void Session::Acknowledge(Request& request) const {
  request.set_received_through(last_sequence_);
  request.mutable_awaited()->Assign(unanswered_.begin(), unanswered_.end());
}

absl::Status Session::RunNumbered(v1::Program& program, v1::Results& reply,
                                  const CallBudget& budget) {
  HEARTH_CLIENT_TRY(CheckUsable());
  HEARTH_CLIENT_TRY(budget.Check());
  // A program that only reads can safely run twice, so the daemon need not keep its reply. Cancel
  // finds a program by its number, though.
  const bool numbered =
      budget.cancellable() || !std::ranges::all_of(program.instructions(), OnlyReads);
  program.set_lease(lease_);
  {
    const std::lock_guard lock(mutex_);
    Acknowledge(program);
    program.set_sequence(numbered ? unanswered_.emplace_back(++last_sequence_) : 0);
  }
  absl::Status status = SendUntilAnswered(program, reply, budget);
  if (numbered) {
    const std::lock_guard lock(mutex_);
    std::erase(unanswered_, program.sequence());
  }
  return status;
}

absl::Status Session::SendUntilAnswered(v1::Program& program, v1::Results& reply,
                                        const CallBudget& budget) {
  Vigil vigil(*this, program.sequence(), budget);
  for (int sends = 1;; ++sends) {
    program.set_timeout_micros(TimeoutMicros(budget.remaining()));
    const size_t bytes = program.ByteSizeLong();
    if (bytes > kMaxWireBytes) {
      return Fail(absl::StatusCode::kResourceExhausted, Reason::kLimitExceeded,
                  absl::StrCat("the program has ", bytes, " bytes, and the limit on a message is ",
                               kMaxMessageBytes >> 20, " MiB"));
    }
    absl::Status status =
        transport_.Exchange(program, bytes, reply, [&] { return vigil.NextWait(); });
    if (status.ok() || ReasonOf(status) != Reason::kUnavailable) return status;
    reply.Clear();
    if (sends < kMaxSends && !vigil.exhausted() && !closing_.cancelled() &&
        transport_.AwaitConnection(kReconnectTime)) {
      continue;
    }
    if (std::ranges::all_of(program.instructions(), OnlyReads)) return status;
    return InDoubt(status);
  }
}

void Session::KeepRenewing(absl::Duration lease) {
  const absl::Duration period = lease / kRenewalsPerLease;
  std::unique_lock lock(mutex_);
  while (!closed_.wait_for(lock, absl::ToChronoMicroseconds(period),
                           [&] { return closing_.cancelled(); })) {
    v1::RenewLeaseRequest request;
    request.set_lease(lease_);
    Acknowledge(request);
    lock.unlock();
    v1::RenewLeaseResponse response;
    const absl::Status status =
        transport_.Call("RenewLease", request, response, CallBudget({lease, &closing_}));
    // The next program will report it.
    if (absl::IsNotFound(status)) return;
    // A channel reconnects only while some thread is waiting on it.
    if (!status.ok() && !closing_.cancelled()) {
      transport_.AwaitConnection(std::min(period, kReconnectTime));
    }
    lock.lock();
  }
}

}  // namespace hearth::internal
