// Insert, which also ends a claim.
#include "kernels/heap/insert.h"

#include "kernels/heap/capacity.h"

namespace hearth::kernels::heap {
namespace {

HEARTH_FN Index RowMask(bool repeats) { return repeats ? 0 : ~Index{0}; }

// Done when the keys are numbers, and wide payloads are as many as the keys.
HEARTH_FN Step CheckRows(Team team, Frame frame, const Rows& rows) {
  const Form form = FormOf(frame);
  const Index payloads = rows.payload_mask == 0 ? 1 : rows.count;
  if (form.payload_bytes != 0 &&
      frame.instruction().operands[1].length != payloads * form.payload_bytes) {
    team.Once([&] { frame.instruction().faulty_operand = 1; });
    return Fail(team, frame, Error::kUnequalLengths);
  }
  uint32_t& checked = frame.progress().phase;
  if (!IsFloat(form.key_type) || checked != 0) return Step::kDone;
  return StreamPass(
      team, frame, rows.count,
      [&](Index row) {
        if (IsNan(form, rows.keys, row & rows.key_mask)) frame.Reject(Error::kNotANumber, 0, row);
      },
      [&] { checked = 1; });
}

template <typename Format>
HEARTH_OUTLINED_FN Step Insert(Team team, Frame frame) {
  const Operand* operands = frame.instruction().operands;
  const Rows rows{
      .keys = operands[0].data,
      .payloads = operands[1].data,
      .key_mask = RowMask(operands[0].shape == Shape::kRepeat),
      .payload_mask = RowMask(operands[1].shape == Shape::kRepeat || frame.immediate(1) != 0),
      .count = frame.rows()};
  auto& header = frame.header<Header>();
  auto& insertion = frame.state<Insertion>();
  const Index claimed = header.claimed - Min(header.claimed, frame.immediate(0));
  const Index size = header.size() + rows.count - insertion.rows_done;
  const Index peak = Max(header.peak, size + claimed);
  if (!frame.progress().committed) {
    HEARTH_TRY(CheckRows(team, frame, rows));
    HEARTH_TRY(ReservePeak(team, frame, peak));
  }
  return InsertRows<Format>(team, frame, rows, peak, insertion, [&] {
    const bool ends_claim = claimed != header.claimed;
    header.claimed = claimed;
    frame.SetValue<uint64_t>(0, size);
    if (ends_claim) TrimQueue(team, frame);
  });
}

}  // namespace

HEARTH_FN Step InsertStep(Team team, Frame frame) {
  return WithFormat(frame,
                    [&](auto tag) { return Insert<typename decltype(tag)::Type>(team, frame); });
}

}  // namespace hearth::kernels::heap
