// The host half of the instructions that quantify or replace a function's variables.
#include "server/engine/instructions.h"
#include "server/engine/instructions/bdd_operands.h"

namespace hearth::server {
namespace {

using kernels::Opcode;

absl::Status EmitRewrite(Execution& execution, const std::shared_ptr<Access>& manager,
                         Opcode opcode, std::initializer_list<OperandSpec> operands) {
  return execution.Emit(
      manager,
      {.opcode = opcode, .operands = operands, .outputs = {kHandleForEachRow}, .lengthy = true});
}

template <typename Op>
absl::Status Quantify(Execution& execution, const Op& op, Opcode opcode) {
  HEARTH_ASSIGN_OR_RETURN(const auto manager, FindManager(execution, op.manager()));
  HEARTH_ASSIGN_OR_RETURN(const auto variables, ReadVariables(execution, *manager, op.variables()));
  return EmitRewrite(execution, manager, opcode, {{"f", kU64, &op.f()}, variables});
}

template <typename Op>
absl::Status Replace(Execution& execution, const Op& op, Opcode opcode, const OperandSpec& by) {
  HEARTH_ASSIGN_OR_RETURN(const auto manager, FindManager(execution, op.manager()));
  HEARTH_ASSIGN_OR_RETURN(const auto variables, ReadVariables(execution, *manager, op.variables()));
  HEARTH_ASSIGN_OR_RETURN(const auto replacements, ReadBeside(execution, variables, by));
  return EmitRewrite(execution, manager, opcode, {{"f", kU64, &op.f()}, variables, replacements});
}

}  // namespace

absl::Status Issue(Execution& execution, const v1::BddExists& op) {
  return Quantify(execution, op, Opcode::kBddExists);
}

absl::Status Issue(Execution& execution, const v1::BddForall& op) {
  return Quantify(execution, op, Opcode::kBddForall);
}

absl::Status Issue(Execution& execution, const v1::BddAndExists& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto manager, FindManager(execution, op.manager()));
  HEARTH_ASSIGN_OR_RETURN(const auto variables, ReadVariables(execution, *manager, op.variables()));
  return EmitRewrite(execution, manager, Opcode::kBddAndExists,
                     {{"f", kU64, &op.f()}, {"g", kU64, &op.g()}, variables});
}

absl::Status Issue(Execution& execution, const v1::BddCofactor& op) {
  return Replace(execution, op, Opcode::kBddCofactor, {"values", kU8, &op.values()});
}

absl::Status Issue(Execution& execution, const v1::BddCompose& op) {
  return Replace(execution, op, Opcode::kBddCompose, {"substitutes", kU64, &op.substitutes()});
}

absl::Status Issue(Execution& execution, const v1::BddRename& op) {
  return Replace(execution, op, Opcode::kBddRename, {"targets", kU32, &op.targets()});
}

}  // namespace hearth::server
