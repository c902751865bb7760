// What the host tells the operations on columns. They belong to no structure, so they use no header
// and no region but kWorkRegion. Each reserves its outputs, and takes its types from its operands.
#pragma once

#include "kernels/machine/job.h"

namespace hearth::kernels::vector {

inline constexpr int kWorkRegion = kFirstScratch;

// The numbers of these two are the protocol's.
enum class Formula : uint8_t {
  kAdd = 1,
  kSubtract,
  kMultiply,
  kDivide,
  kMin,
  kMax,
  kRemainder,
  kAnd,
  kOr,
  kXor,
  kShiftLeft,
  kShiftRight,
  kEqual,
  kNotEqual,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
  kNegate,
  kAbsolute,
  kSquareRoot,
};
enum class Folding : uint8_t { kSum = 1, kProduct, kMin, kMax, kAnd, kOr };

// Heads are an operand of Shape::kRows, and offsets one of Shape::kWhole. A row is not empty.
enum class Segmenting : uint8_t { kNone, kHeads, kOffsets, kRows };

// The bits of a scan's manner.
inline constexpr uint64_t kExclusive = 1;
inline constexpr uint64_t kBackward = 2;

// No column is longer, so sizes made from a length cannot overflow.
inline constexpr Index kMostLength = Index{1} << 40;

}  // namespace hearth::kernels::vector
