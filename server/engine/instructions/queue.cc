// The host half of the instructions on priority queues.
#include "server/engine/instructions.h"
#include "server/engine/key_type.h"

namespace hearth::server {
namespace {

using kernels::KeyType;
using kernels::Opcode;

constexpr v1::StructureKind kQueue = v1::STRUCTURE_KIND_QUEUE;

v1::ElementType PayloadType(v1::ElementType key_type) {
  return ElementBytes(key_type) == sizeof(uint64_t) ? kU64 : kU32;
}

absl::Status IssueLeast(Execution& execution, Opcode opcode, const v1::StructureRef& ref,
                        uint64_t count) {
  HEARTH_ASSIGN_OR_RETURN(const auto queue, execution.Find(ref, kQueue));
  const v1::ElementType key_type = queue->structure()->element_type();
  return execution.Emit(queue, {.opcode = opcode,
                                .outputs = {{key_type, count}, {PayloadType(key_type), count}},
                                .immediates = {count}});
}

}  // namespace

absl::Status Issue(Execution& execution, const v1::QueueCreate& op) {
  const v1::ElementType type = op.key_type() == v1::ELEMENT_TYPE_UNSPECIFIED ? kU64 : op.key_type();
  HEARTH_ASSIGN_OR_RETURN(const KeyType key_type, ToKeyType(type));
  HEARTH_ASSIGN_OR_RETURN(auto queue, execution.Create<MachineStructure>(
                                          kQueue, kQueue, type, static_cast<uint64_t>(key_type)));
  execution.AddHandleResult(execution.lease().AccessTo(std::move(queue)));
  return absl::OkStatus();
}

absl::Status Issue(Execution& execution, const v1::QueueInsert& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto queue, execution.Find(op.queue(), kQueue));
  const v1::ElementType key_type = queue->structure()->element_type();
  OperandSpec payloads{"payloads", PayloadType(key_type), &op.payloads()};
  if (!op.has_payloads()) {
    payloads.value = execution.Hold(
        {.type = payloads.type, .length = 1, .owned = std::string(ElementBytes(payloads.type), 0)});
    payloads.shape = kernels::Shape::kRepeat;
  }
  return execution.Emit(queue, {.opcode = Opcode::kHeapInsert,
                                .operands = {{"keys", key_type, &op.keys()}, payloads},
                                .outputs = {kOneNumber}});
}

absl::Status Issue(Execution& execution, const v1::QueueDeleteMin& op) {
  return IssueLeast(execution, Opcode::kHeapDeleteMin, op.queue(), op.count());
}

absl::Status Issue(Execution& execution, const v1::QueuePeek& op) {
  return IssueLeast(execution, Opcode::kHeapPeek, op.queue(), op.count());
}

absl::Status Issue(Execution& execution, const v1::QueueSize& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto queue, execution.Find(op.queue(), kQueue));
  return execution.Emit(queue, {.opcode = Opcode::kHeapSize, .outputs = {kOneNumber}});
}

absl::Status Issue(Execution&, const v1::QueueAcknowledge&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}
absl::Status Issue(Execution&, const v1::QueueReturn&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}
absl::Status Issue(Execution&, const v1::QueueDiscard&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}
absl::Status Issue(Execution&, const v1::QueueMerge&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}

}  // namespace hearth::server
