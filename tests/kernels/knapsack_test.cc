#include <hearth/hearth.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>

#include "tests/client/assertions.h"
#include "tests/harness/test_daemon.h"

namespace hearth::testing {
namespace {

using client_test::Must;
using client_test::ReasonFor;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

struct Sack {
  std::vector<uint64_t> profits;
  std::vector<uint64_t> weights;
  uint64_t capacity = 0;
};

enum class Profits : uint8_t { kAny, kNearWeight, kWeight, kOverWeight, kUnderWeight, kFewKinds };
constexpr int kProfitKinds = 6;

// Weights are up to `range`, and `percent` of their sum fits.
Sack RandomSack(std::mt19937_64& random, Profits kind, size_t items, uint64_t range,
                uint64_t percent) {
  Sack sack;
  const uint64_t tenth = range / 10 + 1;
  for (size_t i = 0; i < items; ++i) {
    uint64_t weight = random() % (range + 1);
    uint64_t profit = weight;
    if (kind == Profits::kAny) profit = random() % (range + 1);
    if (kind == Profits::kNearWeight) profit += random() % tenth;
    if (kind == Profits::kOverWeight) profit += tenth;
    if (kind == Profits::kUnderWeight) weight += tenth;
    if (kind == Profits::kFewKinds) {
      weight = range / (1 + random() % 3);
      profit = weight + weight / 7 + 1;
    }
    sack.profits.push_back(profit);
    sack.weights.push_back(weight);
  }
  sack.capacity = static_cast<uint64_t>(
      __uint128_t{std::reduce(sack.weights.begin(), sack.weights.end())} * percent / 100);
  return sack;
}

uint64_t OptimumByTable(const Sack& sack) {
  std::vector<uint64_t> best(sack.capacity + 1);
  for (size_t i = 0; i < sack.weights.size(); ++i) {
    for (uint64_t room = sack.capacity + 1; room-- > sack.weights[i];) {
      best[room] = std::max(best[room], best[room - sack.weights[i]] + sack.profits[i]);
    }
  }
  return best.back();
}

// The weight and the profit of some rows.
std::pair<uint64_t, uint64_t> SumOf(const Sack& sack, const std::vector<uint32_t>& rows) {
  std::pair<uint64_t, uint64_t> sum;
  for (const uint32_t row : rows) {
    sum.first += sack.weights.at(row);
    sum.second += sack.profits.at(row);
  }
  return sum;
}

uint64_t OptimumOfAllSubsets(const Sack& sack) {
  uint64_t best = 0;
  for (uint32_t subset = 0; subset < 1U << sack.weights.size(); ++subset) {
    std::vector<uint32_t> rows;
    for (uint32_t row = 0; row < sack.weights.size(); ++row) {
      if ((subset >> row & 1) != 0) rows.push_back(row);
    }
    const auto [weight, profit] = SumOf(sack, rows);
    if (weight <= sack.capacity) best = std::max(best, profit);
  }
  return best;
}

class Packer {
 public:
  explicit Packer(const DaemonOptions& options = {})
      : daemon_(options), client_(Must(Client::Connect({.address = daemon_.address()}))) {}

  const Client& client() const { return client_; }
  double bytes() const { return daemon_.Metric("hearth_memory_bytes{"); }

  absl::StatusOr<Packing> Try(const Sack& sack, const CallOptions& call = {}) const {
    return SolveKnapsack(client_, sack.profits, sack.weights, sack.capacity, call);
  }

  // Checks that the rows fit and make the optimum, and returns them.
  std::vector<uint32_t> Expect(const Sack& sack, uint64_t optimum) const {
    const Packing packing = Must(Try(sack));
    EXPECT_EQ(packing.optimum, optimum);
    const auto [weight, profit] = SumOf(sack, packing.items);
    EXPECT_LE(weight, sack.capacity);
    EXPECT_EQ(profit, optimum);
    EXPECT_EQ(std::ranges::adjacent_find(packing.items, std::greater_equal()), packing.items.end());
    return packing.items;
  }

 private:
  TestDaemon daemon_;
  Client client_;
};

// No bound prunes it, and its sums all differ.
Sack Hopeless() {
  std::mt19937_64 random(5);
  return RandomSack(random, Profits::kWeight, 70, uint64_t{1} << 56, 50);
}

class KnapsackTest : public ::testing::TestWithParam<bool> {
 protected:
  const Packer packer_{{.tiny = GetParam()}};
  std::mt19937_64 random_{1};
};
INSTANTIATE_TEST_SUITE_P(Tiny, KnapsackTest, ::testing::Bool());

TEST_P(KnapsackTest, SmallInstancesOfEveryKindAgreeWithATable) {
  for (int round = 0; round < 180 && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    const size_t items = random_() % 30;
    const uint64_t range = 1 + random_() % 90;
    const Sack sack = RandomSack(random_, static_cast<Profits>(round % kProfitKinds), items, range,
                                 random_() % 105);
    packer_.Expect(sack, OptimumByTable(sack));
  }
}

TEST_P(KnapsackTest, ValuesNearTheLimitAgreeWithAllSubsets) {
  for (int round = 0; round < 36 && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    const Sack sack = RandomSack(random_, static_cast<Profits>(round % kProfitKinds), 12,
                                 INT64_MAX / 14, random_() % 100);
    packer_.Expect(sack, OptimumOfAllSubsets(sack));
  }
}

TEST_P(KnapsackTest, ItemsThatAreFreeOrUselessOrTooHeavyAreSettled) {
  EXPECT_THAT(packer_.Expect({{}, {}, 5}, 0), IsEmpty());
  EXPECT_THAT(packer_.Expect({{4, 5}, {1, 1}, 0}, 0), IsEmpty());
  EXPECT_THAT(packer_.Expect({{4, 5, 0, 6}, {1, 0, 0, 0}, 0}, 11), ElementsAre(1, 3));
  EXPECT_THAT(packer_.Expect({{99, 0, 2, 3}, {11, 1, 6, 5}, 10}, 3), ElementsAre(3));
  EXPECT_THAT(packer_.Expect({{1, 0, 3}, {4, 5, 6}, UINT64_MAX}, 4), ElementsAre(0, 2));
}

TEST_P(KnapsackTest, TheGreedyChoiceWinsATieAndEarlierRowsComeFirstInIt) {
  EXPECT_THAT(packer_.Expect({{2, 2, 2, 4}, {2, 2, 2, 4}, 5}, 4), ElementsAre(0, 1));
}

TEST_P(KnapsackTest, RatesThatNoDoubleTellsApartAreRankedExactly) {
  constexpr uint64_t kLarge = uint64_t{1} << 61;
  EXPECT_THAT(packer_.Expect({{kLarge, kLarge + 1}, {kLarge - 1, kLarge - 1}, kLarge}, kLarge + 1),
              ElementsAre(1));
}

TEST_P(KnapsackTest, SumsPastTheLimitAndUnequalColumnsAreRefused) {
  constexpr uint64_t kMost = INT64_MAX;
  packer_.Expect({{kMost - 1, 1}, {1, kMost - 1}, kMost - 1}, kMost - 1);
  EXPECT_EQ(ReasonFor(packer_.Try({{kMost, 1}, {1, 1}, 1})), "OUT_OF_RANGE");
  EXPECT_EQ(ReasonFor(packer_.Try({{1, 1}, {UINT64_MAX, 1}, 1})), "OUT_OF_RANGE");
  EXPECT_EQ(ReasonFor(packer_.Try({{kMost, kMost, kMost}, {1, 1, 1}, 1})), "OUT_OF_RANGE");
  EXPECT_EQ(ReasonFor(packer_.Try({{1, 2}, {1, 2, 3}, 1})), "UNEQUAL_LENGTHS");
}

TEST_P(KnapsackTest, OneProfitCanStandForEveryRow) {
  EXPECT_THAT(Must(SolveKnapsack(packer_.client(), 7, {5, 1, 9, 3}, 8)).items, ElementsAre(1, 3));
}

// Only trading 69 of the lighter kind for as many of the heavier fills the sack.
TEST_P(KnapsackTest, AChoiceFarFromTheGreedyOneIsRecoveredWhole) {
  Sack sack{.capacity = 70 * 70 + 69};
  sack.weights.resize(70, 70);
  sack.weights.resize(200, 71);
  sack.profits = sack.weights;
  packer_.Expect(sack, sack.capacity);
}

TEST(KnapsackScaleTest, DeepSearchesAgreeWithATableAndChooseAlikeOnEveryTeam) {
  std::mt19937_64 random(2);
  std::vector<Sack> sacks;
  sacks.reserve(2 * kProfitKinds);
  for (int round = 0; round < 2 * kProfitKinds; ++round) {
    sacks.push_back(RandomSack(random, static_cast<Profits>(round % kProfitKinds), 300, 120,
                               10 + random() % 70));
  }
  std::map<bool, std::vector<std::vector<uint32_t>>> choices;
  for (const bool tiny : {false, true}) {
    const Packer packer({.tiny = tiny});
    for (const Sack& sack : sacks)
      choices[tiny].push_back(packer.Expect(sack, OptimumByTable(sack)));
  }
  EXPECT_EQ(choices[false], choices[true]);
}

TEST(KnapsackScaleTest, LongQueuesAgreeWithATable) {
  const Packer packer;
  std::mt19937_64 random(3);
  for (int round = 0; round < 3 * kProfitKinds; ++round) {
    SCOPED_TRACE(round);
    const Sack sack =
        RandomSack(random, static_cast<Profits>(round % kProfitKinds), 70, 20000, 10 + round * 3);
    packer.Expect(sack, OptimumByTable(sack));
  }
}

// Branching alone would need gigabytes for these.
TEST(KnapsackScaleTest, CorrelatedInstancesWithWideRangesMeetTheirBoundInLittleMemory) {
  constexpr uint64_t kRange = 10'000'000;
  const Packer packer({.memory_bytes = 128 << 20});
  std::mt19937_64 random(4);
  const Sack sum = RandomSack(random, Profits::kWeight, 10000, kRange, 50);
  packer.Expect(sum, sum.capacity);

  const Sack strong = RandomSack(random, Profits::kOverWeight, 10000, kRange, 50);
  std::vector<uint64_t> sums = strong.weights;
  std::ranges::sort(sums);
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  const uint64_t most_items = std::ranges::upper_bound(sums, strong.capacity) - sums.begin();
  packer.Expect(strong, strong.capacity + most_items * (kRange / 10 + 1));
}

TEST(KnapsackScaleTest, EvenWeightsDoNotSearchForAnOddCapacity) {
  std::mt19937_64 random(6);
  Sack sack = RandomSack(random, Profits::kWeight, 2000, 1'000'000, 30);
  for (uint64_t& weight : sack.weights) weight *= 2;
  sack.profits = sack.weights;
  sack.capacity |= 1;
  Packer({.memory_bytes = 64 << 20}).Expect(sack, sack.capacity - 1);
}

TEST(KnapsackLimitsTest, RunningOutOfMemoryLeavesNothingBehind) {
  const Packer packer({.memory_bytes = 32 << 20});
  const double before = packer.bytes();
  EXPECT_EQ(ReasonFor(packer.Try(Hopeless())), "OUT_OF_MEMORY");
  packer.Expect({{3, 4}, {2, 3}, 4}, 4);
  EXPECT_EQ(packer.bytes(), before);
}

TEST(KnapsackLimitsTest, ASearchStopsAtItsDeadline) {
  const Packer packer({.tiny = true});
  EXPECT_EQ(ReasonFor(packer.Try(Hopeless(), {.timeout = absl::Milliseconds(100)})),
            "DEADLINE_EXCEEDED");
  packer.Expect({{3, 4}, {2, 3}, 4}, 4);
}

TEST(KnapsackLimitsTest, ASolutionKeepsNoHandle) {
  const Packer packer({.limits = {.structure_handles = 1}});
  for (int round = 0; round < 3; ++round) packer.Expect({{3, 4}, {2, 3}, 5}, 7);
}

}  // namespace
}  // namespace hearth::testing
