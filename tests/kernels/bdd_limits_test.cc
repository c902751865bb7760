// BDD instructions at their limits: nothing to do, bad operands, too little memory, great depth,
// and a neighbour at work.
#include <algorithm>
#include <cmath>
#include <future>

#include "bench/workloads.h"
#include "tests/kernels/bdd_fixture.h"

namespace hearth::bdd_test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Gate = Circuit::Gate;
using Weights = std::vector<double>;

using BddLimitsTest = BddTest;

Functions Constants(const BddManager& manager, const Bits& values) {
  Program program;
  const ResultRef made = program.BddConstants(manager, values);
  return Functions::Adopt(manager, Must(manager.client().Run(program).Get<Handle>(made)));
}

// Expects every instruction that rewrites `variables` to give `f` back.
void ExpectUnchanged(const BddManager& manager, const Functions& f, const Variables& variables) {
  EXPECT_TRUE(Same(manager, f, Must(manager.Exists(f, variables))));
  EXPECT_TRUE(Same(manager, f, Must(manager.Forall(f, variables))));
  EXPECT_TRUE(Same(manager, f, Must(manager.AndExists(f, f, variables))));
  EXPECT_TRUE(Same(manager, f, Must(manager.Cofactor(f, variables, Bits(variables.size(), 1)))));
  const Variables targets(variables.size(), 0);
  EXPECT_TRUE(Same(manager, f, Must(manager.Rename(f, variables, targets))));
  const Functions substitutes = Must(manager.Variables(targets));
  EXPECT_TRUE(Same(manager, f, Must(manager.Compose(f, variables, substitutes))));
}

TEST_F(BddLimitsTest, AnEmptyBatchGivesAnEmptyResult) {
  Start();
  const BddManager manager = Manager(3);
  const Functions none;
  ExpectUnchanged(manager, none, {1, 2});
  EXPECT_THAT(Must(manager.Implies(none, none)), IsEmpty());
  const Tops tops = Must(manager.Top(none));
  EXPECT_TRUE(tops.variables.empty() && tops.lows.empty() && tops.highs.empty());
  EXPECT_THAT(Must(manager.Support(none)), IsEmpty());
  EXPECT_THAT(Must(manager.Evaluate(none, Domain::All(), Bits())), IsEmpty());
  EXPECT_THAT(Must(manager.Evaluate(Must(manager.Variables({1})), {1}, Bits())), IsEmpty());
  EXPECT_THAT(Must(manager.Pick(none, Domain::All())).satisfied, IsEmpty());
  EXPECT_THAT(Must(manager.Sample(none, Domain::All(), 5, 1)).values, IsEmpty());
  EXPECT_THAT(Must(manager.ModelCount(none, {0, 1})), IsEmpty());
  EXPECT_THAT(Must(manager.WeightedCount(none, Domain::All(), 1.0, 1.0)), IsEmpty());
  const Diagram empty{.order = {0, 1, 2}};
  EXPECT_TRUE(Must(manager.Export(none)) == empty);
  EXPECT_TRUE(Must(manager.Import(empty)).empty());

  const Functions x = Must(manager.Variables({1}));
  EXPECT_THAT(Must(manager.Sample(x, Domain::All(), 0, 1)).values, IsEmpty());
  for (const CubeRange range : {CubeRange{.count = 0}, {.offset = 1}, {.offset = UINT64_MAX}}) {
    const CubePage page = Must(manager.Cubes(x, Domain::All(), range));
    EXPECT_THAT(page.cubes.values, IsEmpty());
    EXPECT_EQ(page.total, 1U);
  }
}

TEST_F(BddLimitsTest, AnEmptyListOfVariablesChangesNothing) {
  Start();
  const BddManager manager = Manager(6);
  const Functions product = Must(manager.Build(bench::Multiplier(3)));
  const Variables none;
  ExpectUnchanged(manager, product, none);
  EXPECT_TRUE(Same(manager, Must(manager.AndExists(product, product[2], none)),
                   Must(manager.Apply(BddOperator::kAnd, product, product[2]))));
  EXPECT_THAT(Must(manager.Pick(product, none)).satisfied, ElementsAre(1, 1, 1, 1, 1, 1));
  Must(manager.Group(none, none));
  const uint64_t nodes = LiveNodes(manager);
  EXPECT_EQ(Must(manager.SetOrder(none)), nodes);
  EXPECT_EQ(Must(manager.AddVariables(0)), 6U);
  EXPECT_EQ(Must(manager.Order()), Iota(6));
}

TEST_F(BddLimitsTest, ConstantsServeAsOperandsWithOrWithoutVariables) {
  Start();
  for (const uint32_t n : {0, 1, 3}) {
    SCOPED_TRACE(n);
    const BddManager manager = Manager(n);
    const Functions both = Constants(manager, {0, 1});
    const Variables all = Iota(n);
    ExpectUnchanged(manager, both, all);
    EXPECT_THAT(
        Must(manager.Implies(Constants(manager, {0, 0, 1, 1}), Constants(manager, {0, 1, 0, 1}))),
        ElementsAre(1, 1, 0, 1));
    const Tops tops = Must(manager.Top(both));
    EXPECT_THAT(tops.variables, ElementsAre(Tops::kConstant, Tops::kConstant));
    EXPECT_TRUE(Same(manager, tops.lows, both) && Same(manager, tops.highs, both));
    EXPECT_THAT(Must(manager.Support(both)), ElementsAre(IsEmpty(), IsEmpty()));
    EXPECT_THAT(Must(manager.Evaluate(both, all, Bits(2 * n, 1))), ElementsAre(0, 1));
    const Picks picks = Must(manager.Pick(both, all));
    EXPECT_THAT(picks.satisfied, ElementsAre(0, 1));
    EXPECT_EQ(picks.assignments.values, Bits(2 * n, 0));
    EXPECT_EQ(Must(manager.Cubes(both[0], all)).total, 0U);
    const CubePage page = Must(manager.Cubes(both[1], all));
    EXPECT_EQ(page.total, 1U);
    EXPECT_EQ(page.cubes.values, Bits(n, Assignments::kEither));
    EXPECT_EQ(Must(manager.Sample(both[1], all, 4, 1)).values.size(), 4 * n);
    EXPECT_THAT(Must(manager.ModelCount(both, all)), ElementsAre("0", PowerOfTwo(n)));
    EXPECT_THAT(Must(manager.ModelCount(both, Variables())), ElementsAre("0", "1"));
    EXPECT_THAT(Must(manager.WeightedCount(both, all, Weights(n, 1), Weights(n, 2))),
                ElementsAre(0, std::pow(3, n)));
    const Diagram diagram{.roots = {0, 1}, .order = all};
    EXPECT_TRUE(Must(manager.Export(both)) == diagram);
    EXPECT_TRUE(Same(manager, both, Must(manager.Import(diagram))));
    EXPECT_EQ(Must(manager.SetOrder(Variables(all.rbegin(), all.rend()))), 0U);
    EXPECT_EQ(Must(manager.Sift(/*converge=*/true)), 0U);
  }
}

class BddRefusalTest : public BddTest {
 protected:
  void SetUp() override {
    Start();
    manager_ = Manager(5);
    Must(manager_->SetOrder({3, 1}));
    f_ = Must(manager_->Build(SumOfPairs(2)));
    before_ = Must(manager_->Export(f_));
  }

  // A refused instruction leaves no function, no change of order and no mark behind.
  void TearDown() override {
    EXPECT_TRUE(Must(manager_->Export(f_)) == before_);
    EXPECT_EQ(LiveNodes(*manager_), before_.nodes.size());
    EXPECT_THAT(Must(manager_->ModelCount(f_, Iota(4))), ElementsAre("7"));
    ExpectUnchanged(*manager_, f_, {});
  }

  // The outcome of each instruction that reads f through a list of variables.
  std::vector<std::string> Reading(const Variables& list) {
    return {ReasonFor(manager_->Evaluate(f_, list, Bits(list.size(), 1))),
            ReasonFor(manager_->Cubes(f_, list)), ReasonFor(manager_->Sample(f_, list, 2, 1)),
            ReasonFor(manager_->ModelCount(f_, list)),
            ReasonFor(manager_->WeightedCount(f_, list, 1.0, 1.0))};
  }

  // And of the others that take a list.
  std::vector<std::string> Changing(const Variables& list) {
    const Variables zeros(list.size(), 0);
    return {ReasonFor(manager_->Exists(f_, list)),
            ReasonFor(manager_->Forall(f_, list)),
            ReasonFor(manager_->AndExists(f_, f_, list)),
            ReasonFor(manager_->Cofactor(f_, list, Bits(list.size(), 1))),
            ReasonFor(manager_->Compose(f_, list, Must(manager_->Variables(zeros)))),
            ReasonFor(manager_->Rename(f_, list, zeros)),
            ReasonFor(manager_->Pick(f_, list)),
            ReasonFor(manager_->SetOrder(list)),
            ReasonFor(manager_->Group(list, zeros))};
  }

  std::optional<BddManager> manager_;
  Functions f_;
  Diagram before_;
};

TEST_F(BddRefusalTest, AVariableOutOfRangeIsRefused) {
  for (const uint32_t beyond : {5U, UINT32_MAX}) {
    EXPECT_THAT(Reading({0, 1, 2, beyond}), Each("OUT_OF_RANGE"));
    EXPECT_THAT(Changing({2, beyond}), Each("OUT_OF_RANGE"));
    EXPECT_EQ(ReasonFor(manager_->Rename(f_, {0, 1}, {1, beyond})), "OUT_OF_RANGE");
  }
}

TEST_F(BddRefusalTest, ARepeatedVariableIsRefused) {
  EXPECT_THAT(Reading({0, 1, 2, 3, 1}), Each("INVALID_ARGUMENT"));
  EXPECT_THAT(Changing({2, 0, 2}), Each("INVALID_ARGUMENT"));
}

TEST_F(BddRefusalTest, AFunctionOfAnUnlistedVariableIsRefused) {
  EXPECT_THAT(Reading({0, 2, 3}), Each("INVALID_ARGUMENT"));
  EXPECT_THAT(Reading({0, 1, 2}), Each("INVALID_ARGUMENT"));
  // An evaluation needs only the variables on its path.
  EXPECT_THAT(Must(manager_->Evaluate(f_, {1, 3}, {1, 1})), ElementsAre(1));
}

TEST_F(BddRefusalTest, AStaleOrForeignSubstituteIsRefused) {
  const Handle released = Must(manager_->Variables({2})).handles()[0];
  Must(client_->FlushReleases());
  const Functions foreign = Must(Manager(4).Variables({2}));
  for (const Handle bad : {released, foreign.handles()[0]}) {
    Program program;
    program.BddCompose(*manager_, f_, Variables{0, 1}, std::vector{f_.handles()[0], bad});
    EXPECT_EQ(ReasonFor(client_->Run(program)), "STALE_HANDLE");
  }
}

TEST_F(BddRefusalTest, BadValuesAreRefused) {
  EXPECT_EQ(ReasonFor(manager_->Cofactor(f_, {0, 1}, {1, 2})), "OUT_OF_RANGE");
  EXPECT_EQ(ReasonFor(manager_->Evaluate(f_, Iota(4), {1, 1, 1, 2})), "OUT_OF_RANGE");
  for (const double bad : {NAN, INFINITY, -INFINITY}) {
    const Weights weights{1, 1, bad, 1};
    EXPECT_EQ(ReasonFor(manager_->WeightedCount(f_, Iota(4), weights, 1.0)), "INVALID_ARGUMENT");
    EXPECT_EQ(ReasonFor(manager_->WeightedCount(f_, Iota(4), 1.0, weights)), "INVALID_ARGUMENT");
  }
  EXPECT_EQ(ReasonFor(manager_->Sample(Constants(*manager_, {1, 0}), Domain::All(), 1, 1)),
            "INVALID_ARGUMENT");
}

TEST_F(BddRefusalTest, ColumnsThatDoNotMatchTheVariablesAreRefused) {
  const Variables three{0, 1, 2}, two{0, 1};
  EXPECT_THAT((std::vector{ReasonFor(manager_->Cofactor(f_, three, {0, 1})),
                           ReasonFor(manager_->Compose(f_, three, Must(manager_->Variables(two)))),
                           ReasonFor(manager_->Rename(f_, two, three)),
                           ReasonFor(manager_->Group(three, two)),
                           ReasonFor(manager_->Evaluate(f_, Iota(4), Bits(7, 1))),
                           ReasonFor(manager_->WeightedCount(f_, Iota(4), {1.0, 1.0}, 1.0))}),
              Each("UNEQUAL_LENGTHS"));
}

TEST_F(BddLimitsTest, ARewriteThatRunsOutOfMemoryFailsAlone) {
  constexpr uint64_t kMemory = 24 << 20;
  Start({.memory_bytes = kMemory});
  // Selectors, then the xs, then the ys. Each refused result is SumOfPairs, of 2^25 nodes.
  constexpr uint32_t kPairs = 24;
  const Variables selectors = Iota(kPairs), xs = Iota(kPairs, kPairs),
                  ys = Iota(kPairs, 2 * kPairs);
  const BddManager manager = Manager(3 * kPairs);
  const Functions terms = Must(
      manager.Apply(BddOperator::kAnd, Must(manager.Variables(xs)), Must(manager.Variables(ys))));
  Functions selected = Must(manager.Constant(false));
  for (const uint32_t i : selectors) {
    selected = Must(manager.Ite(Must(manager.Variables({kPairs - 1 - i})), terms[i], selected));
  }
  const Functions unselected = Must(manager.Not(selected));
  const Functions any = Join(manager, Gate::kOr, selectors);
  const Variables neighbours = WithOnTop(Iota(kPairs, 0, 2), Iota(2 * kPairs));
  const Variables apart = Iota(2 * kPairs, kPairs);
  const Functions sum =
      Must(manager.Build(SumOfPairs(kPairs), Must(manager.Variables(neighbours))));
  const Diagram before = CanonicalExport(manager, selected);
  const uint64_t nodes = LiveNodes(manager);

  const auto expect_refused = [&](const char* name, const absl::StatusOr<Functions>& result) {
    SCOPED_TRACE(name);
    EXPECT_EQ(ReasonFor(result), "OUT_OF_MEMORY");
    EXPECT_TRUE(CanonicalExport(manager, selected) == before);
    EXPECT_EQ(LiveNodes(manager), nodes);
    EXPECT_LT(daemon_->Metric("hearth_memory_bytes"), kMemory / 2);
  };
  expect_refused("exists", manager.Exists(selected, selectors));
  expect_refused("forall", manager.Forall(unselected, selectors));
  expect_refused("and-exists", manager.AndExists(selected, any, selectors));
  expect_refused("compose", manager.Compose(any, selectors, terms));
  expect_refused("rename", manager.Rename(sum, neighbours, apart));

  EXPECT_TRUE(Same(manager, any, Must(manager.Exists(selected, apart))));
}

TEST_F(BddLimitsTest, AChainThroughTheMostVariablesWorksInEveryInstruction) {
  Start();
  constexpr uint32_t kMost = BddManager::kMaxVariables;
  const BddManager manager = Manager(1);
  EXPECT_EQ(Must(manager.AddVariables(kMost - 1)), 1U);
  EXPECT_EQ(ReasonFor(manager.AddVariables(1)), "LIMIT_EXCEEDED");
  const auto all_of = [&](const Variables& variables) {
    std::vector<uint32_t> literals = variables;
    for (uint32_t& literal : literals) literal = CubeList::Literal(literal, true);
    CubeList list;
    list.AddOutput({list.AddCube(literals)});
    return Must(manager.Build(list));
  };
  const Variables all = Iota(kMost), even = Iota(kMost / 2 + 1, 0, 2), odd = Iota(kMost / 2, 1, 2);
  const Functions chain = Must(manager.Apply(BddOperator::kAnd, all_of(even), all_of(odd)));
  ASSERT_TRUE(Same(manager, chain, all_of(all)));

  EXPECT_TRUE(Same(manager, Must(manager.Exists(chain, even)), all_of(odd)));
  EXPECT_TRUE(Same(manager, Must(manager.Rename(chain, Iota(kMost - 1), Iota(kMost - 1, 1))),
                   all_of(Iota(kMost - 1, 1))));
  Bits assignments(2 * kMost, 1);
  assignments.back() = 0;
  EXPECT_THAT(Must(manager.Evaluate(chain, Domain::All(), assignments)), ElementsAre(1, 0));
  EXPECT_TRUE(Must(manager.Pick(chain, Domain::All())).assignments.values == Bits(kMost, 1));
  EXPECT_TRUE(Must(manager.Cubes(chain, Domain::All())).cubes.values == Bits(kMost, 1));
  EXPECT_TRUE(Must(manager.Support(chain)).at(0) == all);
  EXPECT_THAT(Must(manager.WeightedCount(chain, Domain::All(), 3.0, 1.0)), ElementsAre(1));
  EXPECT_TRUE(Must(manager.ModelCount(Must(manager.Not(chain)))).at(0) == PowerOfTwo(kMost, -1));
  EXPECT_EQ(CanonicalExport(manager, chain).nodes.size(), kMost);
}

TEST_F(BddLimitsTest, TwoManagersWorkedOnAtOnceStayIndependent) {
  const auto work = [&](uint32_t bits) {
    const BddManager manager = Manager(2 * bits);
    const Functions product = Must(manager.Build(bench::Multiplier(bits)));
    std::vector<Diagram> diagrams;
    for (uint32_t round = 0; round < 2; ++round) {
      const Variables order = Shuffled(2 * bits, round);
      Must(manager.SetOrder(order));
      const Functions hidden = Must(manager.Exists(product, {order[1], order[bits]}));
      const Functions swapped = Must(manager.Rename(hidden, {0, 3}, {3, 0}));
      Must(client_->FlushReleases());
      Must(manager.Sift());
      diagrams.push_back(CanonicalExport(manager, swapped));
    }
    return diagrams;
  };
  for (const bool tiny : {false, true}) {
    Start({.tiny = tiny});
    const uint32_t bits = tiny ? 3 : 6;
    const std::vector<Diagram> first = work(bits), second = work(bits + 1);
    auto other = std::async(std::launch::async, work, bits + 1);
    EXPECT_TRUE(work(bits) == first);
    EXPECT_TRUE(other.get() == second);
  }
}

}  // namespace
}  // namespace hearth::bdd_test
