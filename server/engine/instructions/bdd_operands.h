// What the host halves of the instructions on decision diagrams share: finding the manager, and
// reading a list of variables with the columns that go beside it.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "server/engine/execution.h"
#include "server/engine/manager.h"

namespace hearth::server {

absl::StatusOr<std::shared_ptr<Access>> FindManager(Execution& execution,
                                                    const v1::StructureRef& ref);
inline Manager& ManagerOf(const Access& access) {
  return static_cast<Manager&>(*access.structure());
}
absl::Status EmitOnManager(Execution& execution, const v1::StructureRef& ref, const CallSpec& spec);

// The refusal of a manager with too many variables.
absl::Status VariableLimitError(const Limits& limits);
// And of a variable's name that is too long.
absl::Status NameLengthError(std::string_view name, const Limits& limits);

// The rest return an operand whose `value` is set.

// A list of variables. Its length may be pending, and its values are the machine's to check.
absl::StatusOr<OperandSpec> ReadVariables(Execution& execution, const Access& manager,
                                          const v1::Column& column);

// The same with its length known, or all the manager's variables if the column is absent.
absl::StatusOr<OperandSpec> ReadDomain(Execution& execution, const Access& manager,
                                       const v1::Column* column);
template <typename Op>
absl::StatusOr<OperandSpec> ReadDomainOf(Execution& execution, const Access& manager,
                                         const Op& op) {
  return ReadDomain(execution, manager, op.has_variables() ? &op.variables() : nullptr);
}

// A column with a value for each of `variables`, or one that repeats.
absl::StatusOr<OperandSpec> ReadBeside(Execution& execution, const OperandSpec& variables,
                                       OperandSpec column);

}  // namespace hearth::server
