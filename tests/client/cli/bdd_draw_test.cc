#include <csignal>
#include <fstream>

#include "tests/client/cli/bdd_fixture.h"

namespace hearth::client_test {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class BddDrawTest : public BddCommandTest {
 protected:
  // Puts a shell script on PATH as `dot`.
  void StandInForDot(const std::string& script) {
    std::ofstream(folder.path() / "dot") << "#!/bin/sh\n" << script << "\n";
    fs::permissions(folder.path() / "dot", fs::perms::owner_all);
    environment.push_back("PATH=" + folder.path().native() + ":/bin:/usr/bin");
  }

  const std::string picture = folder.path() / "a $(picture).SVG";
};

TEST_F(BddDrawTest, DotGoesToStandardOutputOrAFile) {
  const Outcome outcome = Bdd({"draw", "--formula", "left & !right"});
  EXPECT_THAT(outcome.out, AllOf(StartsWith("digraph"), HasSubstr("left"), HasSubstr("right")));
  const std::string file = folder.path() / "f.dot";
  EXPECT_EQ(Bdd({"draw", "--formula", "left & !right", "-o", file}).out, "");
  EXPECT_EQ(ReadFile(file), outcome.out);
  EXPECT_THAT(Bdd({"draw", "--formula", "left & !right", "--json"}).out,
              StartsWith(R"({"nodes":2,"drawing":"digraph)"));
}

TEST_F(BddDrawTest, OnlyTheChosenFunctionsAreDrawn) {
  const std::string counter = Example("counter.bench");
  EXPECT_THAT(Bdd({"draw", "--only", "wrap", "--only", "q0.next", counter}).out,
              AllOf(HasSubstr("wrap"), HasSubstr("q0.next"), Not(HasSubstr("q1"))));
  EXPECT_THAT(Refusal({"draw", counter, "--only", "warp"}), HasSubstr("warp"));
}

TEST_F(BddDrawTest, DotIsNotWrittenUnderAPicturesName) {
  EXPECT_THAT(Refusal({"draw", "--formula", "a", "-o", folder.path() / "f.png"}),
              HasSubstr("dot -Tpng"));
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST_F(BddDrawTest, GraphvizMakesTheSvg) {
  if (Process("/bin/sh", {"-c", "command -v dot"}).Wait().status != 0) {
    GTEST_SKIP() << "Graphviz's dot is not on PATH";
  }
  const auto shows_it = AllOf(HasSubstr(">left</text>"), HasSubstr("</svg>"));
  EXPECT_THAT(Bdd({"draw", "--formula", "left & right", "--svg"}).out, shows_it);
  EXPECT_EQ(Bdd({"draw", "--formula", "left & right", "-o", picture}).status, 0);
  EXPECT_THAT(ReadFile(picture), shows_it);
}

TEST_F(BddDrawTest, WithoutGraphvizSvgIsRefusedBeforeTheWork) {
  environment.push_back("PATH=" + folder.path().native());
  EXPECT_THAT(Refusal({"draw", "-", "-o", picture}, HopelessPla()), HasSubstr("Graphviz"));
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST_F(BddDrawTest, AFailureOfGraphvizIsReportedAndLeavesNoFile) {
  StandInForDot("echo '<svg'; echo 'no layout' >&2; exit 1");
  const Outcome outcome = Bdd({"draw", "--formula", "a", "-o", picture});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, HasSubstr("no layout"));
  EXPECT_FALSE(fs::exists(picture));
}

TEST_F(BddDrawTest, TheTimeoutEndsGraphvizToo) {
  StandInForDot(R"(echo $$ > "$0.pid"; exec sleep 600)");
  EXPECT_EQ(Bdd({"draw", "--formula", "a", "--svg", "--timeout", "2"}).status, 3);
  EXPECT_NE(kill(std::stoi(ReadFile(folder.path() / "dot.pid")), 0), 0);
}

TEST_F(BddDrawTest, ADiagramTooLargeToLayOutIsRefusedWithTheLimit) {
  StandInForDot("exit 1");
  EXPECT_THAT(Refusal({"draw", "-", "--svg"}, HopelessPla(12)),
              AllOf(HasSubstr("8190 nodes"), HasSubstr("2000")));
  EXPECT_EQ(Bdd({"draw", "-"}, HopelessPla(12)).status, 0);
}

}  // namespace
}  // namespace hearth::client_test
