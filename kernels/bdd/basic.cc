// The instructions that look at one node at most: constants, variables, negation, equality and top.
#include "kernels/bdd/order.h"
#include "kernels/bdd/recovery.h"
#include "kernels/bdd/unique_table.h"

namespace hearth::kernels::bdd::basic {
namespace {

enum Phase : uint32_t { kCheck, kReserve, kMake };

// Checks that every row of operand 0 is below a limit.
template <typename T>
HEARTH_FN Step CheckBelow(Team team, Frame frame, Index limit) {
  if (frame.progress().phase != kCheck) return Step::kDone;
  const Column<T> column = frame.operand<T>(0);
  return MapPass(
      team, frame, frame.rows(),
      [&](Index row) {
        if (column[row] >= limit) frame.Reject(Error::kOutOfRange, 0, row);
      },
      [&] { frame.progress().phase = kReserve; });
}

HEARTH_FN Step CheckHandles(Team team, Frame frame, int operands) {
  if (frame.progress().phase != kCheck) return Step::kDone;
  return members::CheckHandlesPass(team, frame, operands,
                                   [&] { frame.progress().phase = kReserve; });
}

}  // namespace

HEARTH_FN Step ConstantsStep(Team team, Frame frame) {
  HEARTH_TRY(CheckBelow<uint8_t>(team, frame, 2));
  HEARTH_TRY(members::ReserveHandles(team, frame, frame.rows()));
  const Column<uint8_t> values = frame.operand<uint8_t>(0);
  return members::IssuePass(team, frame, frame.rows(),
                            [&](Index row) { return (Edge::False() ^ (values[row] != 0)).bits; });
}

HEARTH_FN Step VariablesStep(Team team, Frame frame) {
  uint32_t& phase = frame.progress().phase;
  const auto reserve = [&](bool& table_cleared) {
    HEARTH_TRY(CheckBelow<uint32_t>(team, frame, VariableCount(frame)));
    HEARTH_TRY(members::ReserveHandles(team, frame, frame.rows()));
    return ReserveNodes(team, frame, table_cleared, frame.rows(), [&] { phase = kMake; });
  };
  if (phase != kMake) HEARTH_TRY(RestartableStep<bool>(team, frame, reserve));
  const Order order(frame);
  const UniqueTable table(frame);
  const Column<uint32_t> variables = frame.operand<uint32_t>(0);
  return members::IssuePass(team, frame, frame.rows(), [&](Index row) {
    return table.Make(order.LevelOf(variables[row]), Edge::False(), Edge::True()).bits;
  });
}

HEARTH_FN Step NotStep(Team team, Frame frame) {
  HEARTH_TRY(CheckHandles(team, frame, 1));
  HEARTH_TRY(members::ReserveHandles(team, frame, frame.rows()));
  const members::HandleTable handles(frame);
  const Column<uint64_t> f = frame.operand<uint64_t>(0);
  return members::IssuePass(team, frame, frame.rows(),
                            [&](Index row) { return (!Edge{handles[f[row]]}).bits; });
}

HEARTH_FN Step EqualStep(Team team, Frame frame) {
  HEARTH_TRY(CheckHandles(team, frame, 2));
  HEARTH_TRY(ReserveOutput(team, frame, 0, frame.rows()));
  const members::HandleTable handles(frame);
  const Column<uint64_t> f = frame.operand<uint64_t>(0);
  const Column<uint64_t> g = frame.operand<uint64_t>(1);
  const Span<uint8_t> equal = frame.output<uint8_t>(0);
  return MapPass(
      team, frame, frame.rows(),
      [&](Index row) { equal[row] = handles[f[row]] == handles[g[row]] ? 1 : 0; },
      [&] { frame.SetLength(0, frame.rows()); });
}

HEARTH_FN Step TopStep(Team team, Frame frame) {
  HEARTH_TRY(CheckHandles(team, frame, 1));
  const Index rows = frame.rows();
  for (int output = 0; output < 3; ++output) HEARTH_TRY(ReserveOutput(team, frame, output, rows));
  HEARTH_TRY(members::ReserveSlots(team, frame, 2 * rows));
  if (!frame.progress().committed) team.Once([&] { frame.progress().committed = true; });
  const members::HandleTable handles(frame);
  const Order order(frame);
  const auto describe = [&](Index row) {
    const Edge f = FunctionAt(frame, 0, row);
    const Node node = f.constant() ? Node{} : frame.region<Node>(kNodeRegion)[f.node()];
    frame.output<uint32_t>(0)[row] = f.constant() ? UINT32_MAX : order.VariableAt(node.level);
    frame.output<uint64_t>(1)[row] = handles.Issue(2 * row, node.Child(f, false).bits);
    frame.output<uint64_t>(2)[row] = handles.Issue(2 * row + 1, node.Child(f, true).bits);
  };
  return MapPass(team, frame, rows, describe, [&] {
    handles.EndIssue(2 * rows);
    for (int output = 0; output < 3; ++output) frame.SetLength(output, rows);
  });
}

}  // namespace hearth::kernels::bdd::basic
