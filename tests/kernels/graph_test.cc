// Shortest paths against a model, and at their limits.
#include <gmock/gmock.h>
#include <hearth/hearth.h>

#include <algorithm>
#include <future>
#include <map>
#include <optional>
#include <random>

#include "tests/client/assertions.h"
#include "tests/harness/test_daemon.h"
#include "tests/kernels/graph_model.h"

namespace hearth::graph_test {
namespace {

using client_test::Eventually;
using client_test::Must;
using client_test::ReasonFor;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Vertices = std::vector<uint32_t>;

constexpr uint64_t kNoPath = Graph::kNoPath;
constexpr uint64_t kMebibyte = uint64_t{1} << 20;

bool IsTooGreat(Length distance) { return distance != kUnreached && distance >= kNoPath; }

template <typename Outcome>
void ExpectOverflow(const Outcome& outcome) {
  EXPECT_EQ(ReasonFor(outcome), "OUT_OF_RANGE");
  EXPECT_THAT(std::string(outcome.status().message()), HasSubstr("overflow"));
}

void ExpectTree(const Graph& graph, const Arcs& arcs, uint32_t source) {
  SCOPED_TRACE(::testing::Message() << "from " << source);
  const ModelTree model = Dijkstra(arcs, source);
  if (std::ranges::any_of(model.distances, IsTooGreat)) {
    ExpectOverflow(graph.Summary(source));
    ExpectOverflow(graph.Distances(source));
    return;
  }
  const std::vector<uint64_t> distances(model.distances.begin(), model.distances.end());
  Graph::Totals expected;
  Length sum = 0;
  for (const uint64_t distance : distances) {
    if (distance == kNoPath) continue;
    ++expected.reached;
    sum += distance;
    expected.max = std::max(expected.max, distance);
  }
  const Graph::Totals totals = Must(graph.Summary(source));
  EXPECT_EQ(totals.reached, expected.reached);
  EXPECT_EQ(totals.sum, Decimal(sum));
  EXPECT_EQ(totals.max, expected.max);
  const Graph::Tree tree = Must(graph.Distances(source));
  EXPECT_EQ(tree.distances, distances);
  EXPECT_EQ(tree.parents, model.parents);
}

// The length of a walk along the lightest arcs. Throws if it takes an arc that is not there.
class Ruler {
 public:
  explicit Ruler(const Arcs& arcs) {
    for (size_t arc = 0; arc < arcs.tails.size(); ++arc) {
      uint64_t& weight =
          lightest_.try_emplace({arcs.tails[arc], arcs.heads[arc]}, kNoPath).first->second;
      weight = std::min(weight, arcs.weights[arc]);
    }
  }

  Length Measure(const Vertices& walk) const {
    Length length = 0;
    for (size_t i = 1; i < walk.size(); ++i) length += lightest_.at({walk[i - 1], walk[i]});
    return walk.empty() ? kUnreached : length;
  }

 private:
  std::map<std::pair<uint32_t, uint32_t>, uint64_t> lightest_;
};

void ExpectPaths(const Graph& graph, const Arcs& arcs, const Ruler& ruler, const Vertices& sources,
                 const Vertices& targets) {
  std::map<uint32_t, ModelTree> models;
  bool overflows = false;
  for (size_t row = 0; row < sources.size(); ++row) {
    if (!models.contains(sources[row])) models[sources[row]] = Dijkstra(arcs, sources[row]);
    overflows |= IsTooGreat(models[sources[row]].distances[targets[row]]);
  }
  if (overflows) return ExpectOverflow(graph.Paths(sources, targets));
  const std::vector<Graph::Path> paths = Must(graph.Paths(sources, targets));
  ASSERT_EQ(paths.size(), sources.size());
  for (size_t row = 0; row < sources.size(); ++row) {
    const ModelTree& model = models[sources[row]];
    const Length distance = model.distances[targets[row]];
    Vertices expected;
    if (distance != kUnreached) {
      expected = {targets[row]};
      while (expected.back() != sources[row]) expected.push_back(model.parents[expected.back()]);
      std::ranges::reverse(expected);
    }
    ASSERT_EQ(paths[row].distance, static_cast<uint64_t>(distance)) << "row " << row;
    ASSERT_TRUE(ruler.Measure(paths[row].vertices) == distance) << "row " << row;
    ASSERT_EQ(paths[row].vertices, expected) << "row " << row;
  }
}

Arcs Chain(uint32_t vertices, uint64_t weight) {
  Arcs arcs{.vertices = vertices};
  for (uint32_t vertex = 1; vertex < vertices; ++vertex) arcs.Add(vertex - 1, vertex, weight);
  return arcs;
}

class GraphTest : public ::testing::Test {
 protected:
  void Start(const testing::DaemonOptions& options = {}) {
    client_.reset();
    daemon_.emplace(options);
    client_ = Must(Client::Connect({.address = daemon_->address()}));
  }
  absl::StatusOr<Graph> Create(const Arcs& arcs) const {
    return Graph::Create(*client_, arcs.vertices, arcs.tails, arcs.heads, arcs.weights);
  }

  std::optional<testing::TestDaemon> daemon_;
  std::optional<Client> client_;
};

class GraphModelTest : public GraphTest,
                       public ::testing::WithParamInterface<std::tuple<Shape, bool>> {};

TEST_P(GraphModelTest, EveryQueryAgreesWithDijkstra) {
  const auto [shape, tiny] = GetParam();
  Start({.tiny = tiny});
  const uint32_t vertices = (tiny ? 240 : 6000) / (shape == Shape::kDense ? 4 : 1);
  uint32_t seed = 0;
  for (const Weights weights : {Weights{1, 1000}, Weights{1, 1}, Weights{0, 2}, Weights{0, 0},
                                Weights{0, kNoPath >> 20}, Weights{0, kNoPath / 4}}) {
    SCOPED_TRACE(::testing::Message() << "weights " << weights.least << " to " << weights.most);
    const Arcs arcs = RandomGraph(shape, vertices, weights, ++seed);
    const Ruler ruler(arcs);
    const Graph graph = Must(Create(arcs));
    std::mt19937 random(seed);
    const auto any = [&] { return static_cast<uint32_t>(random() % vertices); };

    // A search that stops early, one that can use it, and one that may not.
    const size_t arc = random() % arcs.tails.size();
    const uint32_t source = arcs.tails[arc];
    for (const uint32_t target : {arcs.heads[arc], source, any()}) {
      ExpectPaths(graph, arcs, ruler, {source}, {target});
    }
    ExpectTree(graph, arcs, source);
    const uint32_t other = any();
    ExpectPaths(graph, arcs, ruler, {other, other}, {any(), any()});
    ExpectTree(graph, arcs, other);

    Vertices sources;
    Vertices targets;
    for (uint32_t row = 0; row < 24; ++row) {
      sources.push_back(row % 12 == 5 ? any() : row % 4 == 0 ? other : source);
      targets.push_back(any());
    }
    ExpectPaths(graph, arcs, ruler, sources, targets);
  }
}

INSTANTIATE_TEST_SUITE_P(Shapes, GraphModelTest,
                         ::testing::Combine(::testing::Values(Shape::kSparse, Shape::kDense,
                                                              Shape::kScattered, Shape::kLattice,
                                                              Shape::kChain, Shape::kHubs),
                                            ::testing::Bool()));

TEST_F(GraphTest, AGraphWideEnoughForTheWholeGridAgreesWithDijkstra) {
  Start();
  const Arcs arcs = RandomGraph(Shape::kSparse, 300'000, {0, 1000}, 1);
  ExpectTree(Must(Create(arcs)), arcs, arcs.tails[1]);
}

TEST_F(GraphTest, TiesGoToTheFewestZeroArcsAndThenToTheLeastVertex) {
  Start();
  // 0 and 1 form a cycle of weight 0, where the least tail alone would make each the other's
  // parent.
  const Graph graph = Must(Create({.vertices = 6,
                                   .tails = {5, 5, 4, 3, 0, 1, 4, 1, 2},
                                   .heads = {4, 3, 1, 1, 1, 0, 0, 2, 2},
                                   .weights = {1, 1, 1, 1, 0, 0, 1, 0, 0}}));
  EXPECT_THAT(Must(graph.Distances(5)).parents, ElementsAre(4, 3, 1, 5, 5, 5));
}

TEST_F(GraphTest, APathThatOverflowsMattersOnlyToAVertexWithNoShorterOne) {
  Start();
  const uint64_t most = kNoPath - 1;
  Arcs arcs{.vertices = 6, .tails = {0, 0, 1, 1}, .heads = {1, 2, 2, 0}};
  arcs.weights = {most, most, most, kNoPath};
  const Graph::Totals totals = Must(Must(Create(arcs)).Summary(0));
  EXPECT_EQ(totals.sum, "36893488147419103228");
  EXPECT_EQ(totals.max, most);

  arcs.Add(2, 3, 1);
  arcs.Add(3, 4, 0);
  const Graph graph = Must(Create(arcs));
  ExpectOverflow(graph.Summary(0));
  ExpectOverflow(graph.Distances(0));
  ExpectOverflow(graph.Paths(Vertices{0}, Vertices{4}));
  ExpectPaths(graph, arcs, Ruler(arcs), {0, 0, 2}, {2, 5, 4});
}

TEST_F(GraphTest, EmptyGraphsAndBatchesHaveEmptyAnswers) {
  Start();
  EXPECT_EQ(ReasonFor(Must(Create({})).Summary(0)), "OUT_OF_RANGE");
  const Arcs arcs{.vertices = 3};
  const Graph graph = Must(Create(arcs));
  ExpectTree(graph, arcs, 1);
  ExpectPaths(graph, arcs, Ruler(arcs), {0}, {1});
  ExpectPaths(graph, arcs, Ruler(arcs), {0, 2}, {1, 2});
  EXPECT_THAT(Must(graph.Paths(Vertices{}, Vertices{})), IsEmpty());
}

TEST_F(GraphTest, AVertexThatIsNotThereIsRefusedByItsRow) {
  Start();
  const auto message = [](const auto& outcome) { return std::string(outcome.status().message()); };
  EXPECT_THAT(message(Create({3, {0, 3, 9}, {1, 1, 1}, {1, 1, 1}})),
              HasSubstr("row 1 of column tails"));
  EXPECT_THAT(message(Create({3, {0, 1, 2}, {1, 1, 3}, {1, 1, 1}})),
              HasSubstr("row 2 of column heads"));
  EXPECT_EQ(ReasonFor(Create({3, {0, 1, 2}, {1, 1}, {1, 1, 1}})), "UNEQUAL_LENGTHS");
  EXPECT_EQ(daemon_->Metric("hearth_memory_bytes{kind=\"graph\"}"), 0);

  const Graph graph = Must(Create(Chain(3, 1)));
  EXPECT_THAT(message(graph.Summary(3)), HasSubstr("column source"));
  EXPECT_EQ(ReasonFor(graph.Distances(UINT32_MAX)), "OUT_OF_RANGE");
  EXPECT_THAT(message(graph.Paths(Vertices{0, 3}, Vertices{1, 1})),
              HasSubstr("row 1 of column sources"));
  EXPECT_THAT(message(graph.Paths(Vertices{0, 1}, Vertices{3, 1})),
              HasSubstr("row 0 of column targets"));
}

TEST_F(GraphTest, ANamedGraphOpensWithItsVertices) {
  Start();
  Must(Must(Create(Chain(7, 2))).Bind("roads"));
  const Graph graph = Must(Graph::Open(*client_, "roads"));
  EXPECT_EQ(graph.vertices(), 7U);
  ExpectTree(graph, Chain(7, 2), 1);
}

TEST_F(GraphTest, AHugeStarIsSearchedInPieces) {
  Start();
  Arcs arcs{.vertices = 300'000};
  for (uint32_t leaf = 0; leaf < arcs.vertices; ++leaf) arcs.Add(7, leaf, 1 + leaf * 7919 % 1000);
  ExpectTree(Must(Create(arcs)), arcs, 7);
}

TEST_F(GraphTest, ALongPathIsWalkedInSteps) {
  Start();
  const Arcs arcs = Chain(100'000, 3);
  ExpectPaths(Must(Create(arcs)), arcs, Ruler(arcs), {0, 0, 0}, {99'999, 256, 255});
}

TEST_F(GraphTest, EveryVertexCanBeATargetAtOnce) {
  Start();
  const Arcs arcs = RandomGraph(Shape::kSparse, 20'000, {1, 9}, 2);
  ExpectPaths(Must(Create(arcs)), arcs, Ruler(arcs), Vertices(arcs.heads.size(), arcs.tails[1]),
              arcs.heads);
}

// Each vertex of the chain lowers the labels of the same far ones, even in Dijkstra's own order.
TEST_F(GraphTest, StaleEntriesArePrunedAndNoLiveOneIsLost) {
  for (const bool tiny : {false, true}) {
    Start({.tiny = tiny});
    const uint32_t links = tiny ? 100 : 2000;
    Arcs arcs = Chain(links, 1);
    arcs.vertices += 30 + links;
    for (uint32_t link = 0; link < links; ++link) {
      for (uint32_t far = 0; far < 30; ++far) arcs.Add(link, links + far, 1'000'000 - 2 * link);
      arcs.Add(0, links + 30 + link, 500'000);  // These keep the far ones out of the root.
    }
    ExpectTree(Must(Create(arcs)), arcs, 0);
  }
}

// Taken in wide batches with no care, every label would fall once for each vertex before it.
TEST_F(GraphTest, AChainWithMisleadingShortcutsIsSearched) {
  Start();
  Arcs arcs = Chain(100'000, 1);
  for (uint32_t vertex = 2; vertex < arcs.vertices; ++vertex) arcs.Add(0, vertex, 2 * vertex);
  EXPECT_EQ(Must(Must(Create(arcs)).Summary(0)).sum, "4999950000");
}

TEST_F(GraphTest, WhatMemoryCannotHoldIsRefusedAndTheGraphServesOn) {
  Start({.memory_bytes = 64 * kMebibyte});
  EXPECT_EQ(ReasonFor(Create({.vertices = UINT32_MAX})), "OUT_OF_MEMORY");
  const Arcs arcs = Chain(10'000, 1);
  const Graph graph = Must(Create(arcs));
  EXPECT_EQ(ReasonFor(Create({.vertices = 4 * kMebibyte})), "OUT_OF_MEMORY");
  EXPECT_EQ(ReasonFor(graph.Paths(Vertices(100'000, 0), Vertices(100'000, 9999))), "OUT_OF_MEMORY");
  ExpectTree(graph, arcs, 0);
}

TEST_F(GraphTest, ACancelledQueryShowsItsProgressAndLeavesNoFalseAnswerBehind) {
  Start();
  const Arcs arcs = Chain(50'000, 1);
  const Graph graph = Must(Create(arcs));
  // Each row takes a search of its own, to find that there is no way back.
  const Vertices sources(arcs.heads.begin(), arcs.heads.end());
  Cancellation cancellation;
  auto paths = std::async(std::launch::async, [&] {
    return graph.Paths(sources, Vertices(sources.size(), 0), {.cancellation = &cancellation});
  });
  ProgressReport report;
  EXPECT_TRUE(Eventually([&] { return (report = Must(graph.Progress())).done != 0; }));
  cancellation.Cancel();
  EXPECT_EQ(ReasonFor(paths.get()), "CANCELLED");
  EXPECT_EQ(report.total, sources.size() * arcs.vertices);
  // The search that was stopped is most often the one that was last seen.
  ExpectTree(graph, arcs, sources[report.done / arcs.vertices]);
}

}  // namespace
}  // namespace hearth::graph_test
