#include "server/device/memory.h"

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

uint64_t WholeGranules(uint64_t bytes) { return kernels::DivideUp(bytes, kGranule) * kGranule; }

}  // namespace

Block::Block(Memory& memory, MemoryUse use, std::byte* data, uint64_t bytes)
    : memory_(&memory), data_(data), use_(use) {
  Resize(bytes);
}

Block::Block(Memory& memory, MemoryUse use, std::unique_ptr<Extent> extent)
    : Block(memory, use, extent->data(), extent->mapped()) {
  extent_ = std::move(extent);
}

Block& Block::operator=(Block&& other) noexcept {
  Block old;
  const auto exchange = [](Block& a, Block& b) {
    std::swap(a.memory_, b.memory_);
    std::swap(a.data_, b.data_);
    std::swap(a.bytes_, b.bytes_);
    std::swap(a.extent_, b.extent_);
    std::swap(a.use_, b.use_);
  };
  exchange(old, other);
  exchange(*this, old);
  return *this;
}

Block Block::Borrow(std::byte* data, uint64_t bytes) {
  Block block;
  block.data_ = data;
  block.bytes_ = bytes;
  return block;
}

Block::~Block() {
  if (memory_ == nullptr) return;
  if (extent_ != nullptr) {
    memory_->Retire(std::move(extent_));
  } else {
    memory_->GiveToPool(data_, bytes_);
  }
  Resize(0);
}

void Block::Resize(uint64_t bytes) {
  memory_->used_[static_cast<size_t>(use_)] += bytes - bytes_;
  bytes_ = bytes;
}

bool Block::GrowInPlace(uint64_t bytes) {
  if (bytes <= bytes_) return true;
  if (extent_ == nullptr || bytes > extent_->reserved()) return false;
  if (!memory_->Grow(*extent_, WholeGranules(bytes))) return false;
  Resize(extent_->mapped());
  return true;
}

void Block::Shrink(uint64_t bytes) {
  if (bytes == 0) *this = Block();
  if (extent_ == nullptr) return;
  extent_->Shrink(bytes);
  memory_->mapped_ -= bytes_ - extent_->mapped();
  Resize(extent_->mapped());
}

void Block::Reassign(MemoryUse use) {
  if (memory_ == nullptr) return;
  const uint64_t bytes = bytes_;
  Resize(0);
  use_ = use;
  Resize(bytes);
}

Block Memory::Allocate(uint64_t bytes, MemoryUse use) {
  if (bytes > limit_) return {};
  if (bytes > kGranule) {
    if (Block block = Reuse(bytes, use)) return block;
    const uint64_t mapped = WholeGranules(bytes);
    auto extent = MapExtent(mapped, std::min(mapped * kRoomToGrow, WholeGranules(limit_)));
    return extent == nullptr ? Block() : Block(*this, use, std::move(extent));
  }
  const uint64_t block_bytes = BuddyPool::BlockBytes(bytes);
  const std::lock_guard lock(pool_mutex_);
  std::byte* data = pool_.Take(block_bytes);
  if (data == nullptr) {
    auto granule = TakeSpare(kGranule, kGranule);
    if (granule == nullptr) granule = MapExtent(kGranule, kGranule);
    if (granule == nullptr) return {};
    pool_.AddGranule(granule->data());
    granules_[granule->data()].swap(granule);
    data = pool_.Take(block_bytes);
  }
  return {*this, use, data, block_bytes};
}

Block Memory::Reuse(uint64_t bytes, MemoryUse use) {
  if (bytes <= kGranule || bytes > limit_) return {};
  auto extent = TakeSpare(bytes, 2 * bytes);
  return extent == nullptr ? Block() : Block(*this, use, std::move(extent));
}

uint64_t Memory::used() const {
  uint64_t total = 0;
  for (const auto& bytes : used_) total += bytes;
  return total;
}

std::unique_ptr<Extent> Memory::MapExtent(uint64_t bytes, uint64_t reserved) {
  auto extent = Extent::Reserve(backend_, reserved);
  if (extent == nullptr) extent = Extent::Reserve(backend_, bytes);
  return extent != nullptr && Grow(*extent, bytes) ? std::move(extent) : nullptr;
}

bool Memory::Grow(Extent& extent, uint64_t bytes) {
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

std::unique_ptr<Extent> Memory::TakeSpare(uint64_t least, uint64_t most) {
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

bool Memory::UnmapOldestSpare() {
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

void Memory::Retire(std::unique_ptr<Extent> extent) {
  std::unique_lock lock(spare_mutex_);
  spare_bytes_ += extent->mapped();
  spare_.push_back(std::move(extent));
  while (spare_bytes_ > limit_ / kSpareShare || spare_.size() > kMostSpares) {
    lock.unlock();
    UnmapOldestSpare();
    lock.lock();
  }
}

void Memory::GiveToPool(std::byte* data, uint64_t bytes) {
  std::unique_lock lock(pool_mutex_);
  std::byte* emptied = pool_.Give(data, bytes);
  if (emptied == nullptr) return;
  std::unique_ptr<Extent> granule = std::move(granules_.extract(emptied).mapped());
  lock.unlock();
  Retire(std::move(granule));
}

}  // namespace hearth::server
