// The host half of the operations that select, group and order elements.
#include <algorithm>
#include <utility>

#include "kernels/vector/immediates.h"
#include "server/engine/instructions.h"
#include "server/engine/instructions/vector_operands.h"

namespace hearth::server {
namespace {

using kernels::Opcode;

constexpr uint32_t kMostWays = 1 << 24;

absl::Status CheckNoneIsBytes(const ColumnCall& call) {
  for (const CallOperand& operand : call.operands) HEARTH_RETURN_IF_ERROR(CheckNotBytes(operand));
  return absl::OkStatus();
}

// The machine takes all of a merge's columns whole, and does not compare their lengths.
absl::Status CheckPaired(Execution& execution, const CallOperand& keys, const CallOperand& values) {
  if (!LengthOf(*keys.value).exact || !LengthOf(*values.value).exact) {
    HEARTH_RETURN_IF_ERROR(execution.Flush());
  }
  if (keys.value->length == values.value->length) return absl::OkStatus();
  return Error(v1::REASON_UNEQUAL_LENGTHS, "column ", values.name, " has ", values.value->length,
               " rows, but column ", keys.name, " has ", keys.value->length);
}

}  // namespace

absl::Status Issue(Execution& execution, const v1::VectorCompact& op) {
  HEARTH_RETURN_IF_ERROR(execution.UseWorkbench());
  ColumnCall call{.opcode = Opcode::kVectorCompact};
  HEARTH_RETURN_IF_ERROR(AddColumn(execution, call, {"values", op.values()}));
  HEARTH_RETURN_IF_ERROR(AddColumn(execution, call, {"flags", op.flags()}, kU8));
  const Length rows = RowsOf(call);
  call.outputs.push_back({.type = call.operands.front().value->type,
                          .length = {rows.most, /*exact=*/false},
                          .takes_most = rows.exact});
  return execution.Emit(std::move(call));
}

absl::Status Issue(Execution& execution, const v1::VectorExpand& op) {
  HEARTH_RETURN_IF_ERROR(execution.UseWorkbench());
  ColumnCall call{.opcode = Opcode::kVectorExpand, .needs_scratch = true};
  HEARTH_RETURN_IF_ERROR(
      AddIntegers(execution, call, {"counts", op.counts(), Role::kRowsOrRepeat}));
  HEARTH_RETURN_IF_ERROR(AddColumn(execution, call, {"values", op.values(), Role::kRowsOrRepeat}));
  const Length length{kernels::vector::kMostLength, /*exact=*/false};
  call.outputs = {{call.operands.back().value->type, length}, {kU32, length}};
  return execution.Emit(std::move(call));
}

absl::Status Issue(Execution& execution, const v1::VectorSplit& op) {
  const uint64_t ways = op.way_count() == 0 ? 2 : op.way_count();
  if (ways > kMostWays) {
    return Error(v1::REASON_LIMIT_EXCEEDED, "way_count is ", ways, ", and a split has at most ",
                 kMostWays, " ways");
  }
  HEARTH_RETURN_IF_ERROR(execution.UseWorkbench());
  ColumnCall call{.opcode = Opcode::kVectorSplit, .immediates = {ways}, .needs_scratch = true};
  HEARTH_RETURN_IF_ERROR(AddIntegers(execution, call, {"ways", op.ways()}));
  HEARTH_RETURN_IF_ERROR(AddColumn(execution, call, {"values", op.values()}));
  HEARTH_RETURN_IF_ERROR(CheckNotBytes(call.operands.back()));
  call.outputs = {{call.operands.back().value->type, RowsOf(call)}, {kU64, {ways + 1}}};
  return execution.Emit(std::move(call));
}

absl::Status Issue(Execution& execution, const v1::VectorSort& op) {
  HEARTH_RETURN_IF_ERROR(execution.UseWorkbench());
  ColumnCall call{
      .opcode = Opcode::kVectorSort, .immediates = {op.descending()}, .needs_scratch = true};
  HEARTH_RETURN_IF_ERROR(AddColumn(execution, call, {"keys", op.keys()}));
  if (op.has_values()) HEARTH_RETURN_IF_ERROR(AddColumn(execution, call, {"values", op.values()}));
  HEARTH_RETURN_IF_ERROR(CheckNoneIsBytes(call));
  for (const CallOperand& operand : call.operands) {
    call.outputs.push_back({operand.value->type, RowsOf(call)});
  }
  return execution.Emit(std::move(call));
}

absl::Status Issue(Execution& execution, const v1::VectorMerge& op) {
  const bool paired = op.has_a_values();
  if (paired != op.has_b_values()) {
    return Error(v1::REASON_INVALID_ARGUMENT, "give both a_values and b_values, or neither");
  }
  HEARTH_RETURN_IF_ERROR(execution.UseWorkbench());
  ColumnCall call{
      .opcode = Opcode::kVectorMerge, .immediates = {op.descending()}, .needs_scratch = true};
  const NamedColumn a_keys{"a_keys", op.a_keys(), Role::kWhole};
  const NamedColumn b_keys{"b_keys", op.b_keys(), Role::kWhole};
  HEARTH_RETURN_IF_ERROR(AddAlike(execution, call, {a_keys, b_keys}).status());
  const auto& operands = call.operands;
  if (paired) {
    const NamedColumn a_values{"a_values", op.a_values(), Role::kWhole};
    const NamedColumn b_values{"b_values", op.b_values(), Role::kWhole};
    HEARTH_RETURN_IF_ERROR(AddAlike(execution, call, {a_values, b_values}).status());
    HEARTH_RETURN_IF_ERROR(CheckPaired(execution, operands[0], operands[2]));
    HEARTH_RETURN_IF_ERROR(CheckPaired(execution, operands[1], operands[3]));
  }
  HEARTH_RETURN_IF_ERROR(CheckNoneIsBytes(call));
  const Length a = LengthOf(*operands[0].value);
  const Length b = LengthOf(*operands[1].value);
  const Length length{std::min(a.most + b.most, kernels::vector::kMostLength), a.exact && b.exact};
  call.outputs.push_back({operands[0].value->type, length});
  if (paired) call.outputs.push_back({operands[2].value->type, length});
  return execution.Emit(std::move(call));
}

absl::Status Issue(Execution& execution, const v1::VectorSearch& op) {
  HEARTH_RETURN_IF_ERROR(execution.UseWorkbench());
  ColumnCall call{.opcode = Opcode::kVectorSearch,
                  .immediates = {op.descending(), op.after_equal()}};
  const NamedColumn sorted{"sorted", op.sorted(), Role::kWhole};
  const NamedColumn keys{"keys", op.keys()};
  HEARTH_RETURN_IF_ERROR(AddAlike(execution, call, {sorted, keys}).status());
  for (CallOperand& operand : call.operands) HEARTH_RETURN_IF_ERROR(WidenBytes(execution, operand));
  std::swap(call.operands[0], call.operands[1]);
  call.outputs.push_back({kU64, RowsOf(call)});
  return execution.Emit(std::move(call));
}

}  // namespace hearth::server
