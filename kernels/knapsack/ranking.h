// Items in order of their profit for each unit of weight, compared exactly. Ties keep their order.
#pragma once

#include "kernels/combinators/search.h"
#include "kernels/machine/frame.h"

namespace hearth::kernels::knapsack {

inline constexpr int kProfitsOperand = 0;
inline constexpr int kWeightsOperand = 1;

// An item, or the sum of several. A sum is below 2^63, and one that takes items out wraps round.
struct Item {
  uint64_t weight;
  uint64_t profit;

  HEARTH_FN Item operator+(Item other) const {
    return {weight + other.weight, profit + other.profit};
  }
  HEARTH_FN Item operator-(Item other) const {
    return {weight - other.weight, profit - other.profit};
  }
};

HEARTH_FN inline Item ItemInRow(Frame frame, Index row) {
  return {frame.operand<uint64_t>(kWeightsOperand)[row],
          frame.operand<uint64_t>(kProfitsOperand)[row]};
}

struct Ranking {
  HEARTH_FN Index size() const { return rows.size(); }
  HEARTH_FN Item SumBefore(Index rank) const { return {weights[rank], profits[rank]}; }
  HEARTH_FN Item operator[](Index rank) const { return SumBefore(rank + 1) - SumBefore(rank); }

  // How many of the first items fit together.
  HEARTH_FN Index Fitting(uint64_t capacity) const {
    return PartitionPoint(size(), [&](Index rank) { return weights[rank + 1] <= capacity; });
  }

  Span<uint32_t> rows;
  // Sums over the ranks before each, and then over all.
  Span<uint64_t> weights;
  Span<uint64_t> profits;
};

// How a ranking sees the items.
struct Pricing {
  bool unit_weights;
  bool unit_profits;
  // Added to each profit, which stays at 0 or more.
  int64_t bonus;
};

// Sorts the rows, and fills in the sums. `phase` is 0 before and after.
HEARTH_OUTLINED_FN Step Rank(Team team, Frame frame, uint32_t& phase, const Ranking& ranking,
                             Span<uint32_t> spare, Pricing pricing);

// The greatest profit if a part of an item could be taken, rounded down.
HEARTH_OUTLINED_FN uint64_t FractionalOptimum(const Ranking& ranking, uint64_t capacity);

}  // namespace hearth::kernels::knapsack
