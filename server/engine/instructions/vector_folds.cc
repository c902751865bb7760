// The host half of the reductions and scans, and of the matrix operations.
#include <algorithm>
#include <utility>

#include "kernels/vector/immediates.h"
#include "server/engine/instructions.h"
#include "server/engine/instructions/vector_operands.h"

namespace hearth::server {
namespace {

using kernels::Opcode;
using kernels::vector::Segmenting;

static_assert(static_cast<int>(kernels::vector::Folding::kOr) == v1::FOLD_OR);

absl::Status CheckNotZero(const char* name, uint64_t number) {
  if (number != 0) return absl::OkStatus();
  return Error(v1::REASON_INVALID_ARGUMENT, name, " must be at least 1");
}

Length RowsWithin(Length values, uint64_t row_length) {
  return {values.most / row_length, values.exact};
}

Length SegmentsBetween(const Value& offsets) {
  const Length length = LengthOf(offsets);
  return {length.most - std::min<uint64_t>(length.most, 1), length.exact};
}

// Adds the first operand of a fold, and returns the type that it has there.
absl::StatusOr<v1::ElementType> AddWidened(Execution& execution, ColumnCall& call,
                                           const v1::Column& values) {
  HEARTH_RETURN_IF_ERROR(execution.UseWorkbench());
  HEARTH_RETURN_IF_ERROR(AddColumn(execution, call, {"values", values}));
  HEARTH_RETURN_IF_ERROR(WidenBytes(execution, call.operands.front()));
  return call.operands.front().value->type;
}

// Gives a Reduce or a Scan its operands and the immediates that they share, and returns its type.
template <typename Op>
absl::StatusOr<v1::ElementType> AddFold(Execution& execution, ColumnCall& call, const Op& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto type, AddWidened(execution, call, op.values()));
  const v1::Fold fold = op.fold() == v1::FOLD_UNSPECIFIED ? v1::FOLD_SUM : op.fold();
  if (fold >= v1::FOLD_AND) HEARTH_RETURN_IF_ERROR(CheckInteger("values", type));

  const v1::Segments& segments = op.segments();
  Segmenting segmenting = Segmenting::kNone;
  if (segments.has_heads()) {
    segmenting = Segmenting::kHeads;
    HEARTH_RETURN_IF_ERROR(AddColumn(execution, call, {"heads", segments.heads()}, kU8));
  } else if (segments.has_offsets()) {
    segmenting = Segmenting::kOffsets;
    HEARTH_RETURN_IF_ERROR(
        AddIntegers(execution, call, {"offsets", segments.offsets(), Role::kWhole}));
  } else if (segments.has_row_length()) {
    segmenting = Segmenting::kRows;
    HEARTH_RETURN_IF_ERROR(CheckNotZero("row_length", segments.row_length()));
  }
  call.immediates = {static_cast<uint64_t>(fold), static_cast<uint64_t>(segmenting),
                     segments.row_length()};
  call.needs_scratch = segmenting != Segmenting::kNone;
  return type;
}

}  // namespace

absl::Status Issue(Execution& execution, const v1::VectorReduce& op) {
  ColumnCall call{.opcode = Opcode::kVectorReduce};
  HEARTH_ASSIGN_OR_RETURN(const auto type, AddFold(execution, call, op));
  const v1::Segments& segments = op.segments();
  Length length{1};
  if (segments.has_heads()) length = {RowsOf(call).most, /*exact=*/false};
  if (segments.has_offsets()) length = SegmentsBetween(*call.operands.back().value);
  if (segments.has_row_length()) length = RowsWithin(RowsOf(call), segments.row_length());
  call.outputs.push_back({type, length});
  return execution.Emit(std::move(call));
}

absl::Status Issue(Execution& execution, const v1::VectorScan& op) {
  ColumnCall call{.opcode = Opcode::kVectorScan};
  HEARTH_ASSIGN_OR_RETURN(const auto type, AddFold(execution, call, op));
  call.immediates[3] = (op.exclusive() ? kernels::vector::kExclusive : 0) |
                       (op.backward() ? kernels::vector::kBackward : 0);
  if (op.segments().has_heads()) call.needs_scratch = false;
  call.outputs.push_back({type, RowsOf(call)});
  return execution.Emit(std::move(call));
}

absl::Status Issue(Execution& execution, const v1::VectorSummedArea& op) {
  HEARTH_RETURN_IF_ERROR(CheckNotZero("row_length", op.row_length()));
  ColumnCall call{
      .opcode = Opcode::kVectorArea, .immediates = {op.row_length()}, .needs_scratch = true};
  HEARTH_ASSIGN_OR_RETURN(const auto type, AddWidened(execution, call, op.values()));
  call.outputs.push_back({type, RowsOf(call)});
  return execution.Emit(std::move(call));
}

absl::Status Issue(Execution& execution, const v1::VectorSpmv& op) {
  HEARTH_RETURN_IF_ERROR(execution.UseWorkbench());
  ColumnCall call{.opcode = Opcode::kVectorSpmv, .needs_scratch = true};
  HEARTH_RETURN_IF_ERROR(AddIntegers(execution, call, {"columns", op.columns()}));
  const NamedColumn values{"values", op.values()};
  const NamedColumn x{"x", op.x(), Role::kWhole};
  HEARTH_ASSIGN_OR_RETURN(const auto type, AddAlike(execution, call, {values, x}));
  HEARTH_RETURN_IF_ERROR(AddIntegers(execution, call, {"offsets", op.offsets(), Role::kWhole}));
  for (const CallOperand& operand : call.operands) HEARTH_RETURN_IF_ERROR(CheckNotBytes(operand));
  call.outputs.push_back({type, SegmentsBetween(*call.operands.back().value)});
  std::swap(call.operands[2], call.operands[3]);
  return execution.Emit(std::move(call));
}

absl::Status Issue(Execution& execution, const v1::VectorTridiagonal& op) {
  HEARTH_RETURN_IF_ERROR(CheckNotZero("size", op.size()));
  HEARTH_RETURN_IF_ERROR(execution.UseWorkbench());
  ColumnCall call{.opcode = Opcode::kVectorSolve, .immediates = {op.size()}, .needs_scratch = true};
  const NamedColumn lower{"lower", op.lower(), Role::kRowsOrRepeat};
  const NamedColumn diagonal{"diagonal", op.diagonal(), Role::kRowsOrRepeat};
  const NamedColumn upper{"upper", op.upper(), Role::kRowsOrRepeat};
  const NamedColumn right{"right", op.right()};
  HEARTH_ASSIGN_OR_RETURN(const auto type,
                          AddAlike(execution, call, {lower, diagonal, upper, right}));
  if (!IsFloat(type)) {
    return Error(v1::REASON_WRONG_TYPE, "the columns are ", TypeName(type),
                 ", but must be F32 or F64");
  }
  call.outputs = {{type, RowsOf(call)}, {kU8, RowsWithin(RowsOf(call), op.size())}};
  return execution.Emit(std::move(call));
}

}  // namespace hearth::server
