// The course of a program: earlier results, failures, and what is refused before anything runs.
#include <numeric>

#include "absl/strings/str_join.h"
#include "tests/server/peer.h"

namespace hearth::server_test {
namespace {

using std::string_literals::operator""s;

TEST(ProgramTest, AnswersEachInstructionInOrderAndReturnsTheTag) {
  const TestDaemon daemon;
  Peer peer(daemon);
  const v1::Results results = peer.Execute(peer.Program(
      "tag: 77; discard queue_create {}; queue_insert { queue @0 keys u[3,1,2] payloads "
      "u[30,10,20] }; queue_delete_min { queue @0 count: 2 }; queue_size { queue @0 }"));
  EXPECT_EQ(Show(results), "-; u[3]; u[1,2] u[10,20]; u[1] u[0]");
  EXPECT_EQ(results.tag(), 77);
  EXPECT_EQ(peer.Run(""), "");
}

TEST(ProgramTest, ResultsWhoseLengthOnlyTheDeviceKnowsAreOperands) {
  const TestDaemon daemon;
  Peer peer(daemon);
  for (const uint64_t count : {uint64_t{100}, uint64_t{100'000}, UINT64_MAX}) {
    EXPECT_EQ(peer.Run("discard queue_create {};"
                       "queue_insert { queue @0 keys u[3,1,2] payloads u[4,6,5] };"
                       "discard queue_delete_min { queue @0 count: $0 };"
                       "queue_insert { queue @0 keys @2.1 payloads @2 };"
                       "queue_peek { queue @0 count: $0 }",
                       count),
              "-; u[3]; -; u[3]; u[4,5,6] u[3,2,1]");
  }
}

TEST(ProgramTest, ResultsPassBetweenStructuresOfEveryKind) {
  const TestDaemon daemon;
  Peer peer(daemon);
  EXPECT_EQ(peer.Run("discard queue_create { key_type: ELEMENT_TYPE_U32 }; discard array_create {};"
                     "discard bdd_create { variable_count: 4 };"
                     "discard queue_insert { queue @0 keys u[3,1] };"
                     "discard queue_delete_min { queue @0 count: 9 };"
                     "discard bdd_variables { manager @2 variables @4 };"
                     "discard array_update { array @1 versions @1.1* indices @4 values @5 };"
                     "discard array_lookup { array @1 versions @6 indices @4 };"
                     "discard bdd_constants { manager @2 values @7.1 };"
                     "bdd_model_count { manager @2 functions @7 };"
                     "bdd_model_count { manager @2 functions @8 }"),
            "-; -; -; -; -; -; -; -; -; t[8,8]; t[16,16]");
}

TEST(ProgramTest, AHandleThatTheDeviceReturnsCanNameAStructure) {
  const TestDaemon daemon;
  Peer peer(daemon);
  EXPECT_EQ(peer.Run("discard queue_create {}; discard queue_create {};"
                     "queue_insert { queue @0 keys u[1] payloads @1 };"
                     "discard queue_peek { queue @0 count: 5 };"
                     "queue_insert { queue @3.1 keys u[7,8] }; queue_size { queue @1 }"),
            "-; -; u[1]; -; u[2]; u[2] u[0]");
}

TEST(ProgramTest, ResultsReachAcrossTheJobsOfThousandsOfInstructions) {
  constexpr int kUpdates = 3000;
  const TestDaemon daemon;
  Peer peer(daemon);
  std::string text = "discard array_create {}; discard array_empty { array @0 };";
  for (int i = 1; i <= kUpdates; ++i) {
    text += absl::Substitute(
        "discard array_update { array @0 versions @$0 indices u[$0] values u[$0] };", i);
  }
  for (int i = 1; i <= kUpdates; ++i) {
    text +=
        absl::Substitute("array_lookup { array @0 versions @$0* indices u[1,$1,$0] };", i + 1, i);
  }
  std::vector<uint64_t> expected;
  for (uint64_t i = 1; i <= kUpdates; ++i) expected.insert(expected.end(), {1, i, 0, 1, 1, 0});
  EXPECT_EQ(peer.Do(text), expected);
  const double jobs = daemon.Metric("hearth_merged_requests_count");
  EXPECT_GT(jobs, 10);
  EXPECT_LT(jobs, kUpdates / 10);
}

TEST(ProgramTest, RefusesReferencesToWhatIsNoEarlierResult) {
  const TestDaemon daemon;
  Peer peer(daemon);
  for (const char* place : {"@1", "@2", "@0.1", "@4294967295", "@0.4294967295", "{}"}) {
    EXPECT_EQ(peer.Try("queue_create {}; queue_size { queue $0 }; queue_create {}", place),
              "INVALID_ARGUMENT@1");
    EXPECT_EQ(peer.Try("queue_create {}; queue_insert { queue @0 keys $0 }", place),
              "INVALID_ARGUMENT@1");
  }
  EXPECT_EQ(peer.Try("queue_create {}; queue_peek { queue @0 count: 1 }; queue_size { queue @1 }"),
            "WRONG_TYPE@2");
  EXPECT_EQ(peer.Try("array_create {}; queue_size { queue @0 }"), "WRONG_TYPE@1");
  EXPECT_EQ(peer.Try("bdd_create {}; bdd_constants { manager @0 values u[1] };"
                     "bdd_model_count { manager @0 functions @1 }; bdd_not { manager @0 f @2 }"),
            "WRONG_TYPE@3");
  EXPECT_EQ(peer.Try("graph_create { vertices: 2 tails u[0] heads u[1] weights u[5] };"
                     "graph_summary { graph @0 source u[0] };"
                     "queue_create {}; queue_insert { queue @2 keys @1.1 }"),
            "WRONG_TYPE@3");
}

TEST(ProgramTest, StopsAtTheFirstFailureAndThoseBeforeItStand) {
  const TestDaemon daemon;
  Peer peer(daemon);
  peer.Do(
      "queue_create { key_type: ELEMENT_TYPE_F64 }; bind { name: 'q' structure @0 };"
      "vector_create { type: ELEMENT_TYPE_U8 length: 1 }; bind { name: 'v' structure @2 }");
  // The first fault is found on the device and the second on the host.
  for (const auto& [fault, verdict] : {std::pair("keys d[2,nan]", "INVALID_ARGUMENT@1"),
                                       std::pair("keys U8[2]", "WRONG_TYPE@1")}) {
    for (const char* later :
         {"queue_insert { queue &q keys d[3] }", "drop { name: 'q' }",
          "bind { name: 'r' structure &q }", "vector_write { vector &v values u[1] }",
          "resident vector_read { slice { vector &v } }", "queue_size { queue &missing }"}) {
      EXPECT_EQ(peer.Run("queue_insert { queue &q keys d[1] }; queue_insert { queue &q $0 }; $1",
                         fault, later),
                "u[1]; "s + verdict);
      EXPECT_EQ(peer.Run("queue_delete_min { queue &q count: 9 };"
                         "vector_read { slice { vector &v } }; open { name: 'r' }"),
                "d[1] u[0]; u[0]; NAME_NOT_FOUND@2");
    }
  }
}

TEST(ProgramTest, AFailureHasAMessageAndTheNearestStatusCode) {
  const TestDaemon daemon;
  Peer peer(daemon);
  const v1::Failure failure = peer.Execute(peer.Program("open { name: 'jobs' }")).failure();
  EXPECT_EQ(failure.code(), static_cast<uint32_t>(absl::StatusCode::kNotFound));
  EXPECT_THAT(failure.message(), HasSubstr("\"jobs\""));
  for (const char* incomplete :
       {"discard", "vector_create {}", "bdd_apply { manager @0 }", "bdd_build { manager @0 }"}) {
    EXPECT_EQ(peer.Try("bdd_create {}; $0", incomplete), "INVALID_ARGUMENT@1") << incomplete;
  }
}

TEST(ProgramTest, GivesTheSameValuesEveryTimeHoweverTheWorkIsDivided) {
  std::vector<int> numbers(3000);
  std::iota(numbers.begin(), numbers.end(), 0);
  const auto list = [&](int modulus) {
    return absl::StrJoin(numbers, ",", [&](std::string* text, int number) {
      absl::StrAppend(text, number * 7919 % modulus);
    });
  };
  std::vector<std::string> replies;
  for (const bool tiny : {false, true}) {
    const TestDaemon daemon({.tiny = tiny});
    Peer peer(daemon);
    const v1::Program program = peer.Program(
        "discard queue_create { key_type: ELEMENT_TYPE_U32 };"
        "queue_insert { queue @0 keys u[$0] payloads u[$1] };"
        "queue_delete_min { queue @0 count: 2000 }; discard bdd_create { variable_count: 41 };"
        "discard bdd_variables { manager @3 variables @2 };"
        "discard bdd_variables { manager @3 variables @2.1 };"
        "discard bdd_apply { manager @3 op: BDD_OPERATOR_XOR f @4 g @5 };"
        "bdd_node_count { manager @3 functions @6 }; bdd_model_count { manager @3 functions @6 }",
        list(41), list(37));
    for (int run = 0; run < 2; ++run) replies.push_back(Show(peer.Succeed(program)));
  }
  EXPECT_THAT(replies, ::testing::Each(replies.front()));
}

// A program that binds `q`, and then the instruction.
v1::Program BindThen(const Peer& peer, const std::string& instruction) {
  return peer.Program("tag: 5; queue_create {}; bind { name: 'q' structure @0 }; $0", instruction);
}

void AddUnknownField(google::protobuf::Message& message) {
  message.GetReflection()->MutableUnknownFields(&message)->AddLengthDelimited(999, "");
}

TEST(WireTest, RefusesUnknownFieldsAtAnyDepthAndRunsNothing) {
  const TestDaemon daemon;
  Peer peer(daemon);
  v1::Program program = BindThen(peer, "queue_insert { queue @0 keys u[1] }");
  AddUnknownField(program);
  EXPECT_EQ(Show(peer.Execute(program)), "UNSUPPORTED");
  AddUnknownField(*program.mutable_instructions(2)
                       ->mutable_queue_insert()
                       ->mutable_keys()
                       ->mutable_unsigned_list());
  const v1::Results results = peer.Execute(program);
  EXPECT_EQ(Show(results), "UNSUPPORTED@2");
  EXPECT_EQ(results.tag(), 5);
  EXPECT_THAT(peer.message(), HasSubstr("field 999 of hearth.v1.UnsignedList"));
  EXPECT_EQ(peer.List("").names_size(), 0);

  for (const char* method : {"Cancel", "OpenLease", "RenewLease", "CloseLease", "List", "Info"}) {
    EXPECT_TRUE(absl::IsUnimplemented(peer.Unary(method, "\x78\x01").status())) << method;
  }
}

TEST(WireTest, RefusesUnknownInstructionsAndEnumValuesAndRunsNothing) {
  const TestDaemon daemon;
  Peer peer(daemon);
  v1::Program program = BindThen(peer, "");
  AddUnknownField(*program.add_instructions());
  EXPECT_EQ(Show(peer.Execute(program)), "UNSUPPORTED@2");
  EXPECT_THAT(peer.message(), HasSubstr("unknown instruction"));
  for (const char* instruction :
       {"delivery: 4 queue_create {}", "queue_create { key_type: 99 }", "bdd_apply { op: -1 }",
        "bdd_build { circuit { gates: [1,5] } }"}) {
    EXPECT_EQ(Show(peer.Execute(BindThen(peer, instruction))), "UNSUPPORTED@2") << instruction;
  }
  EXPECT_EQ(peer.List("").names_size(), 0);
}

TEST(WireTest, RefusesMalformedEncodingsAndServesOn) {
  const TestDaemon daemon;
  Peer peer(daemon);
  const std::pair<std::string, const char*> cases[] = {
      {"\x00"s, "INVALID_ARGUMENT"},                             // Field 0.
      {"\x10", "INVALID_ARGUMENT"},                              // A number that is missing,
      {"\x10" + std::string(11, '\xff'), "INVALID_ARGUMENT"},    // or too long.
      {"\x0a\x05\x08\x01", "INVALID_ARGUMENT@0"},                // A length past the end,
      {"\x0a\x03\x82\x01\x7f", "INVALID_ARGUMENT@0"},            // or past its parent's,
      {"\x0a\xff\xff\xff\xff\x0f", "INVALID_ARGUMENT@0"},        // or of 4 GiB.
      {"\x0a\x06\x82\x01\x03\x0a\x01\xff", "INVALID_ARGUMENT"},  // A name that is not UTF-8.
      {"\x08\x01", "UNSUPPORTED"},                               // The wrong wire type.
      {std::string(100'000, '\x7b'), "UNSUPPORTED"},             // Groups within groups.
      {"\x0a\x09\x82\x19\x06\x08\x80\x80\x80\x80\x10", "OUT_OF_RANGE@0"},  // A uint32 of 2^32.
  };
  Call stream(peer, "Stream");
  for (const auto& [encoding, verdict] : cases) {
    SCOPED_TRACE(::testing::PrintToString(encoding.substr(0, 20)));
    EXPECT_EQ(Show(peer.Execute(encoding)), verdict);
    stream.Send(encoding);
    EXPECT_EQ(Show(stream.Reply()), verdict);
  }
  EXPECT_TRUE(absl::IsInvalidArgument(peer.Unary("List", "\x0a\x05").status()));
  stream.Send(BindThen(peer, ""));
  EXPECT_EQ(Verdict(stream.Reply()), "OK");
}

TEST(WireTest, AnswersACallThatHasNoRequest) {
  const TestDaemon daemon;
  Peer peer(daemon);
  Call execute(peer, "Execute");
  execute.CloseSending();
  EXPECT_EQ(Show(execute.Reply()), "INVALID_ARGUMENT");
  Call info(peer, "Info");
  info.CloseSending();
  EXPECT_TRUE(absl::IsInvalidArgument(info.Receive().status()));
  EXPECT_EQ(peer.Try("queue_create {}"), "OK");
}

}  // namespace
}  // namespace hearth::server_test
