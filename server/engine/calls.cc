// How a program's instructions gather into runs for the machine, and what comes back.
#include <algorithm>

#include "server/engine/execution.h"
#include "server/engine/vector.h"

namespace hearth::server {
namespace {

using kernels::Shape;

// A program holds its outputs to its end, so what they leave unfilled stays within this share of
// the daemon's memory, and this size. Past that, they too must ask.
constexpr uint64_t kUnfilledShare = 16;
constexpr uint64_t kMostUnfilledBytes = 64 << 20;

// If not, its work is better measured by its first output.
bool IsBatched(const Call& call) {
  return !call.operands.empty() && call.operands.front().shape != Shape::kWhole &&
         std::ranges::count(call.operands, Shape::kRows, &CallOperand::shape) != 0;
}

}  // namespace

uint64_t Execution::ReplyBytesEach(const Value& column) const {
  if (delivery() == v1::DELIVERY_RESIDENT || delivery() == v1::DELIVERY_DISCARD) return 0;
  return server::ReplyBytesEach(column, delivery() == v1::DELIVERY_PACKED);
}

// Puts an operand that is on the host into the job's image, or on the device.
absl::Status Execution::AddOperand(CallOperand& operand, uint64_t& image_bytes) {
  const Value& value = *operand.value;
  if (value.pending || value.on_device()) return absl::OkStatus();
  if (FitsInline(value.bytes(), image_bytes) || value.length == 0) {
    image_bytes += ImageBytes(value.bytes());
    return absl::OkStatus();
  }
  HEARTH_ASSIGN_OR_RETURN(Value copy, AllocateValue(services_.device.memory(), value.type,
                                                    value.length, MemoryUse::kScratch));
  services_.device.Upload(copy.device_data(), value.host_data(), stopper_);
  operand.value = Hold(std::move(copy));
  return absl::OkStatus();
}

absl::Status Execution::AddOutput(const OutputSpec& spec, uint64_t rows, const CallSpec& whole,
                                  Call& call, uint64_t& image_bytes) {
  const bool internal = whole.internal || spec.internal;
  // The bound on a pending operand's rows can be any number that a client has given.
  const uint64_t for_rows = std::min(rows, kMostElements) * std::max(spec.limbs, 1U);
  const Value shape{.type = spec.type,
                    .length = spec.most.value_or(for_rows),
                    .pending = true,
                    .call = static_cast<uint16_t>(run_.calls.size()),
                    .output = static_cast<uint8_t>(call.outputs.size()),
                    .limbs = spec.limbs};
  Value& value = internal ? operands_.emplace_back(shape) : NewColumn(shape);
  ResultRoom* const room = internal ? nullptr : steps_.back().room.get();
  const size_t column = steps_.back().column_count - 1;
  const bool placed = room != nullptr && room->Place(column, value);
  CallOutput& output = call.outputs.emplace_back(
      CallOutput{.value = &value,
                 .reply_bytes_each = internal || placed ? 0 : ReplyBytesEach(value),
                 .internal = internal});
  if (placed && whole.in_place && value.bytes() > kInlineBytes) {
    room->Expose(column, value);
    output.capacity = value.length;
    return absl::OkStatus();
  }
  const bool resident = !internal && delivery() == v1::DELIVERY_RESIDENT;
  if (resident) HEARTH_RETURN_IF_ERROR(ReserveHandle());
  if (value.length > kPreparedBytes / ElementBytes(value.type)) return absl::OkStatus();

  // Unless it is one value, an output that gets no room here asks for it later.
  const bool one_value = value.length == 1;
  const bool inlined = !resident && (one_value || FitsInline(value.bytes(), image_bytes));
  if (!inlined && !one_value &&
      (spec.exact ||
       unfilled_bytes_ + value.bytes() >
           std::min(kMostUnfilledBytes, services_.device.memory().limit() / kUnfilledShare))) {
    return absl::OkStatus();
  }
  const absl::Status reserved = reply_room_.Reserve(value.length, output.reply_bytes_each);
  if (!reserved.ok()) return one_value ? reserved : absl::OkStatus();
  if (inlined) {
    image_bytes += ImageBytes(value.bytes());
  } else if (auto memory = AllocateValue(services_.device.memory(), value.type, value.length,
                                         MemoryUse::kScratch);
             memory.ok()) {
    value.block = std::move(memory->block);
    output.prepared = true;
    unfilled_bytes_ += value.bytes();
  } else {
    reply_room_.Return(value.length, output.reply_bytes_each);
    return one_value ? memory.status() : absl::OkStatus();
  }
  output.capacity = value.length;
  return absl::OkStatus();
}

absl::Status Execution::Emit(const std::shared_ptr<Access>& target, const CallSpec& spec) {
  Call call{.opcode = spec.opcode,
            .owner = target->owner(),
            .immediates = spec.immediates,
            .instruction = static_cast<uint32_t>(steps_.size() - 1),
            .claim = spec.claim,
            .result_is_logged = author_.entry != nullptr,
            .result_is_packed = steps_.back().packed(),
            .result_is_discarded = LogsNoColumns()};
  for (const OperandSpec& operand : spec.operands) {
    HEARTH_ASSIGN_OR_RETURN(const Value* value, Read(operand, spec.in_place));
    const bool repeats = operand.column != nullptr && operand.column->repeat();
    call.operands.push_back({operand.name, value,
                             operand.shape.value_or(repeats ? Shape::kRepeat : Shape::kRows),
                             operand.row_bytes});
  }
  if (!run_.calls.empty() &&
      (run_target_ == nullptr || run_target_->structure() != target->structure() ||
       run_.image_bytes + kLeastRoom > kImageRoom)) {
    HEARTH_RETURN_IF_ERROR(Flush());
  }

  uint64_t image_bytes = run_.image_bytes + sizeof(kernels::Instruction);
  std::optional<uint64_t> most_rows;
  bool lengthy = spec.lengthy;
  for (CallOperand& operand : call.operands) {
    HEARTH_RETURN_IF_ERROR(AddOperand(operand, image_bytes));
    lengthy |= operand.value->length > kInlineBytes;
    if (operand.shape == Shape::kRows && !most_rows) most_rows = operand.value->length;
  }
  for (const OutputSpec& output : spec.outputs) {
    HEARTH_RETURN_IF_ERROR(AddOutput(output, most_rows.value_or(1), spec, call, image_bytes));
    const Value* value = call.outputs.back().value;
    lengthy |= value->length > kInlineBytes;
    if (!output.handles) continue;
    target->NoteHandlesIssued();
    if (!call.outputs.back().internal) NoteMembers(target);
  }
  run_target_ = target;
  run_.image_bytes = image_bytes;
  run_.lengthy |= lengthy;
  run_.calls.push_back(std::move(call));
  return absl::OkStatus();
}

Execution::Outputs Execution::LastOutputs() const {
  Outputs outputs;
  for (const CallOutput& output : run_.calls.back().outputs) outputs.push_back(output.value);
  return outputs;
}

absl::StatusOr<Execution::Outputs> Execution::EmitNow(const std::shared_ptr<Access>& target,
                                                      const CallSpec& spec) {
  HEARTH_RETURN_IF_ERROR(Emit(target, spec));
  Outputs outputs = LastOutputs();
  HEARTH_RETURN_IF_ERROR(Flush());
  return outputs;
}

absl::StatusOr<uint64_t> Execution::Ask(const std::shared_ptr<Access>& target, CallSpec spec) {
  const std::initializer_list<OutputSpec> outputs{kOneNumber};
  spec.outputs = outputs;
  spec.internal = true;
  HEARTH_ASSIGN_OR_RETURN(const Outputs answer, EmitNow(target, spec));
  return answer.front()->number(0);
}

absl::Status Execution::Flush() {
  if (run_.calls.empty()) return absl::OkStatus();
  const bool on_workbench = run_target_ == nullptr;
  bool began = false;
  if (on_workbench) {
    began = workbench_.Execute(run_, stopper_);
  } else {
    MachineStructure& structure = run_target_->machine_structure();
    run_.locked = HasLocked(structure);
    const bool may_log =
        services_.journal != nullptr && (structure.kind() == v1::STRUCTURE_KIND_QUEUE ||
                                         structure.kind() == v1::STRUCTURE_KIND_TABLE);
    run_.draft = may_log ? &draft() : nullptr;
    began = structure.Execute(run_, stopper_);
    See(structure.last_record());
  }
  if (!began) run_.calls.front().outcome.error = kernels::Error::kCancelled;
  absl::Status status = std::exchange(run_.refusal, {});
  for (const Call& call : run_.calls) {
    if (call.outcome.error != kernels::Error::kNone) status = Explain(call);
    if (status.ok() && on_workbench) status = SettleOutputs(call);
    if (!status.ok()) {
      Fail(call.instruction, status);
      break;
    }
    Step& step = steps_[call.instruction];
    step.nanos += call.outcome.nanos;
    step.rows = call.outcome.rows;
    for (const CallOutput& output : call.outputs) {
      if (output.reply_bytes_each == 0 && output.later_bytes_each == 0) {
        unpaid_bytes_ += output.value->owned.size();
      }
      if (output.prepared) unfilled_bytes_ -= std::min(unfilled_bytes_, output.value->bytes());
    }
    if (!IsBatched(call) && !call.outputs.empty()) step.rows = call.outputs.front().value->length;
  }
  if (auto rest = std::exchange(run_.refused_rest, {}); rest && status.ok()) {
    status = std::move(rest->why);
    Fail(rest->instruction, status);
  }
  run_.calls.clear();
  run_.image_bytes = 0;
  run_.lengthy = false;
  run_target_.reset();
  return status;
}

absl::Status Execution::Explain(const Call& call) const {
  const kernels::Instruction& outcome = call.outcome;
  const auto column = [&] { return call.operands[outcome.faulty_operand].name; };
  const auto row = [&] {
    return absl::StrCat("row ", outcome.faulty_row, " of column ", column());
  };
  switch (outcome.error) {
    case kernels::Error::kUnequalLengths: {
      const kernels::Operand& operand = outcome.operands[outcome.faulty_operand];
      if (const uint32_t row_bytes = call.operands[outcome.faulty_operand].row_bytes) {
        return Error(v1::REASON_UNEQUAL_LENGTHS, "column ", column(), " has ", operand.length,
                     " bytes, but must have ", row_bytes, " for each of ", outcome.rows,
                     " rows, or ", row_bytes, " in all if it repeats");
      }
      return Error(v1::REASON_UNEQUAL_LENGTHS, "column ", column(), " has ", operand.length,
                   operand.shape == Shape::kRows
                       ? absl::StrCat(" rows, but the columns before it have ", outcome.rows)
                       : " rows, but must have one");
    }
    case kernels::Error::kStaleHandle:
      return Error(v1::REASON_STALE_HANDLE, "stale handle: ", row(),
                   " was released, or is of another lease or structure");
    case kernels::Error::kNotANumber:
      return Error(v1::REASON_INVALID_ARGUMENT, row(), " is NaN");
    case kernels::Error::kOutOfRange:
      if (call.opcode == kernels::Opcode::kNestRun) {
        return Error(v1::REASON_OUT_OF_RANGE,
                     "the kernel stopped an access that the check had passed: a fault of Hearth's");
      }
      return Error(v1::REASON_OUT_OF_RANGE, row(), " is out of range");
    case kernels::Error::kRepeated:
      return Error(v1::REASON_INVALID_ARGUMENT, "the variable in ", row(), " is listed twice");
    case kernels::Error::kUnlisted:
      return Error(v1::REASON_INVALID_ARGUMENT, "a function depends on variable ",
                   outcome.faulty_row, ", which is not in column ", column());
    case kernels::Error::kNotFinite:
      return Error(v1::REASON_INVALID_ARGUMENT, row(), " is not finite");
    case kernels::Error::kNoModel:
      return Error(v1::REASON_INVALID_ARGUMENT, row(), " is false: no assignment satisfies it");
    case kernels::Error::kOrderChanged:
      return Error(v1::REASON_ORDER_CHANGED,
                   "the manager's order is not at the revision given, so it has other cubes");
    case kernels::Error::kOverflow:
      return Error(v1::REASON_OUT_OF_RANGE, "overflow: ",
                   call.opcode == kernels::Opcode::kKnapsackSolve
                       ? "the profits or the weights add up to more than 2^63 - 1"
                       : "a shortest path's weights add up to more than 2^64 - 2");
    case kernels::Error::kDivisionByZero:
      return Error(v1::REASON_INVALID_ARGUMENT, "division by zero: ", row(), " is 0");
    case kernels::Error::kOutOfOrder:
      return Error(v1::REASON_INVALID_ARGUMENT, row(), " is out of order");
    case kernels::Error::kBadOffset:
      return Error(v1::REASON_OUT_OF_RANGE, row(),
                   " is wrong or missing: offsets start at 0, never fall, and end at ",
                   outcome.rows);
    case kernels::Error::kPartialRow:
      return Error(v1::REASON_UNEQUAL_LENGTHS, "the ", outcome.rows, " values of column ", column(),
                   " are not a whole number of rows or systems");
    case kernels::Error::kUnmet:
      return Error(v1::REASON_INVALID_ARGUMENT, "step ", outcome.faulty_row,
                   " divides by 0, or its quotient overflows, or its requirement is not met");
    case kernels::Error::kTooLarge:
      if (call.opcode == kernels::Opcode::kVectorSpmv) {
        return Error(v1::REASON_LIMIT_EXCEEDED, "column x has more than 2^32 - 1 values");
      }
      return Error(v1::REASON_LIMIT_EXCEEDED,
                   "the structure would pass the most cells, nodes, keys or handles that one can "
                   "hold, or the most rows of one instruction");
    case kernels::Error::kOutOfMemory:
      if (!call.refusal.ok()) return call.refusal;
      // The machine does not even ask for so much.
      return Error(v1::REASON_OUT_OF_MEMORY, "out of memory: the result would have more than ",
                   kMostElements, " values");
    default:
      return stopper_.Why();
  }
}

}  // namespace hearth::server
