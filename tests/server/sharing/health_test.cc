// Ready and live, draining, and the end of a daemon whose device has failed.
#include <csignal>
#include <future>
#include <thread>

#include "tests/server/activity.h"
#include "tests/server/endless_build.h"
#include "tests/server/hearthd.h"
#include "tests/server/sharing/faulty_backend.h"

namespace hearth::server_test {
namespace {

constexpr char kHealthy[] = "\x08\x01";
constexpr char kUnhealthy[] = "\x08\x02";

std::string HealthOf(Peer& peer) {
  const auto serves = [&](const std::string& request) {
    return client_test::Must(peer.Unary("/grpc.health.v1.Health/Check", request)) == kHealthy;
  };
  return std::string(serves("") ? "ready" : "not ready") +
         (serves("\x0a\x08liveness") ? ", live" : ", not live");
}

TEST(HealthTest, IsLiveButNotReadyUntilItHasRecovered) {
  const TestDaemon daemon({.recover = false});
  Peer peer(daemon, kNoLease);
  Call watch(peer, "/grpc.health.v1.Health/Watch");
  watch.Send(std::string());
  watch.CloseSending();
  EXPECT_EQ(client_test::Must(watch.Receive()), kUnhealthy);
  EXPECT_EQ(HealthOf(peer), "not ready, live");
  for (const char* method : {"Execute", "Stream", "OpenLease", "List", "Info", "Activity"}) {
    EXPECT_EQ(peer.Ask(method, ""), "UNAVAILABLE") << method;
  }
  client_test::Must(daemon.daemon().Recover());
  EXPECT_EQ(client_test::Must(watch.Receive()), kHealthy);
  EXPECT_EQ(HealthOf(peer), "ready, live");
  EXPECT_EQ(peer.Try("queue_create {}"), "OK");
}

TEST(HealthTest, IsLiveOnlyWhileTheKernelMakesProgress) {
  Faults faults;
  const TestDaemon daemon(WithFaults(faults));
  Peer peer(daemon);
  faults.Stall();
  EXPECT_EQ(HealthOf(peer), "ready, live");
  Call call(peer, "Stream");
  call.Send(peer.Program("array_create {}"));
  EXPECT_TRUE(Eventually([&] { return HealthOf(peer) == "not ready, not live"; }));
  faults.Resume();
  EXPECT_EQ(Verdict(call.Reply()), "OK");
  EXPECT_TRUE(Eventually([&] { return HealthOf(peer) == "ready, live"; }));
}

// These return only if the daemon lets the process live.
void StallTheKernel() {
  Faults faults;
  const TestDaemon daemon(WithFaults(faults, std::chrono::seconds(2)));
  const Peer peer(daemon);
  faults.Stall();
  Call call(peer, "Stream", std::chrono::minutes(1));
  call.Send(peer.Program("array_create {}"));
  call.Receive().IgnoreError();
  faults.Resume();
}

void FaultTheIdleDevice() {
  Faults faults;
  const TestDaemon daemon(WithFaults(faults));
  faults.Fault();
  std::this_thread::sleep_for(std::chrono::minutes(1));
}

TEST(DeviceFailureTest, AStuckKernelEndsTheProcess) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(StallTheKernel(), ::testing::ExitedWithCode(3),
              "device_stalled.*\"fatal\".*the kernel is stuck");
}

TEST(DeviceFailureTest, AFaultEndsTheProcessEvenWithNoJob) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(FaultTheIdleDevice(), ::testing::ExitedWithCode(3),
              "\"fatal\".*the device has failed: an illegal address");
}

TEST(DrainTest, RunningProgramsFinishAndNewOnesAreRefused) {
  Faults faults;
  const TestDaemon daemon(WithFaults(faults));
  Peer peer(daemon);
  const uint64_t queue = peer.One("queue_create {}");
  faults.Stall();
  Call stream(peer, "Stream");
  stream.Send(peer.Program("queue_insert { queue #$0 keys u[1] }; discard array_create {}", queue));
  ASSERT_TRUE(Eventually([&] { return faults.holds_a_launch(); }));

  const std::jthread stopping([&] { daemon.daemon().Stop(); });
  EXPECT_TRUE(Eventually([&] { return peer.Run("") == "UNAVAILABLE"; }));
  EXPECT_THAT(HealthOf(peer), HasSubstr("not ready"));
  EXPECT_EQ(peer.Ask("OpenLease", ""), "UNAVAILABLE");
  EXPECT_EQ(peer.Ask("RenewLease", "lease: $0", peer.lease()), "OK");
  faults.Resume();
  EXPECT_EQ(Show(stream.Reply()), "u[1]; -");
  EXPECT_TRUE(absl::IsUnavailable(stream.Receive().status()));
}

TEST(DrainTest, AtItsDeadlineAProgramIsCancelledAndToldWhatStands) {
  Hearthd daemon({.memory = "256MiB", .more = {"--drain", "0.1"}});
  Peer peer(daemon.address());
  MakeDeepManager(peer);
  Call stream(peer, "Stream");
  stream.Send(Endless(peer.Program("discard open { name: 'm' }; bdd_build { manager &m }")));
  AwaitJob(peer, "bdd_build");
  daemon.Signal(SIGTERM);
  EXPECT_EQ(Show(stream.Reply()), "-; UNAVAILABLE@1");
  EXPECT_EQ(daemon.Wait().status, 0);
}

TEST(DrainTest, NeitherAnAtomicProgramNorAClientThatDoesNotReadHoldsUpTheExit) {
  Hearthd daemon({.memory = "256MiB", .more = {"--drain", "0"}});
  Peer peer(daemon.address());
  MakeDeepManager(peer);
  const Peer deaf(daemon.address());
  Call unread(deaf, "Stream");
  for (int i = 0; i < 8; ++i) {
    unread.Send(
        deaf.Program("discard vector_create { type: ELEMENT_TYPE_U8 length: 8000000 };"
                     "packed vector_read { slice { vector @0 } }"));
  }
  Call build(peer, "Stream");
  build.Send(
      Endless(peer.Program("atomic: true; bdd_order { manager &m };"
                           "discard queue_create {}; bdd_build { manager &m }")));
  AwaitJob(peer, "bdd_build");
  EXPECT_EQ(daemon.Stop(SIGTERM).status, 0);
  EXPECT_EQ(daemon.Logged("drain_overdue").size(), 1);
  EXPECT_TRUE(absl::IsUnavailable(build.Receive().status()));
}

}  // namespace
}  // namespace hearth::server_test
