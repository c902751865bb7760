// How the operations on columns read their operands, whose types are the client's choice.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "server/engine/execution.h"

namespace hearth::server {

inline constexpr v1::ElementType kAnyType = v1::ELEMENT_TYPE_UNSPECIFIED;

inline bool IsFloat(v1::ElementType type) { return type == v1::ELEMENT_TYPE_F32 || type == kF64; }

// How an instruction takes a column.
enum class Role : uint8_t {
  kRows,
  kRowsOrRepeat,
  kOne,
  kWhole,
};

struct NamedColumn {
  const char* name;
  const v1::Column& column;
  Role role = Role::kRows;
};

absl::Status CheckNotRepeated(const NamedColumn& column);
absl::Status CheckNotBytes(const CallOperand& operand);
absl::Status CheckInteger(const char* name, v1::ElementType type);

// These add operands to a call.

// Of this type, or with kAnyType of its own.
absl::Status AddColumn(Execution& execution, ColumnCall& call, const NamedColumn& column,
                       v1::ElementType type = kAnyType);
absl::Status AddIntegers(Execution& execution, ColumnCall& call, const NamedColumn& column);
// Columns of one type, which is returned. With kAnyType it is that of the first that is no list.
absl::StatusOr<v1::ElementType> AddAlike(Execution& execution, ColumnCall& call,
                                         std::initializer_list<NamedColumn> columns,
                                         v1::ElementType type = kAnyType);
// One number, the length of a column that is to be made.
absl::StatusOr<Length> AddLength(Execution& execution, ColumnCall& call, const v1::Column& column);

// Casts an operand to U64 if it is U8, by a call of its own.
absl::Status WidenBytes(Execution& execution, CallOperand& operand);

// The length of the call's batch.
Length RowsOf(const ColumnCall& call);

// One integer that is not negative. It runs the instruction that makes it, if that is pending.
absl::StatusOr<uint64_t> ReadCount(Execution& execution, const char* name,
                                   const v1::Column& column);

}  // namespace hearth::server
