// The host half of the instructions on versioned arrays.
#include "server/engine/instructions.h"

namespace hearth::server {
namespace {

using kernels::Opcode;

constexpr v1::StructureKind kArray = v1::STRUCTURE_KIND_ARRAY;
constexpr uint32_t kLowestIndex = 0;
constexpr uint32_t kHighestIndex = UINT32_MAX;

const OutputSpec kListedIndices{.type = kU32, .most = kMostElements};
const OutputSpec kListedValues{.type = kU64, .most = kMostElements};

// The same value in every row.
OperandSpec Repeated(Execution& execution, const char* name, Value value) {
  const Value* held = execution.Hold(std::move(value));
  return {name, held->type, nullptr, held, kernels::Shape::kRepeat};
}

// A column that the client may leave out.
OperandSpec Optional(Execution& execution, const char* name, bool given, const v1::Column& column,
                     Value otherwise) {
  if (given) return {name, otherwise.type, &column};
  return Repeated(execution, name, std::move(otherwise));
}

template <typename Op>
absl::Status EmitUpdate(Execution& execution, const Op& op, const OperandSpec& values,
                        bool removes) {
  HEARTH_ASSIGN_OR_RETURN(const auto array, execution.Find(op.array(), kArray));
  return execution.Emit(array, {.opcode = Opcode::kEsfaUpdate,
                                .operands = {{"versions", kU64, &op.versions()},
                                             {"indices", kU32, &op.indices()},
                                             values,
                                             Optional(execution, "follows", op.has_follows(),
                                                      op.follows(), Value::OfNumber(uint32_t{0}))},
                                .outputs = {kHandleForEachRow},
                                .immediates = {removes ? 1U : 0U}});
}

struct Seek {
  bool backward;
  bool inclusive;
};

template <typename Op>
absl::Status EmitSeek(Execution& execution, const Op& op, const OperandSpec& indices, Seek seek) {
  HEARTH_ASSIGN_OR_RETURN(const auto array, execution.Find(op.array(), kArray));
  return execution.Emit(array, {.opcode = Opcode::kEsfaSeek,
                                .operands = {{"versions", kU64, &op.versions()}, indices},
                                .outputs = {{kU32}, {kU64}, {kU8}},
                                .immediates = {seek.backward ? 1U : 0U, seek.inclusive ? 1U : 0U},
                                .lengthy = true,
                                .in_place = true});
}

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
  return EmitUpdate(execution, op, {"values", kU64, &op.values()}, /*removes=*/false);
}

absl::Status Issue(Execution& execution, const v1::ArrayRemove& op) {
  return EmitUpdate(execution, op, Repeated(execution, "values", Value::OfNumber(uint64_t{0})),
                    /*removes=*/true);
}

absl::Status Issue(Execution& execution, const v1::ArrayWrite& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto array, execution.Find(op.array(), kArray));
  const Value one{.type = kU8, .length = 1, .owned = std::string(1, 1)};
  return execution.Emit(
      array, {.opcode = Opcode::kEsfaWrite,
              .operands = {{"version", kU64, &op.version(), nullptr, kernels::Shape::kRepeat},
                           {"indices", kU32, &op.indices()},
                           {"values", kU64, &op.values()},
                           Optional(execution, "present", op.has_present(), op.present(), one)},
              .outputs = {{.type = kU64, .most = 1, .handles = true}}});
}

absl::Status Issue(Execution& execution, const v1::ArrayLookup& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto array, execution.Find(op.array(), kArray));
  return execution.Emit(
      array, {.opcode = Opcode::kEsfaLookup,
              .operands = {{"versions", kU64, &op.versions()}, {"indices", kU32, &op.indices()}},
              .outputs = {{kU64}, {kU8}},
              .in_place = true});
}

absl::Status Issue(Execution& execution, const v1::ArrayDelete& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto array, execution.Find(op.array(), kArray));
  return execution.Emit(
      array, {.opcode = Opcode::kMemberRelease, .operands = {{"versions", kU64, &op.versions()}}});
}

absl::Status Issue(Execution& execution, const v1::ArrayDuplicate& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto array, execution.Find(op.array(), kArray));
  return execution.Emit(array, {.opcode = Opcode::kMemberCopy,
                                .operands = {{"versions", kU64, &op.versions()}},
                                .outputs = {kHandleForEachRow},
                                .immediates = {array->owner()}});
}

absl::Status Issue(Execution& execution, const v1::ArrayRetain& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto array, execution.Find(op.array(), kArray));
  return execution.Emit(
      array, {.opcode = Opcode::kMemberRetain, .operands = {{"versions", kU64, &op.versions()}}});
}

absl::Status Issue(Execution& execution, const v1::ArraySize& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto array, execution.Find(op.array(), kArray));
  return execution.Emit(array, {.opcode = Opcode::kEsfaSize,
                                .operands = {{"versions", kU64, &op.versions()}},
                                .outputs = {{kU64}},
                                .lengthy = true,
                                .in_place = true});
}

absl::Status Issue(Execution& execution, const v1::ArrayFirst& op) {
  return EmitSeek(execution, op, Repeated(execution, "indices", Value::OfNumber(kLowestIndex)),
                  {.backward = false, .inclusive = true});
}

absl::Status Issue(Execution& execution, const v1::ArrayLast& op) {
  return EmitSeek(execution, op, Repeated(execution, "indices", Value::OfNumber(kHighestIndex)),
                  {.backward = true, .inclusive = true});
}

absl::Status Issue(Execution& execution, const v1::ArrayNext& op) {
  return EmitSeek(execution, op, {"indices", kU32, &op.indices()},
                  {.backward = false, .inclusive = false});
}

absl::Status Issue(Execution& execution, const v1::ArrayPrevious& op) {
  return EmitSeek(execution, op, {"indices", kU32, &op.indices()},
                  {.backward = true, .inclusive = false});
}

absl::Status Issue(Execution& execution, const v1::ArrayRange& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto array, execution.Find(op.array(), kArray));
  return execution.Emit(array, {.opcode = Opcode::kEsfaRange,
                                .operands = {{"versions", kU64, &op.versions()},
                                             Optional(execution, "first", op.has_first(),
                                                      op.first(), Value::OfNumber(kLowestIndex)),
                                             Optional(execution, "last", op.has_last(), op.last(),
                                                      Value::OfNumber(kHighestIndex))},
                                .outputs = {{kU64}, kListedIndices, kListedValues},
                                .immediates = {op.has_limit() ? op.limit() : UINT64_MAX},
                                .in_place = true});
}

absl::Status Issue(Execution& execution, const v1::ArrayFind& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto array, execution.Find(op.array(), kArray));
  return execution.Emit(
      array, {.opcode = Opcode::kEsfaFind,
              .operands = {{"versions", kU64, &op.versions()}, {"values", kU64, &op.values()}},
              .outputs = {{kU64}, kListedIndices}});
}

absl::Status Issue(Execution& execution, const v1::ArrayDiff& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto array, execution.Find(op.array(), kArray));
  return execution.Emit(array,
                        {.opcode = Opcode::kEsfaDiff,
                         .operands = {{"before", kU64, &op.before()}, {"after", kU64, &op.after()}},
                         .outputs = {{kU64}, kListedIndices, kListedValues, {kU8, kMostElements}},
                         .in_place = true});
}

}  // namespace hearth::server
