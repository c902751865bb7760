#include "server/engine/instructions/bdd_operands.h"

#include <cstring>

namespace hearth::server {
namespace {

using kernels::Shape;

// A list that the host makes is far larger than its request, so a run holds one past this length.
constexpr uint64_t kLongList = 4096;

absl::StatusOr<OperandSpec> AsList(const Access& manager, OperandSpec variables) {
  if (variables.column->repeat()) {
    return Error(v1::REASON_INVALID_ARGUMENT, "column variables is a list, and cannot repeat");
  }
  const uint64_t count = ManagerOf(manager).variable_count();
  if (!variables.value->pending && variables.value->length > count) {
    return Error(v1::REASON_INVALID_ARGUMENT, "column variables has ", variables.value->length,
                 " rows, but the manager has only ", count, " variables");
  }
  variables.shape = Shape::kWhole;
  return variables;
}

}  // namespace

absl::StatusOr<std::shared_ptr<Access>> FindManager(Execution& execution,
                                                    const v1::StructureRef& ref) {
  return execution.Find(ref, v1::STRUCTURE_KIND_BDD);
}

absl::Status EmitOnManager(Execution& execution, const v1::StructureRef& ref,
                           const CallSpec& spec) {
  HEARTH_ASSIGN_OR_RETURN(const auto manager, FindManager(execution, ref));
  return execution.Emit(manager, spec);
}

absl::Status VariableLimitError(const Limits& limits) {
  return Error(v1::REASON_LIMIT_EXCEEDED, "a manager has at most ", limits.bdd_variables,
               " variables (limit bdd_variables)");
}

absl::Status NameLengthError(std::string_view name, const Limits& limits) {
  return Error(v1::REASON_LIMIT_EXCEEDED, "the name ", Quote(name), " has more than ",
               limits.bdd_name_bytes, " bytes (limit bdd_name_bytes)");
}

absl::StatusOr<OperandSpec> ReadVariables(Execution& execution, const Access& manager,
                                          const v1::Column& column) {
  OperandSpec variables{"variables", kU32, &column};
  HEARTH_ASSIGN_OR_RETURN(variables.value, execution.Read(variables));
  return AsList(manager, variables);
}

absl::StatusOr<OperandSpec> ReadDomain(Execution& execution, const Access& manager,
                                       const v1::Column* column) {
  OperandSpec variables{"variables", kU32, column};
  if (column != nullptr) {
    HEARTH_ASSIGN_OR_RETURN(variables.value, execution.ReadNow(variables));
    return AsList(manager, variables);
  }
  Value all{.type = kU32, .length = ManagerOf(manager).variable_count()};
  if (all.length > kLongList) HEARTH_RETURN_IF_ERROR(execution.Flush());
  all.owned.resize(all.bytes());
  for (uint32_t variable = 0; variable < all.length; ++variable) {
    std::memcpy(&all.owned[variable * sizeof variable], &variable, sizeof variable);
  }
  variables.value = execution.Hold(std::move(all));
  variables.shape = Shape::kWhole;
  return variables;
}

absl::StatusOr<OperandSpec> ReadBeside(Execution& execution, const OperandSpec& variables,
                                       OperandSpec column) {
  HEARTH_ASSIGN_OR_RETURN(column.value, execution.Read(column));
  if (column.column->repeat()) return column;
  if (variables.value->pending || column.value->pending) HEARTH_RETURN_IF_ERROR(execution.Flush());
  if (column.value->length != variables.value->length) {
    return Error(v1::REASON_UNEQUAL_LENGTHS, "column ", column.name, " has ", column.value->length,
                 " rows, but must have one for each of the ", variables.value->length,
                 " variables");
  }
  column.shape = Shape::kWhole;
  return column;
}

}  // namespace hearth::server
