// The course of a knapsack's solution, from its columns to the rows chosen.
//
// A node remembers only its last branchings. If the best one had more, what it was before them is
// the exact goal of a smaller search, so memory does not grow with the depth.
#include "kernels/knapsack/cardinality.h"
#include "kernels/knapsack/fold_pass.h"
#include "kernels/knapsack/search.h"

namespace hearth::kernels::knapsack {
namespace {

enum SolvePhase : uint8_t {
  kSumRows,
  kFindDivisors,
  kListItems,
  kRankItems,
  kTakeGreedily,
  kBranchOnItem,
  kPairItems,
  kBoundByCount,
  kListChosen,
};

constexpr uint64_t kOverflowed = uint64_t{1} << 63;
constexpr Index kMostRows = ~uint32_t{0};

// Each aid waits until branching has done about as much work as the aid will, in nodes for each
// item. So an easy instance pays nothing for it, and a hard one a bounded share.
constexpr Index kWorkBeforePairing = 4;
constexpr Index kWorkBeforeBound = 128;
// The bound is tried again, with a higher goal, when the work has grown by this factor.
constexpr Index kBoundBackoff = 4;

HEARTH_OUTLINED_FN uint64_t SumOrDivisor(bool sums, uint64_t a, uint64_t b) {
  if (sums) return a >= kOverflowed || b >= kOverflowed ? kOverflowed : a + b;
  while (b != 0 && a != 1) {
    const uint64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

HEARTH_FN bool IsUseful(Frame frame, Item item) {
  return item.profit != 0 && item.weight <= frame.immediate(0);
}

// Sums all the rows, or finds the common divisors of the useful ones.
HEARTH_FN Step Survey(Team team, Frame frame, Solver& solver) {
  const bool sums = frame.progress().phase == kSumRows;
  return FoldPass(
      team, frame, frame.rows(), sums ? solver.total : solver.divisors,
      [&](Index row) -> Item {
        const Item item = ItemInRow(frame, row);
        return sums || IsUseful(frame, item) ? item : Item{0, 0};
      },
      [sums](Item a, Item b) -> Item {
        return {SumOrDivisor(sums, a.weight, b.weight), SumOrDivisor(sums, a.profit, b.profit)};
      },
      [&] {
        frame.progress().phase = sums ? kFindDivisors : kListItems;
        if (sums) solver.items = frame.rows();
      });
}

HEARTH_FN Step ListItems(Team team, Frame frame, Solver& solver) {
  HEARTH_TRY(Reserve<uint8_t>(team, frame, kTablesRegion, Tables::Bytes(frame.rows())));
  HEARTH_TRY(Reserve<Node>(team, frame, NodesRegion(0), 1));
  const Tables tables(frame);
  return ScanPass(
      team, frame, frame.rows(), [&](Index row) { return IsUseful(frame, ItemInRow(frame, row)); },
      [&](Index row, Index place, Index useful) {
        tables.chosen()[row] = 0;
        if (useful == 0) return;
        tables.ranking().rows[place] = tables.trial().rows[place] = static_cast<uint32_t>(row);
      },
      [&](Index count) {
        solver.items = count;
        frame.progress().phase = kRankItems;
      });
}

// In a Once.
HEARTH_FN void BeginFirstSearch(Frame frame, Solver& solver) {
  const Ranking ranking = Tables(frame).ranking();
  uint64_t capacity = frame.immediate(0);
  capacity -= capacity % Max(solver.divisors.weight, 1);
  solver.chosen = solver.break_rank = ranking.Fitting(capacity);
  solver.bound_due = kWorkBeforeBound * solver.items;
  BeginSearch(frame, capacity, 0, FractionalOptimum(ranking, capacity), solver.items);
}

// In a Once: makes the choices that the incumbent remembers, and begins the search for the rest.
// False if there are no more.
HEARTH_FN bool Retrace(Frame frame, Solver& solver) {
  const Tables tables(frame);
  const Turns turns(frame);
  const Incumbent incumbent = solver.search.incumbent;
  if (!solver.retracing) solver.optimum = solver.search.goal - solver.divisors.profit;
  solver.retracing = true;
  const auto reverse = [&](Index turn) {
    uint8_t& chosen = tables.chosen()[turns.ranking().rows[turns.RankOf(turn)]];
    chosen ^= 1;
    solver.chosen += chosen != 0 ? 1 : -1;
  };
  if (incumbent.paired) reverse(incumbent.paired_turn);
  Item before = incumbent.node.sum;
  Index branching = incumbent.branchings;
  for (uint64_t history = incumbent.node.history; history != 0; history >>= 1) {
    --branching;
    if ((history & 1) == 0) continue;
    reverse(tables.branched()[branching]);
    before = before - turns.Change(tables.branched()[branching]);
  }
  if (incumbent.branchings <= kHistoryBits) return false;
  BeginSearch(frame, before.weight, before.profit, before.profit,
              tables.branched()[incumbent.branchings - kHistoryBits]);
  return true;
}

// In a Once: what the search does next.
HEARTH_OUTLINED_FN SolvePhase NextPhase(Frame frame, Solver& solver) {
  const Search& search = solver.search;
  // A search that Retrace begins may be over at once, but then has no history.
  while (search.goal > search.upper || search.nodes == 0 || search.turn == search.turns) {
    if (!Retrace(frame, solver)) return kListChosen;
  }
  if (search.work - search.work_when_paired >= kWorkBeforePairing * (search.turns - search.turn)) {
    return kPairItems;
  }
  if (solver.retracing || search.work < solver.bound_due) return kBranchOnItem;
  solver.bound_due = kBoundBackoff * search.work;
  return kBoundByCount;
}

HEARTH_FN Step ListChosen(Team team, Frame frame, const Solver& solver) {
  HEARTH_TRY(ReserveOutput(team, frame, 1, solver.chosen));
  const Span<const uint8_t> chosen = Tables(frame).chosen();
  const Span<uint32_t> rows = frame.output<uint32_t>(1);
  return CompactPass(
      team, frame, frame.rows(), [&](Index row) { return chosen[row] != 0; },
      [&](Index row, Index place) { rows[place] = static_cast<uint32_t>(row); },
      [&](Index count) {
        frame.SetValue(0, solver.optimum);
        frame.SetLength(1, count);
      });
}

}  // namespace

HEARTH_FN Step SolveStep(Team team, Frame frame) {
  auto& solver = frame.state<Solver>();
  Progress& progress = frame.progress();
  switch (progress.phase) {
    case kSumRows:
    case kFindDivisors:
      if (frame.rows() > kMostRows) return Fail(team, frame, Error::kTooLarge);
      HEARTH_TRY(Survey(team, frame, solver));
      return Step::kMore;
    case kListItems:
      if (Max(solver.total.weight, solver.total.profit) >= kOverflowed) {
        return Fail(team, frame, Error::kOverflow);
      }
      HEARTH_TRY(ListItems(team, frame, solver));
      [[fallthrough]];
    case kRankItems: {
      const Tables tables(frame);
      HEARTH_TRY(Rank(team, frame, solver.rank_phase, tables.ranking(), tables.spare(), {}));
      team.Once([&] {
        BeginFirstSearch(frame, solver);
        progress.phase = kTakeGreedily;
      });
      [[fallthrough]];
    }
    case kTakeGreedily: {
      const Tables tables(frame);
      HEARTH_TRY(MapPass(
          team, frame, solver.break_rank,
          [&](Index rank) { tables.chosen()[tables.ranking().rows[rank]] = 1; }, [] {}));
      break;
    }
    case kBranchOnItem:
      HEARTH_TRY(Branch(team, frame));
      break;
    case kPairItems:
      HEARTH_TRY(Pair(team, frame));
      break;
    case kBoundByCount:
      HEARTH_TRY(BoundByCount(team, frame));
      break;
    default:
      return ListChosen(team, frame, solver);
  }
  team.Once([&] { progress.phase = NextPhase(frame, solver); });
  return Step::kMore;
}

}  // namespace hearth::kernels::knapsack
