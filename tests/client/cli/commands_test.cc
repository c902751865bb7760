#include <list>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tests/client/cli/process.h"
#include "tests/client/cpp/fixture.h"

namespace hearth::client_test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

class CommandTest : public ConnectedTest {
 protected:
  static std::vector<std::string> Words(const std::string& line) {
    return absl::StrSplit(line, absl::ByAnyChar(" \n"), absl::SkipEmpty());
  }

  Outcome Hearth(const std::string& line) const {
    return Process(program, Words(line), environment).Wait();
  }

  // The output of a command that must succeed.
  std::string Output(const std::string& line) const {
    const Outcome outcome = Hearth(line);
    EXPECT_EQ(outcome.status, 0) << line << ": " << outcome.err;
    return outcome.out;
  }

  // The message of a command that must be refused.
  std::string Refusal(const std::string& line) const {
    const Outcome outcome = Hearth(line);
    EXPECT_EQ(outcome.status, 2) << line;
    EXPECT_EQ(outcome.out, "") << line;
    return outcome.err;
  }

  void RunTogether(int count, const std::function<std::string(int)>& line) const {
    std::list<Process> processes;
    for (int i = 0; i < count; ++i) processes.emplace_back(program, Words(line(i)), environment);
    for (Process& process : processes) {
      const Outcome outcome = process.Wait();
      EXPECT_EQ(outcome.status, 0) << outcome.err;
    }
  }

  const std::filesystem::path program = testing::BinaryPath("hearth");
  const std::vector<std::string> environment = {"HEARTH_SERVER=" + daemon.address()};
};

TEST_F(CommandTest, EveryCommandHasHelpWithAnExample) {
  for (const char* command :
       {"", "info", "ls", "drop", "queue", "queue push", "queue pop", "queue peek", "queue size",
        "array set", "array get", "bdd stats", "bdd equiv", "bdd reach", "bdd draw"}) {
    EXPECT_THAT(
        Output(absl::StrCat(command, " --help")),
        AllOf(HasSubstr(absl::StrCat("Example:\n  hearth ", command)), HasSubstr("--json")));
  }
  EXPECT_EQ(Output("queue --version"), "hearth " + Must(client.Info()).version + "\n");
}

TEST_F(CommandTest, BadUsageSaysWhatIsWrong) {
  EXPECT_THAT(Refusal(""), HasSubstr("hearth --help"));
  EXPECT_THAT(Refusal("queue shove q"), HasSubstr("shove"));
  EXPECT_THAT(Refusal("queue push q"), HasSubstr("hearth queue push --help"));
  EXPECT_THAT(Refusal("queue pop q -n -1"), HasSubstr("the count \"-1\""));
  EXPECT_THAT(Refusal("info --timeout soon"), HasSubstr("--timeout"));
  EXPECT_THAT(Refusal("info --server nowhere"), HasSubstr("HOST:PORT"));
  EXPECT_THAT(Refusal("array set a 1 2 3"), HasSubstr("has no value"));
  EXPECT_THAT(Refusal("array set a 4294967296 1"), HasSubstr("4294967295"));
  for (const char* line : {"drop absent", "queue pop absent", "array get absent 1"}) {
    EXPECT_THAT(Refusal(line), HasSubstr("absent"));
  }
  EXPECT_THAT(Must(client.List()), IsEmpty());
}

TEST_F(CommandTest, ADaemonOutOfReachIsStatusThreeWithAdvice) {
  const TemporaryFolder folder;
  const Outcome outcome = Hearth("ls --server unix:" + (folder.path() / "socket").string());
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr(folder.path().string()), HasSubstr("`hearthd`")));
}

TEST_F(CommandTest, GlobalFlagsWorkAnywhereOnTheLine) {
  Output("--namespace team queue push q 1");
  Output("queue --namespace team push q 2");
  EXPECT_EQ(Output("--json queue push q 3 --namespace team 4 --timeout 1m"), "{\"size\":4}\n");
  EXPECT_EQ(Output("ls --json"), "{\"names\":[]}\n");
  EXPECT_THAT(Output("info --json"), HasSubstr("\"backend\":\"" + testing::Backend() + "\""));
}

TEST_F(CommandTest, EntriesLeaveInOrderWithAllTheirBits) {
  Output("queue push pop 18446744073709551615:18446744073709551615 9007199254740993:1 5 5:2");
  EXPECT_EQ(Output("queue peek pop"), "5:0\n");
  EXPECT_EQ(Output("queue pop pop -n 0"), "");
  EXPECT_EQ(Output("queue pop pop -n 2"), "5:0\n5:2\n");
  EXPECT_EQ(Output("queue size pop"), "2\n");
  EXPECT_EQ(
      Output("queue pop pop -n 18446744073709551615 --json"),
      R"({"keys":[9007199254740993,18446744073709551615],"payloads":[1,18446744073709551615]})"
      "\n");
  const Outcome empty = Hearth("queue pop pop --json");
  EXPECT_EQ(empty.status, 1);
  EXPECT_EQ(empty.out, "{\"keys\":[],\"payloads\":[]}\n");
}

TEST_F(CommandTest, ANewQueueTakesTheTypeThatItsKeysNeed) {
  Output("queue push signed 3 -9223372036854775808:1 -4");
  EXPECT_EQ(Output("queue pop signed -n 3"), "-9223372036854775808:1\n-4:0\n3:0\n");
  Output("queue push real 2 -.5:7 -inf 1e300");
  EXPECT_EQ(Output("queue pop real -n 4 --json"),
            "{\"keys\":[\"-inf\",-0.5,2.0,1e+300],\"payloads\":[0,7,0,0]}\n");
  Output("queue push compact 0.1 --key-type f32");
  EXPECT_EQ(Output("queue pop compact --json"), "{\"keys\":[0.1],\"payloads\":[0]}\n");
  EXPECT_THAT(Output("ls"), AllOf(HasSubstr("compact  queue of f32"), HasSubstr("queue of i64")));
}

TEST_F(CommandTest, AnEntryThatDoesNotFitSaysWhatToDoAndNothingIsPushed) {
  Output("queue push q 1");
  EXPECT_THAT(Refusal("queue push q 2 -3"), HasSubstr("--key-type i64"));
  EXPECT_THAT(Refusal("queue push q 2 2.5"), HasSubstr("--key-type f64"));
  EXPECT_THAT(Refusal("queue push q 2 --key-type i32"), HasSubstr("is a queue of u64"));
  EXPECT_THAT(Refusal("queue push new 18446744073709551616"), HasSubstr("does not fit"));
  EXPECT_THAT(Refusal("queue push new 0.5 9007199254740993"), HasSubstr("does not fit"));
  EXPECT_THAT(Refusal("queue push new 1:4294967296 --key-type u32"), HasSubstr("64-bit"));
  for (const char* entry : {"nan", "1e999", "x", "1:", ":1", "1:-1", "1:2:3"}) {
    EXPECT_THAT(Refusal(absl::StrCat("queue push new 1 ", entry)), StartsWith("hearth: the "));
  }
  EXPECT_EQ(Output("queue size q"), "1\n");
  EXPECT_EQ(Must(client.List()).size(), 1);
}

TEST_F(CommandTest, AnArrayKeepsTheLastValueSetAndAnAbsentIndexIsStatusOne) {
  Output("array set a 7 1 4294967295 18446744073709551615 7 2");
  Output("array set a 0 0");
  EXPECT_EQ(Output("array get a 7 0"), "2\n0\n");
  const Outcome partly = Hearth("array get a 4294967295 8 --json");
  EXPECT_EQ(partly.status, 1);
  EXPECT_EQ(partly.out, "{\"indices\":[4294967295,8],\"values\":[18446744073709551615,null]}\n");
  EXPECT_THAT(Refusal("queue push a 1"), HasSubstr("not a queue"));
  Output("drop a");
  EXPECT_EQ(Output("ls"), "");
}

TEST_F(CommandTest, OneSetTakesMorePairsThanOneProgramHolds) {
  std::string line = "array set a";
  for (int i = 0; i < 1100; ++i) absl::StrAppend(&line, " ", i, " ", i + 1);
  Output(line);
  EXPECT_EQ(Output("array get a 0 511 512 1099"), "1\n512\n513\n1100\n");
}

TEST_F(CommandTest, ProcessesThatCreateAndChangeOneNameTogetherLoseNothing) {
  RunTogether(8, [](int i) { return absl::StrCat("array set a ", i, " ", 10 + i); });
  EXPECT_EQ(Output("array get a 0 1 2 3 4 5 6 7"), "10\n11\n12\n13\n14\n15\n16\n17\n");
  RunTogether(8, [](int i) { return absl::StrCat("queue push q ", i); });
  EXPECT_EQ(Output("queue size q"), "8\n");
}

TEST_F(CommandTest, ANameCannotDriveTheTerminal) {
  Must(Queue<>::OpenOrCreate(client, "a\u009B2J"));
  EXPECT_THAT(Output("ls"), StartsWith("a\\u009b2J"));
  EXPECT_THAT(Refusal("queue push q \x1B[2J"), Not(HasSubstr("\x1B")));
}

TEST_F(CommandTest, TheExamplesGiveWhatTheyPromise) {
  const std::filesystem::path examples = testing::SourcePath() / "examples";
  Output("queue push jobs " + ReadFile(examples / "jobs.txt"));
  EXPECT_EQ(Output("queue pop jobs -n 3"), "1:1007\n5:1002\n5:1004\n");
  EXPECT_THAT(Process(program, {"bdd", "stats", examples / "adder.pla"}, environment).Wait().out,
              HasSubstr("satcount  632\n"));
  EXPECT_THAT(Process(program, {"bdd", "stats", examples / "majority.pla"}, environment).Wait().out,
              HasSubstr("nodes     4\nsatcount  4\n"));
  EXPECT_EQ(
      Process(testing::BinaryPath("hearth_tour"), {}, environment).Wait().out,
      "queue: the least keys are -1 and 2.5\n"
      "array: index 7 is 200, and still 100 in the older version\n"
      "bdd: the parity of 100 bits has 100 nodes and 633825300114114700748351602688 models\n");
}

}  // namespace
}  // namespace hearth::client_test
