// `path`, `route` and `knapsack`, on small files.
#include <png.h>

#include <csignal>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "tests/client/cli/command_fixture.h"
#include "tests/client/cli/terminal.h"

namespace hearth::client_test {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

// Two lakes, and land that is in one piece.
constexpr const char* kMap = "type octile\nheight 3\nwidth 5\nmap\n..@WW\n.@.@@\n....W\n";

class SearchCommandTest : public CommandTest {
 protected:
  // Its path, between spaces.
  std::string File(const std::string& text) {
    const std::string path = folder.path() / absl::StrCat("file", ++files_);
    std::ofstream(path) << text;
    return " " + path + " ";
  }

  // Each query is "START_X START_Y GOAL_X GOAL_Y".
  std::string Route(const std::vector<std::string>& queries) {
    std::string scenario = "version 1\n";
    for (const std::string& query : queries) absl::StrAppend(&scenario, "0 m 5 3 ", query, " 0\n");
    return "route" + File(kMap) + File(scenario);
  }

  // Many queries that each wind through a whole map.
  std::string EndlessRoute() {
    constexpr int kSide = 1001;
    std::string map = absl::StrCat("height ", kSide, "\nwidth ", kSide, "\nmap\n");
    for (int y = 0; y < kSide; ++y) {
      std::string row(kSide, y % 2 == 0 ? '.' : '@');
      row[y % 4 == 1 ? 0 : kSide - 1] = '.';
      map += row + "\n";
    }
    std::string scenario;
    for (int i = 0; i < 100'000; ++i) {
      absl::StrAppend(&scenario, "0 m ", kSide, " ", kSide, " ", i % kSide, " ", i / kSide * 2, " ",
                      i % kSide, " ", kSide - 1 - i / kSide * 2, " 0\n");
    }
    return "route" + File(map) + File(scenario);
  }

  const TemporaryFolder folder;

 private:
  int files_ = 0;
};

TEST_F(SearchCommandTest, TheExamplesRunOnAPrivateDaemon) {
  const auto example = [](const char* name) { return testing::SourcePath() / "examples" / name; };
  const auto alone = [&](std::vector<std::string> words) {
    words.insert(words.end(), {"--backend", "cpu"});
    return Process(program, std::move(words)).Wait().out;
  };
  EXPECT_THAT(alone({"path", example("towns.gr"), "--from", "1", "--to", "5"}),
              StartsWith("reached   5\nsum       49\nmax       20\ndistance  20\n"
                         "path      1 2 3 4 5\n"));
  EXPECT_THAT(alone({"route", example("rooms.map"), example("rooms.map.scen")}), StartsWith("6\n"));
  EXPECT_THAT(alone({"knapsack", example("rucksack.txt")}),
              StartsWith("optimum  105\nweight   10\nitems    2 4 5\n"));
}

TEST_F(SearchCommandTest, APathHasTheFilesOwnNumbersAndUnits) {
  const std::string path = "path" + File("from,to,km\n18446744073709551615,0,0.1\n0,70,0.2\n");
  EXPECT_THAT(Output(path + "--from 18446744073709551615 --to 70 --json"),
              StartsWith(R"({"reached":3,"sum":0.4,"max":0.3,"distance":0.3,)"
                         R"("path":[18446744073709551615,0,70],"seconds":)"));
  EXPECT_THAT(Output(path + "--from 70 --to 70 --json"), HasSubstr(R"("distance":0,"path":[70])"));
  EXPECT_THAT(Refusal(path + "--from 1"), HasSubstr("no vertex 1: it has 3, numbered from 0 to"));
  EXPECT_THAT(Refusal(path + "--from 0 --to x"), HasSubstr("the vertex \"x\""));
}

TEST_F(SearchCommandTest, AVertexOutOfReachIsStatusOneUnlessArcsLeadBack) {
  const std::string path = "path" + File("1 2 5\n2 3 6\n") + "--from 3 --to 1 --json";
  const Outcome outcome = Hearth(path);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out,
              StartsWith(R"({"reached":1,"sum":0,"max":0,"distance":null,"path":null,)"));
  EXPECT_THAT(Output(path + " --undirected"), HasSubstr(R"("distance":11,"path":[3,2,1])"));
}

TEST_F(SearchCommandTest, AnUndirectedFileLeadsBackAndWarningsStayOutOfTheAnswer) {
  const Outcome outcome =
      Hearth("path --from 3 --to 1 --json" +
             File("# Undirected graph\n# Nodes: 3 Edges: 3\n1 2 0.1\n2 3 0.30000000000000004\n"));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, StartsWith(R"({"reached":3,"sum":0.7,"max":0.4,"distance":0.4,)"));
  EXPECT_THAT(outcome.err, HasSubstr("may be truncated"));
  EXPECT_THAT(outcome.err, HasSubstr("rounded to 12 decimal places"));
}

TEST_F(SearchCommandTest, ASumIsExactPast64BitsAndADistanceThatOverflowsIsRefused) {
  const std::string far = "1 2 18446744073709551613\n2 3 1\n";
  EXPECT_THAT(Output("path --from 1 --json" + File(far)),
              StartsWith(R"({"reached":3,"sum":36893488147419103227,"max":18446744073709551614,)"));
  EXPECT_THAT(Refusal("path --from 1" + File(far + "3 4 5\n")), HasSubstr("overflows"));
  EXPECT_THAT(Refusal("path --from 1" + File(far + "3 4 -5\n")),
              HasSubstr(":3: the weight \"-5\" is negative"));
}

TEST_F(SearchCommandTest, RoutesKeepTheFilesOrderAndOneThatDoesNotExistIsNull) {
  const std::string route = Route({"1 0 0 1", "0 0 3 0", "3 0 4 0", "1 1 1 1", "2 1 2 1"});
  const Outcome outcome = Hearth(route + "--routes --json");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out,
              StartsWith(R"({"lengths":[2.0,null,1.0,null,0.0],)"
                         R"("routes":[[[1,0],[0,0],[0,1]],null,[[3,0],[4,0]],null,[[2,1]]],)"));
  EXPECT_EQ(Hearth(route).out, "2\nunreachable\n1\nunreachable\n0\n");
  EXPECT_EQ(Output(route + "--query 3 --routes"), "1 3,0 4,0\n");
  EXPECT_THAT(Refusal(route + "--query 6"), HasSubstr("there are 5"));
  EXPECT_THAT(Output(Route({}) + "--json"), StartsWith(R"({"lengths":[],)"));
}

// A letter for the colour in the middle of each cell, and one for its corner. The first colour seen
// is `a`, and so on.
std::string Colours(const std::string& path, uint32_t width, uint32_t height) {
  png_image image = {.version = PNG_IMAGE_VERSION};
  if (png_image_begin_read_from_file(&image, path.c_str()) == 0) return image.message;
  image.format = PNG_FORMAT_RGBA;
  std::vector<uint32_t> pixels(size_t{image.width} * image.height);
  if (png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr) == 0) return image.message;
  const uint32_t scale = image.width / width;
  std::vector<uint32_t> seen;
  std::string letters;
  for (uint32_t cell = 0; cell < width * height; ++cell) {
    const uint32_t corner = (cell / width * image.width + cell % width) * scale;
    for (const uint32_t inset : {scale / 2, 0U}) {
      const uint32_t colour = pixels.at(corner + inset * (image.width + 1));
      if (std::ranges::count(seen, colour) == 0) seen.push_back(colour);
      letters += static_cast<char>('a' + (std::ranges::find(seen, colour) - seen.begin()));
    }
    letters += (cell + 1) % width == 0 ? '\n' : ' ';
  }
  return letters;
}

TEST_F(SearchCommandTest, ThePictureShowsTheLongestRouteOverWhatItExplored) {
  const std::string picture = folder.path() / "route.png";
  const std::string route = Route({"0 0 1 0", "0 0 1 2", "3 0 4 0"}) + "--json --picture ";
  EXPECT_THAT(Output(route + picture), HasSubstr("\"pictured\":2,"));
  // The start is a, explored b, walls c, water d, the route e, land f and the goal g.
  EXPECT_EQ(Colours(picture, 5, 3), "ab bb cc dd dd\neb cc ff cc cc\neb gb ff ff dd\n");
  EXPECT_THAT(Output(route + picture + " --query 3"), HasSubstr("\"pictured\":3,"));
  EXPECT_THAT(Refusal(route + picture + ".svg"), HasSubstr("should end in .png"));
  EXPECT_THAT(Refusal(route + picture + "/absent/a.png"), HasSubstr("absent"));
}

TEST_F(SearchCommandTest, AKnapsackKeepsFractionsAndMayStayEmpty) {
  EXPECT_THAT(Output("knapsack --json" + File("3 1\n0.1 0.4\n9 1.01\n0.2 0.6\n")),
              StartsWith(R"({"optimum":0.3,"weight":1,"items":[1,3],)"));
  for (const char* text : {"1 3\n5 4\n", "0 3\n"}) {
    EXPECT_THAT(Output("knapsack --json" + File(text)),
                StartsWith(R"({"optimum":0,"weight":0,"items":[],)"));
  }
}

TEST_F(SearchCommandTest, OneOfSeveralInstancesHasToBeChosen) {
  const std::string knapsack =
      "knapsack" + File("a\nn 1\nc 9\n1,5,6,1\n-----\nb\nn 2\nc 9\n1,5,6,0\n2,7,6,1\n-----\n");
  EXPECT_THAT(Refusal(knapsack), HasSubstr("2 instances: choose one with --instance"));
  EXPECT_THAT(Refusal(knapsack + "--instance 0"), HasSubstr("count from 1"));
  EXPECT_THAT(Output(knapsack + "--instance 2"),
              StartsWith("optimum  7\nweight   6\nitems    2\n"));
}

TEST_F(SearchCommandTest, ALongSearchShowsProgressAndStopsAtCtrlCOrTheTimeout) {
  const std::string picture = folder.path() / "route.png";
  const std::string route = EndlessRoute() + "--picture " + picture;
  Terminal terminal;
  Process watched(program, Words(route), environment, "", terminal.path());
  EXPECT_TRUE(terminal.Shows("\rsearching, [0-9]+ s, .*B"));
  watched.Signal(SIGINT);
  EXPECT_EQ(watched.Wait().status, -SIGINT);
  const Outcome late = Hearth(route + " --timeout 0.3");
  EXPECT_EQ(late.status, 3);
  EXPECT_THAT(late.err, HasSubstr("time"));
  EXPECT_FALSE(std::filesystem::exists(picture));
  EXPECT_TRUE(Eventually([&] { return daemon.Metric("hearth_memory_bytes{kind=\"grid\"}") == 0; }));
}

}  // namespace
}  // namespace hearth::client_test
