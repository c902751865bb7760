// Leases, and the sequence numbers that make a retry safe.
#include "tests/server/endless_build.h"

namespace hearth::server_test {
namespace {

constexpr char kMakeQueue[] =
    "discard queue_create {}; bind { name: 'q' structure @0 };"
    "queue_insert { queue @0 keys u[1,2,3,4,5,6] }";
constexpr char kPop[] = "$0; queue_delete_min { queue &q count: 1 }";
constexpr char kMakeEveryKind[] =
    "queue_create {}; array_create {}; bdd_create { variable_count: 2 };"
    "bdd_variables { manager @2 variables u[1] }; resident queue_insert { queue @0 keys u[1] }";

// Returns once a lease of this length, opened now, has expired.
void Outwait(const TestDaemon& daemon, uint64_t millis) {
  const double expired = daemon.Metric("hearth_leases_expired_total");
  const Peer witness(daemon, {.lease_millis = millis});
  ASSERT_TRUE(Eventually([&] { return daemon.Metric("hearth_leases_expired_total") > expired; }));
}

TEST(LeaseTest, LastsAsLongAsTheClientChoosesWithinBounds) {
  const TestDaemon daemon;
  Peer peer(daemon, kNoLease);
  EXPECT_EQ(peer.OpenLease(0).duration_millis(), 30'000);
  EXPECT_EQ(peer.OpenLease(100).duration_millis(), 100);
  EXPECT_EQ(peer.OpenLease(86'400'000).duration_millis(), 86'400'000);
  for (const uint64_t millis : {uint64_t{99}, uint64_t{86'400'001}, UINT64_MAX}) {
    EXPECT_EQ(peer.Ask("OpenLease", "duration_millis: $0", millis), "INVALID_ARGUMENT");
  }
}

TEST(LeaseTest, ClosingFreesWhatItHoldsAndRefusesItsLaterRequests) {
  const TestDaemon daemon;
  Peer peer(daemon);
  peer.Do(absl::StrCat("sequence: 1;", kMakeEveryKind));
  EXPECT_GT(peer.Info().memory_used_bytes(), 0);
  EXPECT_EQ(peer.Ask("CloseLease", "lease: $0", peer.lease()), "OK");
  EXPECT_EQ(peer.Info().memory_used_bytes(), 0);
  EXPECT_TRUE(Eventually([&] { return daemon.Metric("hearth_host_memory_bytes") == 0; }));
  EXPECT_EQ(peer.Run("sequence: 1; queue_create {}"), "LEASE_LOST");
  for (const char* method : {"Cancel", "RenewLease", "CloseLease"}) {
    EXPECT_EQ(peer.Ask(method, "lease: $0", peer.lease()), "NOT_FOUND");
  }
}

TEST(LeaseTest, ExpiresWhenUnusedAndFreesAllButWhatIsNamed) {
  const TestDaemon daemon;
  Peer keeper(daemon);
  keeper.Do(kMakeQueue);
  const uint64_t named_bytes = keeper.Info().memory_used_bytes();
  // A slow machine may lose so short a lease before its first use.
  std::optional<Peer> peer;
  ASSERT_TRUE(Eventually([&] {
    return peer.emplace(daemon, PeerOptions{.lease_millis = 100})
               .Try("$0; open { name: 'q' }", kMakeEveryKind) == "OK";
  }));
  EXPECT_TRUE(Eventually([&] { return keeper.Info().memory_used_bytes() == named_bytes; }));
  EXPECT_EQ(peer->Run("queue_size { queue &q }"), "LEASE_LOST");
  EXPECT_EQ(peer->Ask("RenewLease", "lease: $0", peer->lease()), "NOT_FOUND");
  EXPECT_EQ(keeper.Run("queue_size { queue &q }"), "u[6] u[0]");
}

TEST(LeaseTest, RenewingOrUsingItKeepsItOpen) {
  constexpr uint64_t kMillis = 1500;
  const TestDaemon daemon;
  Peer renewed(daemon, {.lease_millis = kMillis});
  Peer used(daemon, {.lease_millis = kMillis});
  const Peer unused(daemon, {.lease_millis = kMillis + 200});
  ASSERT_TRUE(Eventually([&] {
    const bool outlived = daemon.Metric("hearth_leases_expired_total") > 0;
    EXPECT_EQ(renewed.Ask("RenewLease", "lease: $0", renewed.lease()), "OK");
    EXPECT_EQ(used.Try(""), "OK");
    return outlived;
  }));
  EXPECT_EQ(daemon.Metric("hearth_leases "), 2);
}

TEST(LeaseTest, ALongJobOutlivesTheLengthOfItsLease) {
  constexpr uint64_t kMillis = 1500;
  const TestDaemon daemon;
  Peer maker(daemon);
  MakeDeepManager(maker);
  Peer peer(daemon, {.lease_millis = kMillis});
  Call call(peer, "Execute");
  StartEndless(daemon, call, peer.Program("sequence: 1; bdd_build { manager &m }"));
  Outwait(daemon, kMillis + 200);
  EXPECT_EQ(peer.Ask("Cancel", "lease: $0 sequence: 1", peer.lease()), "OK");
  EXPECT_EQ(Show(call.Reply()), "CANCELLED@0");
}

TEST(LeaseTest, AProgramWithNoneWorksOnNamesAndItsHandlesEndWithIt) {
  const TestDaemon daemon;
  Peer peer(daemon, kNoLease);
  const auto made = peer.Do(kMakeEveryKind);
  EXPECT_EQ(peer.Info().memory_used_bytes(), 0);
  EXPECT_EQ(peer.Run("queue_size { queue #$0 }", made[0]), "STALE_HANDLE@0");

  peer.Do(kMakeQueue);
  EXPECT_EQ(peer.Run(kPop, ""), "u[1] u[0]");
  EXPECT_EQ(peer.Run(kPop, ""), "u[2] u[0]");
  EXPECT_EQ(peer.Run(kPop, "sequence: 1"), "INVALID_ARGUMENT");

  peer.Do("bdd_create { variable_count: 2 }; bind { name: 'm' structure @0 }");
  const uint64_t function = peer.One("bdd_variables { manager &m variables u[0] }");
  EXPECT_EQ(peer.Run("bdd_collect { manager &m }; bdd_not { manager &m f u[$0] }", function),
            "u[0]; STALE_HANDLE@1");
}

TEST(RetryTest, GetsTheFirstReplyOnAnyConnectionAndIsNotRunAgain) {
  const TestDaemon daemon;
  Peer peer(daemon);
  peer.Do(kMakeQueue);
  EXPECT_EQ(peer.Run(kPop, "sequence: 2 tag: 7"), "u[1] u[0]");
  EXPECT_EQ(peer.Run(kPop, "sequence: 1"), "u[2] u[0]");
  EXPECT_EQ(peer.Execute(peer.Program(kPop, "sequence: 2")).tag(), 0);

  const Peer reconnected(daemon, kNoLease);
  Call stream(reconnected, "Stream");
  stream.Send(peer.Program(kPop, "sequence: 2 tag: 8"));
  const v1::Results again = stream.Reply();
  EXPECT_EQ(Show(again), "u[1] u[0]");
  EXPECT_EQ(again.tag(), 8);
  EXPECT_EQ(Peer(daemon).Run(kPop, "sequence: 2"), "u[3] u[0]");
}

TEST(RetryTest, GetsTheFirstFailureToo) {
  const TestDaemon daemon;
  Peer peer(daemon);
  EXPECT_EQ(peer.Run(kPop, "sequence: 1"), "NAME_NOT_FOUND@0");
  peer.Do(kMakeQueue);
  EXPECT_EQ(peer.Run(kPop, "sequence: 1"), "NAME_NOT_FOUND@0");
}

TEST(RetryTest, WaitsForAFirstAttemptThatIsStillRunning) {
  const TestDaemon daemon;
  Peer peer(daemon);
  peer.Do(kMakeQueue);
  MakeDeepManager(peer);
  v1::Program program =
      peer.Program("sequence: 1; queue_delete_min { queue &q count: 1 }; bdd_build { manager &m }");
  Call first(peer, "Execute");
  StartEndless(daemon, first, program, 2);

  Call stream(peer, "Stream");
  stream.Send(Endless(program));
  program.set_timeout_micros(1000);
  stream.Send(Endless(program));
  EXPECT_EQ(Show(stream.Reply()), "OUTCOME_UNKNOWN");

  ASSERT_EQ(peer.Ask("Cancel", "lease: $0 sequence: 1", peer.lease()), "OK");
  EXPECT_EQ(Show(first.Reply()), "u[1] u[0]; CANCELLED@1");
  EXPECT_EQ(Show(stream.Reply()), "u[1] u[0]; CANCELLED@1");
  EXPECT_EQ(peer.Run("queue_size { queue &q }"), "u[5] u[0]");
}

TEST(RetryTest, OnceAcknowledgedItsOutcomeIsUnknownAndItIsNeverRun) {
  const TestDaemon daemon;
  Peer peer(daemon);
  peer.Do(kMakeQueue);
  peer.Do(kPop, "sequence: 1");
  peer.Do(kPop, "sequence: 3 received_through: 2");
  EXPECT_EQ(peer.Run(kPop, "sequence: 1"), "OUTCOME_UNKNOWN");
  EXPECT_EQ(peer.Run(kPop, "sequence: 2 received_through: 1"), "OUTCOME_UNKNOWN");
  EXPECT_EQ(peer.Run(kPop, "sequence: 3"), "u[2] u[0]");
  ASSERT_EQ(peer.Ask("RenewLease", "lease: $0 received_through: 3", peer.lease()), "OK");
  EXPECT_EQ(peer.Run(kPop, "sequence: 3"), "OUTCOME_UNKNOWN");
  EXPECT_EQ(peer.Run("queue_size { queue &q }"), "u[4] u[0]");
}

TEST(RetryTest, AnAwaitedProgramIsKeptPastTheAcknowledgementEvenIfItComesLate) {
  const TestDaemon daemon;
  Peer peer(daemon);
  peer.Do(kMakeQueue);
  EXPECT_EQ(peer.Run(kPop, "sequence: 1"), "u[1] u[0]");
  EXPECT_EQ(peer.Run(kPop, "sequence: 3"), "u[2] u[0]");
  EXPECT_EQ(peer.Run(kPop, "sequence: 4 received_through: 3 awaited: [2, 1]"), "u[3] u[0]");
  EXPECT_EQ(peer.Run(kPop, "sequence: 1"), "u[1] u[0]");
  EXPECT_EQ(peer.Run(kPop, "sequence: 2"), "u[4] u[0]");
  EXPECT_EQ(peer.Run(kPop, "sequence: 3"), "OUTCOME_UNKNOWN");
  ASSERT_EQ(peer.Ask("RenewLease", "lease: $0 received_through: 4 awaited: 2", peer.lease()), "OK");
  // An older acknowledgement brings nothing back.
  EXPECT_EQ(peer.Run(kPop, "sequence: 1 received_through: 3 awaited: [1, 2]"), "OUTCOME_UNKNOWN");
  EXPECT_EQ(peer.Run(kPop, "sequence: 2"), "u[4] u[0]");
}

TEST(RetryTest, ALeaseKeepsABoundedNumberOfReplies) {
  const TestDaemon daemon({.limits = {.kept_replies = 2}});
  Peer peer(daemon);
  peer.Do(kMakeQueue);
  peer.Do(kPop, "sequence: 1");
  peer.Do(kPop, "sequence: 2");
  EXPECT_EQ(peer.Run(kPop, "sequence: 3"), "OVERLOADED");
  EXPECT_THAT(peer.message(), HasSubstr("kept_replies"));
  EXPECT_EQ(peer.Ask("Cancel", "lease: $0 sequence: 9", peer.lease()), "RESOURCE_EXHAUSTED");
  EXPECT_EQ(peer.Run(kPop, "sequence: 1"), "u[1] u[0]");
  EXPECT_EQ(Peer(daemon).Run(kPop, "sequence: 1"), "u[3] u[0]");
  EXPECT_EQ(peer.Run(kPop, "sequence: 3 received_through: 1"), "u[4] u[0]");
}

constexpr char kReadMiB[] =
    "$0; discard vector_create { type: ELEMENT_TYPE_U8 length: 1048576 };"
    "packed vector_read { slice { vector @0 } }";

TEST(RetryTest, ALeaseKeepsABoundedSizeOfReplies) {
  const TestDaemon daemon({.limits = {.kept_reply_bytes = 2 * kMiB}});
  Peer peer(daemon);
  peer.Do(kReadMiB, "sequence: 1");
  peer.Do(kReadMiB, "sequence: 2");
  EXPECT_EQ(peer.Try(kReadMiB, "sequence: 3"), "OVERLOADED");
  EXPECT_THAT(peer.message(), HasSubstr("kept_reply_bytes"));
  EXPECT_EQ(peer.Try(kReadMiB, "sequence: 3 received_through: 1"), "OK");
}

TEST(RetryTest, GetsTheFirstReplyEvenWhenThereIsNoRoomToReadTheProgram) {
  const TestDaemon daemon({.limits = {.host_bytes = 5 * kMiB / 2}});
  Peer peer(daemon);
  peer.Do(kMakeQueue);
  const v1::Program write = peer.Program(
      "sequence: 1; queue_delete_min { queue &q count: 1 };"
      "discard vector_create { type: ELEMENT_TYPE_U8 length: $0 };"
      "vector_write { vector @1 values { packed{ type: ELEMENT_TYPE_U8 data: '$1' } } }",
      kMiB / 2, std::string(kMiB / 2, 'x'));
  EXPECT_EQ(Show(peer.Execute(write)), "u[1] u[0]; -; -");
  ASSERT_TRUE(Eventually([&] { return daemon.Metric("hearth_host_memory_bytes") < kMiB / 4.0; }));
  Peer hoarder(daemon);
  hoarder.Do(kReadMiB, "sequence: 1");
  hoarder.Do(kReadMiB, "sequence: 2");
  EXPECT_EQ(Show(peer.Execute(write)), "u[1] u[0]; -; -");
}

TEST(RetryTest, KeptRepliesAndRequestsShareOneHostBudget) {
  const TestDaemon daemon({.limits = {.host_bytes = 5 * kMiB / 2}});
  Peer hoarder(daemon);
  Peer peer(daemon);
  hoarder.Do(kReadMiB, "sequence: 1");
  hoarder.Do(kReadMiB, "sequence: 2");
  EXPECT_GE(daemon.Metric("hearth_host_memory_bytes"), 2 * kMiB);
  EXPECT_EQ(peer.Try(kReadMiB, ""), "OVERLOADED@1");
  EXPECT_THAT(peer.message(), HasSubstr("host_bytes"));
  const v1::Program write = peer.Program(
      "vector_create { type: ELEMENT_TYPE_U8 length: $0 };"
      "vector_write { vector @0 values { packed{ type: ELEMENT_TYPE_U8 data: '$1' } } }",
      kMiB / 2, std::string(kMiB / 2, 'x'));
  EXPECT_EQ(Verdict(peer.Execute(write)), "OVERLOADED");

  ASSERT_EQ(hoarder.Ask("RenewLease", "lease: $0 received_through: 2", hoarder.lease()), "OK");
  EXPECT_TRUE(Eventually([&] { return daemon.Metric("hearth_host_memory_bytes") == 0; }));
  EXPECT_EQ(Verdict(peer.Execute(write)), "OK");
  EXPECT_EQ(peer.Try(kReadMiB, ""), "OK");
}

}  // namespace
}  // namespace hearth::server_test
