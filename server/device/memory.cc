#include "server/device/memory.h"

#include <algorithm>
#include <utility>

#include "server/device/memory_pool.h"
#include "server/device/quota_waiver.h"

namespace hearth::server {
namespace {

// What a spare mapping has beyond the bytes wanted stays within this share of a quota's remainder.
constexpr uint64_t kExcessShare = 8;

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
    memory_->pool_->Retire(std::move(extent_));
  } else {
    memory_->pool_->GiveSmall(data_, bytes_);
  }
  const uint64_t bytes = bytes_;
  Resize(0);
  memory_->Return(bytes);
}

void Block::Resize(uint64_t bytes) {
  memory_->Count(use_, bytes - bytes_);
  bytes_ = bytes;
}

bool Block::GrowInPlace(uint64_t bytes) {
  if (bytes <= bytes_) return true;
  if (extent_ == nullptr || bytes > extent_->reserved()) return false;
  const uint64_t added = WholeGranules(bytes) - bytes_;
  if (!memory_->Draw(added)) return false;
  if (!memory_->pool_->Grow(*extent_, bytes_ + added)) {
    memory_->Return(added);
    return false;
  }
  Resize(extent_->mapped());
  return true;
}

void Block::Shrink(uint64_t bytes) {
  if (bytes == 0) *this = Block();
  if (extent_ == nullptr) return;
  memory_->pool_->Shrink(*extent_, bytes);
  memory_->Return(bytes_ - extent_->mapped());
  Resize(extent_->mapped());
}

void Block::Reassign(MemoryUse use) {
  if (memory_ == nullptr) return;
  const uint64_t bytes = bytes_;
  Resize(0);
  use_ = use;
  Resize(bytes);
}

Memory::Memory(Backend& backend, uint64_t limit)
    : pool_(std::make_shared<MemoryPool>(backend, limit)) {}

Memory::Memory(Memory& whole, uint64_t quota) : pool_(whole.pool_), whole_(&whole), quota_(quota) {}

Memory::~Memory() = default;

Block Memory::Allocate(uint64_t bytes, MemoryUse use) {
  if (bytes > limit()) return {};
  if (Block block = Reuse(bytes, use)) return block;
  const uint64_t size = bytes > kGranule ? WholeGranules(bytes) : BuddyPool::BlockBytes(bytes);
  if (!Draw(size)) return {};
  if (size > kGranule) {
    if (auto extent = pool_->MapLarge(size)) return {*this, use, std::move(extent)};
  } else if (std::byte* data = pool_->TakeSmall(size)) {
    return {*this, use, data, size};
  }
  Return(size);
  return {};
}

Block Memory::Reuse(uint64_t bytes, MemoryUse use) {
  const uint64_t left = quota_left();
  if (bytes <= kGranule || bytes > limit() || bytes > left) return {};
  const uint64_t excess = std::min(bytes, (left - bytes) / kExcessShare);
  auto extent = pool_->TakeSpare(bytes, std::max(WholeGranules(bytes), bytes + excess));
  if (extent == nullptr) return {};
  if (Draw(extent->mapped())) return {*this, use, std::move(extent)};
  pool_->Retire(std::move(extent));
  return {};
}

uint64_t Memory::limit() const { return std::min(quota(), pool_->limit()); }

uint64_t Memory::available() const {
  if (is_quota()) return std::min(quota_left(), whole_->available());
  return limit() - std::min(limit(), used());
}

const Memory& Memory::tightest() const {
  return is_quota() && whole_->available() < quota_left() ? *whole_ : *this;
}

uint64_t Memory::quota() const { return QuotaWaiver::InForce() ? UINT64_MAX : quota_.load(); }

uint64_t Memory::quota_left() const { return quota() - std::min(quota(), used()); }

bool Memory::Draw(uint64_t bytes) {
  const uint64_t most = quota();
  uint64_t used = used_;
  do {
    if (bytes > most - std::min(most, used)) return false;
  } while (!used_.compare_exchange_weak(used, used + bytes));
  if (is_quota()) whole_->used_ += bytes;
  return true;
}

void Memory::Return(uint64_t bytes) {
  if (is_quota()) whole_->used_ -= bytes;
  used_ -= bytes;
}

void Memory::Count(MemoryUse use, uint64_t bytes) {
  if (is_quota()) whole_->Count(use, bytes);
  used_by_[static_cast<size_t>(use)] += bytes;
}

}  // namespace hearth::server
