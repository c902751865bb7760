#include <csignal>
#include <fstream>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tests/client/cli/bdd_fixture.h"

namespace hearth::client_test {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

Process Stats(std::vector<std::string> arguments, std::string setting, const std::string& input) {
  arguments.insert(arguments.begin(), {"bdd", "stats"});
  return {testing::BinaryPath("hearth"), std::move(arguments), {std::move(setting)}, input};
}

using BddStatsTest = BddCommandTest;

TEST_F(BddStatsTest, EveryFormatIsReadFromStandardInput) {
  for (const auto& [format, text] : {
           std::pair{"pla", kXor},
           std::pair{"blif", ".model m\n.inputs a b\n.outputs f\n.names a b f\n01 1\n10 1\n.end\n"},
           std::pair{"bench", "INPUT(a)\nINPUT(b)\nOUTPUT(f)\nf = XOR(a, b)\n"},
           std::pair{"aiger", "aag 5 2 0 1 3\n2\n4\n10\n6 2 4\n8 3 5\n10 7 9\n"},
           std::pair{"cnf", "p cnf 2 2\n1 2 0\n-1 -2 0\n"},
       }) {
    const auto is_xor =
        StartsWith(R"({"inputs":2,"latches":0,"outputs":1,"nodes":2,"satcount":"2","seconds":)");
    EXPECT_THAT(Bdd({"stats", "-", "--json"}, text).out, is_xor) << format;
    EXPECT_THAT(Bdd({"stats", "--format", format, "-", "--json"}, text).out, is_xor) << format;
  }
  EXPECT_THAT(Refusal({"stats", "-", "--format", "cnf"}, kXor), HasSubstr("<stdin>:1: "));
}

TEST_F(BddStatsTest, ASequentialCircuitCountsItsLatchesAsVariablesAndTheNodesOfTheirNextStates) {
  const char* circuit = "INPUT(a)\nOUTPUT(q)\nq = DFF(n)\nn = AND(a, q)\n";
  EXPECT_THAT(Bdd({"stats", "-", "--json"}, circuit).out,
              StartsWith(R"({"inputs":1,"latches":1,"outputs":1,"nodes":2,"satcount":"2")"));
}

TEST_F(BddStatsTest, ASavedOrderAndASavedDiagramGiveTheSameCountsAgain) {
  const std::string pairs = "0 & a & b & c | a & x | b & y | c & z";
  const auto counts = [](int nodes) {
    return HasSubstr(absl::StrCat("\"nodes\":", nodes, ",\"satcount\":\"37\""));
  };
  const std::string order = folder.path() / "order";
  const std::string diagram = folder.path() / "f.dddmp";
  EXPECT_THAT(Bdd({"stats", "--formula", pairs, "--json"}).out, counts(14));
  EXPECT_THAT(Bdd({"stats", "--formula", pairs, "--json", "--reorder", "--save-order", order,
                   "--save", diagram})
                  .out,
              counts(6));
  EXPECT_THAT(Bdd({"stats", "--formula", pairs, "--json", "--order", order}).out, counts(6));
  EXPECT_THAT(Bdd({"stats", "--formula", pairs, "--json", "--order", "-"}, "a x b y").out,
              counts(6));
  EXPECT_THAT(Bdd({"stats", diagram, "--json", "--order", order}).out, counts(6));
  EXPECT_EQ(Bdd({"equiv", diagram, "--formula", pairs}).status, 0);
}

TEST_F(BddStatsTest, AReorderedDiagramPairsWithItsSourceByNameAndByPosition) {
  const std::string source = folder.path() / "f.pla";
  const std::string diagram = folder.path() / "f.dddmp";
  std::ofstream(source) << ".i 5\n.o 2\n.ilb a u b v c\n.ob p q\n1-0-- 10\n--1-0 01\n.e\n";
  ASSERT_EQ(Bdd({"stats", source, "--order", "-", "--save", diagram}, "v c a u b").status, 0);
  EXPECT_EQ(Bdd({"equiv", diagram, source}).status, 0);
  EXPECT_EQ(Bdd({"equiv", diagram, source, "--by-position"}).status, 0);
  EXPECT_EQ(Bdd({"equiv", source, diagram, "--by-position"}).status, 0);
}

TEST_F(BddStatsTest, MistakesInUsageAreNamed) {
  EXPECT_THAT(Refusal({"stats"}), HasSubstr("one circuit is needed"));
  EXPECT_THAT(Refusal({"stats", "-", "--formula", "a"}), HasSubstr("2 are given"));
  EXPECT_THAT(Refusal({"stats", "absent.pla"}), HasSubstr("absent.pla"));
  EXPECT_THAT(Refusal({"stats", "-", "--format", "vhdl"}), HasSubstr("vhdl"));
  EXPECT_THAT(Refusal({"stats", "--formula", "a & | b"}), HasSubstr("5"));
  EXPECT_THAT(Refusal({"stats", "--formula", "a", "--order", "atuo"}), HasSubstr("atuo"));
  EXPECT_THAT(Refusal({"stats", "--formula", "a", "--order", "-"}, "zed"), HasSubstr("zed"));
  EXPECT_THAT(Refusal({"stats", "-", "--order", "-"}), HasSubstr("only once"));
}

TEST_F(BddStatsTest, APathThatCannotBeWrittenIsRefusedBeforeTheWork) {
  for (const fs::path& path : {folder.path(), folder.path() / "absent/f"}) {
    EXPECT_THAT(Refusal({"stats", "-", "--save", path}, HopelessPla()), HasSubstr("cannot write"));
  }
}

TEST_F(BddStatsTest, AFileThatCannotBeWrittenWholeKeepsWhatItHad) {
  const fs::path saved = folder.path() / "saved";
  std::ofstream(saved) << "before";
  const Outcome outcome =
      Process("/bin/sh",
              {"-c", R"(ulimit -f 1 && exec "$@")", "sh", testing::BinaryPath("hearth"), "bdd",
               "stats", "-", "--save", saved},
              {server}, HopelessPla(8))
          .Wait();
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write"));
  EXPECT_EQ(ReadFile(saved), "before");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST_F(BddStatsTest, SavingFollowsALinkAndKeepsPermissions) {
  const fs::path saved = folder.path() / "saved";
  std::ofstream(saved) << "before";
  fs::permissions(saved, fs::perms::owner_all);
  fs::create_symlink(saved, folder.path() / "link");
  EXPECT_EQ(Bdd({"stats", "--formula", "a", "--save-order", folder.path() / "link"}).status, 0);
  EXPECT_EQ(ReadFile(saved), "a\n");
  EXPECT_EQ(fs::status(saved).permissions(), fs::perms::owner_all);
}

TEST_F(BddStatsTest, SavingToStandardOutputKeepsTheAnswerToo) {
  EXPECT_THAT(Bdd({"stats", "--formula", "b & a", "--save-order", "/dev/stdout"}).out,
              StartsWith("b\na\ninputs "));
}

TEST_F(BddStatsTest, AMalformedFileIsStatusTwoWithItsLine) {
  const Outcome outcome = Stats({"-", "--json"}, server, ".i 2\n.o 1\n0 1\n10 1\n").Wait();
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, StartsWith("hearth: <stdin>:3: "));
}

TEST_F(BddStatsTest, FlagsThatARunningDaemonCannotHonourAreRefused) {
  const std::string other = testing::Backend() == "cpu" ? "cuda" : "cpu";
  EXPECT_EQ(Stats({"-", "--backend", other}, server, kXor).Wait().status, 2);
  EXPECT_EQ(Stats({"-", "--memory", "1GiB"}, server, kXor).Wait().status, 2);
  EXPECT_EQ(Stats({"-", "--backend", testing::Backend()}, server, kXor).Wait().status, 0);
}

class PrivateDaemonTest : public ::testing::Test {
 protected:
  Process Start(const std::string& input, const std::string& memory = "2GiB") const {
    return Stats({"-", "--backend", testing::Backend(), "--memory", memory},
                 "TMPDIR=" + folder.path().string(), input);
  }

  bool HasSocket() const {
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(folder.path())) {
      if (fs::exists(entry.path() / "socket", ignored)) return true;
    }
    return false;
  }

  // The daemon has the folder on its command line.
  bool LeftNothing() const {
    for (const auto& process : fs::directory_iterator("/proc")) {
      if (absl::ascii_isdigit(process.path().filename().native()[0]) &&
          absl::StrContains(ReadFile(process.path() / "cmdline"), folder.path().string())) {
        return false;
      }
    }
    return fs::is_empty(folder.path());
  }

  const TemporaryFolder folder;
};

TEST_F(PrivateDaemonTest, ItSolvesTheFileAndIsGoneWhenTheCommandEnds) {
  const Outcome outcome = Start(kXor).Wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("satcount  2\n"), HasSubstr(testing::Backend())));
  EXPECT_TRUE(LeftNothing());
}

TEST_F(PrivateDaemonTest, ItIsGoneAfterCtrlC) {
  Process stats = Start(HopelessPla(), "4GiB");
  ASSERT_TRUE(Eventually([&] { return HasSocket(); }));
  stats.Signal(SIGINT);
  EXPECT_EQ(stats.Wait().status, -SIGINT);
  EXPECT_TRUE(LeftNothing());
}

TEST_F(PrivateDaemonTest, ItGoesEvenIfTheCommandIsKilled) {
  Process stats = Start(HopelessPla(), "4GiB");
  ASSERT_TRUE(Eventually([&] { return HasSocket(); }));
  EXPECT_FALSE(LeftNothing());
  stats.Signal(SIGKILL);
  EXPECT_EQ(stats.Wait().status, -SIGKILL);
  EXPECT_TRUE(Eventually([&] { return LeftNothing(); }));
}

TEST_F(PrivateDaemonTest, RunningOutOfItsMemoryIsStatusThreeWithAdvice) {
  const Outcome outcome = Start(HopelessPla(), "64MiB").Wait();
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("memory"), HasSubstr("--order auto and --reorder")));
  EXPECT_TRUE(LeftNothing());
}

TEST_F(PrivateDaemonTest, ItsRefusalOfAFlagReachesTheUser) {
  const Outcome outcome = Start(kXor, "plenty").Wait();
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("--memory"));
  EXPECT_TRUE(LeftNothing());
}

}  // namespace
}  // namespace hearth::client_test
