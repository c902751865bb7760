// How operations on columns gather into runs on the program's workbench, and get their memory.
//
// They change nothing, so unlike other instructions they take their room in the reply after they
// have run, when their lengths are known.
#include <algorithm>
#include <array>
#include <utility>

#include "server/engine/execution.h"

namespace hearth::server {
namespace {

// An output that is not returned travels in the job only up to this size, since the whole image
// crosses the bus both ways. The host can then read a condition or a length at no cost.
constexpr uint64_t kFewValuesBytes = 64;

// The elements that an output has room for at the start. It asks if it needs more.
uint64_t FirstCapacity(const ColumnOutput& output, bool resident) {
  const uint64_t element_bytes = ElementBytes(output.type);
  if (output.length.exact || output.takes_most ||
      output.length.most * element_bytes <= kPreparedBytes) {
    return output.length.most;
  }
  return resident ? 0 : Workbench::kSmallBytes / element_bytes;
}

}  // namespace

absl::Status Execution::FlushAndFree() {
  HEARTH_RETURN_IF_ERROR(Flush());
  for (; operands_spent_ < steps_.back().first_operand; ++operands_spent_) operands_.pop_front();
  FreeColumnsSpentBefore(steps_.size() - 1);
  return absl::OkStatus();
}

absl::Status Execution::UseWorkbench() {
  const bool fits =
      run_target_ == nullptr && !workbench_.full() && run_.image_bytes + kLeastRoom <= kImageRoom;
  return fits ? absl::OkStatus() : FlushAndFree();
}

absl::Status Execution::Emit(ColumnCall&& spec) {
  HEARTH_RETURN_IF_ERROR(UseWorkbench());
  const bool resident = !spec.internal && delivery() == v1::DELIVERY_RESIDENT;
  const bool returned = !spec.internal && !resident && delivery() != v1::DELIVERY_DISCARD;

  // Memory comes first, since finding it may send the run on its way.
  std::array<Value, ColumnCall::kMostOutputs> values;
  std::array<uint64_t, ColumnCall::kMostOutputs> capacities{};
  uint64_t added_bytes = sizeof(kernels::Instruction);
  for (size_t which = 0; which < spec.outputs.size(); ++which) {
    const ColumnOutput& output = spec.outputs[which];
    Value& value = values[which];
    value.type = output.type;
    value.length = output.length.most;
    value.exact = output.length.exact;
    const uint64_t capacity = capacities[which] = FirstCapacity(output, resident);
    const uint64_t bytes = capacity * ElementBytes(value.type);
    if (resident) HEARTH_RETURN_IF_ERROR(ReserveHandle());
    if (bytes == 0 || (!resident && (returned || bytes <= kFewValuesBytes) &&
                       FitsInline(bytes, run_.image_bytes + added_bytes))) {
      added_bytes += ImageBytes(bytes);
    } else if ((resident || !workbench_.Overwrite(value, capacity)) &&
               !workbench_.Allocate(value, capacity, resident).ok()) {
      HEARTH_RETURN_IF_ERROR(FlushAndFree());
      // The most may be far more than it needs, so an output of unknown length can still ask.
      const absl::Status allocated = workbench_.Allocate(value, capacity, resident);
      if (!allocated.ok() && value.exact) return allocated;
      if (!allocated.ok()) capacities[which] = 0;
    }
  }

  uint64_t image_bytes = run_.image_bytes + added_bytes;
  bool lengthy = spec.lengthy;
  for (CallOperand& operand : spec.operands) {
    HEARTH_RETURN_IF_ERROR(AddOperand(operand, image_bytes));
    lengthy |= operand.value->length > kInlineBytes;
  }

  const auto place = static_cast<uint16_t>(run_.calls.size());
  constexpr size_t kUsualCalls = 32;
  if (place == 0) run_.calls.reserve(std::min(kUsualCalls, steps_.capacity()));
  Call& call = run_.calls.emplace_back();
  call.opcode = spec.opcode;
  call.operands = std::move(spec.operands);
  call.immediates = spec.immediates;
  call.instruction = static_cast<uint32_t>(steps_.size() - 1);
  ResultRoom* const room = returned ? steps_.back().room.get() : nullptr;
  for (size_t which = 0; which < spec.outputs.size(); ++which) {
    Value& value = spec.internal ? operands_.emplace_back(std::move(values[which]))
                                 : NewColumn(std::move(values[which]));
    value.pending = true;
    value.call = place;
    value.output = static_cast<uint8_t>(which);
    const bool in_reply = returned && (room == nullptr || !room->Place(which, value));
    call.outputs.push_back({.value = &value,
                            .capacity = capacities[which],
                            .internal = spec.internal,
                            .resident = resident,
                            .later_bytes_each = in_reply ? ReplyBytesEach(value) : 0});
    lengthy |= value.length > kInlineBytes;
  }
  workbench_.Add(spec);
  run_.image_bytes = image_bytes;
  run_.lengthy |= lengthy;
  return absl::OkStatus();
}

absl::Status Execution::SettleOutputs(const Call& call) {
  for (const CallOutput& output : call.outputs) {
    Value& value = *output.value;
    HEARTH_RETURN_IF_ERROR(reply_room_.Reserve(value.length, output.later_bytes_each));
    if (value.length != output.capacity && !workbench_.WasRecycled(value)) {
      workbench_.Fit(value, output.resident, stopper_);
    }
  }
  return absl::OkStatus();
}

absl::Status Execution::AddPart(const Value& whole, uint64_t offset, uint64_t length) {
  const bool resident = delivery() == v1::DELIVERY_RESIDENT;
  Value part{.type = whole.type, .length = length};
  const uint64_t first_byte = offset * ElementBytes(part.type);
  if (length == 0) return ReserveAndAddResult(std::move(part));

  if (!whole.on_device()) {
    const std::span<const std::byte> bytes = whole.host_data().subspan(first_byte, part.bytes());
    if (resident || bytes.size() > kInlineBytes) {
      HEARTH_RETURN_IF_ERROR(workbench_.Allocate(part, length, resident));
      services_.device.Upload(part.device_data(), bytes, stopper_);
    } else {
      part.owned.assign(reinterpret_cast<const char*>(bytes.data()), bytes.size());
      if (delivery() == v1::DELIVERY_DISCARD) unpaid_bytes_ += bytes.size();
    }
  } else if (whole.exposed) {
    HEARTH_RETURN_IF_ERROR(workbench_.Allocate(part, length, resident));
    services_.device.Copy(part.device_data(), whole.device_data() + first_byte, part.bytes(),
                          stopper_);
  } else {
    part.block = whole.block;
    part.offset = whole.offset + first_byte;
    // A small vector is not to keep a slab or a large column alive.
    if (resident && part.bytes() <= Workbench::kSmallBytes) workbench_.Fit(part, true, stopper_);
  }
  return ReserveAndAddResult(std::move(part));
}

}  // namespace hearth::server
