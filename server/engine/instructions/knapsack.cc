// The host half of the knapsack instruction.
#include "server/engine/instructions.h"

namespace hearth::server {

absl::Status Issue(Execution& execution, const v1::KnapsackSolve& op) {
  // No lease or name holds the structure, so it ends with its run.
  constexpr v1::StructureKind kNoKind = v1::STRUCTURE_KIND_UNSPECIFIED;
  HEARTH_ASSIGN_OR_RETURN(
      auto solver, execution.Create<MachineStructure>(kNoKind, kNoKind, v1::ElementType{}, 0));
  return execution.Emit(
      std::make_shared<Access>(std::move(solver)),
      {.opcode = kernels::Opcode::kKnapsackSolve,
       .operands = {{"profits", kU64, &op.profits()}, {"weights", kU64, &op.weights()}},
       .outputs = {kOneNumber, {kU32, kMostElements}},
       .immediates = {op.capacity()},
       .lengthy = true});
}

}  // namespace hearth::server
