// The binary operators and if-then-else.
#include "kernels/bdd/batch.h"

namespace hearth::kernels::bdd::apply {
namespace {

enum Phase : uint32_t { kCheck, kCompute, kIssue };

// `operands` is 2 for a binary operator, whose truth table is the immediate, or 3.
HEARTH_FN Step Operate(Team team, Frame frame, int operands) {
  uint32_t& phase = frame.progress().phase;
  const Index rows = frame.rows();
  if (rows == 0) return Step::kDone;
  if (phase == kCheck) {
    HEARTH_TRY(members::CheckHandlesPass(team, frame, operands, [&] { phase = kCompute; }));
  }
  auto& batch = frame.state<Batch>();
  const Span<Edge> values = frame.region<Edge>(kValueRegion);
  const auto compute = [&] {
    HEARTH_TRY(members::ReserveHandles(team, frame, rows));
    HEARTH_TRY(Reserve<Edge>(team, frame, kValueRegion, rows));
    const auto request = [&](Index row) {
      const members::HandleTable handles(frame);
      const auto edge = [&](int which) {
        return Edge{handles[frame.operand<uint64_t>(which)[row]]};
      };
      if (operands == 3) return Request{edge(0), edge(1), edge(2)};
      return BinaryRequest(static_cast<uint32_t>(frame.immediate(0)), edge(0), edge(1));
    };
    return BatchPass(team, frame, batch, values.First(rows), request, [&] { phase = kIssue; });
  };
  if (phase == kCompute) {
    HEARTH_TRY(RecoveringStep(team, frame, batch.recovery, {values.First(batch.done)}, compute,
                              [&] { return RetryBatch(batch); }));
  }
  return members::IssuePass(team, frame, rows, [&](Index row) { return values[row].bits; });
}

}  // namespace

HEARTH_FN Step ApplyStep(Team team, Frame frame) { return Operate(team, frame, 2); }

HEARTH_FN Step IteStep(Team team, Frame frame) { return Operate(team, frame, 3); }

}  // namespace hearth::kernels::bdd::apply
