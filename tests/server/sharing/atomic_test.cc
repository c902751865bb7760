// Atomic programs: nothing comes in between, they never deadlock, and once begun they finish.
#include <algorithm>
#include <future>
#include <numeric>
#include <random>

#include "absl/strings/str_cat.h"
#include "tests/server/activity.h"
#include "tests/server/endless_build.h"
#include "tests/server/sharing/faulty_backend.h"

namespace hearth::server_test {
namespace {

// Runs `client(peer, random)` on several threads, each with its own connection and seed.
template <typename Client>
void RunClients(const TestDaemon& daemon, int count, Client client) {
  std::vector<std::future<void>> clients;
  clients.reserve(count);
  for (int seed = 1; seed <= count; ++seed) {
    clients.push_back(std::async(std::launch::async, [&, seed] {
      Peer peer(daemon);
      std::mt19937 random(seed);
      client(peer, random);
    }));
  }
  for (std::future<void>& ended : clients) ended.get();
}

// Each takes its queues in an order of its own, by name or by handle.
TEST(AtomicTest, EntriesThatMoveBetweenQueuesAreNeverSeenOnTheWay) {
  const TestDaemon daemon;
  Peer keeper(daemon);
  for (int i = 0; i < 4; ++i) {
    keeper.Do(
        "queue_create {}; queue_insert { queue @0 keys u[1,2,3,4,5] };"
        "bind { name: 'q$0' structure @0 }",
        i);
  }
  RunClients(daemon, 4, [](Peer& peer, std::mt19937& random) {
    for (int round = 0; round < 100; ++round) {
      std::vector<std::string> queues{"&q0", "&q1", "&q2", "&q3"};
      std::ranges::shuffle(queues, random);
      std::string& by_handle = queues[random() % 4];
      by_handle = absl::StrCat("#", peer.One("open { name: '$0' }", by_handle.substr(1)));
      peer.Do(
          "atomic: true; queue_delete_min { queue $0 count: 2 };"
          "queue_insert { queue $1 keys @0 }",
          queues[0], queues[1]);
      const std::vector<uint64_t> sizes = peer.Do(
          "atomic: true; queue_size { queue $0 }; queue_size { queue $1 };"
          "queue_size { queue $2 }; queue_size { queue $3 }",
          queues[0], queues[1], queues[2], queues[3]);
      ASSERT_EQ(std::reduce(sizes.begin(), sizes.end()), 20);
    }
  });
}

TEST(AtomicTest, APlainProgramNeverSeesItsWorkHalfDone) {
  const TestDaemon daemon;
  Peer keeper(daemon);
  keeper.Do(
      "queue_create {}; bind { name: 'q' structure @0 };"
      "vector_create { type: ELEMENT_TYPE_U64 length: 1 }; bind { name: 'v' structure @2 }");
  RunClients(daemon, 4, [](Peer& peer, std::mt19937& random) {
    for (int round = 0; round < 150; ++round) {
      if (random() % 2 == 0) {
        peer.Do(
            "atomic: true; discard open { name: 'q' }; drop { name: 'q' };"
            "queue_insert { queue @0 keys u[1] }; vector_write { vector &v values u[1] };"
            "discard array_create {}; vector_write { vector &v values u[0] };"
            "queue_delete_min { queue @0 count: 1 }; bind { name: 'q' structure @0 }");
      } else {
        ASSERT_EQ(peer.Run("queue_size { queue &q }; vector_read { slice { vector &v } }"),
                  "u[0] u[0]; u[0]");
      }
    }
  });
}

TEST(AtomicTest, StopsAtItsFirstFailureUndoesNothingAndLetsGo) {
  const TestDaemon daemon;
  Peer peer(daemon);
  EXPECT_EQ(peer.Try("atomic: true; queue_create {}; bind { name: 'q' structure @0 };"
                     "queue_insert { queue &q keys u[1] }; open { name: 'absent' };"
                     "queue_insert { queue &q keys u[2] }"),
            "NAME_NOT_FOUND@3");
  EXPECT_EQ(Peer(daemon).One("queue_size { queue &q }"), 1);
}

TEST(AtomicTest, RefusesAWaitAndAStructureThatItCouldNotLockBeforehand) {
  const TestDaemon daemon;
  Peer peer(daemon);
  const uint64_t queue = peer.One("queue_create {}");
  EXPECT_EQ(peer.Run("atomic: true; queue_delete_min { queue #$0 count: 1 wait_micros: 1 }", queue),
            "INVALID_ARGUMENT@0");
  constexpr char kThroughAVector[] =
      "atomic: $0; vector_create { type: ELEMENT_TYPE_U64 length: 1 };"
      "vector_write { vector @0 values u[$1] }; vector_read { slice { vector @0 } };"
      "queue_size { queue @2 }";
  EXPECT_EQ(peer.Try(kThroughAVector, false, queue), "OK");
  EXPECT_EQ(peer.Try(kThroughAVector, true, queue), "INVALID_ARGUMENT@3");
}

TEST(AtomicTest, UntilItHasAllItsStructuresItCanBeStoppedAndHasDoneNothing) {
  const TestDaemon daemon;
  Peer peer(daemon);
  MakeDeepManager(peer);
  peer.Do("queue_create {}; bind { name: 'q' structure @0 }");
  Call build(peer, "Execute");
  StartEndless(daemon, build, peer.Program("bdd_build { manager &m }"));
  constexpr char kBoth[] =
      "atomic: true $0; queue_insert { queue &q keys u[1] }; bdd_collect { manager &m }";
  EXPECT_EQ(peer.Run(kBoth, "timeout_micros: 20000"), "DEADLINE_EXCEEDED@0");
  Call blocked(peer, "Stream");
  blocked.Send(peer.Program(kBoth, ""));
  EXPECT_EQ(peer.Ask("Cancel", "job: $0", AwaitJob(peer, "queue_insert").id()), "OK");
  EXPECT_EQ(Show(blocked.Reply()), "CANCELLED@0");
  EXPECT_EQ(peer.One("queue_size { queue &q }"), 0);
}

TEST(AtomicTest, OnceBegunNothingCancelsIt) {
  Faults faults;
  const TestDaemon daemon(WithFaults(faults));
  Peer keeper(daemon);
  Peer peer(daemon);
  keeper.Do(
      "queue_create {}; bind { name: 'q' structure @0 };"
      "queue_create {}; bind { name: 'r' structure @2 }");
  faults.Stall();
  std::optional<Call> call(std::in_place, peer, "Stream");
  call->Send(
      peer.Program("atomic: true sequence: 1; queue_insert { queue &q keys u[1] };"
                   "queue_insert { queue &r keys u[1] }; queue_insert { queue &q keys u[2] };"
                   "bind { name: 'done' structure &q }"));
  ASSERT_TRUE(Eventually([&] { return faults.holds_a_launch(); }));
  const v1::Job job = AwaitJob(keeper, "queue_insert");
  EXPECT_TRUE(job.atomic());
  EXPECT_EQ(keeper.Ask("Cancel", "job: $0", job.id()), "INVALID_ARGUMENT");
  EXPECT_THAT(keeper.message(), HasSubstr("is atomic and has begun"));
  EXPECT_EQ(peer.Ask("Cancel", "lease: $0 sequence: 1", peer.lease()), "OK");
  call.reset();
  EXPECT_EQ(peer.Ask("CloseLease", "lease: $0", peer.lease()), "OK");
  faults.Resume();
  EXPECT_EQ(keeper.Run("queue_size { queue &done }; queue_size { queue &r }"),
            "u[2] u[0]; u[1] u[0]");
}

TEST(AtomicTest, ItsDiscardedHandlesDoNotKeepItWaitingForTheJobBehindIt) {
  Faults faults;
  const TestDaemon daemon(WithFaults(faults));
  Peer peer(daemon);
  const uint64_t manager = MakeDeepManager(peer);
  faults.Stall();
  Call first(peer, "Stream");
  first.Send(peer.Program("atomic: true; discard bdd_variables { manager &m variables u[0] }"));
  ASSERT_TRUE(Eventually([&] { return faults.holds_a_launch(); }));
  Call build(peer, "Stream");
  build.Send(Endless(peer.Program("bdd_build { manager #$0 }", manager)));
  const uint64_t job = AwaitJob(peer, "bdd_build").id();
  faults.Resume();
  EXPECT_EQ(Show(first.Reply()), "-");
  EXPECT_EQ(peer.Ask("Cancel", "job: $0", job), "OK");
  EXPECT_EQ(peer.Run("bdd_collect { manager &m }"), "u[0]");
}

}  // namespace
}  // namespace hearth::server_test
