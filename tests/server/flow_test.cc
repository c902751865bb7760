// Guard and Repeat: what they do, what they refuse, and what a loop holds as it goes round.
#include <cstdint>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tests/server/activity.h"
#include "tests/server/flow_text.h"
#include "tests/server/same_host/ring_peer.h"

namespace hearth::server_test {
namespace {

using ::testing::EndsWith;

class FlowTest : public ::testing::Test {
 protected:
  explicit FlowTest(const testing::DaemonOptions& options = {}) : daemon(options) {}

  // Names a queue of the keys from 1 to `count`.
  void MakeCountdown(const std::string& name, int count) {
    std::string keys;
    for (int key = 1; key <= count; ++key) absl::StrAppend(&keys, key == 1 ? "" : ",", key);
    peer.Do(
        "queue_create {}; queue_insert { queue @0 keys u[$1] }; bind { name: '$0' structure @0 }",
        name, keys);
  }
  uint64_t SizeOf(const std::string& name) { return peer.One("queue_size { queue &$0 }", name); }

  const TestDaemon daemon;
  Peer peer{daemon};
};

TEST_F(FlowTest, AGuardEndsItsProgramAtAZeroOfAnyType) {
  MakeCountdown("q", 0);
  constexpr char kGuarded[] = "guard { condition $0 }; queue_insert { queue &q keys u[1] }";
  for (const char* zero : {"u[0]", "s[0]", "d[-0.0]", "U8[0]", "I32[0]", "F32[-0]", "u[0]*"}) {
    EXPECT_EQ(peer.Run(kGuarded, zero), "u[0]") << zero;
  }
  int size = 0;
  for (const char* other : {"u[4294967296]", "s[-1]", "d[0.25]", "U8[2]", "F32[nan]"}) {
    EXPECT_EQ(peer.Run(kGuarded, other), absl::StrCat("u[1]; u[", ++size, "]")) << other;
  }
  EXPECT_EQ(peer.Run(kGuarded, "u[]"), "UNEQUAL_LENGTHS@0");
  EXPECT_EQ(peer.Run(kGuarded, "u[1,1]"), "UNEQUAL_LENGTHS@0");
  EXPECT_EQ(peer.Run("guard {}"), "INVALID_ARGUMENT@0");
}

TEST_F(FlowTest, AGuardReadsResultsAndVectorsAndItsOwnCanStayResident) {
  MakeCountdown("q", 1);
  EXPECT_EQ(peer.Run("queue_size { queue &q }; guard { condition @0 }; guard { condition @0.1 };"
                     "drop { name: 'q' }"),
            "u[1] u[0]; u[1]; u[0]");
  const uint64_t flag = peer.One("resident guard { condition u[7] }");
  EXPECT_EQ(peer.Run("packed guard { condition { vector { vector #$0 } } }", flag), "U8[1]");
  EXPECT_EQ(SizeOf("q"), 1);
}

TEST_F(FlowTest, ALoopEndsAtItsConditionOrItsBoundWithTheLastRoundsResults) {
  MakeCountdown("q", 9);
  constexpr char kDrain[] =
      "queue_delete_min { queue &q count: 2 }; queue_size { queue &q };"
      "repeat { first: 0 condition @1 most_rounds: $0 }; guard { condition @2.1 }";
  EXPECT_EQ(peer.Run(kDrain, 2), "u[3,4] u[0,0]; u[5] u[0]; u[2] u[1]; u[1]");
  EXPECT_EQ(peer.Run(kDrain, 9), "u[9] u[0]; u[0] u[0]; u[3] u[0]; u[0]");
  EXPECT_EQ(peer.Run(kDrain, 9), "u[] u[]; u[0] u[0]; u[1] u[0]; u[0]");
  EXPECT_EQ(daemon.Metric("hearth_instructions_total{opcode=\"queue_delete_min\""), 6);
  EXPECT_EQ(ActivityIn(peer).instructions(), 3 + 6 * 3 + 3);
}

TEST_F(FlowTest, AGuardInALoopEndsTheProgram) {
  MakeCountdown("q", 3);
  EXPECT_EQ(peer.Run("queue_size { queue &q }; guard { condition @0 };"
                     "queue_delete_min { queue &q count: 1 };"
                     "repeat { first: 0 condition u[1] most_rounds: 99 }; drop { name: 'q' }"),
            "u[0] u[0]; u[0]");
}

TEST_F(FlowTest, CarriesHappenAtOnceAndAfterTheLastRoundToo) {
  for (const auto& [rounds, expected] :
       {std::pair{1, "u[3]; u[1,2]"}, {2, "u[1,2]; u[3]"}, {7, "u[3]; u[1,2]"}}) {
    EXPECT_THAT(
        peer.Run("discard vector_part { values u[1,2] }; discard vector_part { values u[3] };"
                 "guard { condition u[1] };"
                 "repeat { first: 2 condition u[1] most_rounds: $0 $1 $2 };"
                 "vector_part { values @0 }; vector_part { values @1 }",
                 rounds, CarryText(0, 1), CarryText(1, 0)),
        EndsWith(expected));
  }
}

TEST_F(FlowTest, ACarryCanExchangeStructures) {
  MakeCountdown("a", 0);
  MakeCountdown("b", 0);
  peer.Do(
      "discard open { name: 'a' }; discard open { name: 'b' }; queue_insert { queue @0 keys u[1] };"
      "repeat { first: 2 condition u[1] most_rounds: 5 $0 $1 }",
      CarryText(0, 1), CarryText(1, 0));
  EXPECT_EQ(SizeOf("a"), 3);
  EXPECT_EQ(SizeOf("b"), 2);
}

TEST_F(FlowTest, LoopsNestAndMayBeginTogether) {
  MakeCountdown("a", 0);
  MakeCountdown("b", 0);
  EXPECT_EQ(peer.Run("queue_insert { queue &a keys u[1] };"
                     "repeat { first: 0 condition u[1] most_rounds: 2 };"
                     "queue_insert { queue &b keys u[1] };"
                     "repeat { first: 2 condition u[1] most_rounds: 3 };"
                     "repeat { first: 0 condition u[1] most_rounds: 5 }"),
            "u[10]; u[2] u[1]; u[15]; u[3] u[1]; u[5] u[1]");
}

TEST_F(FlowTest, ABadLoopIsRefusedBeforeAnythingRuns) {
  MakeCountdown("q", 0);
  const auto run = [&](const std::string& rest) {
    return peer.Run(
        "discard queue_insert { queue &q keys u[1] }; queue_size { queue &q };"
        "queue_size { queue &q }; $0",
        rest);
  };
  const std::string good = "first: 2 condition u[1] most_rounds: 2 ";
  for (const std::string& fields :
       {std::string("first: 3 condition u[1] most_rounds: 2"),
        std::string("first: 4294967295 condition u[1] most_rounds: 2"),
        std::string("first: 2 most_rounds: 2"), std::string("first: 2 condition u[1]"),
        good + "carries { to {} }", good + "carries { from {} }", good + CarryText(3, 0),
        good + CarryText(2, 1), good + CarryText(0, 2), good + CarryText(2, 99),
        good + CarryText(2, 0) + CarryText(1, 0)}) {
    EXPECT_EQ(run("repeat { " + fields + " }"), "INVALID_ARGUMENT@3") << fields;
  }
  for (const char* instruction :
       {"open { name: 'q' }", "bind { name: 'r' structure &q }", "drop { name: 'q' }", "release {}",
        "queue_create {}", "table_create {}", "bdd_create {}", "queue_acknowledge {}",
        "queue_return {}", "queue_delete_min { queue &q wait_micros: 1 }",
        "queue_delete_min { queue &q claim_micros: 1 }", "into {} queue_size { queue &q }"}) {
    EXPECT_EQ(run(absl::StrCat(instruction, "; repeat { ", good, "}")), "INVALID_ARGUMENT@3");
    EXPECT_THAT(peer.message(), HasSubstr("a loop cannot hold")) << instruction;
  }
  EXPECT_EQ(run("repeat { first: 1 condition u[1] most_rounds: 2 }; repeat { " + good + "}"),
            "INVALID_ARGUMENT@4");
  EXPECT_THAT(peer.message(), HasSubstr("overlap"));
  EXPECT_EQ(run("repeat { first: 2 condition u[1] most_rounds: 4294967297 }"), "LIMIT_EXCEEDED@3");
  std::string nest;
  for (int depth = 0; depth < 9; ++depth) nest += "repeat { " + good + "};";
  EXPECT_EQ(run(nest), "LIMIT_EXCEEDED@11");
  EXPECT_THAT(peer.message(), HasSubstr("limit loop_depth"));
  EXPECT_EQ(SizeOf("q"), 0);
}

TEST_F(FlowTest, ACarryOfAnotherTypeOrOfNoColumnFailsAtTheEndOfTheFirstRound) {
  constexpr char kLoop[] =
      "discard vector_part { values u[1] }; guard { condition u[1] };"
      "repeat { first: 1 condition u[1] most_rounds: 2 $0 }";
  EXPECT_EQ(peer.Run(kLoop, CarryText(1, 0)), "-; u[1]; WRONG_TYPE@2");
  EXPECT_EQ(peer.Run(kLoop, CarryText(0, 0, 1)), "-; u[1]; INVALID_ARGUMENT@2");
}

TEST_F(FlowTest, AFailureNamesItsRoundAndEarlierRoundsStand) {
  MakeCountdown("q", 7);
  MakeCountdown("done", 0);
  // Once the queue is empty, no key goes with the one payload.
  EXPECT_EQ(peer.Run("queue_delete_min { queue &q count: 1 };"
                     "queue_insert { queue &done keys @0 payloads u[1] };"
                     "repeat { first: 0 condition u[1] most_rounds: 3 };"
                     "repeat { first: 0 condition u[1] most_rounds: 9 }"),
            "u[] u[]; UNEQUAL_LENGTHS@1");
  EXPECT_THAT(peer.message(), HasSubstr("in round 3 of the loop from instruction 0 to 3: "
                                        "in round 2 of the loop from instruction 0 to 2: column"));
  EXPECT_EQ(SizeOf("done"), 7);
}

TEST_F(FlowTest, ALoopWithNoWorkForTheDeviceStillStops) {
  constexpr char kEndless[] =
      "timeout_micros: $0; guard { condition u[1] };"
      "repeat { first: 0 condition u[1] most_rounds: 4294967296 }";
  EXPECT_THAT(peer.Try(kEndless, 20'000), HasSubstr("DEADLINE_EXCEEDED"));
  Call call(peer, "Stream");
  call.Send(peer.Program(kEndless, 0));
  const uint64_t job = AwaitJob(peer, "repeat").id();
  call.Send(peer.Program("guard { condition u[0] }"));
  EXPECT_EQ(Show(call.Reply()), "u[0]");
  EXPECT_EQ(peer.Ask("Cancel", "job: $0", job), "OK");
  EXPECT_THAT(Verdict(call.Reply()), HasSubstr("CANCELLED"));
}

TEST_F(FlowTest, AnAtomicProgramRunsNoMoreThanCouldBeWrittenOut) {
  MakeCountdown("q", 3);
  constexpr char kNested[] =
      "atomic: true; queue_delete_min { queue &q count: 1 };"
      "repeat { first: 0 condition u[0] most_rounds: $0 };"
      "repeat { first: 0 condition u[0] most_rounds: $1 }";
  EXPECT_EQ(peer.Run(kNested, 512, 1024), "LIMIT_EXCEEDED@2");
  EXPECT_EQ(peer.Run(kNested, 4294967296, 4294967296), "LIMIT_EXCEEDED@2");
  EXPECT_EQ(peer.Try(kNested, 511, 1025), "OK");
  EXPECT_EQ(SizeOf("q"), 2);
}

TEST(RingFlowTest, AnEndlessLoopHoldsUpNoQuickProgramAndEndsWithItsRing) {
  const TestDaemon daemon(OnUnixSocket());
  RingPeer looping(daemon);
  RingPeer other(daemon);
  other.grpc().Do("queue_create {}; bind { name: 'q' structure @0 }");
  {
    const RingCall call = looping.Start(
        "queue_size { queue &q }; repeat { first: 0 condition u[1] most_rounds: 4294967296 }");
    ASSERT_TRUE(Eventually([&] { return ActivityIn(other.grpc()).jobs_size() == 1; }));
    EXPECT_EQ(other.Run("queue_insert { queue &q keys u[1] }; queue_size { queue &q }"),
              "u[1]; u[1] u[0]");
  }
  looping.CloseRing();
  EXPECT_TRUE(Eventually([&] { return ActivityIn(other.grpc()).jobs_size() == 0; }));
}

class CrampedFlowTest : public FlowTest {
 protected:
  CrampedFlowTest()
      : FlowTest({.limits = {.message_bytes = 64 << 10, .structure_handles = 8},
                  .quota = {.memory_bytes = 8 * kMiB, .queued_bytes = 256 << 10}}) {}
};

TEST_F(CrampedFlowTest, RoundsTakeNoMoreMemoryHandlesOrRoomThanTheFirst) {
  MakeCountdown("q", 1000);
  EXPECT_THAT(
      peer.Run("discard queue_peek { queue &q count: 1 }; queue_peek { queue &q count: 999 };"
               "resident queue_peek { queue &q count: 999 };"
               "discard queue_peek { queue &q count: 999 };"
               "repeat { first: 1 condition u[1] most_rounds: 1000 $0 };"
               "vector_length { values @0 }",
               CarryText(3, 0)),
      EndsWith("; v[999] v[999]; -; u[1000] u[1]; u[999]"));
}

TEST_F(CrampedFlowTest, ADiscardedColumnIsFreedAfterItsLastUse) {
  const uint64_t zeros = peer.One("vector_create { type: ELEMENT_TYPE_U64 length: 32768 }");
  peer.Do(
      "queue_create {}; queue_insert { queue @0 keys { vector { vector #$0 } } };"
      "bind { name: 'q' structure @0 }",
      zeros);
  // Each takes half a MiB, and the first is needed to the end.
  std::string chain;
  for (int i = 0; i < 64; ++i) chain += "discard queue_peek { queue &q count: 32768 };";
  EXPECT_THAT(peer.Run(chain + "queue_insert { queue &q keys @0.1 }"), EndsWith("-; u[65536]"));
}

TEST_F(FlowTest, ARoundsVersionsAreReleasedUnlessTheyAreCarried) {
  const uint64_t array = peer.One("array_create {}");
  // Each round adds an entry, and the version before is carried too.
  constexpr char kGrow[] =
      "discard array_empty { array #$0 }; discard array_empty { array #$0 };"
      "discard queue_create { key_type: ELEMENT_TYPE_U32 };"
      "discard queue_insert { queue @2 keys u[1,2,3,4,5] };"
      "discard queue_delete_min { queue @2 count: 1 };"
      "$1 array_update { array #$0 versions @0 indices @4 values u[7] };"
      "discard array_size { array #$0 versions @1 };"
      "repeat { first: 4 condition u[1] most_rounds: 5 $2 $3 };"
      "array_size { array #$0 versions @0 }; array_size { array #$0 versions @1 }";
  for (const char* delivery : {"discard", ""}) {
    const auto numbers = peer.Do(kGrow, array, delivery, CarryText(5, 0), CarryText(0, 1));
    EXPECT_EQ(numbers.end()[-2], 5);
    EXPECT_EQ(numbers.end()[-1], 4);
    if (*delivery != 0) continue;
    EXPECT_EQ(peer.One("array_size { array #$0 versions u[$1] }", array, numbers[0]), 5);
  }
}

TEST_F(FlowTest, OnlyTheLastRoundsFunctionsOutliveTheProgram) {
  const uint64_t manager = peer.One("bdd_create { variable_count: 9 }");
  for (const auto& [delivery, left] : {std::pair{"discard", 0}, {"", 1}}) {
    // In its sixth round there is no variable to join.
    for (const auto& [rounds, verdict] : {std::pair{6, "UNEQUAL_LENGTHS@5"}, {5, "OK"}}) {
      EXPECT_EQ(peer.Try("discard queue_create { key_type: ELEMENT_TYPE_U32 };"
                         "queue_insert { queue @0 keys u[1,2,3,4,5] };"
                         "discard bdd_variables { manager #$0 variables u[0] };"
                         "queue_delete_min { queue @0 count: 1 };"
                         "$1 bdd_variables { manager #$0 variables @3 };"
                         "discard bdd_apply { manager #$0 op: BDD_OPERATOR_AND f @2 g @4 };"
                         "repeat { first: 3 condition u[1] most_rounds: $2 $3 }",
                         manager, delivery, rounds, CarryText(5, 2)),
                verdict);
      EXPECT_EQ(peer.One("bdd_collect { manager #$0 }", manager), rounds == 5 ? left : 0);
    }
  }
}

TEST_F(FlowTest, ARoundsFunctionsAreGoneByTheNext) {
  const uint64_t manager = peer.One("bdd_create { variable_count: 9 }");
  EXPECT_THAT(peer.Run("discard queue_create { key_type: ELEMENT_TYPE_U32 };"
                       "queue_insert { queue @0 keys u[1,2,3,4,5] };"
                       "queue_delete_min { queue @0 count: 1 };"
                       "discard bdd_variables { manager #$0 variables @2 };"
                       "bdd_collect { manager #$0 };"
                       "repeat { first: 2 condition u[1] most_rounds: 5 }",
                       manager),
              EndsWith("-; u[1]; u[5] u[1]"));
}

}  // namespace
}  // namespace hearth::server_test
