// Every way to stop a program.
#include "tests/server/endless_build.h"

namespace hearth::server_test {
namespace {

// The manager `m` holds one function, which no stopped build may disturb.
class CancelTest : public ::testing::Test {
 protected:
  CancelTest() {
    MakeDeepManager(keeper_);
    function_ = keeper_.One("bdd_variables { manager &m variables u[5] }");
    keeper_.Do("queue_create {}; bind { name: 'q' structure @0 }");
  }

  // It waits its turn at the manager, so it also shows that the build has stopped.
  void TearDown() override {
    EXPECT_EQ(keeper_.Run("bdd_collect { manager &m };"
                          "discard bdd_variables { manager &m variables u[5] };"
                          "bdd_equal { manager &m f @1 g u[$0] }; queue_size { queue &q }",
                          function_),
              "u[1]; -; u[1]; u[0] u[0]");
  }

  v1::Program Build(const std::string& fields) const {
    return peer_.Program("$0; bdd_build { manager &m }; queue_insert { queue &q keys u[1] }",
                         fields);
  }

  void Cancel(uint64_t sequence) {
    EXPECT_EQ(peer_.Ask("Cancel", "lease: $0 sequence: $1", peer_.lease(), sequence), "OK");
  }

  const TestDaemon daemon_;
  Peer keeper_{daemon_};
  Peer peer_{daemon_};
  uint64_t function_;
};

TEST_F(CancelTest, AProgramStopsAtItsTimeout) {
  Call stream(peer_, "Stream");
  for (const char* timeout : {"timeout_micros: 1", "timeout_micros: 200000"}) {
    stream.Send(Endless(Build(timeout)));
    EXPECT_EQ(Show(stream.Reply()), "DEADLINE_EXCEEDED@0");
  }
  EXPECT_EQ(peer_.Run("timeout_micros: $0; queue_size { queue &q }", UINT64_MAX), "u[0] u[0]");
}

TEST_F(CancelTest, AProgramStopsAtItsCallsDeadline) {
  const v1::Program program = Endless(Build(""));
  Call call(peer_, "Execute", std::chrono::milliseconds(300));
  call.Send(program);
  // The daemon's reply races the client's own timer.
  const absl::StatusOr<std::string> reply = call.Receive();
  v1::Results results;
  if (reply.ok() && results.ParseFromString(*reply)) {
    EXPECT_EQ(Show(results), "DEADLINE_EXCEEDED@0");
  } else {
    EXPECT_TRUE(absl::IsDeadlineExceeded(reply.status())) << reply.status();
  }
}

TEST_F(CancelTest, CancelStopsJustTheProgramThatItNames) {
  Call call(peer_, "Execute");
  StartEndless(daemon_, call, Build("sequence: 2"));
  EXPECT_EQ(peer_.Run("sequence: 1; queue_size { queue &q }"), "u[0] u[0]");
  Cancel(1);
  Cancel(0);
  EXPECT_EQ(keeper_.Ask("Cancel", "lease: $0 sequence: 2", keeper_.lease()), "OK");
  EXPECT_EQ(keeper_.Run("timeout_micros: 100000; bdd_collect { manager &m }"),
            "DEADLINE_EXCEEDED@0");
  Cancel(2);
  EXPECT_EQ(Show(call.Reply()), "CANCELLED@0");
  EXPECT_EQ(peer_.Run("sequence: 1; queue_size { queue &q }"), "u[0] u[0]");
}

TEST_F(CancelTest, CancelRefusesAProgramThatHasYetToArrive) {
  Cancel(1);
  EXPECT_EQ(peer_.Run("sequence: 1; queue_insert { queue &q keys u[1] }"), "CANCELLED@0");
}

TEST_F(CancelTest, InstructionsBeforeTheStoppedOneStandAndDiscardedOnesAreReleased) {
  Call call(peer_, "Execute");
  StartEndless(daemon_, call,
               peer_.Program("sequence: 1; discard bdd_variables { manager &m variables u[9] };"
                             "discard bind { name: 'r' structure &q }; bdd_build { manager &m }"),
               2);
  Cancel(1);
  EXPECT_EQ(Show(call.Reply()), "-; -; CANCELLED@2");
  EXPECT_EQ(peer_.Run("queue_size { queue &r }"), "u[0] u[0]");
}

TEST_F(CancelTest, AProgramThatWaitsForItsTurnCanBeStopped) {
  Call stream(peer_, "Stream");
  StartEndless(daemon_, stream, Build(""));
  stream.Send(peer_.Program("timeout_micros: 20000; queue_insert { queue &q keys u[1] }"));
  EXPECT_EQ(Show(stream.Reply()), "DEADLINE_EXCEEDED");
  Call call(peer_, "Execute");
  call.Send(peer_.Program("sequence: 1; bdd_variables { manager &m variables u[9] }"));
  EXPECT_EQ(peer_.Run("timeout_micros: 20000; bdd_collect { manager &m }"), "DEADLINE_EXCEEDED@0");
  Cancel(1);
  EXPECT_EQ(Show(call.Reply()), "CANCELLED@0");
}

TEST_F(CancelTest, AProgramWithDiscardedHandlesStopsWhileAnothersBuildGoesOn) {
  // The keeper's build on `m` lasts to the end. The peer has used `m`, and is busy elsewhere.
  const uint64_t own = peer_.One("bdd_create { variable_count: $0 }", kEndlessVariables);
  Call call(peer_, "Execute");
  StartEndless(daemon_, call,
               peer_.Program("sequence: 1; discard bdd_variables { manager &m variables u[9] };"
                             "bdd_build { manager #$0 }",
                             own),
               2);
  Call build(keeper_, "Execute");
  StartEndless(daemon_, build, keeper_.Program("bdd_build { manager &m }"));
  Cancel(1);
  EXPECT_EQ(Show(call.Reply()), "-; CANCELLED@1");
}

TEST_F(CancelTest, AProgramStopsWhenItsCallEnds) {
  uint64_t sequence = 0;
  for (const char* method : {"Execute", "Stream"}) {
    const v1::Program program = Build(absl::StrCat("sequence: ", ++sequence));
    {
      Call call(peer_, method);
      StartEndless(daemon_, call, program);
    }
    EXPECT_EQ(Show(peer_.Execute(Endless(program))), "CANCELLED@0") << method;
  }
}

TEST_F(CancelTest, AProgramStopsWhenItsLeaseIsClosed) {
  Call call(peer_, "Execute");
  peer_.Do("bdd_variables { manager &m variables u[9] }");
  StartEndless(daemon_, call, Build(""));
  EXPECT_EQ(peer_.Ask("CloseLease", "lease: $0", peer_.lease()), "OK");
  EXPECT_EQ(Show(call.Reply()), "CANCELLED@0");
}

TEST_F(CancelTest, AProgramStopsWhenItsReplyIsAcknowledged) {
  Call call(peer_, "Execute");
  StartEndless(daemon_, call, Build("sequence: 1"));
  peer_.Do("received_through: 1");
  EXPECT_EQ(Show(call.Reply()), "CANCELLED@0");
}

TEST(CancelBatchTest, ALargeBatchIsAppliedWhollyOrNotAtAll) {
  constexpr uint64_t kRows = 100'000;
  const TestDaemon daemon;
  Peer peer(daemon);
  const auto made =
      peer.Do("queue_create {}; vector_create { type: ELEMENT_TYPE_U64 length: $0 }", kRows);
  // The timeouts rise until the program fits, so that some fall inside each instruction.
  uint64_t size = 0;
  for (uint64_t micros = 1;; micros += micros / 4 + 1) {
    const v1::Results results = peer.Execute(peer.Program(
        "timeout_micros: $0; queue_insert { queue #$1 keys { vector { vector #$2 } } };"
        "discard queue_delete_min { queue #$1 count: $3 }",
        micros, made[0], made[1], kRows - 1));
    if (results.results_size() > 0) size += results.results_size() == 1 ? kRows : 1;
    ASSERT_EQ(peer.One("queue_size { queue #$0 }", made[0]), size) << Show(results);
    if (!results.has_failure()) break;
    ASSERT_EQ(results.failure().reason(), v1::REASON_DEADLINE_EXCEEDED);
  }
}

}  // namespace
}  // namespace hearth::server_test
