#include "client/cpp/exchange.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cpp/failure.h"
#include "client/cpp/retry.h"
#include "client/cpp/wire.h"
#include "hearth/v1/service.pb.h"

namespace hearth::internal {
namespace {

// How long the daemon gets to say how a stopped program ended. An instruction that has committed
// must finish, so less would turn more successes into unknown outcomes.
constexpr absl::Duration kStopTime = absl::Seconds(3);

bool OnlyReads(const v1::Instruction& instruction) {
  switch (instruction.operation_case()) {
    case v1::Instruction::kGuard:
    case v1::Instruction::kRepeat:
    case v1::Instruction::kVectorRead:
    case v1::Instruction::kVectorLength:
    case v1::Instruction::kVectorPart:
    case v1::Instruction::kVectorFill:
    case v1::Instruction::kVectorIota:
    case v1::Instruction::kVectorCast:
    case v1::Instruction::kVectorCompute:
    case v1::Instruction::kVectorChoose:
    case v1::Instruction::kVectorGather:
    case v1::Instruction::kVectorScatter:
    case v1::Instruction::kVectorReduce:
    case v1::Instruction::kVectorScan:
    case v1::Instruction::kVectorSummedArea:
    case v1::Instruction::kVectorCompact:
    case v1::Instruction::kVectorExpand:
    case v1::Instruction::kVectorSplit:
    case v1::Instruction::kVectorSort:
    case v1::Instruction::kVectorMerge:
    case v1::Instruction::kVectorSearch:
    case v1::Instruction::kVectorSpmv:
    case v1::Instruction::kVectorTridiagonal:
    case v1::Instruction::kVectorRandom:
    case v1::Instruction::kTableFind:
    case v1::Instruction::kTableSize:
    case v1::Instruction::kTableEntries:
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
    case v1::Instruction::kNestCall:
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

// The daemon is recovering or stopping, and did nothing.
bool IsNotServing(const v1::Program& program, const v1::Results& reply) {
  return reply.has_failure() && reply.failure().reason() == v1::REASON_UNAVAILABLE &&
         LeftNoEffect(program, reply);
}

}  // namespace

uint64_t TimeoutMicros(absl::Duration timeout) {
  if (timeout == absl::InfiniteDuration()) return 0;
  return std::max<int64_t>(absl::ToInt64Microseconds(timeout), 1);
}

Exchange::Exchange(Session& session, Lease& lease, v1::Program& program, v1::Results& reply,
                   const CallBudget& budget)
    : session_(session),
      lease_(lease),
      program_(program),
      reply_(reply),
      budget_(budget),
      only_reads_(std::ranges::all_of(program.instructions(), OnlyReads)) {}

Exchange::~Exchange() { Settle(); }

void Exchange::Start() {
  Send(/*ahead=*/true).IgnoreError();
  if (by_stream_) {
    by_stream_->AwaitSent([&] { return NextWait(); });
  } else if (!by_ring_) {
    Settle();
  }
}

absl::Status Exchange::Finish() {
  absl::Status status;
  for (Retry retry(session_, budget_);; reply_.Clear()) {
    if (!by_ring_ && !by_stream_) {
      status = Send(/*ahead=*/false);
      if (!status.ok()) break;
    }
    status = Receive();
    if (status.ok() ? !IsNotServing(program_, reply_) : ReasonOf(status) != Reason::kUnavailable)
      break;
    interrupted_ |= !status.ok();
    if (!retry.Again()) break;
  }
  Settle();
  const bool in_doubt = interrupted_ && !only_reads_;
  if (status.ok()) {
    if (!in_doubt || !IsRefusal()) return status;
    status = WhileDoing("sending a program again", StatusOf(reply_));
  }
  reply_.Clear();
  return in_doubt ? InDoubt(status) : status;
}

absl::Status Exchange::Send(bool ahead) {
  HEARTH_CLIENT_TRY(session_.CheckUsable());
  HEARTH_CLIENT_TRY(budget_.Check());
  if (lease_.id() == 0) return FailArgument("a client that has no lease runs no programs");
  if (!std::exchange(stamped_, true)) {
    // A program that only reads can safely run twice, so the daemon need not keep its reply. Cancel
    // finds a program by its number, though, and two runs must not write to one buffer.
    lease_.Stamp(program_,
                 !only_reads_ || budget_.cancellable() ||
                     std::ranges::any_of(program_.instructions(), &v1::Instruction::has_into));
    sequence_ = program_.sequence();
  }
  program_.set_timeout_micros(TimeoutMicros(budget_.remaining()));
  const size_t bytes = program_.ByteSizeLong();
  if (bytes > kMaxWireBytes) {
    return Fail(absl::StatusCode::kResourceExhausted, Reason::kLimitExceeded,
                absl::StrCat("the program has ", bytes, " bytes, and the limit on a message is ",
                             kMaxMessageBytes >> 20, " MiB"));
  }
  if (const std::shared_ptr<SameHostChannel> ring = lease_.ring()) {
    by_ring_ = ring->Send(program_, bytes);
  }
  if (!by_ring_ && !(ahead && session_.transport().crowded())) {
    by_stream_.emplace(session_.transport(), program_, bytes, reply_);
  }
  return absl::OkStatus();
}

absl::Status Exchange::Receive() {
  const auto patience = [&] { return NextWait(); };
  absl::Status status = by_ring_ ? by_ring_->Await(reply_, patience) : by_stream_->Await(patience);
  by_ring_.reset();
  by_stream_.reset();
  return status;
}

bool Exchange::IsRefusal() const {
  if (!reply_.has_failure() || !reply_.results().empty()) return false;
  switch (reply_.failure().reason()) {
    // A daemon that has restarted gives the results of whatever it has kept of a program, for as
    // long as the lease would have lasted. One whose lease has ended forgets them.
    case v1::REASON_LEASE_LOST:
      return session_.closing().cancelled() || !lease_.CannotHaveExpired();
    case v1::REASON_UNAVAILABLE:
    case v1::REASON_OVERLOADED:
    case v1::REASON_UNAUTHENTICATED:
    case v1::REASON_PERMISSION_DENIED:
      return !reply_.failure().has_instruction();
    default:
      return false;
  }
}

void Exchange::Settle() {
  stamped_ = false;
  if (sequence_ != 0) lease_.Settle(std::exchange(sequence_, 0));
}

absl::Duration Exchange::NextWait() {
  if (!grace_) {
    if (const absl::Duration wait = budget_.NextWait(); wait > absl::ZeroDuration()) return wait;
    grace_.emplace(CallOptions{kStopTime, &session_.closing()});
    if (budget_.cancelled()) {
      v1::CancelRequest request;
      request.set_lease(lease_.id());
      request.set_sequence(sequence_);
      v1::CancelResponse response;
      session_.transport().Call("Cancel", request, response, *grace_).IgnoreError();
    }
  }
  return grace_->NextWait();
}

}  // namespace hearth::internal
