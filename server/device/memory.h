// Device memory, within a limit. A small block comes from a pool; a large one has address space of
// its own and grows by mapping. Contents are undefined. Any thread may allocate; one thread uses a
// Block at a time.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>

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
  kTable,
  kScratch
};
inline constexpr std::array kMemoryUseNames = {"queue", "array", "bdd",   "vector", "selection",
                                               "graph", "grid",  "table", "scratch"};

class Memory;
class MemoryPool;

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
  class MemoryPool;
  // The caller has drawn their bytes from `memory`.
  Block(Memory& memory, MemoryUse use, std::byte* data, uint64_t bytes);
  Block(Memory& memory, MemoryUse use, std::unique_ptr<Extent> extent);
  void Resize(uint64_t bytes);

  Memory* memory_ = nullptr;
  std::byte* data_ = nullptr;
  uint64_t bytes_ = 0;
  std::unique_ptr<Extent> extent_;  // Null for a block of the pool.
  MemoryUse use_ = MemoryUse::kScratch;
};

// The daemon's memory, or one tenant's part of it.
class Memory {
 public:
  Memory(Backend& backend, uint64_t limit);
  // A part: its blocks count against its quota, and in the whole as well.
  Memory(Memory& whole, uint64_t quota);
  ~Memory();

  // An empty Block if the memory cannot be had.
  Block Allocate(uint64_t bytes, MemoryUse use);
  // A large block that is mapped already, if there is one of about this size.
  Block Reuse(uint64_t bytes, MemoryUse use);

  // The most that it could ever hold, and what it could add now, given what others hold.
  uint64_t limit() const;
  uint64_t available() const;
  uint64_t used(MemoryUse use) const { return used_by_[static_cast<size_t>(use)]; }
  uint64_t used() const { return used_; }

  bool is_quota() const { return whole_ != nullptr; }
  // This or its whole, whichever has less left: the one to name in a refusal.
  const Memory& tightest() const;
  void set_quota(uint64_t bytes) { quota_ = bytes; }

 private:
  friend class Block;

  uint64_t quota() const;
  uint64_t quota_left() const;
  // False, with nothing drawn, if that would pass the quota.
  bool Draw(uint64_t bytes);
  void Return(uint64_t bytes);
  // Adds to a use's count, modulo 2^64.
  void Count(MemoryUse use, uint64_t bytes);

  const std::shared_ptr<MemoryPool> pool_;
  Memory* const whole_ = nullptr;
  std::atomic<uint64_t> quota_ = UINT64_MAX;
  std::atomic<uint64_t> used_ = 0;
  std::array<std::atomic<uint64_t>, kMemoryUseNames.size()> used_by_{};
};

}  // namespace hearth::server
