// Counters that every request adds to. A thread has a stripe of them nearly to itself, so that busy
// threads do not pass cache lines to and fro. Any thread may call it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace hearth::server {

class StripedCounts {
 public:
  explicit StripedCounts(size_t count)
      : stride_(count + kCountsInLine), counts_(kStripes * stride_) {}

  void Add(size_t which, uint64_t amount) {
    counts_[OwnStripe() * stride_ + which].fetch_add(amount, std::memory_order_relaxed);
  }

  uint64_t operator[](size_t which) const {
    uint64_t sum = 0;
    for (size_t stripe = 0; stripe < kStripes; ++stripe) {
      sum += counts_[stripe * stride_ + which].load(std::memory_order_relaxed);
    }
    return sum;
  }

  void Clear() {
    for (std::atomic<uint64_t>& count : counts_) count.store(0, std::memory_order_relaxed);
  }

 private:
  static constexpr size_t kStripes = 16;
  static constexpr size_t kCountsInLine = 8;

  static size_t OwnStripe() {
    static std::atomic<size_t> threads = 0;
    thread_local const size_t stripe = threads++ % kStripes;
    return stripe;
  }

  size_t stride_;
  std::vector<std::atomic<uint64_t>> counts_;
};

}  // namespace hearth::server
