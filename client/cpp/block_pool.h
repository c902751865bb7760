// A lease's shared buffers. One takes milliseconds to make and to pin, so those that come back are
// lent again. Thread-safe.
#pragma once

#include <hearth/operand.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/time/time.h"
#include "client/cpp/block.h"
#include "client/cpp/same_host_channel.h"

namespace hearth::internal {

// A block comes back with its last copy, and may outlive the pool.
class BlockPool : public std::enable_shared_from_this<BlockPool> {
 public:
  explicit BlockPool(uint64_t lease) : lease_(lease) {}

  // These two give a block of at least `bytes`, or null.
  std::shared_ptr<const Block> Reuse(size_t bytes);
  std::shared_ptr<const Block> Create(SameHostChannel& ring, size_t bytes, absl::Duration timeout);

  // After the daemon's last word on a size, it is not worth asking for as much for a while.
  void NoteRefusal(size_t bytes);
  bool WouldBeRefused(size_t bytes);

  // Unmaps the blocks that have been idle for this long, and returns the handles of all that have
  // been unmapped since the last call. The caller releases them.
  std::vector<Handle> Trim(absl::Duration idle_time);

 private:
  using Clock = std::chrono::steady_clock;
  struct Idle {
    std::unique_ptr<Block> block;
    Clock::time_point since;
  };

  std::shared_ptr<const Block> Lend(std::unique_ptr<Block> block);
  void TakeBack(std::unique_ptr<Block> block);

  const uint64_t lease_;

  std::mutex mutex_;
  std::vector<Idle> idle_;  // Oldest first.
  std::vector<Handle> unmapped_;
  size_t refused_bytes_ = 0;
  Clock::time_point refused_until_;
};

}  // namespace hearth::internal
