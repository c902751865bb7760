#include "kernels/table/passes.h"

namespace hearth::kernels::table {

HEARTH_OUTLINED_FN Step SortEntries(Team team, Frame frame, Span<Slot> entries, Span<Slot> spare) {
  return SortPass(
      team, frame, entries, spare, [](const Slot& a, const Slot& b) { return a.key < b.key; },
      [&] { ++frame.progress().phase; });
}

HEARTH_OUTLINED_FN Step SizesToStarts(Team team, Frame frame, Span<Index> sizes, Index& total) {
  return ScanPass(
      team, frame, sizes.size(), [&](Index i) { return sizes[i]; },
      [&](Index i, Index before, Index) { sizes[i] = before; },
      [&](Index sum) {
        total = sum;
        ++frame.progress().phase;
      });
}

}  // namespace hearth::kernels::table
