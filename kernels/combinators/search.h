// Binary search, by one thread.
#pragma once

#include "kernels/team/target.h"

namespace hearth::kernels {

// The first i in [0, n) for which `before` is false, or n. It is true of a prefix.
template <typename Size, typename Before>
HEARTH_FN Size PartitionPoint(Size n, Before before) {
  Size first = 0;
  while (n > 0) {
    const Size half = n / 2;
    if (before(first + half)) {
      first += half + 1;
      n -= half + 1;
    } else {
      n = half;
    }
  }
  return first;
}

}  // namespace hearth::kernels
