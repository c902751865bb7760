// What a knapsack's solver keeps, all of it for one instruction.
//
// The greedy choice takes items by rank until one, the break item, does not fit. The search
// reverses that choice for one item after another, in turns that go outward from the break item. A
// node is a way to choose among the items that have had their turn, the core. The open nodes are a
// queue in order of weight, and so of profit, since one that is heavier and no richer than another
// is dropped.
#pragma once

#include "kernels/knapsack/ranking.h"

namespace hearth::kernels::knapsack {

inline constexpr int kTablesRegion = kFirstScratch;
inline constexpr int kStretchesRegion = kFirstScratch + 1;
// Two, for the queue before and after a branching.
inline constexpr int kNodesRegion = kFirstScratch + 2;

struct Node {
  Item sum;
  // Bit k: whether it reverses the item of k branchings ago.
  uint64_t history;
};
inline constexpr Index kHistoryBits = 64;

// The best choice so far: a node, and perhaps one item outside the core reversed too.
struct Incumbent {
  Node node;
  Index branchings;
  bool paired;
  Index paired_turn;
};

struct Search {
  uint64_t capacity;
  // Only a profit from `goal` to `upper` would be an improvement, and possible.
  uint64_t goal;
  uint64_t upper;
  // The next turn, and how many there are.
  Index turn;
  Index turns;
  Index branchings;
  Index nodes;
  // Nodes that have been branched on, in all and as of the last pairing.
  Index work;
  Index work_when_paired;
  // Items raise this to one past the last node that a branching improves on the incumbent with.
  Index improving;
  // The best that a pairing has found so far: a profit, and the complement of a turn as its weight.
  Item pair;
  Incumbent incumbent;
};

// The state of cardinality.h.
struct Bisection {
  uint32_t phase;
  Index count;
  int64_t low;
  int64_t high;
};

struct Solver {
  // Of all rows.
  Item total;
  // Of the items that have a profit and fit alone: their number, and greatest common divisors.
  Index items;
  Item divisors;
  Index break_rank;
  Index chosen;
  uint64_t optimum;
  // The optimum is known, and the search is for the part of it that its history had forgotten.
  bool retracing;
  // The work at which the count of items next tightens the bound.
  Index bound_due;
  uint32_t rank_phase;
  uint32_t branch_phase;
  Search search;
  Bisection bisection;
};

// The arrays with an element for each item.
class Tables {
 public:
  HEARTH_FN static Index Bytes(Index rows) {
    return (rows + 1) * (4 * sizeof(uint64_t) + 4 * sizeof(uint32_t) + 1);
  }

  HEARTH_FN explicit Tables(Frame frame)
      : words_(frame.region<uint64_t>(kTablesRegion).data()),
        stride_(frame.rows() + 1),
        items_(frame.state<Solver>().items) {}

  HEARTH_FN Ranking ranking() const { return {Narrow(0), Wide(0), Wide(1)}; }
  // For rankings at other prices.
  HEARTH_FN Ranking trial() const { return {Narrow(1), Wide(2), Wide(3)}; }
  HEARTH_FN Span<uint32_t> spare() const { return Narrow(2); }
  // The turn of each branching.
  HEARTH_FN Span<uint32_t> branched() const { return Narrow(3); }
  // By row.
  HEARTH_FN Span<uint8_t> chosen() const {
    return {reinterpret_cast<uint8_t*>(Narrow(4).data()), stride_};
  }

 private:
  HEARTH_FN Span<uint64_t> Wide(Index which) const {
    return {words_ + which * stride_, items_ + 1};
  }
  HEARTH_FN Span<uint32_t> Narrow(Index which) const {
    return {reinterpret_cast<uint32_t*>(words_ + 4 * stride_) + which * stride_, items_};
  }

  uint64_t* words_;
  Index stride_;
  Index items_;
};

// The order of the turns: an item is put in and one taken out, while there are both kinds.
class Turns {
 public:
  struct Core {
    Index begin;
    Index end;
  };

  HEARTH_FN explicit Turns(Frame frame)
      : ranking_(Tables(frame).ranking()), break_rank_(frame.state<Solver>().break_rank) {}

  // The ranks of the first so many turns.
  HEARTH_FN Core CoreOf(Index turns) const {
    const Index end = Min(ranking_.size(), Max(break_rank_ + (turns + 1) / 2, turns));
    return {end - turns, end};
  }

  HEARTH_FN Index RankOf(Index turn) const {
    const Core core = CoreOf(turn + 1);
    return core.end != CoreOf(turn).end ? core.end - 1 : core.begin;
  }

  // What reversing a turn's item adds to a node.
  HEARTH_FN Item Change(Index turn) const {
    const Index rank = RankOf(turn);
    return rank < break_rank_ ? Item{0, 0} - ranking_[rank] : ranking_[rank];
  }

  HEARTH_FN const Ranking& ranking() const { return ranking_; }
  HEARTH_FN Item greedy() const { return ranking_.SumBefore(break_rank_); }

 private:
  Ranking ranking_;
  Index break_rank_;
};

// The queue after so many branchings.
HEARTH_FN inline int NodesRegion(Index branchings) {
  return kNodesRegion + static_cast<int>(branchings % 2);
}

}  // namespace hearth::kernels::knapsack
