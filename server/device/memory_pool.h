// The device memory that all tenants draw on, within a limit. Any thread may call it, and no mutex
// is held across a call to the back end.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>

#include "absl/container/flat_hash_map.h"
#include "server/device/buddy_pool.h"
#include "server/device/extent.h"

namespace hearth::server {

inline uint64_t WholeGranules(uint64_t bytes) {
  return kernels::DivideUp(bytes, kGranule) * kGranule;
}

class MemoryPool {
 public:
  MemoryPool(Backend& backend, uint64_t limit) : backend_(backend), limit_(limit) {}

  uint64_t limit() const { return limit_; }

  // Blocks of a size that BuddyPool::BlockBytes gives. Null if there is no memory.
  std::byte* TakeSmall(uint64_t bytes);
  void GiveSmall(std::byte* data, uint64_t bytes);

  // Extents of whole granules: a new one, or one that is mapped already. Null if there is none.
  std::unique_ptr<Extent> MapLarge(uint64_t bytes);
  std::unique_ptr<Extent> TakeSpare(uint64_t least, uint64_t most);
  bool Grow(Extent& extent, uint64_t bytes);
  void Shrink(Extent& extent, uint64_t bytes);
  void Retire(std::unique_ptr<Extent> extent);

 private:
  std::unique_ptr<Extent> MapExtent(uint64_t bytes, uint64_t reserved);
  bool UnmapOldestSpare();

  Backend& backend_;
  const uint64_t limit_;
  // Never above the limit. Spare extents count.
  std::atomic<uint64_t> mapped_ = 0;

  // Mapping is slow, so freed extents are kept, oldest first, until their memory is wanted.
  std::mutex spare_mutex_;
  std::deque<std::unique_ptr<Extent>> spare_;
  uint64_t spare_bytes_ = 0;

  std::mutex small_mutex_;
  BuddyPool small_;
  absl::flat_hash_map<std::byte*, std::unique_ptr<Extent>> granules_;
};

}  // namespace hearth::server
