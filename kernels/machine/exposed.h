// Operands that may lie in a client's memory, for the instructions that work there in place.
#pragma once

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

}  // namespace hearth::kernels
