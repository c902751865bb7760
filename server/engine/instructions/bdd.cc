// The host half of the instructions that make, compare and inspect decision diagrams.
#include "server/engine/instructions.h"
#include "server/engine/instructions/bdd_operands.h"
#include "server/engine/instructions/bdd_plan.h"
#include "server/engine/manager.h"

namespace hearth::server {
namespace {

using kernels::Opcode;

// A plan can be far larger than its request, so one past this size runs before another is made.
constexpr uint64_t kLargePlanBytes = 64 * 1024;

}  // namespace

absl::Status Issue(Execution& execution, const v1::BddCreate& op) {
  const Limits& limits = execution.services().limits;
  if (op.variable_count() > limits.bdd_variables) return VariableLimitError(limits);
  HEARTH_ASSIGN_OR_RETURN(auto manager, execution.Create<Manager>(v1::STRUCTURE_KIND_BDD,
                                                                  execution.services().host_memory,
                                                                  op.variable_count()));
  execution.AddHandleResult(execution.lease().AccessTo(std::move(manager)));
  return absl::OkStatus();
}

absl::Status Issue(Execution& execution, const v1::BddConstants& op) {
  return EmitOnManager(execution, op.manager(),
                       {.opcode = Opcode::kBddConstants,
                        .operands = {{"values", kU8, &op.values()}},
                        .outputs = {kHandleForEachRow}});
}

absl::Status Issue(Execution& execution, const v1::BddVariables& op) {
  return EmitOnManager(execution, op.manager(),
                       {.opcode = Opcode::kBddVariables,
                        .operands = {{"variables", kU32, &op.variables()}},
                        .outputs = {kHandleForEachRow},
                        .lengthy = true});
}

absl::Status Issue(Execution& execution, const v1::BddApply& op) {
  if (op.op() == v1::BDD_OPERATOR_UNSPECIFIED) {
    return Error(v1::REASON_INVALID_ARGUMENT, "no operator is given");
  }
  return EmitOnManager(execution, op.manager(),
                       {.opcode = Opcode::kBddApply,
                        .operands = {{"f", kU64, &op.f()}, {"g", kU64, &op.g()}},
                        .outputs = {kHandleForEachRow},
                        .immediates = {static_cast<uint64_t>(op.op() - v1::BDD_OPERATOR_FALSE)},
                        .lengthy = true});
}

absl::Status Issue(Execution& execution, const v1::BddNot& op) {
  return EmitOnManager(execution, op.manager(),
                       {.opcode = Opcode::kBddNot,
                        .operands = {{"f", kU64, &op.f()}},
                        .outputs = {kHandleForEachRow}});
}

absl::Status Issue(Execution& execution, const v1::BddIte& op) {
  return EmitOnManager(
      execution, op.manager(),
      {.opcode = Opcode::kBddIte,
       .operands = {{"f", kU64, &op.f()}, {"g", kU64, &op.g()}, {"h", kU64, &op.h()}},
       .outputs = {kHandleForEachRow},
       .lengthy = true});
}

absl::Status Issue(Execution& execution, const v1::BddEqual& op) {
  return EmitOnManager(execution, op.manager(),
                       {.opcode = Opcode::kBddEqual,
                        .operands = {{"f", kU64, &op.f()}, {"g", kU64, &op.g()}},
                        .outputs = {{kU8}}});
}

absl::Status Issue(Execution& execution, const v1::BddImplies& op) {
  return EmitOnManager(execution, op.manager(),
                       {.opcode = Opcode::kBddImplies,
                        .operands = {{"f", kU64, &op.f()}, {"g", kU64, &op.g()}},
                        .outputs = {{kU8}},
                        .lengthy = true});
}

absl::Status Issue(Execution& execution, const v1::BddNodeCount& op) {
  return EmitOnManager(execution, op.manager(),
                       {.opcode = Opcode::kBddNodeCount,
                        .operands = {{"functions", kU64, &op.functions()}},
                        .outputs = {kOneNumber},
                        .lengthy = true});
}

absl::Status Issue(Execution& execution, const v1::BddTop& op) {
  return EmitOnManager(execution, op.manager(),
                       {.opcode = Opcode::kBddTop,
                        .operands = {{"f", kU64, &op.f()}},
                        .outputs = {{kU32}, kHandleForEachRow, kHandleForEachRow}});
}

absl::Status Issue(Execution& execution, const v1::BddSupport& op) {
  return EmitOnManager(execution, op.manager(),
                       {.opcode = Opcode::kBddSupport,
                        .operands = {{"functions", kU64, &op.functions()}},
                        .outputs = {{kU32}, {kU32, kMostElements}},
                        .lengthy = true});
}

absl::Status Issue(Execution& execution, const v1::BddExport& op) {
  return EmitOnManager(execution, op.manager(),
                       {.opcode = Opcode::kBddExport,
                        .operands = {{"functions", kU64, &op.functions()}},
                        .outputs = {{kU32, kMostElements}, {kU32}, {kU32, kMostElements}},
                        .lengthy = true});
}

absl::Status Issue(Execution& execution, const v1::BddRelease& op) {
  return EmitOnManager(
      execution, op.manager(),
      {.opcode = Opcode::kMemberRelease, .operands = {{"functions", kU64, &op.functions()}}});
}

absl::Status Issue(Execution& execution, const v1::BddCollect& op) {
  return EmitOnManager(execution, op.manager(),
                       {.opcode = Opcode::kBddCollect, .outputs = {kOneNumber}, .lengthy = true});
}

absl::Status Issue(Execution& execution, const v1::BddBuild& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto manager, FindManager(execution, op.manager()));
  const Services& services = execution.services();
  Charge charge(services.host_memory);
  HEARTH_ASSIGN_OR_RETURN(BddPlan plan, PlanBuild(op, ManagerOf(*manager).variable_count(),
                                                  services.limits, charge, execution.waiter()));
  OperandSpec inputs{"inputs", kU64, &op.circuit().inputs()};
  if (!op.circuit().has_inputs()) inputs.value = execution.Hold({.type = kU64});
  HEARTH_ASSIGN_OR_RETURN(inputs.value, execution.ReadNow(inputs));
  if (inputs.value->length != plan.inputs || op.circuit().inputs().repeat()) {
    return Error(v1::REASON_UNEQUAL_LENGTHS, "column inputs has ", inputs.value->length,
                 " rows, but must have one for each of the circuit's ", plan.inputs, " inputs");
  }
  const bool large = plan.words.bytes() > kLargePlanBytes;
  const OperandSpec words{.name = "plan",
                          .value = execution.Hold(std::move(plan.words)),
                          .shape = kernels::Shape::kWhole};
  HEARTH_RETURN_IF_ERROR(
      execution.Emit(manager, {.opcode = Opcode::kBddBuild,
                               .operands = {inputs, words},
                               .outputs = {{.type = kU64, .most = plan.outputs, .handles = true}},
                               .lengthy = true}));
  return large ? execution.Flush() : absl::OkStatus();
}

}  // namespace hearth::server
