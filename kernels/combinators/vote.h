// Agreement among the lanes of a warp, which on the CPU is one thread.
#pragma once

#include "kernels/team/atomics.h"

namespace hearth::kernels {

// Whether any lane says yes. All of them call, so a loop on this keeps a warp together.
HEARTH_FN inline bool AnyInWarp(bool yes) {
#ifdef __CUDACC__
  return __any_sync(kWholeWarp, yes);
#else
  return yes;
#endif
}

}  // namespace hearth::kernels
