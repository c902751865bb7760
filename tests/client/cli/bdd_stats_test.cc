#include <csignal>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tests/client/cli/process.h"
#include "tests/client/cpp/fixture.h"

namespace hearth::client_test {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr const char* kXor = ".i 2\n.o 1\n01 1\n10 1\n";

// The OR of x[i] AND x[40 + i], which has 2^41 nodes in this order.
std::string HopelessPla() {
  constexpr int kPairs = 40;
  std::string text = absl::StrCat(".i ", 2 * kPairs, "\n.o 1\n");
  for (int i = 0; i < kPairs; ++i) {
    std::string cube(2 * kPairs, '-');
    cube[i] = cube[kPairs + i] = '1';
    text += cube + " 1\n";
  }
  return text;
}

Process Stats(std::vector<std::string> arguments, std::string setting, const std::string& input) {
  arguments.insert(arguments.begin(), {"bdd", "stats"});
  return {testing::BinaryPath("hearth"), std::move(arguments), {std::move(setting)}, input};
}

class BddStatsTest : public ConnectedTest {
 protected:
  // So much that a hopeless build is stopped long before it runs out.
  static testing::DaemonOptions Roomy() {
    testing::DaemonOptions options;
    options.memory_bytes = uint64_t{testing::Backend() == "cuda" ? 16U : 4U} << 30;
    return options;
  }
  BddStatsTest() : ConnectedTest(Roomy()) {}

  const std::string server = "HEARTH_SERVER=" + daemon.address();
};

TEST_F(BddStatsTest, EveryPublishedPlaGivesItsRecordedCounts) {
  const std::optional<fs::path> data = testing::DataPath();
  if (!data) GTEST_SKIP() << "the public data is absent";
  int checked = 0;
  const std::string table = ReadFile(*data / "logic/expected.tsv");
  for (const absl::string_view row : absl::StrSplit(table, '\n')) {
    if (!absl::StartsWith(row, "pla/")) continue;
    const std::vector<std::string> field = absl::StrSplit(row, '\t');
    const Outcome outcome = Stats({*data / "logic" / field[0], "--json"}, server, "").Wait();
    EXPECT_THAT(outcome.out,
                AllOf(StartsWith(absl::StrCat("{\"inputs\":", field[1], ",\"outputs\":", field[3],
                                              ",\"nodes\":", field[4], ",\"satcount\":\"", field[5],
                                              "\",\"seconds\":")),
                      EndsWith(",\"backend\":\"" + testing::Backend() + "\"}\n")))
        << field[0] << ": " << outcome.err;
    ++checked;
  }
  EXPECT_GT(checked, 0);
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

TEST_F(BddStatsTest, ATimeoutIsStatusThreeAndTheDaemonServesOn) {
  EXPECT_EQ(Stats({"-", "--timeout", "0.2"}, server, HopelessPla()).Wait().status, 3);
  EXPECT_THAT(Stats({"-"}, server, kXor).Wait().out, HasSubstr("nodes     2\n"));
}

TEST_F(BddStatsTest, CtrlCStopsTheWorkInTheDaemon) {
  const auto bdd_bytes = [&] { return daemon.Metric("hearth_memory_bytes{kind=\"bdd\"}"); };
  Process stats = Stats({"-"}, server, HopelessPla());
  ASSERT_TRUE(Eventually([&] { return bdd_bytes() > 0; }));
  stats.Signal(SIGINT);
  const Outcome outcome = stats.Wait();
  EXPECT_EQ(outcome.status, -SIGINT);
  EXPECT_THAT(outcome.err, HasSubstr("cancel"));
  EXPECT_TRUE(Eventually([&] { return bdd_bytes() == 0; }));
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

TEST_F(PrivateDaemonTest, RunningOutOfItsMemoryIsStatusThree) {
  const Outcome outcome = Start(HopelessPla(), "64MiB").Wait();
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, HasSubstr("memory"));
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
