#include <hearth/hearth.h>

#include <future>
#include <random>

#include "kernels/grid/map.h"
#include "tests/client/assertions.h"
#include "tests/harness/test_daemon.h"
#include "tests/kernels/grid_model.h"

namespace hearth::testing {
namespace {

using client_test::Must;
using client_test::ReasonFor;
using ::testing::DoubleEq;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr double kRootOfTwo = std::numbers::sqrt2;
constexpr uint64_t kMebibyte = uint64_t{1} << 20;

class Router {
 public:
  explicit Router(const DaemonOptions& options = {})
      : daemon_(options), client_(Must(Client::Connect({.address = daemon_.address()}))) {}

  const Client& client() const { return client_; }
  double Bytes(const std::string& kind) const {
    return daemon_.Metric("hearth_memory_bytes{kind=\"" + kind + "\"}");
  }

  Grid Load(const GridModel& model) const {
    return Must(Grid::Create(client_, model.width, model.height, model.terrain));
  }
  Grid Plain(uint32_t width, uint32_t height) const {
    return Load({width, height, std::vector<uint8_t>(size_t{width} * height, 1)});
  }

  // `percent` of the cells are blocked, and a rectangle is of another terrain.
  GridModel RandomGrid(uint32_t width, uint32_t height, uint32_t percent) {
    GridModel model{width, height, std::vector<uint8_t>(size_t{width} * height)};
    for (uint32_t cell = 0; cell < model.terrain.size(); ++cell) {
      const bool lake = cell % width * 4 / width == 1 && cell / width * 3 / height == 1;
      if (random_() % 100 >= percent) model.terrain[cell] = lake ? 200 : 1;
    }
    return model;
  }

  // Asks for routes from a few starts to so many goals each, in one batch.
  void ExpectRoutes(const GridModel& model, int start_count, int goals_each) {
    std::vector<uint32_t> starts;
    std::vector<uint32_t> goals;
    std::vector<Grid::Route> expected;
    while (start_count-- > 0) {
      const uint32_t start = random_() % model.terrain.size();
      const std::vector<double> distances = model.Distances(start);
      for (int i = 0; i < goals_each; ++i) {
        starts.push_back(start);
        goals.push_back(random_() % model.terrain.size());
        expected.push_back({distances[goals.back()], model.Route(distances, goals.back())});
      }
    }
    const Grid grid = Load(model);
    const std::vector<Grid::Route> routes = Must(grid.Routes(starts, goals));
    const std::vector<double> lengths = Must(grid.Lengths(starts, goals));
    ASSERT_EQ(routes.size(), expected.size());
    for (size_t row = 0; row < routes.size(); ++row) {
      SCOPED_TRACE(row);
      ASSERT_THAT(routes[row].length, DoubleNear(expected[row].length, GridModel::kSlack));
      ASSERT_EQ(routes[row].cells, expected[row].cells);
      ASSERT_EQ(lengths.at(row), routes[row].length);
    }
    EXPECT_EQ(Must(grid.Explored(starts[0], goals[0])), model.Explored(starts[0], goals[0]));
  }

 private:
  TestDaemon daemon_;
  Client client_;
  std::mt19937 random_{1};
};

class GridTest : public ::testing::TestWithParam<bool> {
 protected:
  Router router_{{.tiny = GetParam()}};
};
INSTANTIATE_TEST_SUITE_P(Tiny, GridTest, ::testing::Bool());

TEST_P(GridTest, RandomGridsOfEveryShapeAgreeWithDijkstra) {
  for (uint32_t round = 0; round < 40 && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    router_.ExpectRoutes(router_.RandomGrid(1 + round * 7 % 23, 1 + round * 5 % 19, round), 4, 4);
  }
}

TEST_P(GridTest, ManyMoreRowsThanBlocksAgreeWithDijkstra) {
  router_.ExpectRoutes(router_.RandomGrid(14, 11, 15), 30, 20);
}

TEST_P(GridTest, AGridOfOneRowOrColumnIsWalkedEndToEnd) {
  for (const Grid& grid : {router_.Plain(500, 1), router_.Plain(1, 500)}) {
    const Grid::Route route = Must(grid.Routes({499}, {0})).at(0);
    EXPECT_EQ(route.length, 499);
    ASSERT_EQ(route.cells.size(), 500);
    EXPECT_TRUE(std::ranges::is_sorted(route.cells, std::greater()));
  }
}

TEST_P(GridTest, NoStepCutsACornerOrChangesTerrain) {
  const Grid grid = router_.Load({3, 3, {1, 0, 2, /**/ 1, 1, 2, /**/ 1, 1, 1}});
  EXPECT_THAT(Must(grid.Lengths({0, 3, 4, 4, 2, 1, 0, 0}, {4, 7, 8, 5, 5, 1, 1, 0})),
              ElementsAre(2, kRootOfTwo, 2, INFINITY, 1, INFINITY, INFINITY, 0));
  const std::vector<Grid::Route> routes = Must(grid.Routes({0, 1}, {0, 1}));
  EXPECT_THAT(routes.at(0).cells, ElementsAre(0));
  EXPECT_THAT(routes.at(1).cells, IsEmpty());
  EXPECT_THAT(Must(grid.Explored(0, 0)), ElementsAre(0));
  EXPECT_THAT(Must(grid.Explored(1, 0)), IsEmpty());
  EXPECT_THAT(Must(grid.Explored(0, 1)), ElementsAre(0, 3, 4, 6, 7, 8));
}

TEST_P(GridTest, NoRowsGiveNoRoutes) {
  const std::vector<uint32_t> none;
  EXPECT_THAT(Must(router_.Plain(2, 2).Routes(none, none)), IsEmpty());
}

TEST_P(GridTest, TheFirstCellOffTheGridIsNamed) {
  const Grid grid = router_.Plain(4, 3);
  const absl::Status status = grid.Routes({0, 0, 12}, {11, 12, 0}).status();
  EXPECT_EQ(ReasonFor(status), "OUT_OF_RANGE");
  EXPECT_THAT(std::string(status.message()), HasSubstr("row 1 of column goals"));
  EXPECT_EQ(ReasonFor(grid.Explored(UINT32_MAX, 0)), "OUT_OF_RANGE");
  EXPECT_EQ(ReasonFor(grid.Lengths({0, 1}, {0, 1, 2})), "UNEQUAL_LENGTHS");
  EXPECT_THAT(Must(grid.Lengths(0, {3, 5})), ElementsAre(3, kRootOfTwo));
}

TEST(GridScaleTest, LargeGridsAgreeWithDijkstra) {
  Router router;
  for (const uint32_t percent : {0, 12, 33}) {
    router.ExpectRoutes(router.RandomGrid(260, 190, percent), 3, 8);
  }
}

TEST(GridScaleTest, RoutesRoundALongWallAgreeWithDijkstra) {
  Router router;
  GridModel model{300, 300, std::vector<uint8_t>(size_t{300} * 300, 1)};
  for (uint32_t y = 40; y < 230; ++y) model.terrain[y * 300 + 120] = 0;
  router.ExpectRoutes(model, 2, 40);
}

TEST(GridScaleTest, AShortSearchOfALargeGridNeedsOneTableWhichItKeeps) {
  const Router router({.memory_bytes = 64 * kMebibyte});
  const Grid grid = router.Plain(2000, 2000);
  const std::vector<uint32_t> starts(300, grid.Cell(1990, 1999));
  for (const double length : Must(grid.Lengths(starts, grid.Cell(1999, 1995)))) {
    ASSERT_THAT(length, DoubleEq(5 + 4 * kRootOfTwo));
  }
  EXPECT_GT(router.Bytes("grid"), 2000 * 2000 * 10);
  EXPECT_EQ(router.Bytes("scratch"), 0);
}

// No lengths are closer than those of p straight steps and q diagonal ones where p^2 - 2 q^2 = 1 or
// -1.
TEST(GridMetricTest, TheClosestLengthsKeepTheirOrderAndStepsOnGridsOfEverySize) {
  for (uint64_t most = 1; most <= kernels::grid::kMostCells; most *= 2) {
    const auto metric = kernels::grid::Metric::For(most);
    for (uint64_t p = 1, q = 1; q <= most; p += 2 * q, q = p - q) {
      ASSERT_NE(p * metric.straight, q * metric.diagonal);
      ASSERT_EQ(p * metric.straight < q * metric.diagonal, p * p < 2 * q * q);
      const auto steps = metric.StepsIn(p * metric.straight + q * metric.diagonal);
      ASSERT_EQ(steps.straights, p);
      ASSERT_EQ(steps.diagonals, q);
    }
  }
}

TEST(GridLimitsTest, BadSizesAreRefused) {
  const Router router;
  const auto create = [&](uint32_t width, uint32_t height, const Values<uint8_t>& terrain) {
    return ReasonFor(Grid::Create(router.client(), width, height, terrain));
  };
  EXPECT_EQ(create(0, 5, uint8_t{1}), "INVALID_ARGUMENT");
  EXPECT_EQ(create(2, 2, {1, 1, 1}), "UNEQUAL_LENGTHS");
  EXPECT_EQ(create(32768, 32769, uint8_t{1}), "LIMIT_EXCEEDED");
  EXPECT_EQ(create(UINT32_MAX, UINT32_MAX, uint8_t{1}), "LIMIT_EXCEEDED");
  EXPECT_EQ(router.Bytes("grid"), 0);
}

TEST(GridLimitsTest, ANamedGridTellsItsShape) {
  const Router router;
  Must(router.Plain(7, 3).Bind("g"));
  const Grid grid = Must(Grid::Open(router.client(), "g"));
  EXPECT_EQ(grid.width(), 7);
  EXPECT_EQ(grid.height(), 3);
  EXPECT_THAT(Must(grid.Lengths({0}, {6})), ElementsAre(6));
}

TEST(GridLimitsTest, AGridWithNoRoomForATableOrForItsRoutesSaysSo) {
  const Router router({.memory_bytes = 16 * kMebibyte});
  EXPECT_EQ(ReasonFor(router.Plain(1500, 1500).Lengths({0}, {1})), "OUT_OF_MEMORY");
  Must(router.client().FlushReleases());
  const Grid line = router.Plain(20, 1);
  EXPECT_EQ(ReasonFor(line.Routes(std::vector<uint32_t>(130'000, 0), 19)), "OUT_OF_MEMORY");
  EXPECT_THAT(Must(line.Lengths({0}, {19})), ElementsAre(19));
}

TEST(GridLimitsTest, ABatchShowsItsProgressAndACancelSpoilsNoLaterSearch) {
  constexpr uint32_t kRows = 200'000;
  Router router({.tiny = true});
  const GridModel model = router.RandomGrid(40, 40, 0);
  const Grid grid = router.Load(model);
  Cancellation cancellation;
  auto batch = std::async(std::launch::async, [&] {
    return grid.Lengths(std::vector<uint32_t>(kRows, 0), 1599, {.cancellation = &cancellation});
  });
  EXPECT_TRUE(client_test::Eventually([&] { return Must(grid.Progress()).done > 0; }));
  EXPECT_EQ(Must(grid.Progress()).total, kRows);
  cancellation.Cancel();
  EXPECT_EQ(ReasonFor(batch.get()), "CANCELLED");
  EXPECT_EQ(Must(grid.Explored(39, 1560)), model.Explored(39, 1560));
}

}  // namespace
}  // namespace hearth::testing
