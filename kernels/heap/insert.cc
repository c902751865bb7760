// Insert, which also ends a claim.
#include "kernels/heap/insert.h"

#include "kernels/heap/capacity.h"
#include "kernels/heap/gang.h"

namespace hearth::kernels::heap {
namespace {

HEARTH_FN bool RepeatsPayload(const Instruction& insert) {
  return insert.operands[1].shape == Shape::kRepeat || insert.immediates[1] != 0;
}

HEARTH_FN Row RowOf(Gang::Seat seat) {
  const Operand* operands = seat.instruction.operands;
  return {.keys = operands[0].data,
          .payloads = operands[1].data,
          .key = operands[0].shape == Shape::kRepeat ? 0 : seat.row,
          .payload = RepeatsPayload(seat.instruction) ? 0 : seat.row};
}

HEARTH_FN bool HasPayloadsFor(Frame frame, const Instruction& insert, Index rows) {
  return insert.operands[1].length == (RepeatsPayload(insert) ? 1 : rows) * PayloadElements(frame);
}

HEARTH_OUTLINED_FN void GatherInserts(Team team, Frame frame) {
  const Index size = frame.header<Header>().size();
  FormGang(
      team, frame,
      [&](const Instruction& insert) -> Index {
        const Operand* operands = insert.operands;
        const bool plain = operands[0].source == nullptr && operands[1].source == nullptr &&
                           operands[0].shape == Shape::kRows &&
                           operands[2].shape == Shape::kAbsent && insert.immediates[0] == 0;
        if (plain && HasPayloadsFor(frame, insert, operands[0].length)) return operands[0].length;
        return Gang::kUnfit;
      },
      [&](Instruction& insert, Index before, Index rows) {
        insert.first_row = before;
        insert.rows = rows;
        *static_cast<uint64_t*>(insert.outputs[0].data) = size + before + rows;
        insert.outputs[0].length = 1;
      });
}

// Done when wide payloads are as many as the keys, the keys are numbers, and there is room.
HEARTH_FN Step CheckAndReserve(Team team, Frame frame, const Gang& gang, Index peak) {
  const Form form = FormOf(frame);
  if (!HasPayloadsFor(frame, frame.instruction(), frame.rows())) {
    team.Once([&] { frame.instruction().faulty_operand = 1; });
    return Fail(team, frame, Error::kUnequalLengths);
  }
  uint32_t& checked = frame.progress().phase;
  if (IsFloat(form.key_type) && checked == 0) {
    HEARTH_TRY(StreamPass(
        team, frame, gang.rows(),
        [&](Index i) {
          const Row row = RowOf(gang[i]);
          if (IsNan(form, row.keys, row.key)) frame.Reject(Error::kNotANumber, 0, i);
        },
        [&] { checked = 1; }));
  }
  return ReservePeak(team, frame, peak);
}

template <typename Format>
HEARTH_OUTLINED_FN Step Insert(Team team, Frame frame) {
  const Gang gang(frame);
  auto& header = frame.header<Header>();
  auto& insertion = frame.state<Insertion>();
  Progress& progress = frame.progress();
  const Index claimed = header.claimed - Min(header.claimed, frame.immediate(0));
  const Index size = header.size() + gang.rows() - insertion.rows_done;
  const Index peak = Max(header.peak, size + claimed);
  if (!progress.committed) {
    const Step step = CheckAndReserve(team, frame, gang, peak);
    if (step == Step::kFailed && !gang.is_alone()) {
      // The fault may be a later member's, so the first goes on alone.
      team.Once([&] {
        frame.Recover();
        progress.fused = 0;
        progress.cursor = 0;
      });
      return Step::kMore;
    }
    HEARTH_TRY(step);
  }
  return InsertRows<Format>(
      team, frame, gang.rows(), [&](Index i) { return RowOf(gang[i]); }, peak, insertion,
      [&] {
        const bool ends_claim = claimed != header.claimed;
        header.claimed = claimed;
        if (gang.is_alone()) frame.SetValue<uint64_t>(0, size);
        if (ends_claim) TrimQueue(team, frame);
      });
}

}  // namespace

HEARTH_FN Step InsertStep(Team team, Frame frame) {
  if (frame.job().next + 1 != frame.job().count) GatherInserts(team, frame);
  return WithFormat(frame,
                    [&](auto tag) { return Insert<typename decltype(tag)::Type>(team, frame); });
}

}  // namespace hearth::kernels::heap
