// Whether two accesses can touch one byte. It errs only by saying that they can.
//
// Ranges that do not overlap settle most pairs. The rest are a linear equation over a box, which
// Banerjee's bounds and the GCD test refute, if need be for each value of its largest term in turn.
#pragma once

#include <array>
#include <cstdint>

#include "nest/instance.h"

namespace hearth::nest {

// How the first access's counter compares with the second's.
enum class Direction : uint8_t { kAny, kSame, kLess, kGreater };
// By depth. It is kAny where the two are not in one loop.
using Directions = std::array<Direction, kMostDepth>;

class DependenceTest {
 public:
  // The instance has been placed.
  explicit DependenceTest(const Instance& instance) : instance_(instance) {}

  // One of the two stores, and they may meet.
  bool MayConflict(const Access& first, const Access& second, const Directions& directions);
  // They may, with `first` before `second`, in one round of each of the `outer` outermost loops.
  bool MayPrecede(const Access& first, const Access& second, uint32_t outer);
  // How many loops are round both.
  uint32_t SharedDepth(const Access& first, const Access& second) const;

 private:
  // A tenth of a second or so. After that, accesses whose ranges overlap are taken to meet.
  static constexpr uint64_t kEffort = 2'000'000;

  const Instance& instance_;
  uint64_t effort_left_ = kEffort;
};

}  // namespace hearth::nest
