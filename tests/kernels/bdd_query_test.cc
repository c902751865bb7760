// What is read from functions: samples, weighted counts, cubes and exports.
#include <algorithm>
#include <cmath>
#include <map>

#include "bench/workloads.h"
#include "tests/kernels/bdd_fixture.h"

namespace hearth::bdd_test {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::ElementsAreArray;
using Gate = Circuit::Gate;

using BddQueryTest = BddTest;

// Pearson's test that the outcomes are `kinds` equally likely ones. The bound is six standard
// deviations above the statistic's mean.
void ExpectUniform(const std::vector<uint64_t>& outcomes, size_t kinds) {
  std::map<uint64_t, double> counts;
  for (const uint64_t outcome : outcomes) ++counts[outcome];
  ASSERT_EQ(counts.size(), kinds);
  const double mean = static_cast<double>(outcomes.size()) / kinds;
  double chi_square = 0;
  for (const auto& [outcome, count] : counts) chi_square += (count - mean) * (count - mean) / mean;
  EXPECT_LT(chi_square, kinds - 1 + 6 * std::sqrt(2.0 * (kinds - 1)));
}

// Reads the values `width` at a time, as binary numbers.
std::vector<uint64_t> Numbers(const Bits& values, size_t width) {
  std::vector<uint64_t> numbers(values.size() / width);
  for (size_t i = 0; i < values.size(); ++i) numbers[i / width] |= uint64_t{values[i]} << i % width;
  return numbers;
}

TEST_F(BddQueryTest, SamplesAreUniformIndependentAndSatisfying) {
  Start();
  const BddManager manager = Manager(7);
  Must(manager.SetOrder({2, 6, 0, 4, 5, 3, 1}));
  // Its branches are unequal, its paths skip levels, and variable 6 is free.
  const Functions sum = Must(manager.Build(SumOfPairs(2)));
  const Variables listed{6, 3, 1, 0, 2};
  for (const auto& [f, models] : {std::pair(sum, 14), std::pair(Must(manager.Not(sum)), 18)}) {
    const Assignments samples = Must(manager.Sample(f, listed, 40'000, 1));
    EXPECT_TRUE(Must(manager.Evaluate(f, listed, samples.values)) == Bits(40'000, 1));
    ExpectUniform(Numbers(samples.values, listed.size()), models);
    ExpectUniform(Numbers(samples.values, 2 * listed.size()), models * models);
  }
}

TEST_F(BddQueryTest, SamplesRepeatForASeedAndDifferBetweenSeedsAndRows) {
  const auto draw = [&](uint64_t seed) {
    const BddManager manager = Manager(70);
    const Functions twice = Must(manager.Apply(BddOperator::kOr, Must(manager.Variables({3, 3})),
                                               Join(manager, Gate::kXor, Iota(20, 50))));
    return Must(manager.Sample(twice, Domain::All(), 50, seed)).values;
  };
  Start();
  const Bits first = draw(1);
  ASSERT_EQ(first.size(), 2U * 50 * 70);
  EXPECT_TRUE(draw(1) == first);
  EXPECT_FALSE(draw(2) == first);
  EXPECT_FALSE(draw(1 + (uint64_t{1} << 32)) == first);
  EXPECT_FALSE(std::equal(first.begin(), first.begin() + 50 * 70, first.begin() + 50 * 70));
  Start({.tiny = true});
  EXPECT_TRUE(draw(1) == first);
}

TEST_F(BddQueryTest, SamplesOfThousandsOfVariablesAreUniform) {
  Start();
  constexpr uint32_t kVariables = 3000, kSamples = 1500;
  const BddManager manager = Manager(kVariables);
  // The first two variables take three values, each with 2^2997 models.
  const Functions f = Must(manager.Apply(BddOperator::kAnd, Join(manager, Gate::kOr, {0, 1}),
                                         Join(manager, Gate::kXor, Iota(1499, 2, 2))));
  const Assignments samples = Must(manager.Sample(f, Domain::All(), kSamples, 5));
  ASSERT_TRUE(Must(manager.Evaluate(f, Domain::All(), samples.values)) == Bits(kSamples, 1));
  std::vector<uint64_t> heads;
  std::vector<double> ones(kVariables);
  for (uint32_t i = 0; i < kSamples; ++i) {
    const auto sample = samples[i];
    heads.push_back(2 * sample[0] + sample[1]);
    for (uint32_t variable = 0; variable < kVariables; ++variable)
      ones[variable] += sample[variable];
  }
  ExpectUniform(heads, 3);
  for (uint32_t variable = 2; variable < kVariables; ++variable) {
    ASSERT_NEAR(ones[variable], kSamples / 2.0, 3 * std::sqrt(kSamples)) << "variable " << variable;
  }
}

TEST_F(BddQueryTest, WeightedCountsPassThroughValuesBeyondADouble) {
  Start();
  constexpr uint32_t kVariables = 200;
  const BddManager manager = Manager(kVariables);
  const Variables all = Iota(kVariables);
  for (const double top : {1e200, 1e-200}) {
    SCOPED_TRACE(top);
    // Every assignment weighs 1.
    std::vector<double> weights(kVariables, 1 / top);
    std::fill_n(weights.begin(), kVariables / 2, top);
    const auto expect = [&](const Functions& f, double sum) {
      EXPECT_THAT(Must(manager.WeightedCount(f, all, weights, weights)),
                  ElementsAre(DoubleNear(sum, sum * 1e-12)));
    };
    expect(Join(manager, Gate::kAnd, all), 1);
    expect(Join(manager, Gate::kXor, all), 0x1p199);
    expect(Join(manager, Gate::kAnd, {0, kVariables - 1}), 0x1p198);
    expect(Must(manager.Constant(true)), 0x1p200);
    expect(Must(manager.Constant(false)), 0);
  }
}

// One of the two is a negated edge, and the total less its node's sum would round to 0.
TEST_F(BddQueryTest, ATinyProbabilityKeepsItsDigits) {
  Start();
  const BddManager manager = Manager(300);
  for (const Functions& f : {Join(manager, Gate::kAnd, Iota(300)),
                             Must(manager.Not(Join(manager, Gate::kOr, Iota(300))))}) {
    EXPECT_THAT(Must(manager.WeightedCount(f, Domain::All(), 0.5, 0.5)), ElementsAre(0x1p-300));
  }
}

TEST_F(BddQueryTest, WeightsThatCancelWipeOutOnlyThePathsThatSkipThem) {
  Start();
  const BddManager manager = Manager(3);
  const Functions f = Must(manager.Variables({0, 1, 2}));
  EXPECT_THAT(Must(manager.WeightedCount(f, Domain::All(), {2.0, -3.0, 0.0}, {5.0, 3.0, 11.0})),
              ElementsAre(0, 7 * 3 * 11, 0));
}

TEST_F(BddQueryTest, PagesOfCubesAreDisjointAndCoverTheFunction) {
  Start();
  constexpr uint32_t kVariables = 14;
  const BddManager manager = Manager(kVariables);
  Must(manager.SetOrder(Shuffled(kVariables, 1)));
  const Functions f = Must(manager.Build(bench::Multiplier(kVariables / 2)))[8];
  const Variables listed = Shuffled(kVariables, 2);
  CubeList list;
  uint64_t covered = 0;
  CubePage page;
  CubeRange range{.count = 333};
  do {
    page = Must(manager.Cubes(f, listed, range));
    for (size_t i = 0; i < page.cubes.count; ++i) {
      std::vector<uint32_t> literals;
      for (uint32_t column = 0; column < kVariables; ++column) {
        const uint8_t value = page.cubes[i][column];
        if (value == Assignments::kEither) continue;
        literals.push_back(CubeList::Literal(listed[column], value == 1));
      }
      list.AddCube(literals);
      covered += uint64_t{1} << (kVariables - literals.size());
    }
    range.offset += page.cubes.count;
    range.order_revision = page.order_revision;
  } while (page.cubes.count != 0 && range.offset <= page.total);
  ASSERT_EQ(range.offset, page.total);
  list.AddOutput(Iota(page.total));
  EXPECT_TRUE(Same(manager, f, Must(manager.Build(list))));
  // Any overlap would be counted twice.
  EXPECT_THAT(Must(manager.ModelCount(f)), ElementsAre(std::to_string(covered)));
}

TEST_F(BddQueryTest, TheTotalOfCubesSaturatesAndFarPagesAreStillRight) {
  Start();
  constexpr uint64_t kOffset = (uint64_t{1} << 63) - 2;
  for (const uint32_t n : {64, 65, 66, 200}) {
    SCOPED_TRACE(n);
    const BddManager manager = Manager(n);
    const CubePage page = Must(manager.Cubes(Join(manager, Gate::kXor, Iota(n)), Domain::All(),
                                             {.offset = kOffset, .count = 4}));
    EXPECT_EQ(page.total, n == 64 ? uint64_t{1} << 63 : UINT64_MAX);
    ASSERT_EQ(page.cubes.count, n == 64 ? 2U : 4U);
    for (size_t i = 0; i < page.cubes.count; ++i) {
      // Cube k is k in binary, and then the bit that makes the parity odd.
      Bits expected(n);
      for (uint32_t bit = 0; bit < 64 && bit < n - 1; ++bit) {
        expected[n - 2 - bit] = (kOffset + i) >> bit & 1;
      }
      expected.back() = std::count(expected.begin(), expected.end(), 1) % 2 == 0;
      EXPECT_THAT(page.cubes[i], ElementsAreArray(expected));
    }
  }
}

TEST_F(BddQueryTest, APageOfCubesIsRefusedOnceTheOrderHasChanged) {
  Start();
  const BddManager manager = Manager(8);
  const Functions sum = Must(manager.Build(SumOfPairs(4)));
  const auto page_at = [&](uint64_t revision) {
    return manager.Cubes(sum, Domain::All(), {.offset = 1, .count = 1, .order_revision = revision});
  };
  const uint64_t declared = Must(page_at(0)).order_revision;
  Must(manager.Collect());
  EXPECT_EQ(ReasonFor(page_at(declared)), "OK");

  Must(manager.SetOrder({7}));
  EXPECT_EQ(ReasonFor(page_at(declared)), "ORDER_CHANGED");
  const uint64_t set = Must(page_at(0)).order_revision;
  EXPECT_EQ(ReasonFor(page_at(set)), "OK");

  Must(manager.Sift());
  EXPECT_EQ(ReasonFor(page_at(set)), "ORDER_CHANGED");
}

TEST_F(BddQueryTest, ExportsAreTheSameOnEveryRun) {
  const auto exports = [&](uint32_t bits, bool tiny) {
    Start({.tiny = tiny});
    const BddManager manager = Manager(2 * bits);
    const Functions product = Must(manager.Build(bench::Multiplier(bits)));
    std::vector<Diagram> diagrams{CanonicalExport(manager, product)};
    Must(manager.SetOrder(Shuffled(2 * bits, 1)));
    diagrams.push_back(CanonicalExport(manager, product));
    Must(manager.Sift());
    diagrams.push_back(CanonicalExport(manager, product));
    return diagrams;
  };
  EXPECT_TRUE(exports(8, false) == exports(8, false));
  EXPECT_TRUE(exports(4, false) == exports(4, true));
}

}  // namespace
}  // namespace hearth::bdd_test
