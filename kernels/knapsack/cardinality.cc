#include "kernels/knapsack/cardinality.h"

namespace hearth::kernels::knapsack {
namespace {

enum BisectionPhase : uint8_t { kCountMost, kCountFewest, kTryBonus, kBounded };

// The bonuses of all the items come to no more, so that no sum overflows.
constexpr uint64_t kMostBonuses = uint64_t{1} << 62;

// In a Once: draws the conclusion from a ranking at the prices of this phase.
HEARTH_FN void Conclude(Solver& solver, const Ranking& trial, int64_t bonus) {
  Bisection& bisection = solver.bisection;
  Search& search = solver.search;
  const auto widest = static_cast<int64_t>(Min(solver.total.profit, kMostBonuses / trial.size()));
  const auto bisect = [&](Index count, int64_t low, int64_t high) {
    const bool known = count == bisection.count;
    bisection = {known ? kBounded : kTryBonus, count, low, high};
  };
  if (bisection.phase == kCountMost) {
    bisection.phase = kCountFewest;
    const Index most = trial.Fitting(search.capacity);
    if (most == solver.break_rank) bisect(most, -widest, 0);
  } else if (bisection.phase == kCountFewest) {
    bisection.phase = kBounded;
    const Index fewest =
        PartitionPoint(trial.size(), [&](Index rank) { return trial.profits[rank] < search.goal; });
    if (fewest > solver.break_rank) bisect(fewest, 0, widest);
  } else {
    const Index count = bisection.count;
    const __int128_t bound = FractionalOptimum(trial, search.capacity) - __int128_t{bonus} * count;
    if (bound < search.upper) search.upper = bound < 0 ? 0 : static_cast<uint64_t>(bound);
    if (count < trial.size() && trial.weights[count] < search.capacity &&
        trial[count].profit != 0) {
      bisection.high = bonus - 1;
    } else {
      bisection.low = bonus + 1;
    }
    if (bisection.low > bisection.high || search.upper < search.goal) bisection.phase = kBounded;
  }
}

}  // namespace

HEARTH_FN Step BoundByCount(Team team, Frame frame) {
  auto& solver = frame.state<Solver>();
  Bisection& bisection = solver.bisection;
  if (bisection.phase == kBounded) {
    team.Once([&] { bisection.phase = kCountMost; });
    return Step::kDone;
  }
  const Tables tables(frame);
  const int64_t middle = bisection.low + (bisection.high - bisection.low) / 2;
  const Pricing pricing{.unit_weights = bisection.phase == kCountFewest,
                        .unit_profits = bisection.phase == kCountMost,
                        .bonus = bisection.phase == kTryBonus ? middle : 0};
  HEARTH_TRY(Rank(team, frame, solver.rank_phase, tables.trial(), tables.spare(), pricing));
  team.Once([&] { Conclude(solver, tables.trial(), pricing.bonus); });
  return Step::kMore;
}

}  // namespace hearth::kernels::knapsack
