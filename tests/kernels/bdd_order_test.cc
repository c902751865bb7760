// Changing the order: by request, by sifting, and when it is stopped or memory is short.
#include <algorithm>
#include <functional>

#include "bench/workloads.h"
#include "tests/kernels/bdd_fixture.h"

namespace hearth::bdd_test {
namespace {

using ::testing::AnyOf;

// Building again finds the same nodes only if the functions and the unique table are both whole.
void ExpectIntact(const BddManager& manager, const Functions& outputs, const Circuit& circuit) {
  const Diagram diagram = CanonicalExport(manager, outputs);
  EXPECT_TRUE(Same(manager, outputs, Must(manager.Build(circuit))));
  EXPECT_EQ(LiveNodes(manager), diagram.nodes.size());
}

bool HasRun(const Variables& order, const Variables& run) {
  return std::search(order.begin(), order.end(), run.begin(), run.end()) != order.end();
}

class BddOrderTest : public BddTest {
 protected:
  using Reorder = std::function<absl::StatusOr<uint64_t>(const BddManager&, const CallOptions&)>;

  void ExpectSiftingToPair(uint32_t n) {
    const BddManager manager = Manager(2 * n);
    const Functions sum = Must(manager.Build(SumOfPairs(n)));
    ASSERT_EQ(Must(manager.NodeCount(sum)), (uint64_t{2} << n) - 2);
    EXPECT_EQ(Must(manager.Sift(/*converge=*/true)), 2 * n);
    ExpectIntact(manager, sum, SumOfPairs(n));
  }

  // Gives `reorder` ever longer, until it finishes.
  void ExpectStopsToBeHarmless(uint32_t bits, const Reorder& reorder) {
    const Circuit circuit = bench::Multiplier(bits);
    const BddManager manager = Manager(2 * bits);
    const Functions product = Must(manager.Build(circuit));
    int stops = 0;
    for (absl::Duration timeout = absl::Microseconds(20);; timeout *= 2, ++stops) {
      SCOPED_TRACE(absl::FormatDuration(timeout));
      const std::string reason = ReasonFor(reorder(manager, {.timeout = timeout}));
      ExpectIntact(manager, product, circuit);
      if (reason == "OK") break;
      ASSERT_EQ(reason, "DEADLINE_EXCEEDED");
      ASSERT_LT(timeout, absl::Minutes(1));
    }
    EXPECT_GT(stops, 0);
  }

  // Vectors that take all of the daemon's memory but `spare_bytes`.
  std::vector<Vector<uint8_t>> FillMemory(uint64_t spare_bytes) {
    std::vector<Vector<uint8_t>> ballast;
    {
      const auto spare = Must(Vector<uint8_t>::Create(*client_, spare_bytes));
      for (uint64_t bytes = 4 << 20; bytes >= 16 << 10;) {
        auto piece = Vector<uint8_t>::Create(*client_, bytes);
        if (piece.ok()) {
          ballast.push_back(*std::move(piece));
        } else {
          bytes /= 4;
        }
      }
    }
    Must(client_->FlushReleases());
    return ballast;
  }
};

TEST_F(BddOrderTest, SiftingFindsTheBestOrderOfASumOfPairs) {
  Start();
  ExpectSiftingToPair(16);
}

TEST_F(BddOrderTest, SiftingFindsTheBestOrderOfASumOfPairsWhenTablesAreTiny) {
  Start({.tiny = true});
  ExpectSiftingToPair(7);
}

TEST_F(BddOrderTest, SiftingMovesAGroupAsOne) {
  Start();
  // A sum of products of four variables, which start out as two distant groups of two.
  constexpr uint32_t kTerms = 6;
  CubeList list;
  for (uint32_t term = 0; term < kTerms; ++term) {
    std::vector<uint32_t> literals;
    for (const uint32_t offset : {0U, 1U, 2 * kTerms, 2 * kTerms + 1}) {
      literals.push_back(CubeList::Literal(2 * term + offset, true));
    }
    list.AddCube(literals);
  }
  list.AddOutput(Iota(kTerms));
  const BddManager manager = Manager(4 * kTerms);
  const Functions sum = Must(manager.Build(list));
  Variables groups(4 * kTerms);
  for (uint32_t variable = 0; variable < groups.size(); ++variable) {
    groups[variable] = 1 + variable / 2;
  }
  Must(manager.Group(Iota(4 * kTerms), groups));

  EXPECT_EQ(Must(manager.Sift(/*converge=*/true)), 4 * kTerms);
  const Variables order = Must(manager.Order());
  for (const uint32_t first : Iota(2 * kTerms, 0, 2)) {
    EXPECT_TRUE(HasRun(order, {first, first + 1})) << ::testing::PrintToString(order);
  }
  EXPECT_TRUE(Same(manager, sum, Must(manager.Build(list))));
}

TEST_F(BddOrderTest, AGroupHoldsAgainstABetterOrderUntilItIsDissolved) {
  Start();
  constexpr uint32_t kPairs = 7;
  const BddManager manager = Manager(2 * kPairs);
  const Variables xs{3, 0, 2}, ys{13, 11, 12, 7};
  Must(manager.SetOrder(ys));
  Must(manager.SetOrder(xs));
  const Functions sum = Must(manager.Build(SumOfPairs(kPairs)));
  Must(manager.Group(xs, UINT32_MAX));
  Must(manager.Group(ys, 1U));

  EXPECT_GT(Must(manager.Sift(/*converge=*/true)), 2 * kPairs);
  const Variables order = Must(manager.Order());
  EXPECT_TRUE(HasRun(order, xs) && HasRun(order, ys)) << ::testing::PrintToString(order);

  Must(manager.Group(Iota(2 * kPairs), 0U));
  EXPECT_EQ(Must(manager.Sift(/*converge=*/true)), 2 * kPairs);
  ExpectIntact(manager, sum, SumOfPairs(kPairs));
}

TEST_F(BddOrderTest, SettingTheOrderGivesTheNodesOfAFreshBuildInIt) {
  Start();
  constexpr uint32_t kVariables = 14;
  const Circuit circuit = bench::Multiplier(kVariables / 2);
  const BddManager manager = Manager(kVariables);
  const Functions product = Must(manager.Build(circuit));
  Variables order = Iota(kVariables);
  uint32_t seed = 0;
  for (const uint32_t listed : {14, 1, 5, 0, 13, 14}) {
    Variables top = Shuffled(kVariables, ++seed);
    top.resize(listed);
    order = WithOnTop(top, order);
    const uint64_t nodes = Must(manager.SetOrder(top));
    ASSERT_EQ(Must(manager.Order()), order);

    // This manager is never reordered: each input is the variable at the input's level.
    const BddManager fresh = Manager(kVariables);
    Variables levels(kVariables);
    for (uint32_t level = 0; level < kVariables; ++level) levels[order[level]] = level;
    EXPECT_EQ(nodes,
              Must(fresh.NodeCount(Must(fresh.Build(circuit, Must(fresh.Variables(levels)))))));
    ExpectIntact(manager, product, circuit);
  }
}

TEST_F(BddOrderTest, AutomaticSiftingFinishesABuildThatOtherwiseRunsOutOfMemory) {
  Start({.memory_bytes = 32 << 20});
  constexpr uint32_t kPairs = 26;
  const BddManager manager = Manager(2 * kPairs);
  Must(manager.AutoSift(true));
  Must(manager.AutoSift(false));
  ASSERT_EQ(ReasonFor(manager.Build(SumOfPairs(kPairs))), "OUT_OF_MEMORY");
  EXPECT_EQ(Must(manager.Order()), Iota(2 * kPairs));

  Must(manager.AutoSift(true));
  const Functions sum = Must(manager.Build(SumOfPairs(kPairs)));
  // It is false where each pair has one of three values.
  uint64_t falsifying = 1;
  for (uint32_t pair = 0; pair < kPairs; ++pair) falsifying *= 3;
  EXPECT_EQ(Must(manager.ModelCount(Must(manager.Not(sum))))[0], std::to_string(falsifying));
  EXPECT_EQ(Must(manager.Sift(/*converge=*/true)), 2 * kPairs);
  ExpectIntact(manager, sum, SumOfPairs(kPairs));
}

TEST_F(BddOrderTest, SiftingStoppedAtAnyPointLeavesEveryFunctionIntact) {
  for (const bool tiny : {false, true}) {
    Start({.tiny = tiny});
    ExpectStopsToBeHarmless(tiny ? 4 : 7, [](const BddManager& manager, const CallOptions& call) {
      return manager.Sift(/*converge=*/false, call);
    });
  }
}

TEST_F(BddOrderTest, SettingTheOrderStoppedAtAnyPointLeavesEveryFunctionIntact) {
  for (const bool tiny : {false, true}) {
    Start({.tiny = tiny});
    ExpectStopsToBeHarmless(tiny ? 5 : 8, [](const BddManager& manager, const CallOptions& call) {
      const Variables order = Must(manager.Order());
      return manager.SetOrder(Variables(order.rbegin(), order.rend()), call);
    });
  }
}

TEST_F(BddOrderTest, GroupsTooLargeToPassEachOtherStayWhereTheyAre) {
  Start();
  constexpr uint32_t kHalf = 20'000;
  const BddManager manager = Manager(2 * kHalf);
  Variables groups(2 * kHalf, 1);
  std::fill(groups.begin() + kHalf, groups.end(), 2);
  ASSERT_TRUE(manager.Group(Iota(2 * kHalf), groups).ok());
  const Functions ends = Join(manager, Circuit::Gate::kAnd, {0, 2 * kHalf - 1});
  EXPECT_EQ(Must(manager.Sift()), 2U);
  EXPECT_EQ(Must(manager.Order()), Iota(2 * kHalf));
}

TEST_F(BddOrderTest, AQueryThatIsRefusedRoomLeavesTheOrderAlone) {
  Start({.memory_bytes = 64 << 20});
  const BddManager manager = Manager(16);
  const Functions sum = Must(manager.Build(SumOfPairs(8)));
  ASSERT_TRUE(manager.AutoSift(true).ok());
  EXPECT_EQ(ReasonFor(manager.Sample(sum, Domain::All(), 10'000'000, /*seed=*/1)), "OUT_OF_MEMORY");
  EXPECT_EQ(Must(manager.Order()), Iota(16));
}

TEST_F(BddOrderTest, AnOrderTooLargeForMemoryIsRefusedPartWayAndCanBeUndone) {
  Start({.memory_bytes = 128 << 20});
  constexpr uint32_t kPairs = 24;
  const BddManager manager = Manager(2 * kPairs);
  Must(manager.SetOrder(PairedOrder(kPairs)));
  const Functions sum = Must(manager.Build(SumOfPairs(kPairs)));
  {
    const auto ballast = FillMemory(8 << 20);
    EXPECT_EQ(ReasonFor(manager.SetOrder(Iota(2 * kPairs))), "OUT_OF_MEMORY");
  }
  Must(client_->FlushReleases());
  CanonicalExport(manager, sum);
  EXPECT_EQ(Must(manager.SetOrder(PairedOrder(kPairs))), 2 * kPairs);
  ExpectIntact(manager, sum, SumOfPairs(kPairs));
}

TEST_F(BddOrderTest, SiftingShortOfMemoryLeavesEveryFunctionIntact) {
  Start({.memory_bytes = 64 << 20});
  const Circuit circuit = bench::Multiplier(9);
  const BddManager manager = Manager(18);
  const Functions product = Must(manager.Build(circuit));
  int refusals = 0;
  for (const uint64_t spare_bytes : {0, 2 << 20, 4 << 20}) {
    SCOPED_TRACE(spare_bytes);
    Must(manager.Collect());
    {
      const auto ballast = FillMemory(spare_bytes);
      const std::string reason = ReasonFor(manager.Sift());
      EXPECT_THAT(reason, AnyOf("OK", "OUT_OF_MEMORY"));
      if (reason != "OK") ++refusals;
    }
    Must(client_->FlushReleases());
    ExpectIntact(manager, product, circuit);
  }
  EXPECT_GT(refusals, 0);
}

TEST_F(BddOrderTest, TheMostVariablesAreReversedWhileFewAreUsed) {
  Start();
  constexpr uint32_t kMost = BddManager::kMaxVariables;
  const BddManager manager = Manager(kMost);
  const Functions inputs = Must(manager.Variables({0, 1, 777, 40'000, kMost - 2, kMost - 1}));
  const Functions sum = Must(manager.Build(SumOfPairs(3), inputs));
  const uint64_t nodes = LiveNodes(manager);
  Variables reversed = Iota(kMost);
  std::reverse(reversed.begin(), reversed.end());

  EXPECT_EQ(Must(manager.SetOrder(reversed)), nodes);
  EXPECT_TRUE(Must(manager.Order()) == reversed);
  EXPECT_EQ(Must(manager.Top(sum)).variables[0], kMost - 1);
  EXPECT_TRUE(Same(manager, sum, Must(manager.Build(SumOfPairs(3), inputs))));
}

}  // namespace
}  // namespace hearth::bdd_test
