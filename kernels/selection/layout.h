// The memory of a selection. Parameters::shape is its KeyType, and keys are stored encoded.
//
// The intervals form a tree. The root has every rank and every key, and an interval's children cut
// its ranks and its range of keys into consecutive parts. So equal keys share an interval, and a
// cell needs no number: its interval is that of its key.
//
// The column keeps the keys in their first order. The arrangement has those of each leaf at the
// leaf's ranks, except while the root is open: then it is unused.
#pragma once

#include "kernels/keys/codec.h"
#include "kernels/machine/frame.h"

namespace hearth::kernels::selection {

inline constexpr int kColumnRegion = 1;
inline constexpr int kArrangementRegion = 2;
inline constexpr int kIntervalRegion = 3;
// A number for each interval, in which a round lists those that it narrows. It is not scratch, so
// that a query which finds its answers asks for no memory.
inline constexpr int kWantedRegion = 4;

inline constexpr Index kRoot = 0;

struct Header {
  Index cells;
  Index intervals;
  // Rises with each round, even one that is cancelled.
  uint64_t round;
};

enum class Knowledge : uint8_t {
  kOpen,     // Its keys are in no known order.
  kUniform,  // It has no cell, or its range has one key.
  kSorted,
  kSplit,
};

struct Interval {
  // Bounds on its keys, both included.
  uint64_t least;
  uint64_t greatest;
  // Its ranks.
  Index begin;
  Index size;
  // The last round that wanted it.
  uint64_t round;
  Index first_child;
  uint32_t children;
  Knowledge knowledge;
};

HEARTH_FN inline KeyType KeyTypeOf(Frame frame) {
  return static_cast<KeyType>(frame.parameters().shape);
}

// The largest interval that is sorted rather than split. A larger one would spare a few selections
// a round, and slow the last round of all.
inline constexpr uint32_t kSortedCells = 2048;

HEARTH_FN inline uint32_t SortedCells(Team team) { return team.tuning().tiny ? 32 : kSortedCells; }

HEARTH_FN inline Step ReserveIntervals(Team team, Frame frame, Index count) {
  HEARTH_TRY(Reserve<Interval>(team, frame, kIntervalRegion, count));
  return Reserve<Index>(team, frame, kWantedRegion, count);
}

}  // namespace hearth::kernels::selection
