// The runs into which a column is divided.
#pragma once

#include "kernels/vector/pass.h"

namespace hearth::kernels::vector {

// A pass that checks that an operand's offsets start at 0, never fall, and end at frame.rows().
HEARTH_OUTLINED_FN Step CheckOffsets(Team team, Frame frame, int which);

// Segments whose bounds can be looked up: the rows of a matrix, or those of operand 1's offsets.
class Bounds {
 public:
  // A row length of 0 stands for the offsets.
  HEARTH_FN Bounds(Frame frame, Index row_length)
      : offsets_(frame, 1), row_length_(row_length), total_(frame.rows()) {}

  HEARTH_FN Index count() const {
    return row_length_ == 0 ? Max(offsets_.size(), 1) - 1 : total_ / row_length_;
  }
  HEARTH_FN Index operator[](Index segment) const {
    return row_length_ == 0 ? offsets_[segment] : segment * row_length_;
  }

  // Checks the bounds and flags the heads, in the three phases from `first_phase` on.
  HEARTH_OUTLINED_FN Step FlagHeads(Team team, Frame frame, uint32_t first_phase, Sink heads) const;
  static constexpr uint32_t kPhases = 3;

 private:
  Words offsets_;
  Index row_length_;
  Index total_;
};

}  // namespace hearth::kernels::vector
