// A vector for gigabytes: it has huge pages, and resizing it does not write the new elements.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdlib>
#include <vector>

#include "bench/check.h"

namespace hearth::bench {

inline constexpr size_t kHugePageBytes = size_t{2} << 20;

// NOLINTBEGIN(readability-identifier-naming): the standard library chooses the names.
template <typename T>
struct HugePageAllocator {
  using value_type = T;

  HugePageAllocator() = default;
  template <typename Other>
  explicit HugePageAllocator(const HugePageAllocator<Other>& /*other*/) {}

  T* allocate(size_t count) {
    const size_t pages = (count * sizeof(T) + kHugePageBytes - 1) / kHugePageBytes;
    void* memory = pages > 1 ? std::aligned_alloc(kHugePageBytes, pages * kHugePageBytes)
                             : std::malloc(count * sizeof(T));
    if (memory == nullptr) Fail("the host is out of memory");
    if (pages > 1) madvise(memory, pages * kHugePageBytes, MADV_HUGEPAGE);
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, size_t /*count*/) { std::free(memory); }
  void construct(T* element) { new (element) T; }
  bool operator==(const HugePageAllocator&) const = default;
};
// NOLINTEND(readability-identifier-naming)

template <typename T>
using Buffer = std::vector<T, HugePageAllocator<T>>;

}  // namespace hearth::bench
