// Claims on a queue's entries: each entry is acknowledged once, or comes back.
#include <algorithm>
#include <future>
#include <numeric>
#include <random>

#include "tests/server/queue_fixture.h"

namespace hearth::server_test {
namespace {

constexpr char kAcknowledge[] = "queue_acknowledge { queue &q claim: $0 }";
constexpr char kReturn[] = "queue_return { queue &q claim: $0 }";

TEST(ClaimTest, AcknowledgingInsertsTheSuccessorsOnceAndOnlyForItsLeaseAndQueue) {
  NamedQueue q;
  q.Insert("1,2,3");
  Peer worker(q.daemon);
  const uint64_t claim = Claim(worker, 2);
  EXPECT_EQ(q.Counts(), "u[1] u[2]");
  EXPECT_EQ(q.daemon.Metric("hearth_claims "), 1);
  EXPECT_EQ(q.keeper.Run(kAcknowledge, claim), "CLAIM_LOST@0");
  EXPECT_EQ(worker.Try("queue_create {}; queue_return { queue @0 claim: $0 }", claim),
            "CLAIM_LOST@1");
  constexpr char kSucceed[] = "queue_acknowledge { queue &q claim: $0 keys u[9,8] }";
  EXPECT_EQ(worker.Run(kSucceed, claim), "u[3]");
  EXPECT_EQ(worker.Run(kSucceed, claim), "CLAIM_LOST@0");
  EXPECT_EQ(worker.Run(kReturn, claim), "CLAIM_LOST@0");
  EXPECT_EQ(q.Counts(), "u[3] u[0]");
  EXPECT_EQ(q.daemon.Metric("hearth_claims"), 0);
}

TEST(ClaimTest, StandsIfItsAcknowledgementOrAnEarlierInstructionFails) {
  NamedQueue q;
  q.Insert("1,2,3");
  const uint64_t claim = Claim(q.keeper, 2);
  constexpr char kRagged[] = "keys u[1,2] payloads u[1]";
  EXPECT_EQ(q.keeper.Run("queue_acknowledge { queue &q claim: $0 $1 }", claim, kRagged),
            "UNEQUAL_LENGTHS@0");
  EXPECT_EQ(q.keeper.Run("queue_insert { queue &q $1 }; queue_acknowledge { queue &q claim: $0 }",
                         claim, kRagged),
            "UNEQUAL_LENGTHS@0");
  EXPECT_EQ(q.keeper.Run("queue_insert { queue &q $0 };"
                         "queue_delete_min { queue &q count: 1 claim_micros: 1 }",
                         kRagged),
            "UNEQUAL_LENGTHS@0");
  EXPECT_EQ(q.Counts(), "u[1] u[2]");
  EXPECT_EQ(
      q.keeper.Run("queue_return { queue &q claim: $0 }; queue_peek { queue &q count: 9 }", claim),
      "-; u[1,2,3] u[0,0,0]");
}

TEST(ClaimTest, OneThatHasTimedOutIsBackBeforeTheNextInstruction) {
  NamedQueue q;
  q.Insert("1,2,3");
  const uint64_t claim = Claim(q.keeper, 2, /*micros=*/1);
  EXPECT_EQ(q.keeper.Run("queue_acknowledge { queue &q claim: $0 keys u[7] };"
                         "queue_insert { queue &q keys u[8] }",
                         claim),
            "CLAIM_LOST@0");
  EXPECT_EQ(q.Counts(), "u[3] u[0]");
  EXPECT_EQ(q.daemon.Metric("hearth_claims_expired_total"), 1);
}

TEST(ClaimTest, AllOfALeasesComeBackWhenItIsClosedOrExpires) {
  constexpr int kClaims = 700;  // More than one job puts back.
  NamedQueue q;
  q.keeper.Do(
      "discard vector_create { type: ELEMENT_TYPE_U64 length: $0 };"
      "queue_insert { queue &q keys { vector { vector @0 } } }",
      kClaims + 1);
  Claim(q.keeper, 1);
  Peer worker(q.daemon);
  for (int i = 0; i < kClaims; ++i) Claim(worker, 1);
  ASSERT_EQ(worker.Ask("CloseLease", "lease: $0", worker.lease()), "OK");
  EXPECT_EQ(q.daemon.Metric("hearth_claims "), 1);
  EXPECT_EQ(q.Counts(), "u[700] u[1]");

  Peer brief(q.daemon, {.lease_millis = 500});
  Claim(brief, 5);
  ASSERT_TRUE(Eventually([&] { return q.daemon.Metric("hearth_leases ") == 1; }));
  EXPECT_EQ(q.Counts(), "u[700] u[1]");
}

TEST(ClaimTest, KeepsItsOwnEntriesWhateverBecomesOfTheResult) {
  for (const int count : {1, 3, 5000}) {
    NamedQueue q;
    q.keeper.Do(
        "discard vector_create { type: ELEMENT_TYPE_U64 length: $0 };"
        "queue_insert { queue &q keys u[4]* payloads { vector { vector @0 } } }",
        count);
    const std::string entries = q.keeper.Run("queue_peek { queue &q count: 9999 }");
    for (const std::string delivery : {"discard", "resident"}) {
      const v1::Results taken = q.keeper.Succeed(q.keeper.Program(
          "$0 queue_delete_min { queue &q count: 9999 claim_micros: $1 };"
          "discard queue_create {}; queue_insert { queue @1 keys @0 payloads @0.1 }",
          delivery, kHour));
      EXPECT_EQ(Numbers(taken).back(), count);
      if (delivery == "resident") {
        q.keeper.Do("vector_write { vector #$0 values u[77] }; release { handles u[$0,$1] }",
                    Numbers(taken)[0], Numbers(taken)[1]);
      }
      q.keeper.Do(kReturn, taken.results(0).claim());
      EXPECT_EQ(q.keeper.Run("queue_peek { queue &q count: 9999 }"), entries);
    }
  }
}

TEST(ClaimTest, OutlivesAHandleAndGoesWithItsQueue) {
  NamedQueue q;
  q.Insert("1,2");
  const v1::Results taken = q.keeper.Succeed(q.keeper.Program(
      "discard open { name: 'q' }; queue_delete_min { queue @0 count: 1 claim_micros: $0 }",
      kHour));
  EXPECT_EQ(q.keeper.Run(kAcknowledge, taken.results(1).claim()), "u[1]");
  Claim(q.keeper, 1);
  q.keeper.Do("drop { name: 'q' }");
  EXPECT_EQ(q.keeper.Info().memory_used_bytes(), 0);
  EXPECT_EQ(q.daemon.Metric("hearth_claims "), 0);
  EXPECT_TRUE(Eventually([&] { return q.daemon.Metric("hearth_host_memory_bytes") == 0; }));
  EXPECT_EQ(q.keeper.Ask("CloseLease", "lease: $0", q.keeper.lease()), "OK");
}

TEST(ClaimTest, ARetryGetsTheSameClaim) {
  NamedQueue q;
  q.Insert("1,2,3");
  const v1::Program take = q.keeper.Program(
      "sequence: 1; queue_delete_min { queue &q count: 1 claim_micros: $0 }", kHour);
  const uint64_t claim = q.keeper.Succeed(take).results(0).claim();
  EXPECT_EQ(q.keeper.Succeed(take).results(0).claim(), claim);
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_EQ(
        q.keeper.Run("sequence: 2; queue_acknowledge { queue &q claim: $0 keys u[5] }", claim),
        "u[3]");
  }
  EXPECT_EQ(q.Counts(), "u[3] u[0]");
}

TEST(ClaimTest, OneThatIsRefusedTakesNothing) {
  NamedQueue q({.limits = {.message_bytes = 20'000, .claims = 1}});
  q.keeper.Do(
      "discard vector_create { type: ELEMENT_TYPE_U64 length: 5000 };"
      "queue_insert { queue &q keys { vector { vector @0 } } }");
  constexpr char kTake[] = "queue_delete_min { queue &q count: $0 claim_micros: $1 }";
  EXPECT_EQ(Peer(q.daemon, kNoLease).Run(kTake, 1, kHour), "INVALID_ARGUMENT@0");
  EXPECT_EQ(q.keeper.Run(kTake, 1, 24 * kHour + 1), "INVALID_ARGUMENT@0");
  EXPECT_EQ(q.keeper.Run(kTake, 5000, kHour), "LIMIT_EXCEEDED@0");
  EXPECT_EQ(Claim(q.keeper, 0), 0);
  EXPECT_NE(Claim(q.keeper, 1, 24 * kHour), 0);
  EXPECT_EQ(q.keeper.Run(kTake, 1, kHour), "OVERLOADED@0");
  EXPECT_THAT(q.keeper.message(), HasSubstr("limit claims"));
  EXPECT_EQ(q.Counts(), "u[4999] u[1]");
}

// Takes nodes of a binary tree, and gives their children, until the queue is drained. Its claims
// often time out, and it often changes leases. Returns the nodes that it has acknowledged.
std::vector<uint64_t> WalkTree(const TestDaemon& daemon, uint64_t nodes, uint32_t seed) {
  std::mt19937 random(seed);
  std::optional<Peer> peer(std::in_place, daemon);
  std::vector<uint64_t> done;
  for (;;) {
    const v1::Results taken = peer->Succeed(
        peer->Program("queue_delete_min { queue &q count: $0 claim_micros: $1 wait_micros: $2"
                      " until_drained: true }",
                      1 + random() % 4, random() % 2 == 0 ? kHour : 1 + random() % 1000, kHour));
    if (taken.results(0).drained()) return done;
    const auto& keys = taken.results(0).columns(0).unsigned_list().values();
    v1::Program acknowledge = peer->Program(kAcknowledge, taken.results(0).claim());
    auto& children = *acknowledge.mutable_instructions(0)
                          ->mutable_queue_acknowledge()
                          ->mutable_keys()
                          ->mutable_unsigned_list();
    for (const uint64_t key : keys) {
      for (const uint64_t child : {2 * key, 2 * key + 1}) {
        if (child <= nodes) children.add_values(child);
      }
    }
    // The acknowledgement races with a second one, and now and then with the end of the lease.
    const bool dies = random() % 16 == 0;
    std::optional<Call> racing(std::in_place, *peer, "Execute");
    racing->Send(acknowledge);
    racing->CloseSending();
    if (dies) peer->Ask("CloseLease", "lease: $0", peer->lease());
    for (const v1::Results& reply : {peer->Execute(acknowledge), racing->Reply()}) {
      if (!reply.has_failure()) done.insert(done.end(), keys.begin(), keys.end());
    }
    racing.reset();
    if (dies) peer.emplace(daemon);
  }
}

TEST(ClaimTest, WorkersThatAreLateOrDieVisitEachNodeOnce) {
  constexpr uint64_t kNodes = 600;
  for (const bool tiny : {false, true}) {
    NamedQueue q({.tiny = tiny});
    q.Insert("1");
    std::vector<std::future<std::vector<uint64_t>>> workers(4);
    uint32_t seed = 0;
    for (auto& worker : workers) {
      worker = std::async(std::launch::async, WalkTree, std::cref(q.daemon), kNodes, ++seed);
    }
    std::vector<uint64_t> visited;
    for (auto& worker : workers) std::ranges::copy(worker.get(), std::back_inserter(visited));
    std::ranges::sort(visited);
    std::vector<uint64_t> all(kNodes);
    std::iota(all.begin(), all.end(), 1);
    EXPECT_EQ(visited, all);
    EXPECT_EQ(q.Counts(), "u[0] u[0]");
  }
}

}  // namespace
}  // namespace hearth::server_test
