// Operations on columns within programs: their operands and results, their jobs and their memory.
#include <algorithm>
#include <numeric>
#include <utility>

#include "tests/kernels/vector_fixture.h"
#include "tests/server/same_host/ring_peer.h"

namespace hearth::vector_test {
namespace {

using server_test::kMiB;
using server_test::Peer;
using testing::TestDaemon;

constexpr char kJobs[] = "hearth_merged_requests_count";
constexpr char kMemory[] = "hearth_memory_bytes";

// Without the results that were discarded.
std::string Answers(const std::string& shown) {
  std::string answers = shown;
  for (size_t at = 0; (at = answers.find("-; ")) != std::string::npos;) answers.erase(at, 3);
  return answers;
}

TEST(VectorOperandsTest, ListsTakeTheTypeOfTheOtherOperands) {
  const TestDaemon daemon;
  Peer peer(daemon);
  for (const auto& [instruction, expected] : std::vector<std::pair<std::string, std::string>>{
           {"vector_compute { formula: FORMULA_ADD a u[1] b u[2] }", "U64[3]"},
           {"vector_compute { formula: FORMULA_ADD a u[1] b s[-2] }", "I64[-1]"},
           {"vector_compute { formula: FORMULA_ADD a d[0.5] b s[-2] }", "F64[-1.5]"},
           {"vector_compute { formula: FORMULA_ADD a d[2]* b U8[255,1] }", "U8[1,3]"},
           {"vector_choose { flags u[0,9] if_true u[1]* if_false F32[2,3] }", "F32[2,1]"},
           {"vector_fill { length d[2] value s[-1] }", "I64[-1,-1]"},
           {"vector_fill { length s[2] value u[1] type: ELEMENT_TYPE_F32 }", "F32[1,1]"},
           {"vector_iota { length u[3] }", "U64[0,1,2]"},
           {"vector_iota { length u[3] step s[-2] }", "I64[0,-2,-4]"},
           {"vector_iota { length u[2] start F32[0.5] }", "F32[0.5,1.5]"},
           {"vector_iota { length u[2]* type: ELEMENT_TYPE_I32 }", "I32[0,1]"},
           {"vector_gather { source s[-5,6] indices d[1,0] }", "I64[6,-5]"},
           {"vector_scatter { base u[0,0] indices s[1] values I32[-7] }", "I32[0,-7]"},
           {"vector_reduce { values U8[200,200] segments {} }", "U64[400]"},
           {"vector_reduce { values u[1,2,3] segments { heads u[0,0,1] } }", "U64[3,3]"},
           {"vector_scan { values u[1,2,3] segments { offsets u[0,1,3] } }", "U64[1,2,5]"},
           {"vector_compact { values d[1,2] flags u[0,1] }", "F64[2]"},
           {"vector_split { values u[5,6,7] ways u[1,0,1] }", "U64[6,5,7] U64[0,1,3]"},
           {"vector_merge { a_keys u[2] b_keys F32[1] a_values s[-1] b_values u[4] }",
            "F32[1,2] I64[4,-1]"},
           {"vector_search { sorted I32[1,3] keys u[2] }", "U64[1]"},
           {"vector_spmv { offsets u[0,2] columns u[1,0] values u[2,3] x d[0.5,4] }", "F64[9.5]"},
           {"vector_tridiagonal { lower u[1]* diagonal u[2]* upper u[0]* right d[2,5] size: 2 }",
            "F64[1,2] U8[0]"},
           {"vector_length { values F32[1,2] }", "U64[2]"},
           {"vector_part { values s[1,2,3] offset u[1] }", "I64[2,3]"},
           {"vector_part { values U8[1,2,3] length d[2] }", "U8[1,2]"},
           {"vector_part { values u[1] offset u[1] }", "U64[]"},
           {"vector_reduce { values u[] segments { row_length: 18446744073709551615 } }", "U64[]"},
           {"vector_scan { values u[] segments { row_length: 18446744073709551615 } }", "U64[]"},
           {"vector_summed_area { values u[] row_length: 18446744073709551615 }", "U64[]"},
           {"vector_tridiagonal { lower d[] diagonal d[] upper d[] right d[] "
            "size: 18446744073709551615 }",
            "F64[] U8[]"}}) {
    EXPECT_EQ(peer.Run("packed " + instruction), expected) << instruction << peer.message();
  }
}

TEST(VectorOperandsTest, EachRefusalNamesItsCause) {
  struct Refused {
    const char* instruction;
    const char* reason;
    const char* words;
  };
  const TestDaemon daemon;
  Peer peer(daemon);
  const char* const invalid = "INVALID_ARGUMENT";
  const char* const type = "WRONG_TYPE";
  const char* const lengths = "UNEQUAL_LENGTHS";
  const char* const range = "OUT_OF_RANGE";
  for (const auto& [instruction, reason, words] : std::vector<Refused>{
           {"vector_length {}", invalid, "column values: it is missing"},
           {"vector_length { values t['a'] }", type, "it is text"},
           {"vector_length { values { packed{} } }", invalid, "has no type"},
           {"vector_length { values u[1]* }", invalid, "values cannot repeat"},
           {"vector_part { values u[1] offset u[2] }", range, "pass the end of a column of 1"},
           {"vector_part { values u[1,2] offset u[1] length u[18446744073709551615] }", range,
            "pass the end"},
           {"vector_part { values u[1] offset I32[-1] }", range, "negative"},
           {"vector_part { values u[1] length u[] }", lengths, "must have one"},
           {"vector_part { values u[1] length F32[1] }", type, "must be of integers"},
           {"vector_fill { length u[1] }", invalid, "column value: it is missing"},
           {"vector_fill { length u[1] value u[1,2] }", lengths, "value has 2 rows"},
           {"vector_fill { length u[1] value U32[1] type: ELEMENT_TYPE_U64 }", type, "must be U64"},
           {"vector_fill { length u[1] value u[256] type: ELEMENT_TYPE_U8 }", range, "cannot hold"},
           {"vector_iota { length s[-1] }", range, "negative"},
           {"vector_iota { length d[1.5] }", range, "cannot hold"},
           {"vector_iota { length u[1,1] }", lengths, "must have one"},
           {"vector_iota { length u[1099511627777] }", range, "more than 2^40"},
           {"vector_iota { length u[1099511627776] }", "OUT_OF_MEMORY", "out of memory"},
           {"vector_iota { length u[1] start U32[0] step I32[1] }", type, "must be U32"},
           {"vector_random { length u[1] }", invalid, "needs a type"},
           {"vector_cast { values u[1] }", invalid, "needs a type"},
           {"vector_cast { values u[1]* type: ELEMENT_TYPE_U8 }", invalid, "cannot repeat"},
           {"vector_compute { a u[1] b u[1] }", invalid, "no formula"},
           {"vector_compute { formula: FORMULA_ADD a u[1] }", invalid, "column b: it is missing"},
           {"vector_compute { formula: FORMULA_NEGATE a u[1] b u[1] }", invalid, "no column b"},
           {"vector_compute { formula: FORMULA_ADD a U32[1] b U64[1] }", type, "must be U32"},
           {"vector_compute { formula: FORMULA_ADD a u[1,2] b u[1] }", lengths, "column b has 1"},
           {"vector_compute { formula: FORMULA_ADD a u[1,2] b u[1,2]* }", lengths, "must have one"},
           {"vector_choose { flags U32[1] if_true u[1] if_false u[1] }", type, "must be U8"},
           {"vector_gather { source u[1]* indices u[0] }", invalid, "source cannot repeat"},
           {"vector_gather { source u[1] indices F64[0] }", type, "must be of integers"},
           {"vector_scatter { base u[1] indices u[0]* values u[1] }", invalid, "cannot repeat"},
           {"vector_scatter { base u[1] indices u[0,0] values u[1] }", lengths, "values has 1"},
           {"vector_scatter { base U32[1] indices u[0] values F32[1] }", type, "must be U32"},
           {"vector_reduce { values d[1] fold: FOLD_AND }", type, "must be of integers"},
           {"vector_reduce { values u[1] segments { row_length: 0 } }", invalid, "at least 1"},
           {"vector_reduce { values u[1,2,3] segments { row_length: 2 } }", lengths, "3 values"},
           {"vector_scan { values U8[1,2,3] segments { row_length: 4 } }", lengths, "3 values"},
           {"vector_scan { values u[1,2] segments { heads u[1] } }", lengths, "heads has 1"},
           {"vector_scan { values u[1] segments { heads u[1]* } }", invalid, "cannot repeat"},
           {"vector_scan { values u[1] segments { offsets F32[0,1] } }", type, "integers"},
           {"vector_summed_area { values u[1] }", invalid, "row_length must be at least 1"},
           {"vector_summed_area { values u[1,2,3] row_length: 2 }", lengths, "whole number"},
           {"vector_compact { values u[1,2] flags u[1] }", lengths, "flags has 1"},
           {"vector_expand { values u[1,2] counts u[1,2,3] }", lengths, "values has 2"},
           {"vector_split { values U8[1] ways u[0] }", type, "values cannot be U8"},
           {"vector_split { values u[1] ways u[2] }", range, "row 0 of column ways"},
           {"vector_split { values u[1] ways u[0] way_count: 16777217 }", "LIMIT_EXCEEDED",
            "at most 16777216 ways"},
           {"vector_sort { keys U8[1] }", type, "keys cannot be U8"},
           {"vector_sort { keys u[1] values U8[1] }", type, "values cannot be U8"},
           {"vector_sort { keys u[1] values u[] }", lengths, "values has 0"},
           {"vector_merge { a_keys U8[1] b_keys u[1] }", type, "cannot be U8"},
           {"vector_merge { a_keys u[1] b_keys u[1] b_values u[1] }", invalid, "or neither"},
           {"vector_merge { a_keys u[1] b_keys u[1] a_values u[1] b_values u[] }", lengths,
            "b_values has 0 rows, but column b_keys has 1"},
           {"vector_search { sorted U32[1] keys I32[1] }", type, "must be U32"},
           {"vector_spmv { offsets U8[0] columns u[] values u[] x u[] }", type, "cannot be U8"},
           {"vector_spmv { offsets u[0] columns u[] values F32[] x F64[] }", type, "must be F32"},
           {"vector_spmv { offsets u[0,1] columns u[0] values u[] x u[1] }", lengths, "values has"},
           {"vector_tridiagonal { lower d[1] diagonal d[1] upper d[1] right d[1] }", invalid,
            "size must be at least 1"},
           {"vector_tridiagonal { lower u[1] diagonal u[1] upper u[1] right u[1] size: 1 }", type,
            "must be F32 or F64"},
           {"vector_tridiagonal { lower d[1] diagonal d[1] upper d[1] right d[1]* size: 1 }",
            invalid, "right cannot repeat"},
           {"vector_tridiagonal { lower d[1] diagonal d[1] upper d[1] right d[1] size: 2 }",
            lengths, "whole number"}}) {
    EXPECT_EQ(peer.Run(StrCat("vector_iota { length u[1] };", instruction)),
              StrCat("u[0]; ", reason, "@1"))
        << instruction;
    EXPECT_THAT(peer.message(), HasSubstr(words)) << instruction;
  }
  EXPECT_EQ(daemon.Metric(kMemory), 0);
}

TEST_P(VectorTest, LengthsMayComeFromEarlierResults) {
  for (const size_t size : {size_t{3}, 3 * Ample()}) {
    EXPECT_EQ(
        Answers(peer_.Run("discard vector_reduce { values u[$0,1] };"
                          "discard vector_iota { length @0 };"
                          "discard vector_compute { formula: FORMULA_LESS a @1 b u[$0]* };"
                          "discard vector_compact { values @1 flags @2 };"
                          "discard vector_expand { values @3 counts u[2]* };"
                          "discard vector_merge { a_keys @4 b_keys @3 a_values @4 b_values @3 };"
                          "discard vector_random { length @0 type: ELEMENT_TYPE_U8 };"
                          "vector_length { values @5.1 }; vector_length { values @6 };"
                          "vector_part { values @5 offset @0 length u[1] }",
                          size)),
        absl::Substitute("u[$0]; u[$1]; u[$2]", 3 * size, size + 1, (size + 1) / 3));
  }
  for (const char* length : {"s[-1]", "u[1099511627777]", "u[18446744073709551615]"}) {
    for (const char* operation : {"iota", "random"}) {
      EXPECT_EQ(peer_.Try("discard vector_reduce { values $0 };"
                          "vector_$1 { length @0 type: ELEMENT_TYPE_U32 }",
                          length, operation),
                "OUT_OF_RANGE@1");
    }
  }
}

TEST_P(VectorTest, AFailureEndsTheProgramThereAndKeepsNothingLater) {
  Peer peer(daemon_);
  EXPECT_EQ(
      peer.Run("vector_iota { length u[2] }; resident vector_gather { source @0 indices u[2] };"
               "vector_length { values @1 }; resident vector_iota { length u[900] };"
               "vector_create { type: ELEMENT_TYPE_U8 length: 1 }"),
      "u[0,1]; OUT_OF_RANGE@1");
  EXPECT_EQ(daemon_.Metric(kMemory), 0);
}

TEST_P(VectorTest, ResultsAreOperandsOfTheStructures) {
  const size_t size = Ample();
  EXPECT_EQ(
      Answers(peer_.Run(
          "discard vector_iota { length u[$0] start u[$0] step u[18446744073709551615] };"
          "discard vector_sort { keys @0 values @0 }; discard queue_create {};"
          "queue_insert { queue @2 keys @0 payloads @1.1 };"
          "discard queue_delete_min { queue @2 count: 3 }; vector_scan { values @4.1 };"
          "discard array_create {}; discard vector_cast { values @1 type: ELEMENT_TYPE_U32 };"
          "discard array_write { array @6 version @6.1 indices @7 values @0 };"
          "discard array_lookup { array @6 versions @8* indices @7 }; vector_reduce { values @9 };"
          "discard selection_create { keys @0 }; selection_select { selection @11 ranks @4 };"
          "discard vector_create { type: ELEMENT_TYPE_U64 length: $0 };"
          "discard vector_part { values @1 offset u[5] };"
          "discard vector_write { vector @13 offset u[1] values @14 };"
          "vector_read { slice { vector @13 length: 3 } }",
          size)),
      absl::Substitute("u[$0]; u[$0,$1,$2]; u[$3]; u[2,3,4]; u[0,6,7]", size, 2 * size - 1,
                       3 * size - 3, size * (size + 1) / 2));
}

TEST_P(VectorTest, AResidentResultIsAVectorOfItsOwn) {
  Peer peer(daemon_);
  const std::vector<uint64_t> made = peer.Do(
      "resident vector_iota { length u[20000] };"
      "resident vector_part { values @0 offset u[1] };"
      "resident vector_part { values @0 offset u[7] length u[2] };"
      "resident vector_part { values u[4,5,6] offset u[1] };"
      "resident vector_length { values @0 }; resident vector_reduce { values @2 };"
      "resident vector_compact { values @2 flags u[0,0] };"
      "resident vector_expand { values @2 counts u[0,2] }");
  ASSERT_EQ(made.size(), 9);
  peer.Do(
      "vector_write { vector #$0 offset u[7] values u[70] };"
      "vector_write { vector #$1 offset u[7] values u[80] }",
      made[0], made[1]);
  std::string reads = absl::Substitute(
      "vector_read { slice { vector #$0 offset: 7 length: 2 } };"
      "vector_read { slice { vector #$1 offset: 6 length: 2 } };",
      made[0], made[1]);
  for (size_t i = 2; i < made.size(); ++i) {
    reads += StrCat("vector_read { slice { vector #", made[i], " } };");
  }
  EXPECT_EQ(peer.Run(reads),
            "u[70,8]; u[7,80]; u[7,8]; u[5,6]; u[20000]; u[15]; u[]; u[8,8]; u[0,1]");
}

TEST_P(VectorTest, AnOperandIsTheVectorAsItWasThen) {
  EXPECT_EQ(Answers(peer_.Run("discard vector_create { type: ELEMENT_TYPE_U32 length: 2 };"
                              "vector_part { values { vector { vector @0 } } };"
                              "vector_compute { formula: FORMULA_ADD a { vector { vector @0 } } "
                              "b u[1,2] }; discard vector_write { vector @0 values @2 };"
                              "vector_reduce { values { vector { vector @0 } } }")),
            "u[0,0]; u[1,2]; u[3]");
}

TEST_P(VectorTest, ALongChainCrossesJobsAndSlabs) {
  constexpr int kSteps = 700;
  std::string program = "discard vector_iota { length u[300] };";
  for (int step = 0; step < kSteps; ++step) {
    absl::StrAppend(&program, step % 50 == 0 ? "packed" : "discard",
                    " vector_compute { formula: FORMULA_ADD a @", step, " b @0 };");
  }
  EXPECT_EQ(peer_.One(StrCat(program, "vector_reduce { values @", kSteps, " }")),
            (kSteps + 1) * (299 * 300 / 2));
}

TEST(VectorJobsTest, AChainOfOperationsIsOneJob) {
  const TestDaemon daemon;
  Peer peer(daemon);
  std::string program = "discard vector_iota { length u[4096] type: ELEMENT_TYPE_U32 };";
  for (int first = 0; first < 20; first += 5) {
    program += absl::Substitute(
        "discard vector_scan { values @$0 fold: FOLD_MAX };"
        "discard vector_sort { keys @$1 descending: true };"
        "discard vector_gather { source @$2 indices @$2 };"
        "discard vector_compute { formula: FORMULA_LESS a @$3 b u[4096]* };"
        "discard vector_compact { values @$3 flags @$4 };",
        first, first + 1, first + 2, first + 3, first + 4);
  }
  EXPECT_EQ(peer.One(program + "vector_reduce { values @20 }"), 4095 * 4096 / 2);
  EXPECT_EQ(daemon.Metric(kJobs), 1);
}

TEST(VectorJobsTest, LargeOperationsShareAJobWhileMemoryIsPlentiful) {
  const TestDaemon daemon({.memory_bytes = 4096 * kMiB});
  Peer peer(daemon);
  std::string program = StrCat("discard vector_iota { length u[", kMiB, "] };");
  for (int step = 0; step < 10; ++step) {
    absl::StrAppend(&program, "discard vector_scan { values @", step, " fold: FOLD_MAX };");
  }
  EXPECT_EQ(peer.One(program + "vector_reduce { values @10 }"), kMiB * (kMiB - 1) / 2);
  EXPECT_EQ(daemon.Metric(kJobs), 1);
}

// Its results come to eight times the memory, and each is read by the next two.
TEST(VectorJobsTest, LargeResultsOverwriteOnlyThoseThatAreFinishedWith) {
  const TestDaemon daemon({.memory_bytes = 64 * kMiB});
  Peer peer(daemon);
  constexpr uint64_t kRows = 100'000;
  constexpr int kSteps = 700;
  std::string program =
      StrCat("discard vector_iota { length u[", kRows, "] }; discard vector_sort { keys @0 };");
  uint64_t earlier = 1;
  uint64_t last = 1;
  for (int step = 0; step < kSteps; ++step) {
    absl::StrAppend(&program, "discard vector_compute { formula: FORMULA_ADD a @", step, " b @",
                    step + 1, " };");
    earlier = std::exchange(last, last + earlier);
  }
  // The first is still wanted at the end.
  absl::StrAppend(&program, "discard vector_compute { formula: FORMULA_SUBTRACT a @", kSteps + 1,
                  " b @0 }; vector_reduce { values @", kSteps + 2, " }");
  EXPECT_EQ(peer.One(program), (last - 1) * (kRows * (kRows - 1) / 2));
  EXPECT_LT(daemon.Metric(kJobs), kSteps / 20);
}

TEST(VectorMemoryTest, ALongProgramOfLargeIntermediatesNeedsRoomForOnlyAFew) {
  const TestDaemon daemon({.memory_bytes = 32 * kMiB});
  Peer peer(daemon);
  constexpr uint64_t kLength = kMiB;
  constexpr int kSteps = 30;
  std::string program = StrCat("discard vector_fill { length u[", kLength, "] value u[0] };");
  for (int step = 0; step < kSteps; ++step) {
    absl::StrAppend(&program, "discard vector_compute { formula: FORMULA_ADD a @", step,
                    " b u[1]* };");
  }
  EXPECT_EQ(peer.One(StrCat(program, "vector_reduce { values @", kSteps, " }")), kSteps * kLength);
  EXPECT_EQ(daemon.Metric(kMemory), 0);
}

TEST(VectorMemoryTest, ACompactKeepsAndReturnsOnlyWhatItFills) {
  const TestDaemon daemon({.memory_bytes = 64 * kMiB, .limits = {.message_bytes = kMiB}});
  Peer peer(daemon);
  std::string program =
      "discard vector_iota { length u[1000000] };"
      "discard vector_compute { formula: FORMULA_LESS a @0 b u[2]* };";
  std::string expected;
  for (int copy = 0; copy < 10; ++copy) {
    program +=
        "vector_compact { values @0 flags @1 }; resident vector_compact { values @0 flags @1 };";
    expected += "u[0,1]; v[2]; ";
  }
  EXPECT_EQ(Answers(peer.Run(program + "vector_scan { values @0 }")),
            expected + "LIMIT_EXCEEDED@22");
  EXPECT_EQ(daemon.Metric(kMemory), 10 * 256);
}

TEST(VectorMemoryTest, WritingBackIntoAnOperandTakesNoThirdCopy) {
  const TestDaemon daemon({.memory_bytes = 20 * kMiB});
  Peer peer(daemon);
  EXPECT_EQ(peer.One("discard vector_create { type: ELEMENT_TYPE_U64 length: $0 };"
                     "discard vector_compute { formula: FORMULA_ADD a { vector { vector @0 } } "
                     "b u[1]* }; vector_write { vector @0 values @1 };"
                     "vector_reduce { values { vector { vector @0 } } }",
                     kMiB),
            kMiB);
}

TEST(VectorCancelTest, ALongRunStopsWithinAnInstructionAndKeepsNothing) {
  const TestDaemon daemon({.tiny = true});
  Peer peer(daemon);
  const uint64_t keys =
      peer.One("resident vector_random { length u[500000] type: ELEMENT_TYPE_U64 }");
  const double held = daemon.Metric(kMemory);
  // The timeouts rise until the sort fits, so that some fall inside it.
  int stopped_inside = 0;
  for (uint64_t micros = 50;; micros += micros / 2) {
    const double jobs = daemon.Metric(kJobs);
    const std::string verdict =
        peer.Try("timeout_micros: $0; resident vector_sort { keys { vector { vector #$1 } } }",
                 micros, keys);
    if (verdict == "OK") break;
    ASSERT_THAT(verdict, HasSubstr("DEADLINE_EXCEEDED"));
    ASSERT_EQ(daemon.Metric(kMemory), held);
    if (daemon.Metric(kJobs) > jobs) ++stopped_inside;
  }
  EXPECT_GT(stopped_inside, 0);
}

TEST(VectorBufferTest, NoResultSharesAClientsMemory) {
  const TestDaemon daemon(server_test::OnUnixSocket());
  server_test::RingPeer peer(daemon);
  constexpr uint64_t kLength = 20'000;
  constexpr uint64_t kBytes = kLength * sizeof(uint64_t);
  const auto buffer =
      client_test::Must(peer.channel().CreateBuffer(2 * kBytes, server_test::kRingPatience));
  auto* numbers = reinterpret_cast<uint64_t*>(buffer.data.get());
  std::iota(numbers, numbers + kLength, 0);
  const std::string slice = absl::Substitute(
      "{ buffer { buffer: $0 type: ELEMENT_TYPE_U64 length: $1 } }", buffer.handle, kLength);
  const std::vector<uint64_t> made = peer.grpc().Do(
      "resident vector_part { values $0 offset u[1] }; vector_length { values $0 };"
      "into { buffer: $1 offset_bytes: $2 bytes: $2 } vector_scan { values $0 };"
      "resident vector_part { values @2 offset u[2] }",
      slice, buffer.handle, kBytes);
  ASSERT_EQ(made.size(), 3);
  EXPECT_EQ(made[1], kLength);
  EXPECT_EQ(numbers[2 * kLength - 1], kLength * (kLength - 1) / 2);
  std::fill_n(numbers, 2 * kLength, 0);
  EXPECT_EQ(peer.Run("vector_read { slice { vector #$0 length: 2 } };"
                     "vector_read { slice { vector #$1 length: 2 } }",
                     made[0], made[2]),
            "u[1,2]; u[3,6]");
}

}  // namespace
}  // namespace hearth::vector_test
