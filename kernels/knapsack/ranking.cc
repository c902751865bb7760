#include "kernels/knapsack/ranking.h"

#include "kernels/machine/pass.h"

namespace hearth::kernels::knapsack {
namespace {

enum RankPhase : uint8_t { kSortRows, kSumWeights, kSumProfits };

class PricedItems {
 public:
  HEARTH_FN PricedItems(Frame frame, Pricing pricing)
      : weights_(frame.operand<uint64_t>(kWeightsOperand)),
        profits_(frame.operand<uint64_t>(kProfitsOperand)),
        pricing_(pricing) {}

  HEARTH_FN Item operator[](uint32_t row) const {
    const uint64_t profit = pricing_.unit_profits ? 1 : profits_[row];
    // With no weight either, it would compare equal to every item.
    if (pricing_.bonus < 0 && profit <= static_cast<uint64_t>(-pricing_.bonus)) return {1, 0};
    return {pricing_.unit_weights ? 1 : weights_[row], profit + pricing_.bonus};
  }

 private:
  Column<uint64_t> weights_;
  Column<uint64_t> profits_;
  Pricing pricing_;
};

}  // namespace

HEARTH_FN Step Rank(Team team, Frame frame, uint32_t& phase, const Ranking& ranking,
                    Span<uint32_t> spare, Pricing pricing) {
  const PricedItems items(frame, pricing);
  if (phase == kSortRows) {
    const auto richer = [items](uint32_t row, uint32_t other_row) {
      const Item item = items[row];
      const Item other = items[other_row];
      return __uint128_t{item.profit} * other.weight > __uint128_t{other.profit} * item.weight;
    };
    HEARTH_TRY(SortPass(team, frame, ranking.rows, spare, richer, [&] { phase = kSumWeights; }));
  }
  const bool of_weights = phase == kSumWeights;
  const Span<uint64_t> sums = of_weights ? ranking.weights : ranking.profits;
  HEARTH_TRY(ScanPass(
      team, frame, ranking.size(),
      [&](Index rank) {
        const Item item = items[ranking.rows[rank]];
        return of_weights ? item.weight : item.profit;
      },
      [&](Index rank, Index before, Index /*value*/) { sums[rank] = before; },
      [&](Index total) {
        sums[ranking.size()] = total;
        phase = of_weights ? kSumProfits : kSortRows;
      }));
  return of_weights ? Step::kMore : Step::kDone;
}

HEARTH_FN uint64_t FractionalOptimum(const Ranking& ranking, uint64_t capacity) {
  const Index fitting = ranking.Fitting(capacity);
  const Item whole = ranking.SumBefore(fitting);
  if (fitting == ranking.size()) return whole.profit;
  const Item next = ranking[fitting];
  return whole.profit +
         static_cast<uint64_t>(__uint128_t{capacity - whole.weight} * next.profit / next.weight);
}

}  // namespace hearth::kernels::knapsack
