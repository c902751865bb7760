#include <algorithm>
#include <cmath>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "tests/examples/fixture.h"

namespace hearth::client_test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

// By Held and Karp's dynamic programme over sets of cities.
int64_t ShortestRoundTrip(const std::string& path) {
  std::vector<std::pair<int, int>> cities;
  std::ifstream file(path);
  for (int x = 0, y = 0; file >> x >> y;) cities.emplace_back(x, y);
  const size_t count = cities.size();
  std::vector<int64_t> distances;
  for (const auto& [x, y] : cities) {
    for (const auto& [u, v] : cities) distances.push_back(std::lround(std::hypot(x - u, y - v)));
  }
  // From city 0 through a set, which has city 0 only once the trip is home, to its last city.
  std::vector<int64_t> shortest(count << count, INT32_MAX);
  shortest.at(0) = 0;
  for (size_t set = 0; set < size_t{1} << count; set += 2) {
    for (size_t last = 0; last < count; ++last) {
      for (size_t next = 0; next < count; ++next) {
        if ((set >> next) % 2 == 1) continue;
        int64_t& longer = shortest[(set | size_t{1} << next) * count + next];
        longer = std::min(longer, shortest[set * count + last] + distances[last * count + next]);
      }
    }
  }
  return shortest[shortest.size() - count];
}

class SearchTest : public ExampleTest {
 protected:
  const std::string cities = testing::SourcePath() / "examples/search/cities.txt";
};

TEST_F(SearchTest, FindsTheSameOptimumWhileItsWorkersAreBeingKilled) {
  const Outcome calm = RunExample("hearth_search", {cities, "2"});
  ASSERT_EQ(calm.status, 0) << calm.err;
  EXPECT_THAT(calm.out,
              StartsWith(absl::StrCat("length ", ShortestRoundTrip(cities), "\ntour 0 ")));
  const std::string answer = calm.out.substr(0, calm.out.find("killed "));
  EXPECT_EQ(calm.out, answer + "killed 0\n");

  const Outcome harried = RunExample("hearth_search", {cities, "3", "8"});
  ASSERT_EQ(harried.status, 0) << harried.err;
  EXPECT_THAT(harried.out, StartsWith(answer + "killed "));
  EXPECT_NE(harried.out, calm.out);
  EXPECT_THAT(Must(client.List()), IsEmpty());
}

TEST_F(SearchTest, BadInputIsRefusedWithItsCause) {
  EXPECT_EQ(RunExample("hearth_search", {"/dev/stdin"}, "1 2\n3 four\n").err,
            "search: line 2: expected two 32-bit integers\n");
  EXPECT_THAT(RunExample("hearth_search", {"/dev/stdin"}, "1 2\n").err, HasSubstr("2 to 255"));
  EXPECT_THAT(RunExample("hearth_search", {cities, "0"}).err, HasSubstr("usage"));
}

}  // namespace
}  // namespace hearth::client_test
