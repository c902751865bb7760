// The instructions that need no sweep: constants, variables, negation and equality.
#include "kernels/bdd/collect.h"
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
  HEARTH_TRY(CheckBelow<uint32_t>(team, frame, VariableCount(frame)));
  struct State {
    Recovery recovery;
    bool table_cleared;
    bool retried;
  };
  auto& state = frame.state<State>();
  uint32_t& phase = frame.progress().phase;
  const auto reserve = [&] {
    HEARTH_TRY(members::ReserveHandles(team, frame, frame.rows()));
    return ReserveNodes(team, frame, state.table_cleared, frame.rows(), [&] { phase = kMake; });
  };
  if (phase == kReserve) {
    HEARTH_TRY(RecoveringStep(team, frame, state.recovery, {}, reserve, [&] {
      const bool again = !state.retried;
      state.retried = true;
      state.table_cleared = false;
      return again;
    }));
  }
  const UniqueTable table(frame);
  const Column<uint32_t> variables = frame.operand<uint32_t>(0);
  return members::IssuePass(team, frame, frame.rows(), [&](Index row) {
    return table.Make(variables[row], Edge::False(), Edge::True()).bits;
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

}  // namespace hearth::kernels::bdd::basic
