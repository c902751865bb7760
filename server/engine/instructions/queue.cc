// The host half of the instructions on priority queues.
#include "server/engine/queue.h"

#include <algorithm>
#include <utility>

#include "server/engine/instructions.h"
#include "server/engine/key_type.h"
#include "server/engine/random.h"

namespace hearth::server {
namespace {

using kernels::Opcode;
using kernels::Shape;

constexpr v1::StructureKind kQueue = v1::STRUCTURE_KIND_QUEUE;
constexpr std::chrono::microseconds kLongestTime = std::chrono::days(1);
// A claim, and its places in the table.
constexpr uint64_t kClaimBytes = sizeof(Claim) + 192;

Queue& QueueOf(const std::shared_ptr<Access>& access) {
  return static_cast<Queue&>(*access->structure());
}

OutputSpec Keys(const Queue& queue, uint64_t count, bool exact = false) {
  return {.type = queue.element_type(), .most = std::min(count, kMostElements), .exact = exact};
}

OutputSpec Payloads(const Queue& queue, uint64_t count, bool exact = false) {
  return {.type = queue.payload_type(),
          .most = std::min(count, kMostElements) * std::max(queue.payload_bytes(), 1U),
          .exact = exact};
}

OperandSpec OneKey(const Queue& queue, const char* name, const v1::Column& column) {
  return {.name = name, .type = queue.element_type(), .column = &column, .shape = Shape::kRepeat};
}

Value Zeros(v1::ElementType type, uint64_t length) {
  return {.type = type, .length = length, .owned = std::string(length * ElementBytes(type), 0)};
}

// An insert, of a client's columns or of entries that a queue has given.
struct Insertion {
  OperandSpec keys;
  OperandSpec payloads;
  bool payloads_repeat = false;
  // The claim that ends with it.
  std::shared_ptr<Claim> claim;
  bool gives_size = true;
};

Insertion OfEntries(const Value* keys, const Value* payloads) {
  return {.keys = {.name = "keys", .value = keys},
          .payloads = {.name = "payloads", .value = payloads}};
}

template <typename Op>
Insertion OfColumns(Execution& execution, const Queue& queue, const Op& op) {
  Insertion insertion{.keys = {"keys", queue.element_type(), &op.keys()},
                      .payloads = {"payloads", queue.payload_type(), &op.payloads()},
                      .payloads_repeat = !op.has_payloads() || op.payloads().repeat()};
  if (!op.has_payloads()) {
    insertion.payloads.value =
        execution.Hold(Zeros(queue.payload_type(), std::max(queue.payload_bytes(), 1U)));
  }
  return insertion;
}

absl::Status EmitInsert(Execution& execution, const std::shared_ptr<Access>& access,
                        Insertion insertion) {
  const Queue& queue = QueueOf(access);
  const uint32_t width = queue.payload_bytes();
  OperandSpec& payloads = insertion.payloads;
  payloads.shape = width == 0 && insertion.payloads_repeat ? Shape::kRepeat : queue.payload_shape();
  payloads.row_bytes = width;
  const auto emit = [&](std::initializer_list<OperandSpec> operands) {
    Claim* claim = insertion.claim.get();
    return execution.Emit(
        access, {.opcode = Opcode::kHeapInsert,
                 .operands = operands,
                 .outputs = {{.type = kU64, .most = 1, .internal = !insertion.gives_size}},
                 .immediates = {claim != nullptr ? claim->keys.length : 0,
                                insertion.payloads_repeat ? 1U : 0U},
                 // Two tries at one claim never share a job, so the later sees how the first ended.
                 .lengthy = claim != nullptr && claim->contested.exchange(true),
                 .claim = insertion.claim});
  };
  const bool keys_repeat = insertion.keys.column != nullptr && insertion.keys.column->repeat();
  if (width == 0 || !keys_repeat || insertion.payloads_repeat) {
    return emit({insertion.keys, payloads});
  }

  // No column has an element for each row, so one that is never read tells the machine how many.
  HEARTH_ASSIGN_OR_RETURN(payloads.value, execution.ReadNow(payloads));
  const uint64_t count = payloads.value->length / width;
  Value rows = payloads.value->on_device() ? *payloads.value : Zeros(kU8, count);
  rows.length = count;
  return emit(
      {insertion.keys, payloads, {.name = "rows", .value = execution.Hold(std::move(rows))}});
}

// For the instruction that ends the claim, which is first in its run: the queue may refuse the run.
absl::StatusOr<std::shared_ptr<Claim>> FindClaim(Execution& execution, const Queue& queue,
                                                 uint64_t id) {
  HEARTH_RETURN_IF_ERROR(execution.Flush());
  return queue.FindClaim(execution.lease(), id);
}

// Reserves all that a claim needs before its delete commits.
absl::StatusOr<std::shared_ptr<Claim>> NewClaim(Execution& execution, const Queue& queue,
                                                const v1::QueueDeleteMin& op) {
  // From a random start, so that one from another boot matches nothing.
  static std::atomic<uint64_t> last_id = RandomBits() >> 2;
  const Services& services = execution.services();
  auto claim = std::make_shared<Claim>(++last_id, &execution.lease(),
                                       std::chrono::microseconds(op.claim_micros()),
                                       Charge(services.claims), Charge(services.host_memory));
  if (!claim->count.Add(1)) {
    return Error(v1::REASON_OVERLOADED, services.claims.limit(), " claims stand (limit claims)");
  }
  uint64_t bytes = kClaimBytes;
  for (const OutputSpec& output : {Keys(queue, op.count()), Payloads(queue, op.count())}) {
    bytes += std::min(*output.most * ElementBytes(output.type), kInlineBytes);
  }
  if (!claim->bytes.Add(bytes)) return HostMemoryError(services.host_memory);
  return claim;
}

// Makes the accounts of memory say what the claim holds.
void SettleAccounts(const Execution& execution, Claim& claim) {
  uint64_t bytes = kClaimBytes;
  for (const Value* column : {&claim.keys, &claim.payloads}) {
    bytes += column->owned.size();
    if (!column->on_device()) continue;
    column->block->Reassign(execution.delivery() == v1::DELIVERY_RESIDENT ? MemoryUse::kVector
                                                                          : MemoryUse::kQueue);
  }
  claim.bytes.Refund(claim.bytes.amount() - bytes);
}

struct Attempt {
  bool took_entries;
  bool drained;
};

// One try at a delete that waits or claims.
absl::StatusOr<Attempt> TryDelete(Execution& execution, const std::shared_ptr<Access>& access,
                                  const v1::QueueDeleteMin& op, const Value* up_to) {
  const Queue& queue = QueueOf(access);
  std::shared_ptr<Claim> claim;
  if (op.claim_micros() != 0) {
    HEARTH_ASSIGN_OR_RETURN(claim, NewClaim(execution, queue, op));
  }
  const std::initializer_list<OperandSpec> limit{
      {.name = "up_to", .value = up_to, .shape = Shape::kRepeat}};
  HEARTH_ASSIGN_OR_RETURN(
      const Execution::Outputs outputs,
      execution.EmitNow(
          access, {.opcode = Opcode::kHeapDeleteMin,
                   .operands = up_to != nullptr ? limit : std::initializer_list<OperandSpec>{},
                   .outputs = {Keys(queue, op.count(), /*exact=*/true),
                               Payloads(queue, op.count(), /*exact=*/true),
                               {.type = kU8, .most = 1, .internal = true}},
                   .immediates = {op.count(), claim != nullptr ? 1U : 0U},
                   .claim = claim}));
  const Attempt attempt{.took_entries = outputs[0]->length != 0,
                        .drained = outputs[2]->number<uint8_t>(0) != 0};
  execution.SetDrained(attempt.drained);
  if (claim != nullptr && attempt.took_entries) {
    execution.SetClaim(claim->id);
    SettleAccounts(execution, *claim);
  }
  return attempt;
}

absl::Status WaitOrClaim(Execution& execution, const std::shared_ptr<Access>& access,
                         const v1::QueueDeleteMin& op) {
  if (std::cmp_greater(std::max(op.wait_micros(), op.claim_micros()), kLongestTime.count())) {
    return Error(v1::REASON_INVALID_ARGUMENT, "a wait or a claim lasts at most a day, ",
                 kLongestTime.count(), " microseconds");
  }
  if (op.wait_micros() != 0 && execution.atomic()) {
    return Error(v1::REASON_INVALID_ARGUMENT, "a delete cannot wait in an atomic program");
  }
  if (op.claim_micros() != 0) {
    if (!execution.has_lease()) return Error(v1::REASON_INVALID_ARGUMENT, "a claim needs a lease");
    execution.lease().TellAtEnd(access->structure());
  }
  Queue& queue = QueueOf(access);
  // Every try has the same limit, whatever becomes of a vector that it is in.
  Value up_to;
  if (op.has_up_to()) {
    HEARTH_ASSIGN_OR_RETURN(const Value* read,
                            execution.ReadNow(OneKey(queue, "up_to", op.up_to())));
    up_to = *read;
  }

  Stopper& stopper = execution.waiter();
  Queue::Wait wait(queue, {op.count(), op.has_up_to(), op.until_drained()});
  std::optional<Clock::time_point> until;
  for (;;) {
    HEARTH_ASSIGN_OR_RETURN(const Attempt attempt,
                            TryDelete(execution, access, op, op.has_up_to() ? &up_to : nullptr));
    const Clock::time_point now = Clock::now();
    // The first try may have been behind earlier instructions, whose time is not the wait's.
    if (!until) until = now + std::chrono::microseconds(op.wait_micros());
    if (attempt.took_entries || (attempt.drained && op.until_drained()) || op.count() == 0 ||
        now >= *until) {
      return absl::OkStatus();
    }
    execution.Retract();
    HEARTH_RETURN_IF_ERROR(stopper.StandAside());
    if (!wait.Sleep(*until, stopper)) return stopper.Why();
  }
}

}  // namespace

absl::Status Issue(Execution& execution, const v1::QueueCreate& op) {
  const v1::ElementType type = op.key_type() == v1::ELEMENT_TYPE_UNSPECIFIED ? kU64 : op.key_type();
  HEARTH_ASSIGN_OR_RETURN(const kernels::KeyType key_type, ToKeyType(type));
  if (op.payload_bytes() > kernels::heap::kMaxPayloadBytes) {
    return Error(v1::REASON_LIMIT_EXCEEDED, "a payload has at most ",
                 kernels::heap::kMaxPayloadBytes, " bytes");
  }
  const kernels::heap::Form form{.key_type = key_type,
                                 .greatest_first = op.greatest_first(),
                                 .payload_bytes = op.payload_bytes()};
  HEARTH_ASSIGN_OR_RETURN(auto queue, execution.Create<Queue>(kQueue, type, form));
  execution.AddHandleResult(execution.lease().AccessTo(std::move(queue)));
  return absl::OkStatus();
}

absl::Status Issue(Execution& execution, const v1::QueueInsert& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto access, execution.Find(op.queue(), kQueue));
  return EmitInsert(execution, access, OfColumns(execution, QueueOf(access), op));
}

absl::Status Issue(Execution& execution, const v1::QueueDeleteMin& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto access, execution.Find(op.queue(), kQueue));
  if (op.wait_micros() != 0 || op.claim_micros() != 0 || op.until_drained()) {
    return WaitOrClaim(execution, access, op);
  }
  const Queue& queue = QueueOf(access);
  const std::initializer_list<OperandSpec> limit{OneKey(queue, "up_to", op.up_to())};
  return execution.Emit(access,
                        {.opcode = Opcode::kHeapDeleteMin,
                         .operands = op.has_up_to() ? limit : std::initializer_list<OperandSpec>{},
                         .outputs = {Keys(queue, op.count()), Payloads(queue, op.count())},
                         .immediates = {op.count()}});
}

absl::Status Issue(Execution& execution, const v1::QueuePeek& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto access, execution.Find(op.queue(), kQueue));
  const Queue& queue = QueueOf(access);
  return execution.Emit(access, {.opcode = Opcode::kHeapPeek,
                                 .outputs = {Keys(queue, op.count()), Payloads(queue, op.count())},
                                 .immediates = {op.count()}});
}

absl::Status Issue(Execution& execution, const v1::QueueSize& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto access, execution.Find(op.queue(), kQueue));
  return execution.Emit(access, {.opcode = Opcode::kHeapSize, .outputs = {kOneNumber, kOneNumber}});
}

absl::Status Issue(Execution& execution, const v1::QueueAcknowledge& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto access, execution.Find(op.queue(), kQueue));
  const Queue& queue = QueueOf(access);
  Insertion insertion = OfColumns(execution, queue, op);
  if (!op.has_keys()) insertion.keys.value = execution.Hold({.type = queue.element_type()});
  HEARTH_ASSIGN_OR_RETURN(insertion.claim, FindClaim(execution, queue, op.claim()));
  return EmitInsert(execution, access, std::move(insertion));
}

absl::Status Issue(Execution& execution, const v1::QueueReturn& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto access, execution.Find(op.queue(), kQueue));
  HEARTH_ASSIGN_OR_RETURN(auto claim, FindClaim(execution, QueueOf(access), op.claim()));
  Insertion insertion = OfEntries(&claim->keys, &claim->payloads);
  insertion.claim = std::move(claim);
  insertion.gives_size = false;
  return EmitInsert(execution, access, std::move(insertion));
}

absl::Status Issue(Execution& execution, const v1::QueueDiscard& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto access, execution.Find(op.queue(), kQueue));
  return execution.Emit(access, {.opcode = Opcode::kHeapDiscard,
                                 .operands = {OneKey(QueueOf(access), "after", op.after())},
                                 .outputs = {kOneNumber}});
}

absl::Status Issue(Execution& execution, const v1::QueueMerge& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto target, execution.Find(op.queue(), kQueue));
  HEARTH_ASSIGN_OR_RETURN(const auto source, execution.FindToRead(op.source(), kQueue));
  const Queue& to = QueueOf(target);
  const Queue& from = QueueOf(source);
  if (from.element_type() != to.element_type() || from.payload_bytes() != to.payload_bytes()) {
    return Error(v1::REASON_WRONG_TYPE, "the source has ", TypeName(from.element_type()),
                 " keys and payload_bytes ", from.payload_bytes(), ", but the queue has ",
                 TypeName(to.element_type()), " and ", to.payload_bytes());
  }
  HEARTH_ASSIGN_OR_RETURN(const Execution::Outputs entries,
                          execution.EmitNow(source, {.opcode = Opcode::kHeapList,
                                                     .outputs = {Keys(from, kMostElements),
                                                                 Payloads(from, kMostElements)},
                                                     .internal = true}));
  return EmitInsert(execution, target, OfEntries(entries[0], entries[1]));
}

}  // namespace hearth::server
