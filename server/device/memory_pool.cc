#include "server/device/memory_pool.h"

#include <algorithm>
#include <utility>

namespace hearth::server {
namespace {

// A large block can grow this many times before it must move. Address space is plentiful, but not
// enough for every block to reserve the whole limit.
constexpr uint64_t kRoomToGrow = 256;
// Spare extents stay within this share of the limit, and this number, which keeps the search short.
constexpr uint64_t kSpareShare = 4;
constexpr size_t kMostSpares = 256;

}  // namespace

std::byte* MemoryPool::TakeSmall(uint64_t bytes) {
  std::unique_lock lock(small_mutex_);
  if (std::byte* data = small_.Take(bytes)) return data;
  // Mapping is slow, and others may want what the pool does have.
  lock.unlock();
  auto granule = TakeSpare(kGranule, kGranule);
  if (granule == nullptr) granule = MapExtent(kGranule, kGranule);
  lock.lock();
  std::byte* data = small_.Take(bytes);
  if (granule == nullptr) return data;
  if (data != nullptr) {
    lock.unlock();
    Retire(std::move(granule));
    return data;
  }
  small_.AddGranule(granule->data());
  granules_[granule->data()].swap(granule);
  return small_.Take(bytes);
}

std::unique_ptr<Extent> MemoryPool::MapLarge(uint64_t bytes) {
  return MapExtent(bytes, std::min(bytes * kRoomToGrow, WholeGranules(limit_)));
}

void MemoryPool::Shrink(Extent& extent, uint64_t bytes) {
  const uint64_t before = extent.mapped();
  extent.Shrink(bytes);
  mapped_ -= before - extent.mapped();
}

std::unique_ptr<Extent> MemoryPool::MapExtent(uint64_t bytes, uint64_t reserved) {
  auto extent = Extent::Reserve(backend_, reserved);
  if (extent == nullptr) extent = Extent::Reserve(backend_, bytes);
  return extent != nullptr && Grow(*extent, bytes) ? std::move(extent) : nullptr;
}

bool MemoryPool::Grow(Extent& extent, uint64_t bytes) {
  const uint64_t added = bytes - extent.mapped();
  do {
    uint64_t mapped = mapped_;
    while (mapped + added <= limit_) {
      if (!mapped_.compare_exchange_weak(mapped, mapped + added)) continue;
      if (extent.Grow(bytes)) return true;
      mapped_ -= added;  // Another user of the device has the memory.
      break;
    }
  } while (UnmapOldestSpare());
  return false;
}

std::unique_ptr<Extent> MemoryPool::TakeSpare(uint64_t least, uint64_t most) {
  const std::lock_guard lock(spare_mutex_);
  auto best = spare_.end();
  for (auto it = spare_.begin(); it != spare_.end(); ++it) {
    const uint64_t bytes = (*it)->mapped();
    if (bytes < least || bytes > most) continue;
    if (best == spare_.end() || bytes < (*best)->mapped()) best = it;
  }
  if (best == spare_.end()) return nullptr;
  std::unique_ptr<Extent> extent = std::move(*best);
  spare_.erase(best);
  spare_bytes_ -= extent->mapped();
  return extent;
}

bool MemoryPool::UnmapOldestSpare() {
  std::unique_lock lock(spare_mutex_);
  if (spare_.empty()) return false;
  std::unique_ptr<Extent> extent = std::move(spare_.front());
  spare_.pop_front();
  const uint64_t bytes = extent->mapped();
  spare_bytes_ -= bytes;
  lock.unlock();
  extent.reset();
  mapped_ -= bytes;
  return true;
}

void MemoryPool::Retire(std::unique_ptr<Extent> extent) {
  std::unique_lock lock(spare_mutex_);
  spare_bytes_ += extent->mapped();
  spare_.push_back(std::move(extent));
  while (spare_bytes_ > limit_ / kSpareShare || spare_.size() > kMostSpares) {
    lock.unlock();
    UnmapOldestSpare();
    lock.lock();
  }
}

void MemoryPool::GiveSmall(std::byte* data, uint64_t bytes) {
  std::unique_lock lock(small_mutex_);
  std::byte* emptied = small_.Give(data, bytes);
  if (emptied == nullptr) return;
  std::unique_ptr<Extent> granule = std::move(granules_.extract(emptied).mapped());
  lock.unlock();
  Retire(std::move(granule));
}

}  // namespace hearth::server
