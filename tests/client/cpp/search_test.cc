// Selections, graphs, grids and knapsacks, in one message and in pages.
#include <cmath>
#include <limits>

#include "tests/client/cpp/fixture.h"

namespace hearth::client_test {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;

class ClientSearchTest : public ConnectedTest, public ::testing::WithParamInterface<size_t> {
 protected:
  const Client own = Connect({.page_bytes = GetParam()});
};

INSTANTIATE_TEST_SUITE_P(PageBytes, ClientSearchTest, ::testing::Values(8, 1 << 20));

TEST_P(ClientSearchTest, ASelectionAnswersQuestionsOfRank) {
  const auto selection = Must(Selection<int32_t>::Create(own, {7, -3, 9, 0, 8}));
  EXPECT_EQ(selection.size(), 5);
  EXPECT_THAT(Must(selection.Intervals({4})), FieldsAre(ElementsAre(0), ElementsAre(4)));
  const RankIntervals improved = Must(selection.Improve(2));
  EXPECT_LT(improved.highest.at(0) - improved.lowest.at(0), 4);
  EXPECT_THAT(Must(selection.Select({4, 0, 1, 2, 3})), ElementsAre(9, -3, 0, 7, 8));
  EXPECT_THAT(Must(selection.Quantiles({0.5, 1.0})), ElementsAre(7, 9));
  EXPECT_THAT(Must(selection.Rank({7, 1})), FieldsAre(ElementsAre(2, 2), ElementsAre(1, 0)));
  EXPECT_THAT(Must(selection.Intervals()).lowest, ElementsAre(2, 0, 4, 1, 3));
  EXPECT_EQ(ReasonFor(selection.Select(5)), "OUT_OF_RANGE");
}

TEST_P(ClientSearchTest, AGraphGivesTotalsTreesAndPaths) {
  constexpr uint64_t kHalf = uint64_t{1} << 63;
  const Graph graph = Must(Graph::Create(own, 4, {0, 1, 0}, {1, 2, 2}, {kHalf, 1, kHalf + 2}));
  EXPECT_THAT(Must(graph.Summary(0)), FieldsAre(3, "18446744073709551617", kHalf + 1));
  EXPECT_THAT(Must(graph.Distances(1)), FieldsAre(ElementsAre(Graph::kNoPath, 0, 1, Graph::kNoPath),
                                                  ElementsAre(0, 1, 1, 3)));
  EXPECT_THAT(
      Must(graph.Paths(0, {3, 2, 0})),
      ElementsAre(FieldsAre(Graph::kNoPath, IsEmpty()), FieldsAre(kHalf + 1, ElementsAre(0, 1, 2)),
                  FieldsAre(0, ElementsAre(0))));
}

TEST_P(ClientSearchTest, AGridGivesRoutesLengthsAndWhatWasExplored) {
  constexpr double kNone = std::numeric_limits<double>::infinity();
  const Grid grid = Must(Grid::Create(own, 5, 2, {1, 0, 1, 1, 1, 1, 1, 1, 1, 1}));
  EXPECT_THAT(Must(grid.Routes(0, {1, grid.Cell(2, 0)})),
              ElementsAre(FieldsAre(kNone, IsEmpty()), FieldsAre(4, ElementsAre(0, 5, 6, 7, 2))));
  EXPECT_THAT(Must(grid.Lengths({2, 1}, grid.Cell(3, 1))),
              ElementsAre(::testing::DoubleEq(std::sqrt(2)), kNone));
  EXPECT_THAT(Must(grid.Explored(0, 2)), IsSupersetOf({0, 5, 6, 7, 2}));
}

TEST_P(ClientSearchTest, AKnapsackGivesItsOptimumAndItems) {
  EXPECT_THAT(Must(SolveKnapsack(own, {6, 10, 12}, {1, 2, 3}, 5)),
              FieldsAre(22, ElementsAre(1, 2)));
  EXPECT_THAT(Must(SolveKnapsack(own, {6, 10}, 3, 2)), FieldsAre(0, IsEmpty()));
}

TEST_P(ClientSearchTest, NamedOnesAreOpenedWithTheirSizes) {
  const auto keys = Must(Vector<float>::Upload(own, {2.5, 1.5, 0}));
  const auto selection = Must(Selection<float>::Create(own, keys));
  EXPECT_EQ(selection.size(), 3);
  Must(selection.Bind("selection"));
  Must(Must(Graph::Create(own, 7, 0, 1, 1)).Bind("graph"));
  Must(Must(Grid::Create(own, 3, 2, std::vector<uint8_t>(6, 1))).Bind("grid"));

  EXPECT_EQ(Must(Selection<float>::Open(client, "selection")).size(), 3);
  EXPECT_EQ(Must(Graph::Open(client, "graph")).vertices(), 7);
  const Grid grid = Must(Grid::Open(client, "grid"));
  EXPECT_THAT(std::pair(grid.width(), grid.height()), FieldsAre(3, 2));
  EXPECT_EQ(Selection<>::Open(client, "selection").status().message(),
            "\"selection\" is a selection of f32, not a selection of u64");
  EXPECT_EQ(ReasonFor(Graph::Open(client, "grid")), "WRONG_TYPE");
}

TEST_P(ClientSearchTest, ResultsOfUnknownLengthLeaveNoVectorBehind) {
  const Graph graph = Must(Graph::Create(own, 3, {0, 1}, {1, 2}, 1));
  EXPECT_EQ(Must(graph.Paths(0, 2)).at(0).distance, 2);
  Must(own.FlushReleases());
  EXPECT_TRUE(
      Eventually([&] { return daemon.Metric("hearth_memory_bytes{kind=\"vector\"}") == 0; }));
}

}  // namespace
}  // namespace hearth::client_test
