// Deletes that wait for a queue's entries.
#include <set>

#include "tests/server/queue_fixture.h"

namespace hearth::server_test {
namespace {

v1::Program Wait(const Peer& peer, const std::string& fields = "", const std::string& head = "") {
  return peer.Program("$0 queue_delete_min { queue &q count: 1 wait_micros: $1 $2 }", head, kHour,
                      fields);
}

bool AreWaiting(const NamedQueue& q, int count) {
  return Eventually([&] { return q.daemon.Metric("hearth_waiting_deletes") == count; });
}

double Jobs(const NamedQueue& q) { return q.daemon.Metric("hearth_merged_requests_sum"); }

TEST(WaitingTest, TakesNoneAtItsEndAndDoesNotPollTheDevice) {
  NamedQueue q;
  const v1::Results results = q.keeper.Succeed(
      q.keeper.Program("queue_delete_min { queue &q count: 1 wait_micros: 100000 }"));
  EXPECT_EQ(Show(results), "u[] u[]");
  EXPECT_TRUE(results.results(0).drained());
  EXPECT_LE(Jobs(q), 2);
  EXPECT_EQ(q.keeper.Run("queue_delete_min { queue &q wait_micros: $0 }", kHour), "u[] u[]");
  EXPECT_EQ(q.keeper.Run("queue_delete_min { queue &q wait_micros: $0 }", UINT64_MAX),
            "INVALID_ARGUMENT@0");
}

TEST(WaitingTest, LaterInsertsOnItsStreamSatisfyMoreThanTheStreamRunsAndWakeOneEach) {
  constexpr int kWaits = 12;
  NamedQueue q({.limits = {.stream_programs = 2}});
  Call stream(q.keeper, "Stream");
  for (int round = 0; round < 2; ++round) {
    for (int i = 0; i < kWaits; ++i) stream.Send(Wait(q.keeper));
    ASSERT_TRUE(AreWaiting(q, kWaits));
    const double before = Jobs(q);
    for (int key = 0; key < kWaits; ++key) {
      stream.Send(q.keeper.Program("discard queue_insert { queue &q keys u[$0] }", key));
      EXPECT_EQ((std::set{Show(stream.Reply()), Show(stream.Reply())}),
                (std::set<std::string>{"-", absl::StrCat("u[", key, "] u[0]")}));
    }
    EXPECT_EQ(Jobs(q) - before, 2 * kWaits);
  }
}

TEST(WaitingTest, OneWithALimitLeavesOtherEntriesToThoseBehindIt) {
  NamedQueue q;
  Call choosy(q.keeper, "Stream");
  choosy.Send(Wait(q.keeper, "up_to u[5]", "resident"));
  ASSERT_TRUE(AreWaiting(q, 1));
  Call any(q.keeper, "Stream");
  any.Send(Wait(q.keeper));
  ASSERT_TRUE(AreWaiting(q, 2));
  q.Insert("9,8");
  EXPECT_EQ(Show(any.Reply()), "u[8] u[0]");
  q.Insert("5");
  const v1::Results taken = choosy.Reply();
  EXPECT_EQ(q.keeper.Run("vector_read { slice { vector #$0 } }", Numbers(taken).at(0)), "u[5]");
  EXPECT_EQ(q.Counts(), "u[1] u[0]");
}

TEST(WaitingTest, WakesWhenAClaimIsReturnedTimesOutOrLosesItsLease) {
  NamedQueue q;
  Peer worker(q.daemon);
  Call stream(q.keeper, "Stream");
  q.Insert("1,2,3");
  const uint64_t claim = Claim(worker, 1);
  Claim(worker, 1);
  Claim(worker, 1, /*micros=*/50'000);
  stream.Send(Wait(q.keeper));
  EXPECT_EQ(Show(stream.Reply()), "u[3] u[0]");

  stream.Send(Wait(q.keeper));
  ASSERT_TRUE(AreWaiting(q, 1));
  worker.Do("queue_return { queue &q claim: $0 }", claim);
  EXPECT_EQ(Show(stream.Reply()), "u[1] u[0]");

  stream.Send(Wait(q.keeper));
  ASSERT_TRUE(AreWaiting(q, 1));
  ASSERT_EQ(worker.Ask("CloseLease", "lease: $0", worker.lease()), "OK");
  EXPECT_EQ(Show(stream.Reply()), "u[2] u[0]");
}

TEST(WaitingTest, AllAreToldWhenTheLastClaimOrEntryGoes) {
  for (const char* last : {"queue_acknowledge { queue &q claim: $0 }",
                           "queue_return { queue &q claim: $0 };"
                           "resident queue_discard { queue &q after u[0] }"}) {
    NamedQueue q;
    q.Insert("7");
    const uint64_t claim = Claim(q.keeper, 1);
    Call stream(q.keeper, "Stream");
    for (int i = 0; i < 3; ++i) stream.Send(Wait(q.keeper, "until_drained: true up_to u[5]"));
    ASSERT_TRUE(AreWaiting(q, 3));
    q.keeper.Do(last, claim);
    for (int i = 0; i < 3; ++i) EXPECT_TRUE(stream.Reply().results(0).drained());
  }
}

TEST(WaitingTest, TakesNothingOnceItIsStopped) {
  NamedQueue q;
  Peer peer(q.daemon);
  EXPECT_EQ(Show(peer.Execute(Wait(peer, "", "timeout_micros: 5000;"))), "DEADLINE_EXCEEDED@0");
  std::optional<Call> abandoned(std::in_place, peer, "Stream");
  abandoned->Send(Wait(peer));
  ASSERT_TRUE(AreWaiting(q, 1));
  abandoned.reset();
  ASSERT_TRUE(AreWaiting(q, 0));

  // The insert wakes the first, which must pass the entry on.
  Call stream(peer, "Stream");
  stream.Send(Wait(peer, "", "sequence: 1;"));
  stream.Send(Wait(peer));
  ASSERT_TRUE(AreWaiting(q, 2));
  ASSERT_EQ(peer.Ask("Cancel", "lease: $0 sequence: 1", peer.lease()), "OK");
  q.Insert("4");
  EXPECT_EQ((std::set{Show(stream.Reply()), Show(stream.Reply())}),
            (std::set<std::string>{"CANCELLED@0", "u[4] u[0]"}));
}

TEST(WaitingTest, ARetryHoldsUpItsStreamNoMoreThanTheFirstAttempt) {
  NamedQueue q;
  Call first(q.keeper, "Stream");
  Call second(q.keeper, "Stream");
  first.Send(Wait(q.keeper, "", "sequence: 1;"));
  ASSERT_TRUE(AreWaiting(q, 1));
  second.Send(Wait(q.keeper, "", "sequence: 1;"));
  second.Send(q.keeper.Program("discard queue_insert { queue &q keys u[3,4] }"));
  EXPECT_EQ((std::set{Show(second.Reply()), Show(second.Reply())}),
            (std::set<std::string>{"-", "u[3] u[0]"}));
  EXPECT_EQ(Show(first.Reply()), "u[3] u[0]");
  EXPECT_EQ(q.Counts(), "u[1] u[0]");
}

TEST(WaitingTest, OneTooManyIsRefusedAndTheRestEndWithTheDaemon) {
  std::optional<NamedQueue> q(testing::DaemonOptions{.limits = {.waiting_deletes = 1}});
  Peer peer(q->daemon, kNoLease);
  Call stream(peer, "Stream");
  stream.Send(Wait(peer));
  ASSERT_TRUE(AreWaiting(*q, 1));
  EXPECT_EQ(Show(peer.Execute(Wait(peer))), "OVERLOADED@0");
  EXPECT_THAT(peer.message(), HasSubstr("limit waiting_deletes"));
  q.reset();
  EXPECT_EQ(Show(stream.Reply()), "UNAVAILABLE@0");
}

}  // namespace
}  // namespace hearth::server_test
