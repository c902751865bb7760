// Adjacent elements that one access moves.
#pragma once

#include <bit>
#include <cstring>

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

// Reads what will not be read again, so that the caches keep what will.
template <typename T>
HEARTH_FN T LoadOnce(const T& value) {
#ifdef __CUDACC__
  return __ldcs(&value);
#else
  return value;
#endif
}

// Writes what will not be read soon.
template <typename T>
HEARTH_FN void StoreOnce(T& to, T value) {
#ifdef __CUDACC__
  __stcs(&to, value);
#else
  to = value;
#endif
}

// Writes 16 bytes to device memory. Left to itself, nvcc may write them a word at a time.
template <typename T, uint32_t kCount>
HEARTH_FN void StorePacket(T* to, const Packet<T, kCount>& packet) {
#ifdef __CUDACC__
  const auto words = std::bit_cast<Packet<uint32_t, 4>>(packet);
  asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};"
               :
               : "l"(to), "r"(words.values[0]), "r"(words.values[1]), "r"(words.values[2]),
                 "r"(words.values[3]));
#else
  std::memcpy(to, &packet, sizeof packet);
#endif
}

}  // namespace hearth::kernels
