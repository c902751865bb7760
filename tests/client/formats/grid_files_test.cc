#include "absl/strings/str_join.h"
#include "client/formats/grid_map.h"
#include "client/formats/scenario.h"
#include "tests/client/formats/tables.h"

namespace hearth::client_test {
namespace {

constexpr const char* kHeader = "type octile\nheight 2\nwidth 4\nmap\n";

std::string Terrain(const std::string& text) {
  const absl::StatusOr<formats::GridMap> map = formats::ReadGridMap(FileWith(text));
  if (!map.ok()) return std::string(map.status().message());
  return absl::StrCat(map->width, "x", map->height, " ", absl::StrJoin(map->terrain, ""));
}

// On a map of 4 by 2.
std::string Queries(const std::string& text) {
  const auto scenario = formats::ReadScenario(FileWith(text), {.width = 4, .height = 2});
  if (!scenario.ok()) return std::string(scenario.status().message());
  return absl::StrCat(absl::StrJoin(scenario->starts, ","), " > ",
                      absl::StrJoin(scenario->goals, ","), " = ",
                      absl::StrJoin(scenario->lengths, ","));
}

TEST(GridMapTest, EveryLetterIsBlockedLandOrWater) {
  const std::string text = absl::StrCat(kHeader, ".GSW\n@OT.\n");
  EXPECT_EQ(Terrain(text), "4x2 11120001");
  EXPECT_EQ(Terrain("width 1\nheight 2\nmap\n.\n@\n"), "1x2 10");
  ExpectUntidyCopiesToReadAlike(Terrain, text);
}

TEST(GridMapTest, EachFaultNamesItsLine) {
  const std::string header = kHeader;
  ExpectRefusals(Terrain, {{header + "....\n", "5: the file ends after 1 of the map's 2 rows"},
                           {header + "....\n..", "6: the row has 2 cells, and the width is 4"},
                           {header + ".....\n....\n", "5: the row has 5 cells"},
                           {header + "....\n....\n....\n", "7: there are more rows"},
                           {header + "#...\n....\n", "5: \"#\" at x = 0 is not a terrain"},
                           {"type hex\n", "1: the type \"hex\" is not supported"},
                           {"height 2\nmap\n", "2: the height and the width must come before"},
                           {"height 2\nheight 3\n", "2: the height is given twice"},
                           {"height -2\n", "1: the height must be a whole number"},
                           {"height 99999\nwidth 99999\n", "2: the limit is"},
                           {"height 30000\nwidth 30000\nmap\n", "3: the file ends after 0"},
                           {"version 1\n", "1: expected type octile"},
                           {"", "1: there is no \"map\" line"}});
}

TEST(ScenarioTest, QueriesKeepTheirOrderAndXIsTheColumn) {
  const std::string text = "version 1.0\n0 a.map 4 2 3 0 0 1 3.5\n7 my maps/a.map 4 2 1 1 1 1 0\n";
  EXPECT_EQ(Queries(text), "3,5 > 4,5 = 3.5,0");
  EXPECT_EQ(Queries("0 a.map 4 2 0 0 1 0 1\n"), "0 > 1 = 1");
  EXPECT_EQ(Queries("version 1\n"), " >  = ");
  ExpectUntidyCopiesToReadAlike(Queries, text);
}

TEST(ScenarioTest, EachFaultNamesItsLine) {
  ExpectRefusals(Queries, {{"version 1\n0 a.map 4 2 0 0 1", "2: expected BUCKET MAP"},
                           {"0 a.map 4 2 0 0 1 1 1 1\n", "1: expected seven numbers"},
                           {"0 a.map 2 4 0 0 1 1 1\n", "1: the query is for a map of width 2"},
                           {"0 a.map 4 2 4 0 1 1 1\n", "1: the start (4, 0) is outside the map"},
                           {"0 a.map 4 2 0 0 1 2 1\n", "1: the goal (1, 2) is outside the map"},
                           {"0 a.map 4 2 -1 0 1 1 1\n", "1: the x \"-1\" is negative"},
                           {"0 a.map 4 2 0 0 1 1 far\n", "1: the length \"far\" is not a number"},
                           {"version 2\n", "1: expected version 1"},
                           {"\n", "1: the file has no queries"}});
}

}  // namespace
}  // namespace hearth::client_test
