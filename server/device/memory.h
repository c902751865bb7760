// Device memory, within a limit. A small block comes from a pool; a large one has address space of
// its own and grows by mapping. Contents are undefined. Any thread may allocate; one thread uses a
// Block at a time.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>

#include "absl/container/flat_hash_map.h"
#include "server/device/buddy_pool.h"
#include "server/device/extent.h"

namespace hearth::server {

// What memory is for, as the metrics report it.
enum class MemoryUse : uint8_t {
  kQueue,
  kArray,
  kBdd,
  kVector,
  kSelection,
  kGraph,
  kGrid,
  kScratch
};
inline constexpr std::array kMemoryUseNames = {"queue",     "array", "bdd",  "vector",
                                               "selection", "graph", "grid", "scratch"};

class Memory;

class Block {
 public:
  Block() = default;
  Block(Block&& other) noexcept { *this = std::move(other); }
  Block& operator=(Block&& other) noexcept;
  ~Block();
  // Memory that someone else owns, which counts for nothing and keeps its size.
  static Block Borrow(std::byte* data, uint64_t bytes);

  explicit operator bool() const { return data_ != nullptr; }
  std::byte* data() const { return data_; }
  // At least what was asked for, and a multiple of 256.
  uint64_t bytes() const { return bytes_; }

  // False if the block cannot hold `bytes` where it is.
  bool GrowInPlace(uint64_t bytes);
  // Gives back what it can of the memory past `bytes`.
  void Shrink(uint64_t bytes);
  void Reassign(MemoryUse use);

 private:
  friend class Memory;
  Block(Memory& memory, MemoryUse use, std::byte* data, uint64_t bytes);
  Block(Memory& memory, MemoryUse use, std::unique_ptr<Extent> extent);
  void Resize(uint64_t bytes);

  Memory* memory_ = nullptr;
  std::byte* data_ = nullptr;
  uint64_t bytes_ = 0;
  std::unique_ptr<Extent> extent_;  // Null for a block of the pool.
  MemoryUse use_ = MemoryUse::kScratch;
};

class Memory {
 public:
  Memory(Backend& backend, uint64_t limit) : backend_(backend), limit_(limit) {}

  // An empty Block if the memory cannot be had.
  Block Allocate(uint64_t bytes, MemoryUse use);
  // A large block that is mapped already, if there is one of about this size.
  Block Reuse(uint64_t bytes, MemoryUse use);

  uint64_t limit() const { return limit_; }
  uint64_t used(MemoryUse use) const { return used_[static_cast<size_t>(use)]; }
  uint64_t used() const;

 private:
  friend class Block;

  std::unique_ptr<Extent> MapExtent(uint64_t bytes, uint64_t reserved);
  bool Grow(Extent& extent, uint64_t bytes);
  std::unique_ptr<Extent> TakeSpare(uint64_t least, uint64_t most);
  bool UnmapOldestSpare();
  void Retire(std::unique_ptr<Extent> extent);
  void GiveToPool(std::byte* data, uint64_t bytes);

  Backend& backend_;
  const uint64_t limit_;
  // Never above the limit. Spare extents count.
  std::atomic<uint64_t> mapped_ = 0;
  std::array<std::atomic<uint64_t>, kMemoryUseNames.size()> used_{};

  // Mapping is slow, so freed extents are kept, oldest first, until their memory is wanted.
  std::mutex spare_mutex_;
  std::deque<std::unique_ptr<Extent>> spare_;
  uint64_t spare_bytes_ = 0;

  std::mutex pool_mutex_;  // Taken before spare_mutex_.
  BuddyPool pool_;
  absl::flat_hash_map<std::byte*, std::unique_ptr<Extent>> granules_;
};

}  // namespace hearth::server
