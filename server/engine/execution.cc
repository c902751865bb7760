// The course of a program, from its first instruction to its reply.
#include "server/engine/execution.h"

#include <google/protobuf/arena.h>

#include <utility>

#include "server/engine/instructions.h"
#include "server/engine/job.h"
#include "server/engine/journal.h"
#include "server/engine/vector.h"

namespace hearth::server {
namespace {

// The most that a result's framing takes, with columns of one number or handle.
constexpr uint64_t kResultFramingBytes = 96;
constexpr uint64_t kNameInfoBytes = 320;

}  // namespace

Execution::Execution(const Services& services, Lease& lease, Stopper& stopper, Rights rights)
    : services_(services),
      lease_(lease),
      stopper_(stopper),
      rights_(rights),
      reply_room_(services.host_memory, services.limits.message_bytes),
      discarded_charge_(services.host_memory) {
  run_.reply_room = &reply_room_;
}

Execution::~Execution() = default;

Reply Execution::Execute(const v1::Program& program, ReplyLog::Entry* entry) {
  author_ = {&program, lease_.duration_millis(), entry};
  has_lease_ = program.lease() != 0;
  atomic_ = program.atomic();
  failure_ = FindLoops(program, services_.limits, loops_);
  if (atomic_ && !failure_) {
    if (const absl::Status locked = LockEverything(program); !locked.ok()) Fail(0, locked);
  }
  RunInstructions(program);
  Flush().IgnoreError();
  if (atomic_ || draft_ != nullptr) Commit();
  ReleaseDiscarded();

  std::array<char, 2048> first_block;
  google::protobuf::Arena arena(first_block.data(), first_block.size());
  auto& results = *google::protobuf::Arena::CreateMessage<v1::Results>(&arena);
  // A program that is refused has no steps, whichever instruction is at fault.
  const std::span<Step> completed = std::span(steps_).first(
      std::min<size_t>(failure_ ? failure_->instruction() : SIZE_MAX, steps_.size()));
  results.mutable_results()->Reserve(static_cast<int>(completed.size()));
  for (Step& step : completed) Deliver(step, *results.add_results());
  RefundHandles(steps_);
  WorkDone work = Record(completed);
  work.programs = 1;
  services_.tenant.Count(work);
  if (failure_) {
    services_.metrics.RecordError(failure_->reason());
    *results.mutable_failure() = *std::move(failure_);
  }
  std::string bytes = results.SerializeAsString();
  Charge charge = std::move(reply_room_).Keep(bytes.size());
  return {std::move(bytes), std::move(charge)};
}

void Execution::RunInstructions(const v1::Program& program) {
  steps_.reserve(program.instructions_size());
  while (!failure_ && std::cmp_less(steps_.size(), program.instructions_size()) &&
         EnterLoops().ok()) {
    const absl::Status status = Begin(program.instructions(steps_.size()));
    // An earlier instruction that is still to run may fail first.
    if (!status.ok() && Flush().ok()) Fail(steps_.size() - 1, status);
    EndInstruction();
    const Turn turn = std::exchange(turn_, Turn::kGoOn);
    if (failure_ || turn == Turn::kEndProgram) return;
    if (turn == Turn::kGoRound) {
      GoRound();
    } else {
      if (turn == Turn::kLeaveLoop) open_loops_.pop_back();
      FreeSpentColumns();
    }
    ForgetSpentOperands();
  }
}

absl::Status Execution::Perform(absl::FunctionRef<absl::Status()> work) {
  steps_.push_back({.delivery = v1::DELIVERY_DISCARD, .first_operand = operands_spent_});
  absl::Status status = work();
  if (absl::Status flushed = Flush(); !flushed.ok()) status = std::move(flushed);
  EndInstruction();
  Retract();
  steps_.clear();
  failure_.reset();
  discarded_handles_.clear();
  made_members_ = {};
  unfilled_bytes_ = 0;
  return status;
}

Execution::Outputs Execution::results() const {
  Outputs outputs;
  for (size_t i = steps_.back().first_column; i < columns_.size(); ++i) {
    outputs.push_back(&columns_[i]);
  }
  return outputs;
}

absl::Status Execution::Begin(const v1::Instruction& instruction) {
  const std::optional<size_t> kind = InstructionKind(instruction.operation_case());
  Step& step = steps_.emplace_back(Step{.delivery = instruction.delivery(),
                                        .kind = static_cast<uint16_t>(kind.value_or(0)),
                                        .first_column = columns_.size(),
                                        .first_operand = operands_spent_ + operands_.size()});
  found_by_name_ = nullptr;
  if (!kind) return Error(v1::REASON_INVALID_ARGUMENT, "the instruction has no operation");
  // A run is shown as its first instruction, since that is where it starts on the device.
  stopper_.NoteInstruction(run_.calls.empty() ? steps_.size() - 1 : run_.calls.front().instruction);
  if (stopper_.Poll()) return stopper_.Why();
  if (instruction.has_into()) {
    HEARTH_ASSIGN_OR_RETURN(step.room, FindRoom(instruction));
  }
  if (unpaid_bytes_ != 0 && !discarded_charge_.Add(std::exchange(unpaid_bytes_, 0))) {
    return HostMemoryError(services_.host_memory);
  }
  HEARTH_RETURN_IF_ERROR(reply_room_.Reserve(
      1, instruction.has_open() ? kResultFramingBytes + kNameInfoBytes : kResultFramingBytes));
  const Clock::time_point start = Clock::now();
  HEARTH_RETURN_IF_ERROR(IssueInstruction(*kind, *this, instruction));
  // An instruction that waits in the run gets its time from the machine.
  if (run_.calls.empty()) step.nanos = std::chrono::nanoseconds(Clock::now() - start).count();
  return absl::OkStatus();
}

void Execution::ForgetSpentOperands() {
  const uint64_t needed_from = run_.calls.empty()
                                   ? operands_spent_ + operands_.size()
                                   : steps_[run_.calls.front().instruction].first_operand;
  for (; operands_spent_ < needed_from; ++operands_spent_) operands_.pop_front();
}

void Execution::Retract() {
  Step& step = steps_.back();
  columns_.resize(step.first_column);
  step.column_count = 0;
  if (step.room != nullptr) step.room->Clear();
  lease_.RefundHandles(std::exchange(step.handles_paid, 0));
  operands_.resize(step.first_operand - operands_spent_);
}

void Execution::Fail(uint32_t instruction, const absl::Status& status) {
  if (!failure_) failure_ = ToFailure(WithRounds(status), instruction);
}

absl::StatusOr<Block> Execution::NewHeader(v1::StructureKind kind) {
  HEARTH_RETURN_IF_ERROR(Flush());
  HEARTH_RETURN_IF_ERROR(ReserveHandle());
  Memory& memory = services_.device.memory();
  Block header = memory.Allocate(kernels::kHeaderBytes, MachineStructure::UseOf(kind));
  if (!header) return OutOfMemoryError(memory, kernels::kHeaderBytes);
  return header;
}

absl::Status Execution::ReserveHandle() {
  if (!lease_.PayForHandles(1)) return HandlesError(services_.tenant.handles());
  ++steps_.back().handles_paid;
  return absl::OkStatus();
}

absl::Status Execution::ReserveResult(const Value& column) {
  if (delivery() == v1::DELIVERY_RESIDENT) return ReserveHandle();
  return reply_room_.Reserve(column.length, ReplyBytesEach(column));
}

Value& Execution::NewColumn(Value column) {
  ++steps_.back().column_count;
  return columns_.emplace_back(std::move(column));
}

void Execution::AddResult(Value column) { NewColumn(std::move(column)); }

absl::Status Execution::ReserveAndAddResult(Value column) {
  const Step& step = steps_.back();
  if (step.room == nullptr || !step.room->Place(step.column_count, column)) {
    HEARTH_RETURN_IF_ERROR(ReserveResult(column));
  }
  AddResult(std::move(column));
  return absl::OkStatus();
}

void Execution::AddHandleResult(std::shared_ptr<Access> access) {
  // It is locked already, or is new and known to no one else.
  if (atomic_) KeepLocked({access->structure()}).IgnoreError();
  --steps_.back().handles_paid;
  const uint64_t handle = lease_.AddHandle(std::move(access));
  if (delivery() == v1::DELIVERY_DISCARD) discarded_handles_.push_back(handle);
  NewColumn(Value::OfNumber(handle));
}

void Execution::AddMemberResult(const std::shared_ptr<Access>& access, uint64_t handle) {
  NewColumn(Value::OfNumber(handle));
  NoteMembers(access);
}

void Execution::NoteMembers(const std::shared_ptr<Access>& target) {
  const bool discarded = delivery() == v1::DELIVERY_DISCARD;
  // One that was found by a handle is held by that, and must go if that has been released since.
  if (!discarded && target.get() == found_by_name_) lease_.Pin(target);
  if (!discarded && open_loops_.empty()) return;
  steps_.back().makes_members = true;
  made_members_.Add(steps_.size() - 1, target, columns_.back(), columns_.size() - 1, discarded);
}

void Execution::SetNameInfo(v1::NameInfo info) {
  steps_.back().name = std::make_unique<v1::NameInfo>(std::move(info));
}

absl::Status Execution::SetVerdict(v1::NestVerdict verdict, uint64_t more_bytes) {
  HEARTH_RETURN_IF_ERROR(reply_room_.Reserve(1, verdict.ByteSizeLong() + more_bytes));
  steps_.back().verdict = std::make_unique<v1::NestVerdict>(std::move(verdict));
  return absl::OkStatus();
}

// Nothing here can fail: the instruction has reserved its handles and its room in the reply.
void Execution::Deliver(Step& step, v1::Result& result) {
  result.set_claim(step.claim);
  result.set_drained(step.drained);
  if (step.verdict != nullptr) *result.mutable_verdict() = std::move(*step.verdict);
  if (step.delivery == v1::DELIVERY_DISCARD) return;
  if (step.name != nullptr) *result.mutable_name() = std::move(*step.name);
  for (size_t which = 0; which < step.column_count; ++which) {
    Value value = std::move(columns_[step.first_column + which]);
    v1::Column& column = *result.add_columns();
    if (step.delivery == v1::DELIVERY_RESIDENT && step.handles_paid != 0) {
      --step.handles_paid;
      if (value.block.use_count() == 1) value.block->Reassign(MemoryUse::kVector);
      v1::VectorSlice& slice = *column.mutable_vector();
      slice.set_length(value.length);
      slice.mutable_vector()->set_handle(
          lease_.AddHandle(lease_.AccessTo(std::make_shared<Vector>(std::move(value)))));
      continue;
    }
    if (step.room != nullptr &&
        step.room->Deliver(which, value, services_.device, stopper_, column)) {
      continue;
    }
    if (value.on_device()) value = Fetch(value);
    WriteColumn(value, step.delivery != v1::DELIVERY_UNSPECIFIED, column);
  }
}

WorkDone Execution::Record(std::span<const Step> steps) const {
  WorkDone work{.instructions = steps.size()};
  for (const Step& step : steps) {
    services_.metrics.RecordInstruction(step.kind, step.rows, step.nanos);
    work.rows += step.rows;
    work.nanos += step.nanos;
  }
  return work;
}

void Execution::RefundHandles(std::span<const Step> steps) {
  for (const Step& step : steps) {
    if (step.handles_paid != 0) lease_.RefundHandles(step.handles_paid);
  }
}

void Execution::ReleaseDiscarded() {
  // An atomic program must not wait for a structure that is busy, since nothing may stop it.
  made_members_.ReleaseDiscarded(failure_ ? failure_->instruction() : steps_.size(),
                                 atomic_ ? nullptr : &stopper_);
  for (const uint64_t handle : discarded_handles_) {
    lease_.Release({&handle, 1}, /*discarded=*/true).IgnoreError();
  }
}

}  // namespace hearth::server
