#include "kernels/bdd/variable_set.h"

#include "kernels/bdd/order.h"

namespace hearth::kernels::bdd {

HEARTH_FN Step BindVariables(Team team, Frame frame, Binding& binding, int operand) {
  if (binding.stage == Binding::Stage::kBound) return Step::kDone;
  const uint32_t count = VariableCount(frame);
  HEARTH_TRY(Reserve<uint32_t>(team, frame, kSetRegion, WholeQuads(count)));
  const Span<uint32_t> rows = frame.region<uint32_t>(kSetRegion).First(WholeQuads(count));
  if (binding.stage == Binding::Stage::kClear) {
    HEARTH_TRY(ClearPass(team, frame, rows, [&] { binding.stage = Binding::Stage::kEnter; }));
  }
  const Span<const uint32_t> variables = frame.operand<uint32_t>(operand).values();
  const Order order(frame);
  const auto enter = [&](Index row) {
    if (variables[row] >= count) return frame.Reject(Error::kOutOfRange, operand, row);
    const Level level = order.LevelOf(variables[row]);
    // Of a variable's rows, all but the last are refused, in whatever order they get here.
    const Index other = AtomicMax(rows[level], row + 1);
    if (other != 0) frame.Reject(Error::kRepeated, operand, Min(row, other - 1));
    AtomicMax(binding.end, level + 1);
  };
  return MapPass(team, frame, variables.size(), enter,
                 [&] { binding.stage = Binding::Stage::kBound; });
}

HEARTH_FN void RejectUnlisted(Frame frame, int operand, Level level) {
  frame.Reject(Error::kUnlisted, operand, Order(frame).VariableAt(level));
}

}  // namespace hearth::kernels::bdd
