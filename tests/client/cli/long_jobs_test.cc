// Progress, the timeout and Ctrl-C, on jobs that would take far too long.
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <random>

#include "absl/strings/str_format.h"
#include "tests/client/cli/bdd_fixture.h"
#include "tests/client/cli/terminal.h"

namespace hearth::client_test {
namespace {

using ::testing::HasSubstr;

// A counter of 60 bits, whose output is set when it overflows.
std::string EndlessCounter() {
  std::string text = "INPUT(c0)\nOUTPUT(c60)\n";
  for (int i = 0; i < 60; ++i) {
    absl::StrAppendFormat(&text, "q%1$d = DFF(n%1$d)\nn%1$d = XOR(q%1$d, c%1$d)\n", i);
    absl::StrAppendFormat(&text, "c%2$d = AND(q%1$d, c%1$d)\n", i, i + 1);
  }
  return text;
}

// Many gates that each wait for the last, and stay small: a GPU would soon run out of memory on a
// circuit that was slow for its size.
std::string LongChain() {
  constexpr int kInputs = 18;
  constexpr int kLinks = 40'000;
  std::string text = absl::StrFormat("OUTPUT(f%d)\nf0 = NOT(x0)\n", kLinks);
  for (int i = 0; i < kInputs; ++i) absl::StrAppendFormat(&text, "INPUT(x%d)\n", i);
  std::mt19937 random(1);
  for (int i = 0; i < kLinks; ++i) {
    absl::StrAppendFormat(&text, "t%d = AND(x%d", i, kInputs - 1 - random() % 2);
    for (int fanin = 0; fanin < 5; ++fanin)
      absl::StrAppendFormat(&text, ", x%d", random() % kInputs);
    absl::StrAppendFormat(&text, ")\nf%2$d = XOR(f%1$d, t%1$d)\n", i, i + 1);
  }
  return text;
}

class LongJobTest : public BddCommandTest {
 protected:
  struct Job {
    Words words;
    std::string input;
  };

  std::vector<Job> Jobs() const {
    return {{{"stats", "-"}, LongChain()},
            {{"draw", "-"}, LongChain()},
            {{"reach", "-"}, EndlessCounter()},
            {{"equiv", "-", "--formula", "0"}, EndlessCounter()}};
  }

  double BddBytes() const { return daemon.Metric("hearth_memory_bytes{kind=\"bdd\"}"); }
};

TEST_F(LongJobTest, ATimeoutIsStatusThreeAndOffATerminalNothingElseIsShown) {
  for (Job& job : Jobs()) {
    job.words.insert(job.words.end(), {"--timeout", "0.4"});
    const Outcome outcome = Bdd(job.words, job.input);
    EXPECT_EQ(outcome.status, 3) << job.words[0] << ": " << outcome.err;
    EXPECT_THAT(outcome.err, ::testing::MatchesRegex("hearth: [^\r\n]*\n"));
    EXPECT_THAT(outcome.err, HasSubstr("time"));
    EXPECT_TRUE(Eventually([&] { return BddBytes() == 0; }));
  }
  EXPECT_THAT(Bdd({"stats", "-"}, kXor).out, HasSubstr("nodes     2\n"));
}

TEST_F(LongJobTest, CtrlCStopsTheWorkInTheDaemon) {
  for (const Job& job : Jobs()) {
    Process process = Start(job.words, job.input);
    ASSERT_TRUE(Eventually([&] { return BddBytes() > 0; }));
    process.Signal(SIGINT);
    const Outcome outcome = process.Wait();
    EXPECT_EQ(outcome.status, -SIGINT) << job.words[0];
    EXPECT_THAT(outcome.err, HasSubstr("cancel"));
    EXPECT_TRUE(Eventually([&] { return BddBytes() == 0; }));
  }
}

TEST_F(LongJobTest, TheTimeoutCoversAFileThatNeverArrivesOrNeverLeaves) {
  const std::string pipe = folder.path() / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  for (const Words& words : {Words{"stats", pipe, "--timeout", "0.3"},
                             Words{"draw", "--formula", "a", "-o", pipe, "--timeout", "0.3"}}) {
    const Outcome outcome = Bdd(words);
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.err, HasSubstr("time"));
  }
}

TEST_F(LongJobTest, ATerminalShowsGatesNodesAndMemoryAndIsClearedForTheError) {
  Terminal terminal;
  Process stats = Start({"stats", "-"}, LongChain(), terminal.path());
  EXPECT_TRUE(terminal.Shows("\rbuilding [0-9]+/[0-9]+ gates, [0-9]+ nodes, [0-9.]+ [KMG]iB"));
  stats.Signal(SIGINT);
  EXPECT_EQ(stats.Wait().out, "");
  EXPECT_TRUE(terminal.Shows("\r +\rhearth: "));
}

TEST_F(LongJobTest, ATerminalShowsTheStepsOfASearch) {
  Terminal terminal;
  Process reach = Start({"reach", "-"}, EndlessCounter(), terminal.path());
  EXPECT_TRUE(terminal.Shows("\rstep [0-9]+, "));
  reach.Signal(SIGINT);
  EXPECT_EQ(reach.Wait().status, -SIGINT);
}

}  // namespace
}  // namespace hearth::client_test
