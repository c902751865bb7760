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

// A bit for each lane that says yes. All of them call.
HEARTH_FN inline uint32_t VoteInWarp(bool yes) {
#ifdef __CUDACC__
  return __ballot_sync(kWholeWarp, yes);
#else
  return yes ? 1 : 0;
#endif
}

HEARTH_FN inline void SyncWarp() {
#ifdef __CUDACC__
  __syncwarp();
#endif
}

}  // namespace hearth::kernels
