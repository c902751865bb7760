// Every recorded value of the public graphs, grids and knapsacks, as the commands report it. The
// files are read here with no help from the product's readers.
#include <cmath>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "tests/client/cpp/fixture.h"
#include "tests/client/expected.h"

namespace hearth::client_test {
namespace {

using nlohmann::json;

// The published lengths have six digits.
constexpr double kTolerance = 1e-5;

// The largest scenario is by far the slowest, on the CPU back end under a sanitizer.
constexpr int kMostMinutes = 30;

class PublishedSearchTest : public ConnectedTest {
 protected:
  void SetUp() override {
    if (!testing::DataPath()) GTEST_SKIP() << "the public data is absent";
  }

  static std::vector<ExpectedRow> Rows(const char* folder) {
    std::vector<ExpectedRow> rows = ReadExpected(folder);
    EXPECT_FALSE(rows.empty());
    return rows;
  }

  static std::string Path(const char* folder, const std::string& file) {
    return *testing::DataPath() / folder / file;
  }

  json Ask(std::vector<std::string> words) const {
    words.emplace_back("--json");
    const Outcome outcome =
        Process(testing::BinaryPath("hearth"), words, {"HEARTH_SERVER=" + daemon.address()})
            .Wait(kMostMinutes);
    EXPECT_LE(outcome.status, 1) << outcome.err;
    json answer = json::parse(outcome.out);
    EXPECT_EQ(answer["backend"], testing::Backend());
    return answer;
  }
};

// The lightest arc from each vertex to each other.
using Arcs = std::map<uint64_t, std::map<uint64_t, uint64_t>>;

Arcs ReadArcs(const std::string& path) {
  Arcs arcs;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with("a ")) continue;
    uint64_t from = 0;
    uint64_t to = 0;
    uint64_t weight = 0;
    std::istringstream(line.substr(2)) >> from >> to >> weight;
    uint64_t& lightest = arcs[from].try_emplace(to, weight).first->second;
    lightest = std::min(lightest, weight);
  }
  return arcs;
}

// The last vertex that Dijkstra's algorithm settles.
uint64_t Farthest(Arcs& arcs, uint64_t source) {
  std::set<uint64_t> settled;
  std::set<std::pair<uint64_t, uint64_t>> frontier = {{0, source}};
  uint64_t last = source;
  while (!frontier.empty()) {
    const auto [distance, vertex] = frontier.extract(frontier.begin()).value();
    if (!settled.insert(vertex).second) continue;
    last = vertex;
    for (const auto& [next, weight] : arcs[vertex]) frontier.emplace(distance + weight, next);
  }
  return last;
}

TEST_F(PublishedSearchTest, GraphsGiveTheRecordedDistancesAndAPathToTheFarthestVertex) {
  for (const ExpectedRow& row : Rows("graphs")) {
    SCOPED_TRACE(row.at("file"));
    const std::string file = Path("graphs", row.at("file"));
    Arcs arcs = ReadArcs(file);
    const uint64_t source = std::stoull(row.at("source"));
    const uint64_t target = Farthest(arcs, source);
    json answer = Ask({"path", file, "--from", row.at("source"), "--to", std::to_string(target)});
    EXPECT_EQ(answer["reached"].dump(), row.at("reached"));
    EXPECT_EQ(answer["sum"].dump(), row.at("distance_sum"));
    EXPECT_EQ(answer["max"].dump(), row.at("distance_max"));
    EXPECT_EQ(answer["distance"], answer["max"]);
    const std::vector<uint64_t> path = answer["path"];
    EXPECT_EQ(path.at(0), source);
    EXPECT_EQ(path.back(), target);
    uint64_t length = 0;
    for (size_t i = 1; i < path.size(); ++i) length += arcs.at(path[i - 1]).at(path[i]);
    EXPECT_EQ(answer["distance"], length);
  }
}

using Cell = std::array<int, 2>;

struct Query {
  Cell start{};
  Cell goal{};
  double length = 0;
};

std::vector<Query> ReadQueries(const std::string& path) {
  std::ifstream file(path);
  std::string unused;
  std::getline(file, unused);
  std::vector<Query> queries;
  for (Query query; file >> unused >> unused >> unused >> unused >> query.start[0] >>
                    query.start[1] >> query.goal[0] >> query.goal[1] >> query.length;) {
    queries.push_back(query);
  }
  return queries;
}

void ExpectWalk(const std::string& map_file, const Query& query, const std::vector<Cell>& route) {
  const std::vector<std::string> lines = absl::StrSplit(ReadFile(map_file), '\n');
  const auto open = [&](int x, int y) { return lines.at(4 + y).at(x) == '.'; };
  EXPECT_EQ(route.at(0), query.start);
  EXPECT_EQ(route.back(), query.goal);
  double length = 0;
  for (size_t i = 1; i < route.size(); ++i) {
    const auto [from_x, from_y] = route[i - 1];
    const auto [x, y] = route[i];
    ASSERT_EQ(std::max(std::abs(x - from_x), std::abs(y - from_y)), 1);
    ASSERT_TRUE(open(x, y) && open(from_x, y) && open(x, from_y)) << x << "," << y;
    length += std::hypot(x - from_x, y - from_y);
  }
  EXPECT_NEAR(length, query.length, kTolerance * query.length);
}

TEST_F(PublishedSearchTest, EveryQueryOnAGridHasItsPublishedLength) {
  for (const ExpectedRow& row : Rows("grids")) {
    SCOPED_TRACE(row.at("map"));
    const std::string scenario = Path("grids", row.at("scenario"));
    const std::vector<Query> queries = ReadQueries(scenario);
    const std::vector<double> lengths =
        Ask({"route", Path("grids", row.at("map")), scenario})["lengths"];
    ASSERT_EQ(std::to_string(lengths.size()), row.at("queries"));
    double sum = 0;
    for (size_t i = 0; i < lengths.size(); ++i) {
      ASSERT_NEAR(lengths[i], queries.at(i).length, kTolerance * lengths[i]) << "query " << i + 1;
      sum += lengths[i];
    }
    const double longest = std::ranges::max(lengths);
    EXPECT_NEAR(sum, std::stod(row.at("length_sum")), kTolerance * sum);
    EXPECT_NEAR(longest, std::stod(row.at("length_max")), kTolerance * longest);
  }
}

TEST_F(PublishedSearchTest, RoutesCanBeWalkedWithoutCuttingCorners) {
  constexpr size_t kFewQueries = 500;
  for (const ExpectedRow& row : Rows("grids")) {
    SCOPED_TRACE(row.at("map"));
    const std::string map = Path("grids", row.at("map"));
    const std::string scenario = Path("grids", row.at("scenario"));
    std::vector<Query> queries = ReadQueries(scenario);
    std::vector<std::string> words = {"route", map, scenario, "--routes"};
    if (queries.size() > kFewQueries) {  // The last is among the longest.
      words.insert(words.end(), {"--query", row.at("queries")});
      queries.erase(queries.begin(), queries.end() - 1);
    }
    const json routes = Ask(words)["routes"];
    ASSERT_EQ(routes.size(), queries.size());
    for (size_t i = 0; i < queries.size(); ++i) ExpectWalk(map, queries[i], routes[i]);
  }
}

TEST_F(PublishedSearchTest, KnapsacksReachTheirOptimaWithItemsThatFit) {
  for (const ExpectedRow& row : Rows("knapsack")) {
    SCOPED_TRACE(row.at("file"));
    const std::string path = Path("knapsack", row.at("file"));
    json answer = Ask({"knapsack", path});
    EXPECT_EQ(answer["optimum"].dump(), row.at("optimum"));
    // Line 0 has the sizes, so each item's number is that of its line.
    const std::vector<std::string> lines = absl::StrSplit(ReadFile(path), '\n');
    uint64_t profits = 0;
    uint64_t weights = 0;
    size_t previous = 0;
    for (const size_t item : answer["items"]) {
      ASSERT_GT(item, std::exchange(previous, item));
      uint64_t profit = 0;
      uint64_t weight = 0;
      std::istringstream(lines.at(item)) >> profit >> weight;
      profits += profit;
      weights += weight;
    }
    EXPECT_LE(previous, std::stoull(row.at("items")));
    EXPECT_EQ(answer["optimum"], profits);
    EXPECT_EQ(answer["weight"], weights);
    EXPECT_LE(weights, std::stoull(row.at("capacity")));
  }
}

}  // namespace
}  // namespace hearth::client_test
