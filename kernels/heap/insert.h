// Adding rows to a queue, for Insert and for instructions that put entries back.
#pragma once

#include "kernels/machine/frame.h"

namespace hearth::kernels::heap {

// How far InsertRows has come. It starts as zeros, in the instruction's state.
struct Insertion {
  Index rows_done;
  // While `height` is not 0, the nodes from `first_new` on have yet to be ordered with their
  // ancestors of that height and above.
  Index first_new;
  Index height;
};

// Takes a step towards adding `rows` rows. The caller has refused NaN, made room and committed.
HEARTH_OUTLINED_FN Step InsertRows(Team team, Frame frame, const Operand& keys,
                                   const Operand& payloads, Index rows, Insertion& insertion);

}  // namespace hearth::kernels::heap
