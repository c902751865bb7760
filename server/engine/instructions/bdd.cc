// The host half of the instructions on decision diagrams.
#include "kernels/bdd/plan.h"
#include "server/engine/instructions.h"
#include "server/engine/instructions/bdd_plan.h"

namespace hearth::server {
namespace {

using kernels::Opcode;

constexpr v1::StructureKind kBdd = v1::STRUCTURE_KIND_BDD;
// A plan can be far larger than its request, so one past this size runs before another is made.
constexpr uint64_t kLargePlanBytes = 64 * 1024;

absl::Status Emit(Execution& execution, const v1::StructureRef& ref, const CallSpec& spec) {
  HEARTH_ASSIGN_OR_RETURN(const auto manager, execution.Find(ref, kBdd));
  return execution.Emit(manager, spec);
}

}  // namespace

absl::Status Issue(Execution& execution, const v1::BddCreate& op) {
  const uint64_t most = execution.services().limits.bdd_variables;
  if (op.variable_count() > most) {
    return Error(v1::REASON_LIMIT_EXCEEDED, "a manager has at most ", most,
                 " variables (limit bdd_variables)");
  }
  HEARTH_ASSIGN_OR_RETURN(auto manager, execution.Create(kBdd, op.variable_count()));
  execution.AddHandleResult(execution.lease().AccessTo(std::move(manager)));
  return absl::OkStatus();
}

absl::Status Issue(Execution& execution, const v1::BddConstants& op) {
  return Emit(execution, op.manager(),
              {.opcode = Opcode::kBddConstants,
               .operands = {{"values", kU8, &op.values()}},
               .outputs = {kHandleForEachRow}});
}

absl::Status Issue(Execution& execution, const v1::BddVariables& op) {
  return Emit(execution, op.manager(),
              {.opcode = Opcode::kBddVariables,
               .operands = {{"variables", kU32, &op.variables()}},
               .outputs = {kHandleForEachRow},
               .lengthy = true});
}

absl::Status Issue(Execution& execution, const v1::BddApply& op) {
  if (op.op() == v1::BDD_OPERATOR_UNSPECIFIED) {
    return Error(v1::REASON_INVALID_ARGUMENT, "no operator is given");
  }
  return Emit(execution, op.manager(),
              {.opcode = Opcode::kBddApply,
               .operands = {{"f", kU64, &op.f()}, {"g", kU64, &op.g()}},
               .outputs = {kHandleForEachRow},
               .immediates = {static_cast<uint64_t>(op.op() - v1::BDD_OPERATOR_FALSE)},
               .lengthy = true});
}

absl::Status Issue(Execution& execution, const v1::BddNot& op) {
  return Emit(execution, op.manager(),
              {.opcode = Opcode::kBddNot,
               .operands = {{"f", kU64, &op.f()}},
               .outputs = {kHandleForEachRow}});
}

absl::Status Issue(Execution& execution, const v1::BddIte& op) {
  return Emit(execution, op.manager(),
              {.opcode = Opcode::kBddIte,
               .operands = {{"f", kU64, &op.f()}, {"g", kU64, &op.g()}, {"h", kU64, &op.h()}},
               .outputs = {kHandleForEachRow},
               .lengthy = true});
}

absl::Status Issue(Execution& execution, const v1::BddEqual& op) {
  return Emit(execution, op.manager(),
              {.opcode = Opcode::kBddEqual,
               .operands = {{"f", kU64, &op.f()}, {"g", kU64, &op.g()}},
               .outputs = {{kU8}}});
}

absl::Status Issue(Execution& execution, const v1::BddNodeCount& op) {
  return Emit(execution, op.manager(),
              {.opcode = Opcode::kBddNodeCount,
               .operands = {{"functions", kU64, &op.functions()}},
               .outputs = {kOneNumber},
               .lengthy = true});
}

absl::Status Issue(Execution& execution, const v1::BddModelCount& op) {
  if (execution.delivery() == v1::DELIVERY_RESIDENT) {
    return Error(v1::REASON_INVALID_ARGUMENT, "a model count cannot stay resident");
  }
  HEARTH_ASSIGN_OR_RETURN(const auto manager, execution.Find(op.manager(), kBdd));
  const uint32_t limbs = kernels::bdd::CountLimbs(manager->machine_structure().shape());
  return execution.Emit(manager, {.opcode = Opcode::kBddModelCount,
                                  .operands = {{"functions", kU64, &op.functions()}},
                                  .outputs = {{.type = kU64, .limbs = limbs}},
                                  .lengthy = true});
}

absl::Status Issue(Execution& execution, const v1::BddRelease& op) {
  return Emit(
      execution, op.manager(),
      {.opcode = Opcode::kMemberRelease, .operands = {{"functions", kU64, &op.functions()}}});
}

absl::Status Issue(Execution& execution, const v1::BddCollect& op) {
  return Emit(execution, op.manager(),
              {.opcode = Opcode::kBddCollect, .outputs = {kOneNumber}, .lengthy = true});
}

absl::Status Issue(Execution& execution, const v1::BddBuild& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto manager, execution.Find(op.manager(), kBdd));
  const Services& services = execution.services();
  Charge charge(services.host_memory);
  HEARTH_ASSIGN_OR_RETURN(
      BddPlan plan, PlanBuild(op, manager->machine_structure().shape(), services.limits, charge));
  OperandSpec inputs{"inputs", kU64, &op.circuit().inputs()};
  if (!op.circuit().has_inputs()) inputs.value = execution.Hold({.type = kU64});
  HEARTH_ASSIGN_OR_RETURN(inputs.value, execution.Read(inputs));
  if (inputs.value->pending) HEARTH_RETURN_IF_ERROR(execution.Flush());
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
