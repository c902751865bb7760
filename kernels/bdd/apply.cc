// The binary operators, if-then-else and implication.
#include "kernels/bdd/batch.h"

namespace hearth::kernels::bdd::apply {
namespace {

enum Phase : uint32_t { kCheck, kCompute, kOutput };

// Done when kValueRegion has each row's result.
HEARTH_OUTLINED_FN Step Compute(Team team, Frame frame) {
  uint32_t& phase = frame.progress().phase;
  const Opcode opcode = frame.instruction().opcode;
  if (phase == kCheck) {
    HEARTH_TRY(members::CheckHandlesPass(team, frame, opcode == Opcode::kBddIte ? 3 : 2,
                                         [&] { phase = frame.rows() == 0 ? kOutput : kCompute; }));
  }
  if (phase != kCompute) return Step::kDone;
  const Index rows = frame.rows();
  if (rows > members::kMaxHandles) return Fail(team, frame, Error::kTooLarge);
  auto& batch = frame.state<Batch>();
  const Span<Edge> values = frame.region<Edge>(kValueRegion);
  const auto request = [&](Index row) {
    const Edge f = FunctionAt(frame, 0, row);
    const Edge g = FunctionAt(frame, 1, row);
    if (opcode == Opcode::kBddIte) return Request{f, g, FunctionAt(frame, 2, row)};
    if (opcode == Opcode::kBddImplies) return Request{f, g, Edge::True()};
    return BinaryRequest(static_cast<uint32_t>(frame.immediate(0)), f, g);
  };
  const auto compute = [&] {
    HEARTH_TRY(ReserveOutput(team, frame, 0, rows));
    if (opcode != Opcode::kBddImplies) HEARTH_TRY(members::ReserveSlots(team, frame, rows));
    HEARTH_TRY(Reserve<Edge>(team, frame, kValueRegion, rows));
    return IteBatchPass(team, frame, batch, values.First(rows), request, [&] { phase = kOutput; });
  };
  return RecoveringStep(team, frame, batch.recovery, {values.First(batch.done)}, compute,
                        [&] { return RetryBatch(batch); });
}

}  // namespace

HEARTH_FN Step ApplyStep(Team team, Frame frame) {
  HEARTH_TRY(Compute(team, frame));
  const Span<Edge> values = frame.region<Edge>(kValueRegion);
  return members::IssuePass(team, frame, frame.rows(), [&](Index row) { return values[row].bits; });
}

HEARTH_FN Step IteStep(Team team, Frame frame) { return ApplyStep(team, frame); }

HEARTH_FN Step ImpliesStep(Team team, Frame frame) {
  HEARTH_TRY(Compute(team, frame));
  const Span<Edge> values = frame.region<Edge>(kValueRegion);
  const Span<uint8_t> flags = frame.output<uint8_t>(0);
  return MapPass(
      team, frame, frame.rows(),
      [&](Index row) { flags[row] = values[row] == Edge::True() ? 1 : 0; },
      [&] { frame.SetLength(0, frame.rows()); });
}

}  // namespace hearth::kernels::bdd::apply
