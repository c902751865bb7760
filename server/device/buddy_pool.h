// Divides granules into blocks whose sizes are powers of two. It only keeps the books, since the
// host cannot touch the memory. One thread uses it at a time.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "absl/container/btree_set.h"
#include "server/device/backend.h"

namespace hearth::server {

class BuddyPool {
 public:
  static constexpr uint64_t kLeastBytes = 256;

  // The size of the block that holds `bytes`.
  static uint64_t BlockBytes(uint64_t bytes) {
    return std::bit_ceil(bytes < kLeastBytes ? kLeastBytes : bytes);
  }

  void AddGranule(std::byte* granule) { Free(kGranule).insert(granule); }

  // Null if another granule is needed. Low addresses go first, so that high granules empty.
  std::byte* Take(uint64_t block_bytes) {
    uint64_t bytes = block_bytes;
    while (bytes <= kGranule && Free(bytes).empty()) bytes *= 2;
    if (bytes > kGranule) return nullptr;
    std::byte* block = Free(bytes).extract(Free(bytes).begin()).value();
    while (bytes > block_bytes) {
      bytes /= 2;
      Free(bytes).insert(block + bytes);
    }
    return block;
  }

  // Returns the granule if this was its last block in use; it has then left the pool.
  std::byte* Give(std::byte* block, uint64_t block_bytes) {
    for (uint64_t bytes = block_bytes; bytes < kGranule; bytes *= 2) {
      const bool upper = (reinterpret_cast<uintptr_t>(block) & bytes) != 0;
      if (Free(bytes).erase(upper ? block - bytes : block + bytes) == 0) {
        Free(bytes).insert(block);
        return nullptr;
      }
      if (upper) block -= bytes;
    }
    return block;
  }

 private:
  absl::btree_set<std::byte*>& Free(uint64_t bytes) {
    return free_[std::countr_zero(bytes / kLeastBytes)];
  }

  std::array<absl::btree_set<std::byte*>, std::bit_width(kGranule / kLeastBytes)> free_;
};

}  // namespace hearth::server
