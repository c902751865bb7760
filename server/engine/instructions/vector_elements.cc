// The host half of the operations that make or move elements one by one.
#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "absl/strings/strip.h"
#include "kernels/vector/immediates.h"
#include "server/engine/instructions.h"
#include "server/engine/instructions/vector_operands.h"

namespace hearth::server {
namespace {

using kernels::Opcode;

static_assert(static_cast<int>(kernels::vector::Formula::kSquareRoot) == v1::FORMULA_SQUARE_ROOT);

// A whole number that every type holds.
const v1::Column& SmallNumber(bool one) {
  static const auto* const kColumns = [] {
    auto* columns = new std::array<v1::Column, 2>;
    for (const uint64_t number : {0, 1}) {
      (*columns)[number].mutable_unsigned_list()->add_values(number);
    }
    return columns;
  }();
  return (*kColumns)[one ? 1 : 0];
}

absl::Status CheckTypeGiven(v1::ElementType type) {
  if (type != kAnyType) return absl::OkStatus();
  return Error(v1::REASON_INVALID_ARGUMENT, "the result needs a type");
}

std::string FormulaName(v1::Formula formula) {
  return std::string(absl::StripPrefix(v1::Formula_Name(formula), "FORMULA_"));
}

absl::Status CheckFormula(v1::Formula formula, v1::ElementType type) {
  const bool for_integers = formula >= v1::FORMULA_REMAINDER && formula <= v1::FORMULA_SHIFT_RIGHT;
  if (IsFloat(type) ? !for_integers : formula != v1::FORMULA_SQUARE_ROOT) return absl::OkStatus();
  return Error(v1::REASON_WRONG_TYPE, FormulaName(formula), " is for ",
               for_integers ? "integers" : "F32 and F64", ", and the columns are ", TypeName(type));
}

absl::StatusOr<const Value*> PeekValues(Execution& execution, const v1::Column& values) {
  HEARTH_RETURN_IF_ERROR(CheckNotRepeated({"values", values}));
  return execution.Peek({"values", kAnyType, &values});
}

}  // namespace

absl::Status Issue(Execution& execution, const v1::VectorLength& op) {
  HEARTH_ASSIGN_OR_RETURN(const Value* values, PeekValues(execution, op.values()));
  if (!LengthOf(*values).exact) HEARTH_RETURN_IF_ERROR(execution.Flush());
  execution.CountRows(1);
  return execution.AddPart(Value::OfNumber(values->length), 0, 1);
}

absl::Status Issue(Execution& execution, const v1::VectorPart& op) {
  HEARTH_ASSIGN_OR_RETURN(const Value* values, PeekValues(execution, op.values()));
  if (values->pending) HEARTH_RETURN_IF_ERROR(execution.Flush());
  uint64_t offset = 0;
  if (op.has_offset()) {
    HEARTH_ASSIGN_OR_RETURN(offset, ReadCount(execution, "offset", op.offset()));
  }
  const uint64_t rest = values->length - std::min(offset, values->length);
  uint64_t length = rest;
  if (op.has_length()) {
    HEARTH_ASSIGN_OR_RETURN(length, ReadCount(execution, "length", op.length()));
  }
  if (offset > values->length || length > rest) {
    return Error(v1::REASON_OUT_OF_RANGE, length, " elements from offset ", offset,
                 " pass the end of a column of ", values->length);
  }
  execution.CountRows(length);
  return execution.AddPart(*values, offset, length);
}

absl::Status Issue(Execution& execution, const v1::VectorFill& op) {
  HEARTH_RETURN_IF_ERROR(execution.UseWorkbench());
  ColumnCall call{.opcode = Opcode::kVectorIota};
  HEARTH_ASSIGN_OR_RETURN(const Length length, AddLength(execution, call, op.length()));
  HEARTH_RETURN_IF_ERROR(AddColumn(execution, call, {"value", op.value(), Role::kOne}, op.type()));
  call.outputs.push_back({call.operands.back().value->type, length});
  return execution.Emit(std::move(call));
}

absl::Status Issue(Execution& execution, const v1::VectorIota& op) {
  HEARTH_RETURN_IF_ERROR(execution.UseWorkbench());
  ColumnCall call{.opcode = Opcode::kVectorIota};
  HEARTH_ASSIGN_OR_RETURN(const Length length, AddLength(execution, call, op.length()));
  const NamedColumn start{"start", op.has_start() ? op.start() : SmallNumber(false), Role::kOne};
  const NamedColumn step{"step", op.has_step() ? op.step() : SmallNumber(true), Role::kOne};
  HEARTH_ASSIGN_OR_RETURN(const auto type, AddAlike(execution, call, {start, step}, op.type()));
  call.outputs.push_back({type, length});
  return execution.Emit(std::move(call));
}

absl::Status Issue(Execution& execution, const v1::VectorRandom& op) {
  HEARTH_RETURN_IF_ERROR(CheckTypeGiven(op.type()));
  HEARTH_RETURN_IF_ERROR(execution.UseWorkbench());
  ColumnCall call{.opcode = Opcode::kVectorRandom,
                  .immediates = {static_cast<uint64_t>(op.type()), op.seed()}};
  HEARTH_ASSIGN_OR_RETURN(const Length length, AddLength(execution, call, op.length()));
  const v1::Column& stream = op.has_stream() ? op.stream() : SmallNumber(false);
  const v1::Column& first_block = op.has_first_block() ? op.first_block() : SmallNumber(false);
  HEARTH_RETURN_IF_ERROR(AddIntegers(execution, call, {"stream", stream, Role::kOne}));
  HEARTH_RETURN_IF_ERROR(AddIntegers(execution, call, {"first_block", first_block, Role::kOne}));
  call.outputs.push_back({op.type(), length});
  return execution.Emit(std::move(call));
}

absl::Status Issue(Execution& execution, const v1::VectorCast& op) {
  HEARTH_RETURN_IF_ERROR(CheckTypeGiven(op.type()));
  HEARTH_RETURN_IF_ERROR(execution.UseWorkbench());
  ColumnCall call{.opcode = Opcode::kVectorCast, .immediates = {static_cast<uint64_t>(op.type())}};
  HEARTH_RETURN_IF_ERROR(AddColumn(execution, call, {"values", op.values()}));
  call.outputs.push_back({op.type(), RowsOf(call)});
  return execution.Emit(std::move(call));
}

absl::Status Issue(Execution& execution, const v1::VectorCompute& op) {
  const v1::Formula formula = op.formula();
  if (formula == v1::FORMULA_UNSPECIFIED) {
    return Error(v1::REASON_INVALID_ARGUMENT, "no formula is given");
  }
  const bool unary = formula >= v1::FORMULA_NEGATE;
  if (unary && op.has_b()) {
    return Error(v1::REASON_INVALID_ARGUMENT, FormulaName(formula), " takes no column b");
  }
  HEARTH_RETURN_IF_ERROR(execution.UseWorkbench());
  ColumnCall call{.opcode = Opcode::kVectorCompute, .immediates = {static_cast<uint64_t>(formula)}};
  const NamedColumn a{"a", op.a(), Role::kRowsOrRepeat};
  const NamedColumn b{"b", op.b(), Role::kRowsOrRepeat};
  HEARTH_ASSIGN_OR_RETURN(
      const auto type, unary ? AddAlike(execution, call, {a}) : AddAlike(execution, call, {a, b}));
  HEARTH_RETURN_IF_ERROR(CheckFormula(formula, type));
  call.outputs.push_back({formula >= v1::FORMULA_EQUAL && !unary ? kU8 : type, RowsOf(call)});
  return execution.Emit(std::move(call));
}

absl::Status Issue(Execution& execution, const v1::VectorChoose& op) {
  HEARTH_RETURN_IF_ERROR(execution.UseWorkbench());
  ColumnCall call{.opcode = Opcode::kVectorChoose};
  HEARTH_RETURN_IF_ERROR(
      AddColumn(execution, call, {"flags", op.flags(), Role::kRowsOrRepeat}, kU8));
  const NamedColumn if_true{"if_true", op.if_true(), Role::kRowsOrRepeat};
  const NamedColumn if_false{"if_false", op.if_false(), Role::kRowsOrRepeat};
  HEARTH_ASSIGN_OR_RETURN(const auto type, AddAlike(execution, call, {if_true, if_false}));
  call.outputs.push_back({type, RowsOf(call)});
  return execution.Emit(std::move(call));
}

absl::Status Issue(Execution& execution, const v1::VectorGather& op) {
  HEARTH_RETURN_IF_ERROR(execution.UseWorkbench());
  ColumnCall call{.opcode = Opcode::kVectorGather};
  HEARTH_RETURN_IF_ERROR(AddIntegers(execution, call, {"indices", op.indices()}));
  HEARTH_RETURN_IF_ERROR(AddColumn(execution, call, {"source", op.source(), Role::kWhole}));
  call.outputs.push_back({call.operands.back().value->type, RowsOf(call)});
  return execution.Emit(std::move(call));
}

absl::Status Issue(Execution& execution, const v1::VectorScatter& op) {
  HEARTH_RETURN_IF_ERROR(execution.UseWorkbench());
  ColumnCall call{.opcode = Opcode::kVectorScatter, .needs_scratch = true};
  HEARTH_RETURN_IF_ERROR(AddIntegers(execution, call, {"indices", op.indices()}));
  const NamedColumn base{"base", op.base(), Role::kWhole};
  const NamedColumn values{"values", op.values(), Role::kRowsOrRepeat};
  HEARTH_ASSIGN_OR_RETURN(const auto type, AddAlike(execution, call, {base, values}));
  call.outputs.push_back({type, LengthOf(*call.operands[1].value)});
  std::swap(call.operands[1], call.operands[2]);
  return execution.Emit(std::move(call));
}

}  // namespace hearth::server
