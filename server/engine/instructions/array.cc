// The host half of the instructions on versioned arrays.
#include "server/engine/instructions.h"

namespace hearth::server {
namespace {

using kernels::Opcode;

constexpr v1::StructureKind kArray = v1::STRUCTURE_KIND_ARRAY;

}  // namespace

absl::Status Issue(Execution& execution, const v1::ArrayCreate& /*op*/) {
  HEARTH_ASSIGN_OR_RETURN(auto structure,
                          execution.Create<MachineStructure>(kArray, kArray, v1::ElementType{}, 0));
  const auto array = execution.lease().AccessTo(std::move(structure));
  HEARTH_ASSIGN_OR_RETURN(const uint64_t empty,
                          execution.Ask(array, {.opcode = Opcode::kEsfaEmpty}));
  array->NoteHandlesIssued();
  execution.AddHandleResult(array);
  execution.AddMemberResult(array, empty);
  return absl::OkStatus();
}

absl::Status Issue(Execution& execution, const v1::ArrayEmpty& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto array, execution.Find(op.array(), kArray));
  return execution.Emit(array, {.opcode = Opcode::kEsfaEmpty, .outputs = {kHandleForEachRow}});
}

absl::Status Issue(Execution& execution, const v1::ArrayUpdate& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto array, execution.Find(op.array(), kArray));
  return execution.Emit(array, {.opcode = Opcode::kEsfaUpdate,
                                .operands = {{"versions", kU64, &op.versions()},
                                             {"indices", kU32, &op.indices()},
                                             {"values", kU64, &op.values()}},
                                .outputs = {kHandleForEachRow}});
}

absl::Status Issue(Execution& execution, const v1::ArrayLookup& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto array, execution.Find(op.array(), kArray));
  return execution.Emit(
      array, {.opcode = Opcode::kEsfaLookup,
              .operands = {{"versions", kU64, &op.versions()}, {"indices", kU32, &op.indices()}},
              .outputs = {{kU64}, {kU8}}});
}

absl::Status Issue(Execution& execution, const v1::ArrayDelete& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto array, execution.Find(op.array(), kArray));
  return execution.Emit(
      array, {.opcode = Opcode::kMemberRelease, .operands = {{"versions", kU64, &op.versions()}}});
}

absl::Status Issue(Execution&, const v1::ArrayRemove&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}
absl::Status Issue(Execution&, const v1::ArrayWrite&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}
absl::Status Issue(Execution&, const v1::ArrayDuplicate&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}
absl::Status Issue(Execution&, const v1::ArrayRetain&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}
absl::Status Issue(Execution&, const v1::ArraySize&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}
absl::Status Issue(Execution&, const v1::ArrayFirst&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}
absl::Status Issue(Execution&, const v1::ArrayLast&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}
absl::Status Issue(Execution&, const v1::ArrayNext&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}
absl::Status Issue(Execution&, const v1::ArrayPrevious&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}
absl::Status Issue(Execution&, const v1::ArrayRange&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}
absl::Status Issue(Execution&, const v1::ArrayFind&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}
absl::Status Issue(Execution&, const v1::ArrayDiff&) {
  return Error(v1::REASON_UNSUPPORTED, "not built");
}

}  // namespace hearth::server
