// Reads ahead into a GPU block's cache, which a grid barrier empties.
#pragma once

#include "kernels/team/team.h"

namespace hearth::kernels {

HEARTH_FN inline void WarmSector([[maybe_unused]] const void* address) {
#ifdef __CUDACC__
  asm volatile("prefetch.global.L1 [%0];" : : "l"(address));
#endif
}

// All at once, where code that follows pointers would wait for each. All the block's threads call.
HEARTH_FN inline void WarmCache([[maybe_unused]] const void* first,
                                [[maybe_unused]] uint32_t bytes) {
#ifdef __CUDACC__
  constexpr uint32_t kSectorBytes = 32;
  HEARTH_UNROLL_BY(1)
  for (uint32_t i = threadIdx.x * kSectorBytes; i < bytes;
       i += Team::kBlockThreads * kSectorBytes) {
    WarmSector(static_cast<const char*>(first) + i);
  }
#endif
}

}  // namespace hearth::kernels
