// The host half of the instructions on loop nests. A call works on copies of its writable memories,
// so it can fail or be stopped at any moment.
#include "server/engine/nest.h"

#include <vector>

#include "nest/lower.h"
#include "server/engine/instructions.h"
#include "server/engine/instructions/nest_verdict.h"
#include "server/engine/instructions/vector_operands.h"
#include "server/engine/vector.h"

namespace hearth::server {
namespace {

// What a registered nest takes besides its steps, and each of a call's columns in a reply.
constexpr uint64_t kNestBytes = 256;
constexpr uint64_t kColumnFramingBytes = 48;
// An atomic program may be past stopping, and holds its structures meanwhile.
constexpr uint64_t kMostAtomicNanos = 10'000'000'000;

absl::Status WithReason(const absl::Status& status) {
  if (status.ok()) return status;
  const v1::Reason limit_or_argument =
      absl::IsResourceExhausted(status) ? v1::REASON_LIMIT_EXCEEDED : v1::REASON_INVALID_ARGUMENT;
  return Error(absl::IsOutOfRange(status) ? v1::REASON_OUT_OF_RANGE : limit_or_argument,
               status.message());
}

template <typename T>
absl::StatusOr<T> WithReason(absl::StatusOr<T> result) {
  if (!result.ok()) return WithReason(result.status());
  return result;
}

nest::Step DecodeStep(const v1::NestStep& step) {
  return {.operation = static_cast<nest::Operation>(step.operation()),
          .type = static_cast<nest::Type>(step.type()),
          .a = step.a(),
          .b = step.b(),
          .c = step.c(),
          .number = step.number(),
          // No step has a number near that which stands for none.
          .when = step.has_when() ? std::min(step.when(), nest::kNoStep - 1) : nest::kNoStep};
}

struct CallMemory {
  // Null for zeros.
  const Value* given = nullptr;
  v1::ElementType type = kU8;
  uint64_t length = 0;
  bool writable = false;
  // If it is given as a vector's slice: that vector, and where in it the slice starts.
  const Structure* vector = nullptr;
  uint64_t offset = 0;

  uint64_t bytes() const { return length * ElementBytes(type); }
  bool is_resident() const { return given != nullptr && given->on_device() && !given->exposed; }
  bool needs_copy() const { return length != 0 && (writable || !is_resident()); }
};

// A client cannot tell that two handles are of one vector, and so may miss that its arrays overlap.
absl::Status CheckApart(const std::vector<CallMemory>& memories) {
  for (size_t second = 0; second < memories.size(); ++second) {
    for (size_t first = 0; first < second; ++first) {
      const CallMemory& a = memories[first];
      const CallMemory& b = memories[second];
      if (a.vector == nullptr || a.vector != b.vector || !(a.writable || b.writable) ||
          std::max(a.offset, b.offset) >= std::min(a.offset + a.length, b.offset + b.length)) {
        continue;
      }
      return Error(v1::REASON_INVALID_ARGUMENT, "memories ", first, " and ", second,
                   " overlap in one vector, and one is stored to: give it by one handle, as one "
                   "memory");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<CallMemory>> FindMemories(Execution& execution, const v1::NestCall& op) {
  if (std::cmp_greater(op.memories_size(), nest::kMostMemories) ||
      std::cmp_greater(std::max(op.arrays_size(), op.parameters_size()), nest::kMostNumbered)) {
    return Error(v1::REASON_LIMIT_EXCEEDED, "a call of a nest has at most ", nest::kMostMemories,
                 " memories, ", nest::kMostNumbered, " arrays and as many parameters");
  }
  std::vector<CallMemory> memories;
  for (const v1::NestMemory& memory : op.memories()) {
    if (!memory.has_values()) {
      if (memory.zeros() > kMostElements) {
        return Error(v1::REASON_OUT_OF_RANGE, "a memory has at most 2^40 zeros");
      }
      memories.push_back({.length = memory.zeros(), .writable = memory.writable()});
      continue;
    }
    HEARTH_RETURN_IF_ERROR(CheckNotRepeated({"values", memory.values()}));
    HEARTH_ASSIGN_OR_RETURN(
        const Value* given,
        execution.Peek({"values", v1::ELEMENT_TYPE_UNSPECIFIED, &memory.values()}));
    memories.push_back({given, given->type, given->length, memory.writable()});
    if (!memory.values().has_vector()) continue;
    const v1::VectorSlice& slice = memory.values().vector();
    HEARTH_ASSIGN_OR_RETURN(const auto access,
                            execution.FindToRead(slice.vector(), v1::STRUCTURE_KIND_VECTOR));
    memories.back().vector = access->structure().get();
    memories.back().offset = slice.offset();
  }
  HEARTH_RETURN_IF_ERROR(CheckApart(memories));
  return memories;
}

absl::StatusOr<nest::Instance> Instantiate(const nest::Definition& definition,
                                           const v1::NestCall& op,
                                           std::span<const nest::MemoryShape> shapes) {
  const std::span<const uint64_t> parameters(op.parameters().data(), op.parameters_size());
  HEARTH_ASSIGN_OR_RETURN(nest::Instance instance,
                          WithReason(nest::Instance::Of(definition, parameters)));
  std::vector<nest::ArrayPlace> arrays;
  for (const v1::NestArray& array : op.arrays()) {
    arrays.push_back({array.memory(), array.start_bytes(), array.bytes(), array.first_offset()});
  }
  HEARTH_RETURN_IF_ERROR(WithReason(instance.Place(arrays, shapes)));
  return instance;
}

NestCopies CopiesOf(const std::vector<CallMemory>& memories, v1::Delivery delivery) {
  const bool returned = delivery != v1::DELIVERY_RESIDENT && delivery != v1::DELIVERY_DISCARD;
  NestCopies copies;
  for (const CallMemory& memory : memories) {
    if (!memory.needs_copy()) continue;
    const bool uploaded = memory.given != nullptr && !memory.is_resident();
    (uploaded ? copies.bus_bytes : copies.device_bytes) += memory.bytes();
    copies.bus_bytes += memory.writable && returned ? memory.bytes() : 0;
    copies.count += memory.writable && returned ? 2 : 1;
  }
  return copies;
}

// The memory as the nest is to use it.
absl::StatusOr<Value> BringToDevice(Execution& execution, const CallMemory& memory) {
  if (memory.length == 0) return Value{.type = memory.type};
  if (!memory.needs_copy()) return *memory.given;
  if (execution.waiter().Poll()) return execution.waiter().Why();
  Device& device = execution.services().device;
  HEARTH_ASSIGN_OR_RETURN(
      Value copy, AllocateValue(device.memory(), memory.type, memory.length, MemoryUse::kScratch));
  if (memory.given == nullptr) {
    device.Clear(copy.device_data(), copy.bytes(), execution.waiter());
  } else if (memory.given->on_device()) {
    device.Copy(copy.device_data(), memory.given->device_data(), copy.bytes(), execution.waiter());
  } else {
    device.Upload(copy.device_data(), memory.given->host_data(), execution.waiter());
  }
  return copy;
}

absl::Status RunPlan(Execution& execution, const nest::Instance& instance, const nest::Plan& plan,
                     const std::vector<CallMemory>& memories) {
  std::vector<Value> held;
  std::vector<nest::Window> windows;
  for (const CallMemory& memory : memories) {
    HEARTH_ASSIGN_OR_RETURN(Value value, BringToDevice(execution, memory));
    windows.push_back({value.on_device() ? value.device_data() : nullptr, value.bytes()});
    held.push_back(std::move(value));
  }
  HEARTH_ASSIGN_OR_RETURN(const nest::Bytecode code,
                          WithReason(nest::Lower(instance, plan, windows)));
  const std::span<const std::byte> bytes = std::as_bytes(std::span(code.commands));
  const Value* commands =
      execution.Hold({.type = kU8,
                      .length = bytes.size(),
                      .owned = {reinterpret_cast<const char*>(bytes.data()), bytes.size()}});
  const uint64_t results = instance.definition->results();
  HEARTH_RETURN_IF_ERROR(
      execution.Emit({.opcode = kernels::Opcode::kNestRun,
                      .operands = {{"steps", commands, kernels::Shape::kWhole}},
                      .outputs = {{kU64, {results}}},
                      .immediates = {results, code.most_lanes, code.longest_lane},
                      .needs_scratch = results != 0,
                      .lengthy = true}));
  HEARTH_RETURN_IF_ERROR(execution.Flush());
  for (size_t which = 0; which < memories.size(); ++which) {
    HEARTH_RETURN_IF_ERROR(execution.ReserveAndAddResult(
        memories[which].writable ? std::move(held[which]) : Value{.type = memories[which].type}));
  }
  execution.CountRows(instance.work);
  return absl::OkStatus();
}

}  // namespace

absl::Status Issue(Execution& execution, const v1::NestCreate& op) {
  HEARTH_RETURN_IF_ERROR(execution.Flush());
  std::vector<nest::Step> steps;
  steps.reserve(op.steps_size());
  for (const v1::NestStep& step : op.steps()) steps.push_back(DecodeStep(step));
  HEARTH_ASSIGN_OR_RETURN(nest::Definition definition,
                          WithReason(nest::Definition::Check(std::move(steps))));
  Charge charge(execution.services().host_memory);
  if (!charge.Add(kNestBytes + definition.size() * sizeof(nest::Step))) {
    return HostMemoryError(charge.budget());
  }
  HEARTH_RETURN_IF_ERROR(execution.ReserveHandle());
  execution.CountRows(definition.size());
  execution.AddHandleResult(execution.lease().AccessTo(
      std::make_shared<LoopNest>(std::move(definition), std::move(charge))));
  return absl::OkStatus();
}

absl::Status Issue(Execution& execution, const v1::NestCall& op) {
  HEARTH_RETURN_IF_ERROR(execution.FlushAndFree());
  HEARTH_ASSIGN_OR_RETURN(const auto access, execution.Find(op.nest(), v1::STRUCTURE_KIND_NEST));
  const auto& definition = static_cast<const LoopNest&>(*access->structure()).definition();
  HEARTH_ASSIGN_OR_RETURN(const std::vector<CallMemory> memories, FindMemories(execution, op));
  std::vector<nest::MemoryShape> shapes;
  shapes.reserve(memories.size());
  for (const CallMemory& memory : memories) shapes.push_back({memory.bytes(), memory.writable});
  HEARTH_ASSIGN_OR_RETURN(const nest::Instance instance, Instantiate(definition, op, shapes));
  HEARTH_ASSIGN_OR_RETURN(
      Judgement judgement,
      WithReason(Judge(instance, shapes, execution.services().device.traits(),
                       CopiesOf(memories, execution.delivery()), op.budget_nanos())));
  const bool runs = judgement.plan && !op.check_only();
  if (runs && execution.atomic() && judgement.verdict.estimated_nanos() > kMostAtomicNanos) {
    return Error(v1::REASON_LIMIT_EXCEEDED,
                 "in an atomic program a call of a nest may be estimated at 10 s at most");
  }
  HEARTH_RETURN_IF_ERROR(execution.SetVerdict(std::move(judgement.verdict),
                                              (memories.size() + 1) * kColumnFramingBytes));
  if (runs && judgement.plan) {
    return RunPlan(execution, instance, *judgement.plan, memories);
  }
  HEARTH_RETURN_IF_ERROR(execution.ReserveAndAddResult({.type = kU64}));
  for (const CallMemory& memory : memories) {
    HEARTH_RETURN_IF_ERROR(execution.ReserveAndAddResult({.type = memory.type}));
  }
  return absl::OkStatus();
}

}  // namespace hearth::server
