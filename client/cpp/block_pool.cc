#include "client/cpp/block_pool.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "client/cpp/fork.h"

namespace hearth::internal {
namespace {

// The daemon charges no less for one.
constexpr size_t kLeastBlockBytes = size_t{1} << 20;
// Enough for a full ring of programs that each have large operands and results.
constexpr size_t kMostIdleBlocks = 128;
constexpr std::chrono::seconds kRefusalTime{1};

// Up to an eighth more, so that calls of nearly one size share a block.
size_t BlockBytesFor(size_t bytes) {
  const size_t step = std::max(std::bit_floor(bytes) / 8, kLeastBlockBytes);
  return (std::max<size_t>(bytes, 1) + step - 1) / step * step;
}

}  // namespace

// The smallest that will do, and of those the last that was used. One that is much too large is
// left for a call that needs it.
std::shared_ptr<const Block> BlockPool::Reuse(size_t bytes) {
  const std::lock_guard lock(mutex_);
  size_t most = 2 * BlockBytesFor(bytes);
  auto best = idle_.end();
  for (auto each = idle_.begin(); each != idle_.end(); ++each) {
    if (each->block->bytes < bytes || each->block->bytes > most) continue;
    best = each;
    most = each->block->bytes;
  }
  if (best == idle_.end()) return nullptr;
  std::unique_ptr<Block> block = std::move(best->block);
  idle_.erase(best);
  return Lend(std::move(block));
}

std::shared_ptr<const Block> BlockPool::Create(SameHostChannel& ring, size_t bytes,
                                               absl::Duration timeout) {
  absl::StatusOr<SameHostBuffer> buffer = ring.CreateBuffer(BlockBytesFor(bytes), timeout);
  if (!buffer.ok()) return nullptr;
  // The daemon has the pages already, and one call maps them sooner than a fault for each.
  madvise(buffer->data.get(), buffer->bytes, MADV_POPULATE_WRITE);
  auto block = std::make_unique<Block>();
  block->data = std::move(buffer->data);
  block->bytes = buffer->bytes;
  block->lease = lease_;
  block->handle = buffer->handle;
  return Lend(std::move(block));
}

void BlockPool::NoteRefusal(size_t bytes) {
  const std::lock_guard lock(mutex_);
  refused_bytes_ = BlockBytesFor(bytes);
  refused_until_ = Clock::now() + kRefusalTime;
}

bool BlockPool::WouldBeRefused(size_t bytes) {
  const std::lock_guard lock(mutex_);
  return idle_.empty() && unmapped_.empty() && BlockBytesFor(bytes) >= refused_bytes_ &&
         Clock::now() < refused_until_;
}

std::vector<Handle> BlockPool::Trim(absl::Duration idle_time) {
  std::vector<std::unique_ptr<Block>> old;  // Unmapping is slow, and is done with no lock.
  const std::lock_guard lock(mutex_);
  const Clock::time_point now = Clock::now();
  for (Idle& each : idle_) {
    if (absl::FromChrono(now - each.since) < idle_time) break;
    unmapped_.push_back(each.block->handle);
    old.push_back(std::move(each.block));
  }
  idle_.erase(idle_.begin(), idle_.begin() + std::ssize(old));
  return std::exchange(unmapped_, {});
}

std::shared_ptr<const Block> BlockPool::Lend(std::unique_ptr<Block> block) {
  return {block.release(), [pool = weak_from_this()](Block* returned) {
            std::unique_ptr<Block> owned(returned);
            // In a child, the mutex may be held by a thread that is not there.
            if (Forked()) return;
            if (const auto alive = pool.lock()) alive->TakeBack(std::move(owned));
          }};
}

void BlockPool::TakeBack(std::unique_ptr<Block> block) {
  const std::lock_guard lock(mutex_);
  if (block->spoiled || idle_.size() == kMostIdleBlocks) {
    unmapped_.push_back(block->handle);
  } else {
    idle_.push_back({std::move(block), Clock::now()});
  }
}

}  // namespace hearth::internal
