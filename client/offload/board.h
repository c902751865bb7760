// Memory that the broker shares with every process of the program: counts one way, and thresholds
// the other. No result depends on it. It starts as zeros.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

namespace hearth::offload {

using Counter = std::atomic<uint64_t>;

// Calls are grouped by the logarithm of their work, which is an estimate of their steps.
inline constexpr uint64_t kMostEstimatedWork = uint64_t{1} << 55;
constexpr uint32_t WorkClass(uint64_t work) { return std::bit_width(work); }
inline constexpr uint32_t kWorkClasses = WorkClass(kMostEstimatedWork) + 1;

// Why the library ran the original code without asking the broker.
enum QuickDecline : uint8_t { kTooSmall, kAsBefore, kFloatMode, kNoBroker, kQuickDeclines };

struct FunctionBoard {
  struct alignas(64) Shard {
    std::array<Counter, kQuickDeclines> declined;
  };
  // Times are in ticks of the time-stamp counter.
  struct Timing {
    Counter calls;
    Counter ticks;
    // The most work in a tick, times kSpeedScale.
    Counter best_speed;
  };
  static constexpr uint64_t kSpeedScale = 1 << 16;

  // Calls with less work are too small.
  Counter least_work;
  // So many more calls, of those with less work than `skip_below`, are declined as before.
  std::atomic<int64_t> skips;
  Counter skip_below;
  // Threads mostly count in different ones.
  std::array<Shard, 16> shards;
  std::array<Timing, kWorkClasses> timings;
};

struct Sample {
  static constexpr int kAddressBits = 44;

  // One more than the object's number, above an address in it. 0: the slot is free.
  Counter key;
  Counter millis;
};

struct Board {
  static constexpr uint32_t kMostFunctions = 16384;

  std::array<FunctionBoard, kMostFunctions> functions;
  // A hash table.
  std::array<Sample, 1 << 16> samples;
};

}  // namespace hearth::offload
