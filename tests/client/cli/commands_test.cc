#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tests/client/cli/command_fixture.h"

namespace hearth::client_test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

TEST_F(CommandTest, EveryCommandHasHelpWithAnExample) {
  constexpr char kCommands[] =
      ",info,ls,drop,save,load,top,cancel,queue,queue push,queue pop,queue peek,queue size,"
      "queue discard,queue merge,array set,array remove,array copy,array get,array size,"
      "array range,array next,array previous,array find,array diff,path,route,knapsack,bdd stats,"
      "bdd equiv,bdd reach,bdd draw,vector,vector put,vector get,vector sort,vector scan,"
      "vector reduce,spmv";
  for (const absl::string_view command : absl::StrSplit(kCommands, ',')) {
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

TEST_F(CommandTest, OneSetTakesManyPairs) {
  std::string line = "array set a";
  for (int i = 0; i < 1100; ++i) absl::StrAppend(&line, " ", i, " ", i + 1);
  Output(line);
  EXPECT_EQ(Output("array get a 0 511 512 1099"), "1\n512\n513\n1100\n");
}

TEST_F(CommandTest, AMaxQueueGivesItsGreatestKeysFirstAndBoundsFollowItsOrder) {
  Output("queue push q --max 1 9:2 9:1 5 3");
  EXPECT_EQ(Output("queue push q 7"), "6\n");
  EXPECT_EQ(Output("queue pop q -n 9 --up-to 7"), "9:1\n9:2\n7:0\n");
  EXPECT_EQ(Hearth("queue pop q --up-to 7").status, 1);
  EXPECT_EQ(Output("queue discard q 3 --json"), "{\"removed\":1}\n");
  EXPECT_EQ(Output("queue peek q -n 9"), "5:0\n3:0\n");
  EXPECT_THAT(Refusal("queue discard q -1"), HasSubstr("does not fit a queue of u64"));
  Output("queue push least -inf -.5 2");
  EXPECT_EQ(Output("queue pop least -n 9 --up-to -inf"), "-inf:0\n");
  EXPECT_EQ(Output("queue discard least -.5"), "1\n");
  EXPECT_THAT(Refusal("queue push least 1 --max"), HasSubstr("not a max-queue of f64"));
}

TEST_F(CommandTest, MergingCopiesAQueueOfTheSameTypes) {
  Output("queue push a 1 3");
  Output("queue push b 2:7");
  Output("queue push real 0.5");
  EXPECT_EQ(Output("queue merge a b"), "3\n");
  Refusal("queue merge a real");
  EXPECT_EQ(Output("queue pop a -n 9"), "1:0\n2:7\n3:0\n");
  EXPECT_EQ(Output("queue size b --json"), "{\"size\":1,\"claimed\":0}\n");
}

TEST_F(CommandTest, APopWaitsForAPushOrForItsTime) {
  const auto queue = Must(Queue<>::OpenOrCreate(client, "q"));
  Process waiting(program, Words("queue pop q --wait 1m --up-to 5"), environment);
  EXPECT_EQ(Hearth("queue pop q --wait 50ms").status, 1);
  EXPECT_EQ(Hearth("queue pop q --wait 1m --timeout 0.2").status, 3);
  Must(queue.Insert({4, 6}));
  EXPECT_EQ(waiting.Wait().out, "4:0\n");
  EXPECT_THAT(Refusal("queue pop q --wait soon"), HasSubstr("--wait takes"));
}

TEST_F(CommandTest, WidePayloadsAreShownAsTextOrElseInHex) {
  Output("queue push q --payload-bytes 4 1:a:b 2:0x1b00ff 3 4:0x3078");
  EXPECT_EQ(Output("queue peek q -n 9"), "1:a:b\n2:0x1b00ff\n3:\n4:0x3078\n");
  EXPECT_EQ(Output("queue pop q --json"), "{\"keys\":[1],\"payloads\":[\"0x613a6200\"]}\n");
  EXPECT_THAT(Refusal("queue push q 1:a 1:abcde"), HasSubstr("has 5 bytes"));
  EXPECT_THAT(Refusal("queue push q 1:0xabc"), HasSubstr("two hex digits"));
  EXPECT_THAT(Refusal("queue push new 1 --payload-bytes 257"), HasSubstr("1 to 256"));
  EXPECT_EQ(Output("queue size q"), "3\n");
}

TEST_F(CommandTest, AnArrayCanBeWalkedAndSearched) {
  Output("array set a 0 5 7 6 9 5 4294967295 8 3 1");
  Output("array remove a 3 4");
  EXPECT_EQ(Output("array size a"), "4\n");
  EXPECT_EQ(Output("array range a"), "0 5\n7 6\n9 5\n4294967295 8\n");
  EXPECT_EQ(Output("array range a 7 9 --json"), "{\"indices\":[7,9],\"values\":[6,5]}\n");
  EXPECT_EQ(Output("array range a 1 -n 1"), "7 6\n");
  EXPECT_EQ(Output("array next a"), "0 5\n");
  EXPECT_EQ(Output("array next a 7"), "9 5\n");
  EXPECT_EQ(Output("array previous a"), "4294967295 8\n");
  EXPECT_EQ(Output("array previous a 7"), "0 5\n");
  EXPECT_EQ(Output("array find a 5"), "0\n9\n");
  for (const char* line : {"range a 1 6", "next a 4294967295", "previous a 0", "find a 1"}) {
    const Outcome outcome = Hearth(absl::StrCat("array ", line));
    EXPECT_EQ(outcome.status, 1) << line << ": " << outcome.err;
    EXPECT_EQ(outcome.out, "") << line;
  }
  EXPECT_THAT(Refusal("array remove absent 1"), HasSubstr("absent"));
}

TEST_F(CommandTest, ADiffComparesWithACopyOrWithAnUnrelatedArray) {
  Output("array set a 1 10 2 20 3 30");
  Output("array copy a old");
  Output("array set unrelated 3 30 2 20 1 10");
  EXPECT_EQ(Output("array diff old a"), "");
  Output("array set a 2 21 4 40");
  Output("array remove a 1");
  for (const char* before : {"old", "unrelated"}) {
    const Outcome outcome = Hearth(absl::StrCat("array diff ", before, " a"));
    EXPECT_EQ(outcome.status, 1) << outcome.err;
    EXPECT_EQ(outcome.out, "1 absent\n2 21\n4 40\n");
  }
  EXPECT_THAT(Refusal("array copy a old"), HasSubstr("in use"));
}

TEST_F(CommandTest, AListingDescribesEachKind) {
  Must(Must(Graph::Create(client, 3, {0}, {1}, {5})).Bind("graph"));
  Must(Must(Grid::Create(client, 2, 1, {1, 1})).Bind("grid"));
  Must(Must(Selection<uint64_t>::Create(client, {3, 1})).Bind("selection"));
  Output("queue push queue 1 --max --payload-bytes 16");
  EXPECT_THAT(Output("ls"), AllOf(HasSubstr("graph, 3 vertices"), HasSubstr("grid, 2 by 1"),
                                  HasSubstr("selection of u64, length 2"),
                                  HasSubstr("max-queue of u64 with 16-byte payloads")));
  EXPECT_THAT(Output("ls --json"),
              AllOf(HasSubstr(R"("vertices":3})"), HasSubstr(R"("width":2,"height":1})"),
                    HasSubstr(R"("length":2})"), HasSubstr(R"("max":true,"payload_bytes":16})")));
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
