// Watching a structure while an instruction runs on it.
#include "tests/server/endless_build.h"

namespace hearth::server_test {
namespace {

class ProgressTest : public ::testing::Test {
 protected:
  v1::ProgressResponse Progress(uint64_t handle) {
    v1::ProgressRequest request;
    request.set_lease(peer_.lease());
    request.set_handle(handle);
    v1::ProgressResponse response;
    response.ParseFromString(
        client_test::Must(peer_.Unary("Progress", request.SerializeAsString())));
    return response;
  }

  bool IsIdle(uint64_t handle) {
    const v1::ProgressResponse progress = Progress(handle);
    return progress.done() == 0 && progress.total() == 0 && progress.nodes() == 0;
  }

  // Starts a build, and waits until it has got somewhere.
  void Start(Call& call, uint64_t sequence) {
    StartEndless(daemon_, call, peer_.Program("sequence: $0; bdd_build { manager &m }", sequence));
    ASSERT_TRUE(Eventually([&] { return Progress(manager_).done() > 0; }));
  }

  void Stop(Call& call, uint64_t sequence) {
    EXPECT_EQ(peer_.Ask("Cancel", "lease: $0 sequence: $1", peer_.lease(), sequence), "OK");
    EXPECT_EQ(Show(call.Reply()), "CANCELLED@0");
  }

  const TestDaemon daemon_;
  Peer peer_{daemon_};
  const uint64_t manager_ = MakeDeepManager(peer_);
};

TEST_F(ProgressTest, ABuildIsSeenToAdvanceAndItsScratchIsCounted) {
  EXPECT_TRUE(IsIdle(manager_));
  Call call(peer_, "Execute");
  Start(call, 1);
  const v1::ProgressResponse first = Progress(manager_);
  EXPECT_GT(first.total(), first.done());
  EXPECT_GT(first.nodes(), 0);
  ASSERT_TRUE(Eventually([&] { return Progress(manager_).done() > first.done(); }));
  EXPECT_EQ(Progress(manager_).total(), first.total());
  EXPECT_TRUE(Eventually([&] {
    return Progress(manager_).memory_bytes() > daemon_.Metric("hearth_memory_bytes{kind=\"bdd\"}");
  }));
  Stop(call, 1);
  EXPECT_TRUE(IsIdle(manager_));
  EXPECT_EQ(Progress(manager_).memory_bytes(), peer_.List("").names(0).memory_bytes());
}

TEST_F(ProgressTest, NoStructureShowsTheFiguresOfAnothersJob) {
  const uint64_t other = peer_.One("bdd_create { variable_count: 2 }");
  Call call(peer_, "Execute");
  Start(call, 1);
  const uint64_t gates = Progress(manager_).total();
  EXPECT_TRUE(IsIdle(other));
  Stop(call, 1);

  // These jobs take the slot that the build has left. They are brief, and so report nothing in it.
  const v1::Program program = peer_.Program("bdd_node_count { manager #$0 functions u[] }", other);
  Call stream(peer_, "Stream");
  for (int round = 0; round < 20; ++round) {
    for (int i = 0; i < 50; ++i) stream.Send(program);
    for (int i = 0; i < 50; ++i) {
      ASSERT_NE(Progress(other).total(), gates);
      ASSERT_EQ(Show(stream.Reply()), "u[0]");
    }
  }
}

TEST_F(ProgressTest, EveryKindOfStructureGivesItsMemory) {
  const auto made =
      peer_.Do("vector_create { type: ELEMENT_TYPE_U32 length: 100 }; queue_create {}");
  EXPECT_EQ(Progress(made[0]).memory_bytes(), 400);
  EXPECT_GT(Progress(made[1]).memory_bytes(), 0);
  EXPECT_TRUE(IsIdle(made[0]) && IsIdle(made[1]));
}

TEST_F(ProgressTest, OnlyTheLeaseThatHoldsAHandleCanWatchThroughIt) {
  const std::string request = "lease: $0 handle: $1";
  const Peer stranger(daemon_);
  EXPECT_EQ(peer_.Ask("Progress", request, stranger.lease(), manager_), "NOT_FOUND");
  EXPECT_EQ(peer_.Ask("Progress", request, 0, manager_), "NOT_FOUND");
  Peer elsewhere(daemon_, {.spaces = {"other"}});
  EXPECT_EQ(elsewhere.Ask("Progress", request, peer_.lease(), manager_), "NOT_FOUND");
  EXPECT_EQ(peer_.Ask("Progress", request, peer_.lease(), manager_), "OK");
}

}  // namespace
}  // namespace hearth::server_test
