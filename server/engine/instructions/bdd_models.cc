// The host half of the instructions that test, list or count a function's satisfying assignments.
#include <algorithm>

#include "kernels/bdd/plan.h"
#include "server/engine/instructions.h"
#include "server/engine/instructions/bdd_operands.h"

namespace hearth::server {
namespace {

using kernels::Opcode;

// The manager, functions and variables of an instruction that needs to know both lengths.
struct Batch {
  std::shared_ptr<Access> manager;
  OperandSpec functions;
  OperandSpec variables;

  bool repeats() const { return functions.column->repeat(); }
  uint64_t rows() const { return repeats() ? 1 : functions.value->length; }
  uint64_t width() const { return variables.value->length; }
};

template <typename Op>
absl::StatusOr<Batch> ReadBatch(Execution& execution, const Op& op, OperandSpec functions) {
  HEARTH_ASSIGN_OR_RETURN(auto manager, FindManager(execution, op.manager()));
  HEARTH_ASSIGN_OR_RETURN(functions.value, execution.ReadNow(functions));
  HEARTH_ASSIGN_OR_RETURN(const auto variables, ReadDomainOf(execution, *manager, op));
  return Batch{std::move(manager), functions, variables};
}

// The most assignments that each function can have in a result. A factor of 0 counts as 1, so that
// no part of the product overflows either.
uint64_t MostEach(const Batch& batch) {
  return kMostElements / std::max<uint64_t>(batch.rows(), 1) / std::max<uint64_t>(batch.width(), 1);
}

// The output that holds `each` assignments for every function.
absl::StatusOr<OutputSpec> Assignments(const Batch& batch, uint64_t each) {
  if (each <= MostEach(batch)) return OutputSpec{kU8, batch.rows() * each * batch.width()};
  return Error(v1::REASON_LIMIT_EXCEEDED, each, " assignments of ", batch.width(),
               " variables for each of ", batch.rows(), " functions pass the ", kMostElements,
               " values that a result can have");
}

absl::StatusOr<uint64_t> CountAssignments(const Batch& batch, uint64_t values) {
  const uint64_t count = batch.width() == 0 ? batch.rows() : values / batch.width();
  if (count * batch.width() != values) {
    return Error(v1::REASON_UNEQUAL_LENGTHS, "column assignments has ", values,
                 " values, which is no whole number of assignments of ", batch.width(),
                 " variables");
  }
  if (batch.repeats() || batch.rows() == count) return count;
  return Error(v1::REASON_UNEQUAL_LENGTHS, "column functions has ", batch.rows(),
               " rows, but must repeat, or have one for each of the ", count, " assignments");
}

}  // namespace

absl::Status Issue(Execution& execution, const v1::BddEvaluate& op) {
  HEARTH_ASSIGN_OR_RETURN(const Batch batch,
                          ReadBatch(execution, op, {"functions", kU64, &op.functions()}));
  if (op.assignments().repeat()) {
    return Error(v1::REASON_INVALID_ARGUMENT, "column assignments is a list, and cannot repeat");
  }
  OperandSpec values{"assignments", kU8, &op.assignments(), nullptr, kernels::Shape::kWhole};
  HEARTH_ASSIGN_OR_RETURN(values.value, execution.ReadNow(values));
  HEARTH_ASSIGN_OR_RETURN(const uint64_t count, CountAssignments(batch, values.value->length));
  return execution.Emit(batch.manager, {.opcode = Opcode::kBddEvaluate,
                                        .operands = {batch.functions, batch.variables, values},
                                        .outputs = {{kU8, count}},
                                        .immediates = {count},
                                        .lengthy = true});
}

absl::Status Issue(Execution& execution, const v1::BddPick& op) {
  HEARTH_ASSIGN_OR_RETURN(const Batch batch,
                          ReadBatch(execution, op, {"functions", kU64, &op.functions()}));
  HEARTH_ASSIGN_OR_RETURN(const OutputSpec values, Assignments(batch, 1));
  return execution.Emit(batch.manager, {.opcode = Opcode::kBddPick,
                                        .operands = {batch.functions, batch.variables},
                                        .outputs = {values, {kU8}},
                                        .lengthy = true});
}

absl::Status Issue(Execution& execution, const v1::BddCubes& op) {
  HEARTH_ASSIGN_OR_RETURN(const Batch batch,
                          ReadBatch(execution, op, {"function", kU64, &op.function()}));
  if (batch.rows() != 1) {
    return Error(v1::REASON_UNEQUAL_LENGTHS, "column function has ", batch.rows(),
                 " rows, but must have one");
  }
  // The count is only a bound. A page that MostEach cuts short is still too large for any memory,
  // and cubes are numbered below 2^64 - 1, so the client can always tell how many it was given.
  const uint64_t all_assignments = uint64_t{1} << std::min<uint64_t>(batch.width(), 63);
  const uint64_t count =
      std::min({op.count(), UINT64_MAX - op.offset(), all_assignments, MostEach(batch)});
  return execution.Emit(batch.manager,
                        {.opcode = Opcode::kBddCubes,
                         .operands = {batch.functions, batch.variables},
                         .outputs = {{kU8, count * batch.width()}, kOneNumber, kOneNumber},
                         .immediates = {op.offset(), count, op.order_revision()},
                         .lengthy = true});
}

absl::Status Issue(Execution& execution, const v1::BddSample& op) {
  HEARTH_ASSIGN_OR_RETURN(const Batch batch,
                          ReadBatch(execution, op, {"functions", kU64, &op.functions()}));
  HEARTH_ASSIGN_OR_RETURN(const OutputSpec values, Assignments(batch, op.count()));
  // Empty assignments take no memory, so nothing else would bound the work of drawing them.
  const uint64_t count = batch.width() == 0 ? std::min<uint64_t>(op.count(), 1) : op.count();
  return execution.Emit(batch.manager, {.opcode = Opcode::kBddSample,
                                        .operands = {batch.functions, batch.variables},
                                        .outputs = {values},
                                        .immediates = {count, op.seed()},
                                        .lengthy = true});
}

absl::Status Issue(Execution& execution, const v1::BddModelCount& op) {
  if (execution.delivery() == v1::DELIVERY_RESIDENT) {
    return Error(v1::REASON_INVALID_ARGUMENT, "a model count cannot stay resident");
  }
  HEARTH_ASSIGN_OR_RETURN(const auto manager, FindManager(execution, op.manager()));
  HEARTH_ASSIGN_OR_RETURN(const auto variables, ReadDomainOf(execution, *manager, op));
  const uint32_t limbs = kernels::bdd::CountLimbs(variables.value->length);
  return execution.Emit(manager, {.opcode = Opcode::kBddModelCount,
                                  .operands = {{"functions", kU64, &op.functions()}, variables},
                                  .outputs = {{.type = kU64, .limbs = limbs}},
                                  .lengthy = true});
}

absl::Status Issue(Execution& execution, const v1::BddWeightedCount& op) {
  HEARTH_ASSIGN_OR_RETURN(const auto manager, FindManager(execution, op.manager()));
  HEARTH_ASSIGN_OR_RETURN(const auto variables, ReadDomainOf(execution, *manager, op));
  HEARTH_ASSIGN_OR_RETURN(
      const auto falses,
      ReadBeside(execution, variables, {"false_weights", kF64, &op.false_weights()}));
  HEARTH_ASSIGN_OR_RETURN(const auto trues, ReadBeside(execution, variables,
                                                       {"true_weights", kF64, &op.true_weights()}));
  return execution.Emit(
      manager, {.opcode = Opcode::kBddWeightedCount,
                .operands = {{"functions", kU64, &op.functions()}, variables, falses, trues},
                .outputs = {{kF64}},
                .lengthy = true});
}

}  // namespace hearth::server
