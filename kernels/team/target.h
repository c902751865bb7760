// What lets one source compile for the GPU and the CPU: the function marker, and plain views.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <type_traits>

// nvcc 13.0 leaves the omitted members of `T{x}` unset if it is an operand of `?:`. scripts/lint
// refuses that form here.

#ifdef __CUDACC__
#define HEARTH_FN __device__
// For a function that is large or rare. Inlined, it would crowd the GPU's instruction cache.
#define HEARTH_OUTLINED_FN __device__ __noinline__
// For a large function with one caller, which would otherwise pass it arguments through memory.
#define HEARTH_INLINED_FN __device__ __forceinline__
// For a loop over a local array, which stays in registers only if every index is a constant.
#define HEARTH_UNROLL _Pragma("unroll")
// For one that nvcc would otherwise copy more often than is worth the code.
#define HEARTH_UNROLL_BY(count) _Pragma(HEARTH_QUOTE(unroll count))
#define HEARTH_QUOTE(text) #text
#else
#define HEARTH_FN
#define HEARTH_OUTLINED_FN
#define HEARTH_INLINED_FN
#define HEARTH_UNROLL
#define HEARTH_UNROLL_BY(count)
#endif
// For an inner loop whose small structures must stay in registers, as nvcc would keep them unasked.
#ifdef __CUDACC__
#define HEARTH_FLAT_FN __device__
#else
#define HEARTH_FLAT_FN __attribute__((flatten))
#endif

namespace hearth::kernels {

// Counts and positions, which may pass 2^32.
using Index = uint64_t;

// By value, unlike std::min: device code cannot bind a reference to a host constant.
template <typename T>
HEARTH_FN constexpr T Min(T a, std::type_identity_t<T> b) {
  return b < a ? b : a;
}

template <typename T>
HEARTH_FN constexpr T Max(T a, std::type_identity_t<T> b) {
  return a < b ? b : a;
}

HEARTH_FN constexpr Index DivideUp(Index n, Index divisor) { return (n + divisor - 1) / divisor; }

// The least b with n < 2^b.
HEARTH_FN inline int BitWidth(uint64_t n) {
#ifdef __CUDACC__
  return 64 - __clzll(static_cast<long long>(n));
#else
  return n == 0 ? 0 : 64 - __builtin_clzll(n);
#endif
}

HEARTH_FN inline int BitCount(uint64_t n) {
#ifdef __CUDACC__
  return __popcll(n);
#else
  return __builtin_popcountll(n);
#endif
}

HEARTH_FN inline uint64_t SwapBytes(uint64_t word) {
#ifdef __CUDACC__
  return uint64_t{__byte_perm(word, 0, 0x0123)} << 32 | __byte_perm(word >> 32, 0, 0x0123);
#else
  return __builtin_bswap64(word);
#endif
}

// The least power of two that is at least n.
HEARTH_FN inline Index BitCeil(Index n) { return n <= 1 ? 1 : Index{1} << BitWidth(n - 1); }

// What a pointer into device memory points to. Spares each access the test for shared memory.
template <typename T>
HEARTH_FN T& InDeviceMemory(T* pointer) {
#ifdef __CUDACC__
  // As an intrinsic this conversion is folded away, and __builtin_assume crashes nvcc 13.0.
  size_t address;
  asm("cvta.to.global.u64 %0, %1;" : "=l"(address) : "l"(pointer));
  return *static_cast<T*>(__cvta_global_to_generic(address));
#else
  return *pointer;
#endif
}

// Elements in device memory. Sanitizer builds check every index, since the sanitizers cannot see
// the edges of a block inside the pool.
template <typename T>
class Span {
 public:
  Span() = default;
  HEARTH_FN Span(T* data, Index size) : data_(data), size_(size) {}
  template <typename U>
    requires std::is_same_v<const U, T>
  HEARTH_FN Span(Span<U> other)  // NOLINT(google-explicit-constructor): as T* becomes const T*.
      : data_(other.data()), size_(other.size()) {}

  HEARTH_FN T& operator[](Index i) const {
    CheckBound(i + 1);
    return (&InDeviceMemory(data_))[i];
  }

  HEARTH_FN Span Slice(Index offset, Index size) const {
    CheckBound(offset + size);
    return {data_ + offset, size};
  }
  HEARTH_FN Span First(Index size) const { return Slice(0, size); }
  HEARTH_FN Span From(Index offset) const { return Slice(offset, size_ - offset); }
  HEARTH_FN T* data() const { return data_; }
  HEARTH_FN Index size() const { return size_; }

 private:
  HEARTH_FN void CheckBound([[maybe_unused]] Index end) const {
#ifdef HEARTH_CHECK_BOUNDS
    if (end > size_) std::abort();
#endif
  }

  T* data_ = nullptr;
  Index size_ = 0;
};

// The widest unit that one thread moves in one access.
struct alignas(16) Quad {
  uint64_t low;
  uint64_t high;
};

}  // namespace hearth::kernels
