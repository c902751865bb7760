// The host half of the instructions on hash tables.
#include "server/engine/table.h"

#include "server/engine/instructions.h"

namespace hearth::server {
namespace {

using kernels::Opcode;

constexpr v1::StructureKind kTable = v1::STRUCTURE_KIND_TABLE;

const Table& TableOf(const Access& access) {
  return static_cast<const Table&>(*access.structure());
}

absl::StatusOr<v1::ElementType> TypeInTable(const char* what, v1::ElementType type) {
  if (type == kU8) return Error(v1::REASON_WRONG_TYPE, "a table's ", what, " cannot be U8");
  return type == v1::ELEMENT_TYPE_UNSPECIFIED ? kU64 : type;
}

// Room in the log is reserved for the operands of a change, so their lengths must be known.
absl::StatusOr<OperandSpec> OperandOfChange(Execution& execution, OperandSpec operand) {
  if (execution.services().journal != nullptr) {
    HEARTH_ASSIGN_OR_RETURN(operand.value, execution.ReadNow(operand));
  }
  return operand;
}

}  // namespace

absl::Status Issue(Execution& execution, const v1::TableCreate& op) {
  const v1::TableKind kind =
      op.kind() == v1::TABLE_KIND_UNSPECIFIED ? v1::TABLE_KIND_MAP : op.kind();
  HEARTH_ASSIGN_OR_RETURN(const v1::ElementType key_type, TypeInTable("keys", op.key_type()));
  HEARTH_ASSIGN_OR_RETURN(const v1::ElementType value_type, TypeInTable("values", op.value_type()));
  if (kind == v1::TABLE_KIND_IDS && value_type != kU64) {
    return Error(v1::REASON_WRONG_TYPE, "ids are U64, and cannot be ", TypeName(value_type));
  }
  if (op.capacity() > kernels::table::kMostRows) {
    return Error(v1::REASON_LIMIT_EXCEEDED, "a table holds at most ", kernels::table::kMostRows,
                 " keys");
  }
  HEARTH_ASSIGN_OR_RETURN(auto table, execution.Create<Table>(kTable, kind, key_type, value_type));
  const auto access = execution.lease().AccessTo(std::move(table));
  if (op.capacity() != 0) {
    HEARTH_RETURN_IF_ERROR(execution.Emit(access, {.opcode = Opcode::kTableReserve,
                                                   .immediates = {op.capacity()},
                                                   .lengthy = op.capacity() > kInlineBytes}));
    HEARTH_RETURN_IF_ERROR(execution.Flush());
  }
  execution.AddHandleResult(access);
  return absl::OkStatus();
}

absl::Status Issue(Execution& execution, const v1::TableInsert& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto access, execution.Find(op.table(), kTable));
  const Table& table = TableOf(*access);
  if (table.table_kind() != v1::TABLE_KIND_MAP && op.keep() != v1::KEEP_UNSPECIFIED) {
    return Error(v1::REASON_INVALID_ARGUMENT, "`keep` is only for a map");
  }
  HEARTH_ASSIGN_OR_RETURN(const OperandSpec keys,
                          OperandOfChange(execution, {"keys", table.element_type(), &op.keys()}));
  if (table.table_kind() == v1::TABLE_KIND_IDS) {
    if (op.has_values()) {
      return Error(v1::REASON_INVALID_ARGUMENT, "a table of ids takes no values");
    }
    return execution.Emit(access, {.opcode = Opcode::kTableInsert,
                                   .operands = {keys},
                                   .outputs = {{kU8}, {kU64}},
                                   .immediates = {v1::KEEP_FIRST}});
  }
  HEARTH_ASSIGN_OR_RETURN(const OperandSpec values,
                          OperandOfChange(execution, {"values", table.value_type(), &op.values()}));
  const v1::Keep keep = op.keep() == v1::KEEP_UNSPECIFIED ? v1::KEEP_LAST : op.keep();
  return execution.Emit(access, {.opcode = Opcode::kTableInsert,
                                 .operands = {keys, values},
                                 .outputs = {{kU8}},
                                 .immediates = {static_cast<uint64_t>(keep)}});
}

absl::Status Issue(Execution& execution, const v1::TableFind& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto access, execution.Find(op.table(), kTable));
  const Table& table = TableOf(*access);
  OutputSpec values{.type = table.value_type()};
  const bool many = table.table_kind() == v1::TABLE_KIND_MULTIMAP;
  if (many) values.most = kMostElements;
  return execution.Emit(access, {.opcode = Opcode::kTableFind,
                                 .operands = {{"keys", table.element_type(), &op.keys()}},
                                 .outputs = {values, {many ? kU64 : kU8}}});
}

absl::Status Issue(Execution& execution, const v1::TableErase& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto access, execution.Find(op.table(), kTable));
  HEARTH_ASSIGN_OR_RETURN(
      const OperandSpec keys,
      OperandOfChange(execution, {"keys", TableOf(*access).element_type(), &op.keys()}));
  return execution.Emit(access,
                        {.opcode = Opcode::kTableErase, .operands = {keys}, .outputs = {{kU8}}});
}

absl::Status Issue(Execution& execution, const v1::TableSize& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto access, execution.Find(op.table(), kTable));
  return execution.Emit(access,
                        {.opcode = Opcode::kTableSize, .outputs = {kOneNumber, kOneNumber}});
}

absl::Status Issue(Execution& execution, const v1::TableEntries& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto access, execution.Find(op.table(), kTable));
  const Table& table = TableOf(*access);
  return execution.Emit(access, {.opcode = Opcode::kTableList,
                                 .outputs = {{table.element_type(), kernels::table::kMostRows},
                                             {table.value_type(), kernels::table::kMostRows}}});
}

}  // namespace hearth::server
