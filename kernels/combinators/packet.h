// Adjacent elements that one access moves.
#pragma once

#include "kernels/team/target.h"

namespace hearth::kernels {

template <typename T, uint32_t kCount>
struct alignas(kCount * sizeof(T)) Packet {
  T values[kCount];
};

template <typename P>
HEARTH_FN bool IsAlignedFor(const void* address) {
  return reinterpret_cast<uintptr_t>(address) % alignof(P) == 0;
}

}  // namespace hearth::kernels
