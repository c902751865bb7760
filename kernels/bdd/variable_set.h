// An instruction's column of variables, checked, and looked up by level. It holds until the order
// changes, or the scratch is given back.
#pragma once

#include "kernels/bdd/layout.h"

namespace hearth::kernels::bdd {

// All zeros until BindVariables is first called.
struct Binding {
  enum class Stage : uint8_t { kClear, kEnter, kBound };
  Stage stage;
  // One past the deepest level that is listed.
  Level end;
};

class VariableSet {
 public:
  HEARTH_FN explicit VariableSet(Frame frame) : rows_(frame.region<const uint32_t>(kSetRegion)) {}

  HEARTH_FN bool Has(Level level) const { return rows_[level] != 0; }
  // Where a level's variable is in the column, if it is there.
  HEARTH_FN uint32_t RowOf(Level level) const { return rows_[level] - 1; }

 private:
  Span<const uint32_t> rows_;
};

// Done when the set is that of this operand.
HEARTH_OUTLINED_FN Step BindVariables(Team team, Frame frame, Binding& binding, int operand);

// The length of an operand that is not a column of the batch.
HEARTH_FN inline Index LengthOf(Frame frame, int operand) {
  return frame.instruction().operands[operand].length;
}

// From an item: fails the instruction, since it needs a level that the operand does not list.
HEARTH_OUTLINED_FN void RejectUnlisted(Frame frame, int operand, Level level);

}  // namespace hearth::kernels::bdd
