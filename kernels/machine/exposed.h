// Operands that may lie in a client's memory, for the instructions that work there in place.
#pragma once

#include "kernels/combinators/map.h"
#include "kernels/machine/frame.h"

namespace hearth::kernels {

HEARTH_FN inline bool IsExposed(Frame frame, int which) {
  return frame.instruction().operands[which].exposed;
}

// A column whose rows may change at any moment. Each Read is one load, past every cache, which the
// compiler cannot repeat: what is checked afterwards is what is used.
template <typename T>
class ExposedColumn {
 public:
  HEARTH_FN ExposedColumn(Frame frame, int which)
      : values_(frame.operand<T>(which).values()),
        row_mask_(frame.instruction().operands[which].shape == Shape::kRepeat ? 0 : ~Index{0}),
        exposed_(IsExposed(frame, which)) {}

  HEARTH_FN T Read(Index row) const {
    const T& value = values_[row & row_mask_];
    return exposed_ ? LoadFromHost(value) : value;
  }

 private:
  Span<const T> values_;
  Index row_mask_;
  bool exposed_;
};

// Calls f(row, read(row)) for each row in [begin, end). A GPU's thread asks for its next row before
// it works on one, or else all would wait for the bus at once, and then all leave it idle.
template <typename Read, typename F>
HEARTH_FN void ForEachReadAhead(Team team, Index begin, Index end, Read read, F f) {
  const Index threads = Index{team.blocks()} * Team::kBlockThreads;
  const Index stride = Team::kBlockThreads > 1 ? threads : end - begin;
  ForEach(team, Min(stride, end - begin), [&](Index first) {
    auto next = read(begin + first);
    for (Index row = begin + first; row < end; row += stride) {
      const auto own = next;
      if (row + stride < end) next = read(row + stride);
      f(row, own);
    }
  });
}

}  // namespace hearth::kernels
