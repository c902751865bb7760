// A round of narrowing: all the open intervals that a batch wants are sorted, or split, at once.
#pragma once

#include "kernels/selection/layout.h"

namespace hearth::kernels::selection {

// The state of a round, which starts as zeros.
struct Round {
  // The intervals wanted. Those to sort are listed from the front, and those to split from the
  // back, in an order that decides only where things are stored.
  Index sorts;
  Index splits;
  Index cells_to_split;

  enum class Phase : uint8_t { kSort, kPlan, kSample, kCount, kScan, kScatter, kDone };
  Phase phase;
  // What the splits have claimed.
  Index spare_cells;
  Index pieces;
  Index counts;
  Index children;
};

// From an item of a pass, before the round: lists an open interval, unless it is listed.
HEARTH_FN inline void Want(Team team, Frame frame, Round& round, Index which) {
  const Header& header = frame.header<Header>();
  Interval& interval = frame.region<Interval>(kIntervalRegion)[which];
  if (AtomicLoad(interval.round) == header.round ||
      AtomicMax(interval.round, header.round) == header.round) {
    return;
  }
  const Span<Index> wanted = frame.region<Index>(kWantedRegion);
  if (interval.size <= SortedCells(team)) {
    wanted[AtomicAdd(round.sorts, 1)] = which;
  } else {
    wanted[header.intervals - 1 - AtomicAdd(round.splits, 1)] = which;
    AtomicAdd(round.cells_to_split, interval.size);
  }
}

// Done when no interval listed is open. Each child of a split is uniform, or has fewer cells than
// its parent and at most half its range of keys. The selection is valid wherever this can fail.
HEARTH_OUTLINED_FN Step Narrow(Team team, Frame frame, Round& round);

}  // namespace hearth::kernels::selection
