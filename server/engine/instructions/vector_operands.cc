#include "server/engine/instructions/vector_operands.h"

#include <algorithm>

#include "kernels/vector/immediates.h"

namespace hearth::server {
namespace {

bool IsNumberList(const v1::Column& column) {
  return column.has_unsigned_list() || column.has_signed_list() || column.has_double_list();
}

// A list of doubles serves if they are whole, since JSON does not tell the two apart.
v1::ElementType IntegerTypeFor(const v1::Column& column) {
  return column.has_double_list() ? v1::ELEMENT_TYPE_I64 : kAnyType;
}

absl::StatusOr<CallOperand> ReadInRole(Execution& execution, const NamedColumn& column,
                                       v1::ElementType type) {
  kernels::Shape shape = kernels::Shape::kRows;
  if (column.role == Role::kOne || (column.role == Role::kRowsOrRepeat && column.column.repeat())) {
    shape = kernels::Shape::kRepeat;
  } else {
    HEARTH_RETURN_IF_ERROR(CheckNotRepeated(column));
    if (column.role == Role::kWhole) shape = kernels::Shape::kWhole;
  }
  HEARTH_ASSIGN_OR_RETURN(const Value* value, execution.Read({column.name, type, &column.column}));
  return CallOperand{column.name, value, shape};
}

// Of an integer column that is not pending.
absl::StatusOr<uint64_t> CountIn(Execution& execution, const char* name, const Value& column) {
  if (column.length != 1) {
    return Error(v1::REASON_UNEQUAL_LENGTHS, "column ", name, " has ", column.length,
                 " rows, but must have one");
  }
  const Value value = execution.Fetch(column);
  if (value.type == kU8) return value.number<uint8_t>(0);
  if (value.type == kU32) return value.number<uint32_t>(0);
  if (value.type == kU64) return value.number(0);
  const int64_t count =
      value.type == v1::ELEMENT_TYPE_I32 ? value.number<int32_t>(0) : value.number<int64_t>(0);
  if (count >= 0) return count;
  return Error(v1::REASON_OUT_OF_RANGE, "column ", name, " is ", count, ", which is negative");
}

}  // namespace

absl::Status CheckNotRepeated(const NamedColumn& column) {
  if (!column.column.repeat()) return absl::OkStatus();
  return Error(v1::REASON_INVALID_ARGUMENT, "column ", column.name,
               " cannot repeat: vector_fill makes a column of one value");
}

absl::Status CheckNotBytes(const CallOperand& operand) {
  if (operand.value->type != kU8) return absl::OkStatus();
  return Error(v1::REASON_WRONG_TYPE, "column ", operand.name,
               " cannot be U8: vector_cast gives it a wider type");
}

absl::Status CheckInteger(const char* name, v1::ElementType type) {
  if (!IsFloat(type)) return absl::OkStatus();
  return Error(v1::REASON_WRONG_TYPE, "column ", name, ": it is ", TypeName(type),
               ", but must be of integers");
}

absl::Status AddColumn(Execution& execution, ColumnCall& call, const NamedColumn& column,
                       v1::ElementType type) {
  HEARTH_ASSIGN_OR_RETURN(const CallOperand operand, ReadInRole(execution, column, type));
  call.operands.push_back(operand);
  return absl::OkStatus();
}

absl::Status AddIntegers(Execution& execution, ColumnCall& call, const NamedColumn& column) {
  HEARTH_RETURN_IF_ERROR(AddColumn(execution, call, column, IntegerTypeFor(column.column)));
  return CheckInteger(column.name, call.operands.back().value->type);
}

absl::StatusOr<v1::ElementType> AddAlike(Execution& execution, ColumnCall& call,
                                         std::initializer_list<NamedColumn> columns,
                                         v1::ElementType type) {
  const size_t first = call.operands.size();
  call.operands.resize(first + columns.size());
  const auto read = [&](bool lists) -> absl::Status {
    size_t place = first;
    for (const NamedColumn& column : columns) {
      CallOperand& operand = call.operands[place++];
      if (IsNumberList(column.column) != lists) continue;
      HEARTH_ASSIGN_OR_RETURN(operand, ReadInRole(execution, column, type));
      type = operand.value->type;
    }
    return absl::OkStatus();
  };
  HEARTH_RETURN_IF_ERROR(read(/*lists=*/false));
  if (type == kAnyType) {
    type = kU64;
    for (const NamedColumn& column : columns) {
      if (column.column.has_double_list()) type = kF64;
      if (column.column.has_signed_list() && type == kU64) type = v1::ELEMENT_TYPE_I64;
    }
  }
  HEARTH_RETURN_IF_ERROR(read(/*lists=*/true));
  return type;
}

absl::StatusOr<Length> AddLength(Execution& execution, ColumnCall& call, const v1::Column& column) {
  constexpr uint64_t kMost = kernels::vector::kMostLength;
  HEARTH_RETURN_IF_ERROR(AddIntegers(execution, call, {"length", column, Role::kOne}));
  const Value& value = *call.operands.back().value;
  if (value.pending || value.on_device()) return Length{kMost, /*exact=*/false};
  HEARTH_ASSIGN_OR_RETURN(const uint64_t length, CountIn(execution, "length", value));
  if (length <= kMost) return Length{length};
  return Error(v1::REASON_OUT_OF_RANGE, "column length is ", length, ", which is more than 2^40");
}

absl::Status WidenBytes(Execution& execution, CallOperand& operand) {
  if (operand.value->type != kU8) return absl::OkStatus();
  HEARTH_RETURN_IF_ERROR(
      execution.Emit({.opcode = kernels::Opcode::kVectorCast,
                      .operands = {{operand.name, operand.value, kernels::Shape::kRows}},
                      .outputs = {{kU64, LengthOf(*operand.value)}},
                      .immediates = {kU64},
                      .internal = true}));
  operand.value = execution.LastOutputs().front();
  return absl::OkStatus();
}

Length RowsOf(const ColumnCall& call) {
  // They must all be equal, so any that is known gives the rest.
  Length rows{1};
  bool found = false;
  for (const CallOperand& operand : call.operands) {
    if (operand.shape != kernels::Shape::kRows) continue;
    const Length own = LengthOf(*operand.value);
    if (own.exact) return own;
    rows = {found ? std::min(rows.most, own.most) : own.most, /*exact=*/false};
    found = true;
  }
  return rows;
}

absl::StatusOr<uint64_t> ReadCount(Execution& execution, const char* name,
                                   const v1::Column& column) {
  HEARTH_ASSIGN_OR_RETURN(const Value* value,
                          execution.ReadNow({name, IntegerTypeFor(column), &column}));
  HEARTH_RETURN_IF_ERROR(CheckInteger(name, value->type));
  return CountIn(execution, name, *value);
}

}  // namespace hearth::server
