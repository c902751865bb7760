// BddManager's methods, with whole columns and with pages of a few bytes.
#include <future>
#include <numeric>
#include <random>

#include "tests/client/cpp/fixture.h"

namespace hearth::client_test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Bytes = std::vector<uint8_t>;

// Few enough that a diagram of a dozen nodes takes several builds.
constexpr uint64_t kBuildItems = 40;

class ClientBddTest : public ConnectedTest, public ::testing::WithParamInterface<size_t> {
 protected:
  ClientBddTest() : ConnectedTest({.limits = {.bdd_build_items = kBuildItems}}) {}

  Functions And(const Functions& f, const Functions& g) const {
    return Must(manager.Apply(BddOperator::kAnd, f, g));
  }
  Functions Or(const Functions& f, const Functions& g) const {
    return Must(manager.Apply(BddOperator::kOr, f, g));
  }
  bool Same(const absl::StatusOr<Functions>& f, const Functions& g) const {
    return Must(manager.Equal(Must(f), g)) == Bytes(g.size(), 1);
  }

  const Client paging = Connect({.page_bytes = GetParam()});
  const BddManager manager = Must(BddManager::Create(paging, 4));
  const Functions x = Must(manager.Variables({0, 1, 2, 3}));
  const Functions falsity = Must(manager.Constant(false));
  const Functions truth = Must(manager.Constant(true));
  const Functions f = Or(And(x[0], x[1]), x[2]);
};

INSTANTIATE_TEST_SUITE_P(PageBytes, ClientBddTest, ::testing::Values(size_t{64} << 20, 8));

TEST_P(ClientBddTest, QuantifiersTakeAListOrOneVariable) {
  EXPECT_TRUE(Same(manager.Exists(f, 0), Or(x[1], x[2])));
  EXPECT_TRUE(Same(manager.Exists(x, {}), x));
  EXPECT_TRUE(Same(manager.Forall(f, {0, 1}), x[2]));
  EXPECT_TRUE(Same(manager.AndExists(x.Slice(0, 2), x[3], {3}), x.Slice(0, 2)));
  EXPECT_THAT(Must(manager.Implies(x, f)), ElementsAre(0, 0, 1, 0));
}

TEST_P(ClientBddTest, OneReplacementStandsForEveryVariable) {
  EXPECT_TRUE(Same(manager.Cofactor(f, {0, 2}, {1, 0}), x[1]));
  EXPECT_TRUE(Same(manager.Cofactor(f, {0, 2}, 0), falsity));
  EXPECT_TRUE(Same(manager.Compose(f, {2, 0}, x.Slice(0, 2)), Or(x[1], x[0])));
  EXPECT_TRUE(Same(manager.Compose(f, {0, 1}, x[3]), Or(x[3], x[2])));
  EXPECT_TRUE(Same(manager.Rename(f, {0, 2}, {2, 0}), Or(And(x[2], x[1]), x[0])));
  EXPECT_EQ(ReasonFor(manager.Rename(f, {0, 2}, {3})), "UNEQUAL_LENGTHS");
}

TEST_P(ClientBddTest, TopAndSupportDescribeEachRow) {
  const Functions both = And(x.Slice(2, 2), f);
  const Tops tops = Must(manager.Top(both));
  EXPECT_THAT(tops.variables, ElementsAre(2, 0));
  EXPECT_TRUE(Same(tops.lows[0], falsity) && Same(tops.highs[0], truth));
  EXPECT_TRUE(Same(tops.lows[1], And(x[2], x[3])));
  EXPECT_THAT(Must(manager.Top(truth)).variables, ElementsAre(Tops::kConstant));
  EXPECT_THAT(Must(manager.Support(both)), ElementsAre(ElementsAre(2), ElementsAre(0, 1, 2, 3)));
  EXPECT_THAT(Must(manager.Support(truth)), ElementsAre(IsEmpty()));
  EXPECT_THAT(Must(manager.Support({})), IsEmpty());
}

TEST_P(ClientBddTest, AssignmentsFollowTheirDomain) {
  EXPECT_THAT(Must(manager.Evaluate(f, {2, 1, 0}, {0, 1, 1, 0, 0, 1, 1, 0, 0})),
              ElementsAre(1, 0, 1));
  EXPECT_THAT(Must(manager.Evaluate(x.Slice(0, 2), Domain::All(), {1, 0, 0, 0, 1, 0, 0, 0})),
              ElementsAre(1, 0));
  EXPECT_THAT(Must(manager.Evaluate(truth, {}, {})), ElementsAre(1));

  const Picks picks = Must(manager.Pick(And(x.Slice(1, 2), Must(manager.Not(x[2]))), {2, 1}));
  ASSERT_EQ(picks.assignments.count, 2);
  EXPECT_THAT(picks.assignments[0], ElementsAre(0, 1));
  EXPECT_THAT(picks.assignments[1], ElementsAre(0, 0));
  EXPECT_THAT(picks.satisfied, ElementsAre(1, 0));

  EXPECT_THAT(Must(manager.ModelCount(f)), ElementsAre("10"));
  EXPECT_THAT(Must(manager.ModelCount(f, {0, 1, 2})), ElementsAre("5"));
  EXPECT_THAT(Must(manager.WeightedCount(f, {2, 0, 1}, 1, {2, 3, 5})), ElementsAre(63));
}

TEST_P(ClientBddTest, SamplesSatisfyTheirFunctionsAndFollowTheSeed) {
  const Assignments samples = Must(manager.Sample(x.Slice(1, 2), Domain::All(), 30, 7));
  ASSERT_EQ(samples.count, 60);
  ASSERT_EQ(samples.values.size(), 240);
  for (size_t i = 0; i < samples.count; ++i) EXPECT_EQ(samples[i][1 + i / 30], 1);
  EXPECT_EQ(Must(manager.Sample(x.Slice(1, 2), Domain::All(), 30, 7)).values, samples.values);
  EXPECT_NE(Must(manager.Sample(x.Slice(1, 2), Domain::All(), 30, 8)).values, samples.values);
}

TEST_P(ClientBddTest, CubesComeInPagesOfOneOrder) {
  constexpr uint8_t kEither = Assignments::kEither;
  const CubePage first = Must(manager.Cubes(f, {0, 1, 2}, {.count = 1}));
  EXPECT_EQ(first.total, 3);
  ASSERT_EQ(first.cubes.count, 1);
  EXPECT_THAT(first.cubes[0], ElementsAre(0, kEither, 1));
  const CubeRange rest{.offset = 1, .order_revision = first.order_revision};
  const CubePage second = Must(manager.Cubes(f, {0, 1, 2}, rest));
  EXPECT_EQ(second.cubes.count, 2);
  EXPECT_THAT(second.cubes.values, ElementsAre(1, 0, 1, 1, 1, kEither));
  EXPECT_EQ(Must(manager.Cubes(f, Domain::All(), {.offset = 9})).cubes.count, 0);
  Must(manager.SetOrder({2}));
  EXPECT_EQ(ReasonFor(manager.Cubes(f, {0, 1, 2}, rest)), "ORDER_CHANGED");
}

TEST_P(ClientBddTest, AssignmentsOfNoVariablesAreStillCounted) {
  EXPECT_EQ(Must(manager.Cubes(truth, {})).cubes.count, 1);
  EXPECT_EQ(Must(manager.Cubes(falsity, {})).cubes.count, 0);
  const Assignments samples = Must(manager.Sample(truth, {}, 5, 1));
  EXPECT_EQ(samples.count, 5);
  EXPECT_THAT(samples[4], IsEmpty());
}

TEST_P(ClientBddTest, VariablesCanBeAddedAndNamed) {
  EXPECT_EQ(Must(manager.AddVariables(1)), 4);
  Must(manager.SetNames({4, 1}, {"größe[0]", "b"}));
  EXPECT_EQ(ReasonFor(manager.SetNames({0}, {"\xff"})), "INVALID_ARGUMENT");
  EXPECT_THAT(Must(manager.Names()), ElementsAre("", "b", "", "", "größe[0]"));
}

TEST_P(ClientBddTest, SiftingMendsABadOrderAndKeepsGroupsTogether) {
  const BddManager pairs = Must(BddManager::Create(paging, 6));
  CubeList list;
  for (const uint32_t i : {0, 1, 2}) {
    list.AddCube({CubeList::Literal(i, true), CubeList::Literal(i + 3, true)});
  }
  list.AddOutput({0, 1, 2});
  const Functions sum = Must(pairs.Build(list));
  Must(pairs.Variables({0, 1, 2}));  // Dropped at once, and so not among the live nodes.
  EXPECT_EQ(Must(pairs.SetOrder({2, 1})), 14);
  EXPECT_THAT(Must(pairs.Order()), ElementsAre(2, 1, 0, 3, 4, 5));
  Must(pairs.AutoSift(false));
  Must(pairs.Group({0, 1, 2, 3, 4, 5}, 1));
  EXPECT_EQ(Must(pairs.Sift()), 14);
  Must(pairs.Group({0, 1, 2, 3, 4, 5}, 0));
  EXPECT_EQ(Must(pairs.Sift(/*converge=*/true)), 6);
}

TEST_P(ClientBddTest, AnExportComesBackAsTheSameFunctionsInAnyOrder) {
  EXPECT_EQ(Must(manager.Export(x[2])), (Diagram{{{2, 0, 1}}, {2}, {0, 1, 2, 3}}));
  const Functions functions = Must(manager.Apply(BddOperator::kXnor, x, f));
  const Diagram diagram = Must(manager.Export(functions));
  EXPECT_EQ(diagram.nodes.size(), Must(manager.NodeCount(functions)));
  EXPECT_TRUE(Same(manager.Import(diagram), functions));
  Must(manager.SetOrder({3, 2, 1, 0}));
  EXPECT_TRUE(Same(manager.Import(diagram), functions));
}

bool ValueOf(const Diagram& diagram, uint32_t edge, uint32_t assignment) {
  bool negated = false;
  while (edge / 2 != 0) {
    negated ^= edge % 2;
    const Diagram::Node& node = diagram.nodes[edge / 2 - 1];
    edge = (assignment >> node.variable & 1) != 0 ? node.high : node.low;
  }
  return negated != (edge == 1);
}

TEST_P(ClientBddTest, ImportTakesAnyDiagramInSeveralBuildsAndKeepsOnlyTheRoots) {
  std::minstd_rand random(5);
  Diagram diagram;
  const auto edge = [&] {
    return static_cast<uint32_t>(random() % (2 * diagram.nodes.size() + 2));
  };
  while (diagram.nodes.size() < 3 * kBuildItems + 2) {
    diagram.nodes.push_back({static_cast<uint32_t>(random() % 4), edge(), edge()});
  }
  diagram.roots = {0, 1};
  while (diagram.roots.size() < 2 * kBuildItems) diagram.roots.push_back(edge());

  const uint64_t live = Must(manager.Collect());
  {
    const Functions roots = Must(manager.Import(diagram));
    ASSERT_EQ(roots.size(), diagram.roots.size());
    for (uint32_t assignment = 0; assignment < 16; ++assignment) {
      Bytes values, expected;
      for (const uint32_t root : diagram.roots) {
        for (int bit = 0; bit < 4; ++bit) values.push_back(assignment >> bit & 1);
        expected.push_back(ValueOf(diagram, root, assignment));
      }
      ASSERT_EQ(Must(manager.Evaluate(roots, Domain::All(), values)), expected);
    }
  }
  EXPECT_EQ(Must(manager.Collect()), live);
  EXPECT_TRUE(Must(manager.Import({})).empty());
}

TEST_P(ClientBddTest, ImportNamesTheFaultInADiagram) {
  const auto refusal = [&](const Diagram& diagram) {
    const absl::Status status = manager.Import(diagram).status();
    EXPECT_EQ(ReasonFor(status), "OUT_OF_RANGE");
    return std::string(status.message());
  };
  EXPECT_THAT(refusal({{{0, 0, 1}, {4, 0, 2}}, {4}, {}}), HasSubstr("node 2 of the diagram tests"));
  EXPECT_THAT(refusal({{{0, 0, 3}}, {2}, {}}), HasSubstr("an edge to node 1"));
  EXPECT_THAT(refusal({{{0, 4, 1}, {1, 0, 1}}, {2}, {}}), HasSubstr("an edge to node 2"));
  EXPECT_THAT(refusal({{{0, 0, 1}}, {3, 4}, {}}), HasSubstr("root 1 of the diagram"));
}

class ClientBddLargeColumnsTest : public ConnectedTest {
 protected:
  ClientBddLargeColumnsTest() : ConnectedTest({.limits = {.message_bytes = 100'000}}) {}
};

TEST_F(ClientBddLargeColumnsTest, AssignmentsAndDiagramsMayPassTheMessageLimit) {
  constexpr uint32_t kVariables = 500;
  const BddManager manager = Must(BddManager::Create(Connect({.page_bytes = 50'000}), kVariables));
  std::vector<uint32_t> all(kVariables);
  std::iota(all.begin(), all.end(), 0);
  const Functions x = Must(manager.Variables(all));
  const Assignments samples = Must(manager.Sample(x[7], all, 1000, 1));
  EXPECT_EQ(Must(manager.Evaluate(x[7], all, samples.values)), Bytes(1000, 1));
  EXPECT_EQ(Must(manager.Pick(x, Domain::All())).assignments[499][499], 1);

  // Each is a chain over many variables, and ends in a variable of its own.
  Circuit circuit(kVariables);
  std::vector<Signal> chain(400);
  for (uint32_t i = 0; i < chain.size(); ++i) chain[i] = Circuit::Input(i);
  const Signal head = circuit.And(chain);
  for (uint32_t i = 400; i < kVariables; ++i) {
    circuit.AddOutput(circuit.And({head, Circuit::Input(i)}));
  }
  const Functions chains = Must(manager.Build(circuit));
  EXPECT_EQ(Must(manager.Export(chains)).nodes.size(), 100 * 401);
  EXPECT_THAT(Must(manager.Support(chains)), Each(::testing::SizeIs(401)));
  const Functions some = Must(manager.Not(chains[0]));
  EXPECT_EQ(Must(manager.Cubes(some, Domain::All())).cubes.values.size(), 401 * kVariables);
}

class ClientProgressTest : public ConnectedTest {};

TEST_F(ClientProgressTest, OneThreadWatchesAnothersBuild) {
  // The parity of many variables, toggled at the bottom again and again: it would take minutes.
  constexpr uint32_t kVariables = 1 << 14;
  Circuit circuit(kVariables);
  std::vector<Signal> inputs(kVariables);
  for (uint32_t i = 0; i < kVariables; ++i) inputs[i] = Circuit::Input(i);
  Signal parity = circuit.Xor(inputs);
  std::minstd_rand random;
  for (int gate = 0; gate < 50'000; ++gate) {
    parity = circuit.Xor({parity, inputs[kVariables - 1 - random() % 1024]});
  }
  circuit.AddOutput(parity);

  const BddManager manager = Must(BddManager::Create(client, kVariables));
  Cancellation stop;
  auto build = std::async(std::launch::async,
                          [&] { return manager.Build(circuit, {.cancellation = &stop}); });
  ProgressReport report;
  EXPECT_TRUE(Eventually([&] {
    report = manager.Progress().value_or(ProgressReport{});
    return report.done > 0 && report.nodes > 0;
  }));
  stop.Cancel();
  EXPECT_EQ(ReasonFor(build.get()), "CANCELLED");
  EXPECT_GT(report.total, 50'000);
  EXPECT_GT(report.memory_bytes, 0);
  EXPECT_EQ(Must(manager.Progress()).total, 0);
  EXPECT_EQ(ReasonFor(BddManager::Adopt(client, manager.handle() + 1).Progress()), "STALE_HANDLE");
  client.Close();
  EXPECT_EQ(ReasonFor(manager.Progress()), "LEASE_LOST");
}

}  // namespace
}  // namespace hearth::client_test
