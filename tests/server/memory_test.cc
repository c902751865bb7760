// The books of device memory, over a back end that only checks what it is asked.
#include "server/device/memory.h"

#include <gtest/gtest.h>

#include <bit>
#include <map>
#include <random>

#include "server/device/buddy_pool.h"

namespace hearth::server {
namespace {

using Ranges = std::map<std::byte*, uint64_t>;

// Whether one of the ranges holds all of this one.
bool Covers(const Ranges& ranges, std::byte* address, uint64_t bytes) {
  const auto after = ranges.upper_bound(address);
  if (after == ranges.begin()) return false;
  const auto& [begin, size] = *std::prev(after);
  return address + bytes <= begin + size;
}

// Adds a range, and says whether it is apart from the others.
bool AddApart(Ranges& ranges, std::byte* address, uint64_t bytes) {
  const auto after = ranges.lower_bound(address);
  const bool apart =
      !Covers(ranges, address, 1) && (after == ranges.end() || address + bytes <= after->first);
  ranges[address] = bytes;
  return apart;
}

class Ledger final : public Backend {
 public:
  ~Ledger() override { EXPECT_TRUE(reserved_.empty() && pieces_.empty()); }

  std::byte* Reserve(uint64_t bytes) override {
    if (bytes > largest_reservation) return nullptr;
    auto* address = std::bit_cast<std::byte*>(std::exchange(next_, next_ + bytes));
    reserved_[address] = bytes;
    return address;
  }
  void Unreserve(std::byte* address, uint64_t bytes) override { Remove(reserved_, address, bytes); }

  bool Map(std::byte* address, uint64_t bytes) override {
    if (mapped + bytes > capacity) return false;
    EXPECT_TRUE(Covers(reserved_, address, bytes) && AddApart(pieces_, address, bytes));
    EXPECT_EQ(bytes % kGranule, 0);
    mapped += bytes;
    ++maps;
    return true;
  }
  void Unmap(std::byte* address, uint64_t bytes) override {
    Remove(pieces_, address, bytes);
    mapped -= bytes;
  }

  bool Backs(const Block& block) const {
    for (uint64_t offset = 0; offset < block.bytes(); offset += kGranule) {
      if (!Covers(pieces_, block.data() + offset, 1)) return false;
    }
    return true;
  }

  // Memory uses none of these.
  BackendTraits& traits() override { std::abort(); }
  absl::StatusOr<void*> AllocateOnDevice(size_t /*bytes*/) override { std::abort(); }
  absl::StatusOr<void*> AllocateOnHost(size_t /*bytes*/) override { std::abort(); }
  absl::StatusOr<std::byte*> Pin(std::byte* /*on_host*/, uint64_t /*bytes*/) override {
    std::abort();
  }
  void Unpin(std::byte* /*on_host*/) override { std::abort(); }
  absl::Status Launch(const kernels::Launch& /*launch*/) override { std::abort(); }
  absl::Status Check() override { std::abort(); }

  uint64_t capacity = UINT64_MAX;
  uint64_t largest_reservation = UINT64_MAX;
  uint64_t mapped = 0;
  int maps = 0;

 private:
  static void Remove(Ranges& ranges, std::byte* address, uint64_t bytes) {
    EXPECT_EQ(ranges[address], bytes);
    ranges.erase(address);
  }

  uintptr_t next_ = kGranule;
  Ranges reserved_;
  Ranges pieces_;
};

TEST(BuddyPoolTest, SplitsFromTheLowEndAndGivesUpAGranuleWithItsLastBlock) {
  EXPECT_EQ(BuddyPool::BlockBytes(0), 256);
  EXPECT_EQ(BuddyPool::BlockBytes(257), 512);
  auto* granule = std::bit_cast<std::byte*>(uintptr_t{kGranule});
  BuddyPool pool;
  pool.AddGranule(granule);
  EXPECT_EQ(pool.Take(256), granule);
  EXPECT_EQ(pool.Take(1024), granule + 1024);
  EXPECT_EQ(pool.Take(256), granule + 256);
  EXPECT_EQ(pool.Take(kGranule), nullptr);

  EXPECT_EQ(pool.Give(granule, 256), nullptr);
  EXPECT_EQ(pool.Give(granule + 256, 256), nullptr);
  EXPECT_EQ(pool.Take(1024), granule);
  EXPECT_EQ(pool.Give(granule, 1024), nullptr);
  EXPECT_EQ(pool.Give(granule + 1024, 1024), granule);
  EXPECT_EQ(pool.Take(256), nullptr);
}

class MemoryTest : public ::testing::Test {
 protected:
  static constexpr uint64_t kLimit = 32 * kGranule;

  Block Allocate(uint64_t bytes) { return memory_.Allocate(bytes, MemoryUse::kQueue); }

  Ledger ledger_;
  Memory memory_{ledger_, kLimit};
};

TEST_F(MemoryTest, SmallBlocksShareAGranuleAndAreCountedByUse) {
  Block first = Allocate(1000);
  const Block second = memory_.Allocate(0, MemoryUse::kBdd);
  EXPECT_EQ(ledger_.mapped, kGranule);
  EXPECT_EQ(memory_.used(MemoryUse::kQueue), 1024);
  EXPECT_EQ(memory_.used(MemoryUse::kBdd), 256);
  EXPECT_FALSE(first.GrowInPlace(1025));
  first.Reassign(MemoryUse::kBdd);
  EXPECT_EQ(memory_.used(MemoryUse::kQueue), 0);
  EXPECT_EQ(memory_.used(), 1280);
}

TEST_F(MemoryTest, GivesAllOfItsLimitAndNoMore) {
  EXPECT_FALSE(Allocate(kLimit + 1));
  EXPECT_FALSE(Allocate(UINT64_MAX));
  Block all = Allocate(kLimit);
  EXPECT_TRUE(all);
  EXPECT_FALSE(Allocate(1));
  all = {};
  EXPECT_TRUE(Allocate(1));
}

TEST_F(MemoryTest, ALargeBlockGrowsAndShrinksWhereItIs) {
  Block block = Allocate(kGranule + 1);
  const std::byte* data = block.data();
  EXPECT_TRUE(block.GrowInPlace(kLimit));
  EXPECT_FALSE(block.GrowInPlace(kLimit + 1));
  EXPECT_EQ(block.bytes(), kLimit);
  block.Shrink(kGranule);
  EXPECT_EQ(block.data(), data);
  EXPECT_EQ(ledger_.mapped, 2 * kGranule);
  EXPECT_TRUE(Allocate(kLimit - 2 * kGranule));
}

TEST_F(MemoryTest, AFreedBlockIsReusedWithoutMappingUntilItsMemoryIsWanted) {
  const std::byte* data = Allocate(6 * kGranule).data();
  const int maps = ledger_.maps;
  EXPECT_EQ(memory_.used(), 0);
  EXPECT_FALSE(memory_.Reuse(2 * kGranule, MemoryUse::kQueue));
  EXPECT_EQ(Allocate(5 * kGranule).data(), data);
  EXPECT_EQ(ledger_.maps, maps);
  EXPECT_TRUE(Allocate(kLimit));
  EXPECT_LE(ledger_.mapped, kLimit / 4);
}

TEST_F(MemoryTest, AShortageOnTheDeviceChangesNothing) {
  Block block = Allocate(2 * kGranule);
  ledger_.capacity = 10 * kGranule;
  EXPECT_FALSE(block.GrowInPlace(20 * kGranule));
  EXPECT_FALSE(Allocate(9 * kGranule));
  EXPECT_EQ(block.bytes(), 2 * kGranule);
  EXPECT_EQ(ledger_.mapped, 2 * kGranule);
  ledger_.capacity = kLimit;
  EXPECT_TRUE(block.GrowInPlace(kLimit));
}

TEST_F(MemoryTest, ShortOfAddressSpaceABlockGoesWithoutRoomToGrow) {
  ledger_.largest_reservation = 4 * kGranule;
  Block block = Allocate(3 * kGranule);
  EXPECT_TRUE(block);
  EXPECT_FALSE(block.GrowInPlace(4 * kGranule));
  EXPECT_FALSE(Allocate(5 * kGranule));
}

TEST_F(MemoryTest, RandomUseNeverOverlapsBlocksOrPassesTheLimit) {
  std::mt19937_64 random(1);
  std::vector<Block> blocks(100);
  for (int step = 0; step < 3000; ++step) {
    Block& chosen = blocks[random() % blocks.size()];
    const uint64_t bytes = random() % (uint64_t{256} << random() % 19);
    if (step % 4 == 0) {
      chosen.Shrink(bytes);
    } else if (step % 4 != 1 || !chosen.GrowInPlace(bytes)) {
      chosen = Allocate(bytes);
      ASSERT_TRUE(!chosen || chosen.bytes() >= bytes);
    }
    Ranges held;
    uint64_t total = 0;
    for (const Block& block : blocks) {
      if (!block) continue;
      ASSERT_TRUE(ledger_.Backs(block) && AddApart(held, block.data(), block.bytes()));
      total += block.bytes();
    }
    ASSERT_EQ(memory_.used(), total);
    ASSERT_LE(ledger_.mapped, kLimit);
  }
  blocks.clear();
  EXPECT_TRUE(Allocate(kLimit));
}

}  // namespace
}  // namespace hearth::server
