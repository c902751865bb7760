// The bytecode of one call of a nest, which the daemon makes and no client ever sends.
//
// It is sweeps, and loops round them. Each lane of a sweep runs the sweep's commands once. Every
// loop has one count for all lanes, and whatever a lane must skip has a condition. So all lanes
// take the same path, and one cursor says where all of them are.
//
// A lane's values lie in its 32-bit slots, and a wide one takes two. The last that it has computed
// is also at hand in registers, which spares most short-lived values a slot.
#pragma once

#include <cstdint>

#include "kernels/nest/formulas.h"

namespace hearth::kernels::nest {

inline constexpr uint32_t kMostDepth = 8;
// A loop round sweeps has the counter of its depth. A sweep may repeat a loop that came before such
// a one, at the same depth, so its own loops have those from kMostDepth on.
inline constexpr uint32_t kCounters = 2 * kMostDepth;
// Past 6, a block of the GPU has room for fewer lanes. This leaves it one warp's.
inline constexpr uint32_t kMostSlots = 96;
// How many lanes a thread runs at once, which share the cost of decoding a command.
inline constexpr uint32_t kCudaThreadLanes = 8;
inline constexpr uint32_t kCpuThreadLanes = 64;

// Those below these are the formulas, of `a` and `b`. "The address" is a + number + stride times
// the counter of the innermost loop. "If" means if `c` is not 0, or is absent.
enum class Code : uint8_t {
  kSelect = static_cast<uint8_t>(Formula::kCount),  // c ? a : b
  kScale,                                           // a + b * number + stride
  kCounter,                                         // Counter `which`.
  kLane,                                            // The lane's number / number % stride
  // If: from `data` plus the address, which must be below `extent`; otherwise 0. The last goes by
  // single bytes, `which` of them, and the rest are aligned.
  kLoad1,
  kLoad2,
  kLoad4,
  kLoad8,
  kLoadBytes,

  // These leave no value. The first five store `b`, as those load.
  kStore1,
  kStore2,
  kStore4,
  kStore8,
  kStoreBytes,
  // If: offers `b` as result `which`, with the address as its position. One below `extent` loses.
  kOffer,
  kLastOffer,  // The same for the last lane alone.
  kRequire,    // If: step `number` fails unless `a` holds.
  kLoop,       // Starts counter `which`.
  // Goes back to command `extent` until that counter reaches `number`. The loop that is then
  // innermost has counter `stride`.
  kNext,
  kSweep,   // Of `number` lanes, with `which` slots each.
  kFinish,  // Of the sweep.
  kHalt,
};

// Where a value is: a slot's number, plus kWide if it takes the next one too, or one of the rest.
using Place = uint8_t;
inline constexpr Place kWide = 0x80;
inline constexpr Place kAtHand = kMostSlots;
inline constexpr Place kNumber = kAtHand + 1;  // The command's `number`.
inline constexpr Place kZero = kAtHand + 2;
inline constexpr Place kNowhere = kAtHand + 3;

// All that most commands have, which one read fetches.
struct alignas(16) Head {
  Code code{};
  uint8_t which = 0;
  Place a = kNowhere;
  Place b = kNowhere;
  Place c = kNowhere;
  Place to = kNowhere;
  uint64_t number = 0;
};

struct Command {
  Head head;
  uint64_t stride = 0;
  uint64_t extent = 0;
  uint8_t* data = nullptr;
};

// Of Opcode::kNestRun: the number of results, and the most lanes that a sweep has and commands that
// a lane runs.
enum Immediate : uint8_t { kResultCount, kMostLanes, kLongestLane };

}  // namespace hearth::kernels::nest
