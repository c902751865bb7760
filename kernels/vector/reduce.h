// The fold of a whole column.
#pragma once

#include "kernels/vector/pass.h"

namespace hearth::kernels::vector {

// Sets output 0 to it. The column is not U8.
HEARTH_FN Step ReduceColumn(Team team, Frame frame, Words in, Folding folding);

}  // namespace hearth::kernels::vector
