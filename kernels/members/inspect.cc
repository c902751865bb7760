// What the host reads of a structure's memory to export it. No client can send these.
#include "kernels/members/handle_table.h"

namespace hearth::kernels::members {

HEARTH_FN Step ValuesStep(Team team, Frame frame) {
  const Index rows = frame.rows();
  HEARTH_TRY(ReserveOutput(team, frame, 0, rows));
  const HandleTable handles(frame);
  const Column<uint64_t> wanted = frame.operand<uint64_t>(0);
  const Span<uint32_t> values = frame.output<uint32_t>(0);
  return MapPass(
      team, frame, rows,
      [&](Index row) {
        uint32_t value = 0;
        if (!handles.Find(wanted[row], value)) frame.Reject(Error::kStaleHandle, 0, row);
        values[row] = value;
      },
      [&] { frame.SetLength(0, rows); });
}

// It stops at the region's end.
HEARTH_FN Step ReadRegionStep(Team team, Frame frame) {
  const Span<uint32_t> region = frame.region<uint32_t>(static_cast<int>(frame.immediate(0)));
  const Index first = Min(region.size(), frame.immediate(1));
  const Index words = Min(region.size() - first, frame.immediate(2));
  HEARTH_TRY(ReserveOutput(team, frame, 0, words));
  const Span<uint32_t> copy = frame.output<uint32_t>(0);
  return StreamPass(
      team, frame, words, [&](Index i) { copy[i] = region[first + i]; },
      [&] { frame.SetLength(0, words); });
}

}  // namespace hearth::kernels::members
