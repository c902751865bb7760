// Programs through the request ring, from clients that keep its rules.
#include <algorithm>
#include <cerrno>
#include <ctime>
#include <deque>
#include <numeric>
#include <random>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "server/daemon.h"
#include "tests/client/cli/process.h"
#include "tests/server/same_host/ring_peer.h"

namespace hearth::server_test {
namespace {

using client_test::Must;

std::string RandomQueueInstruction(std::mt19937& random) {
  const auto key = [&] { return random() % 100; };
  switch (random() % 7) {
    case 0:
      return absl::StrCat("queue_delete_min { queue &q count: ", random() % 4, " }");
    case 1:
      return absl::StrCat("packed queue_peek { queue &q count: ", random() % 400, " }");
    case 2:
      return "queue_size { queue &q }";
    case 3:
      return absl::StrCat("queue_discard { queue &q after u[", 80 + key(), "] }");
    case 4:
      return random() % 2 == 0 ? "queue_size { queue &none }"
                               : "queue_insert { queue &q keys u[1,2] payloads u[1] }";
    default:
      return absl::StrCat("queue_insert { queue &q keys u[", key(), ",", key(), "] payloads u[",
                          key(), "]* }");
  }
}

TEST(RingTest, RepliesAreThoseOfGrpc) {
  const TestDaemon daemon(OnUnixSocket({.tiny = true}));
  RingPeer ring(daemon, {.spaces = {"ring"}});
  Peer twin(daemon, {.spaces = {"twin"}});
  ring.Run(kMakeNamedQueue, "q");
  twin.Do(kMakeNamedQueue, "q");
  std::mt19937 random(1);
  for (int round = 0; round < 150; ++round) {
    std::string text =
        absl::StrCat("tag: ", random() % 3, " atomic: ", random() % 8 == 0 ? "true" : "false");
    for (uint32_t count = random() % 4; count > 0; --count) {
      absl::StrAppend(&text, "; ", RandomQueueInstruction(random));
    }
    ASSERT_EQ(absl::StrReplaceAll(ring.Execute(ring.Program(text)).DebugString(),
                                  {{"namespace ring", "namespace twin"}}),
              twin.Execute(twin.Program(text)).DebugString())
        << text;
  }
}

TEST(RingTest, ARetryGetsTheFirstReplyWhicheverWayItComes) {
  const TestDaemon daemon(OnUnixSocket());
  RingPeer peer(daemon);
  peer.Run(kMakeNamedQueue, "q");
  peer.Run("queue_insert { queue &q keys u[1,2] }");
  const std::string take = "sequence: 1; queue_delete_min { queue &q count: 1 }";
  EXPECT_EQ(peer.Run(take), "u[1] u[0]");
  EXPECT_EQ(peer.Run(take), "u[1] u[0]");
  EXPECT_EQ(peer.grpc().Run(take), "u[1] u[0]");
  EXPECT_EQ(peer.Run("queue_size { queue &q }"), "u[1] u[0]");
}

// Each thread keeps several programs in flight: updates of its own array, and inserts for all.
void UpdateAndInsert(const RingPeer& peer, uint64_t thread, uint64_t rounds) {
  const std::vector<uint64_t> made = Numbers(peer.Execute(peer.Program("array_create {}")));
  uint64_t version = made.at(1);
  for (uint64_t round = 0; round < rounds; ++round) {
    const uint64_t value = thread * rounds + round;
    RingCall insert = peer.Start("discard queue_insert { queue &q keys u[$0] }", value);
    version = Numbers(peer.Execute(peer.Program(
                          "array_update { array #$0 versions u[$1] indices u[$2] values u[$3] }",
                          made[0], version, round, value)))
                  .at(0);
    RingCall lookup = peer.Start("array_lookup { array #$0 versions u[$1] indices u[$2] }", made[0],
                                 version, round);
    EXPECT_EQ(Show(Must(AwaitResults(lookup))), absl::StrCat("u[", value, "] u[1]"));
    EXPECT_EQ(Show(Must(AwaitResults(insert))), "-");
  }
}

TEST(RingTest, ManyThreadsShareRingsAndPollers) {
  constexpr uint64_t kThreads = 9;
  constexpr uint64_t kRounds = 60;
  const TestDaemon daemon(
      OnUnixSocket({.adjust = [](server::DaemonOptions& options) { options.pollers = 3; }}));
  std::deque<RingPeer> peers;
  for (int i = 0; i < 3; ++i) peers.emplace_back(daemon);
  peers[0].Run(kMakeNamedQueue, "q");
  {
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (uint64_t thread = 0; thread < kThreads; ++thread) {
      threads.emplace_back(UpdateAndInsert, std::cref(peers[thread % 3]), thread, kRounds);
    }
  }
  std::vector<uint64_t> expected(kThreads * kRounds);
  std::iota(expected.begin(), expected.end(), 0);
  expected.resize(2 * expected.size());  // The payloads.
  EXPECT_EQ(peers[0].grpc().Do("queue_peek { queue &q count: 100000 }"), expected);
}

// More programs than a poller has fibers, so the rest go to threads.
TEST(RingTest, ProgramsOfManyClientsMergeIntoJobs) {
  constexpr int kClients = 10;
  const TestDaemon daemon(OnUnixSocket());
  Peer peer(daemon);
  peer.Do(kMakeNamedQueue, "q");
  std::deque<BareRing> rings;
  const std::string insert =
      peer.Program("queue_insert { queue &q keys u[7] }").SerializeAsString();
  for (int i = 0; i < kClients; ++i) {
    const BareRing& ring = rings.emplace_back(daemon.address(), peer.lease());
    for (uint32_t slot = 0; slot < same_host::kSlots; ++slot) ring.Post(slot, insert);
  }
  for (const BareRing& ring : rings) ring.Wake();
  std::vector<uint64_t> sizes;
  for (const BareRing& ring : rings) {
    for (uint32_t slot = 0; slot < same_host::kSlots; ++slot) {
      sizes.push_back(Numbers(ring.AwaitReply(slot)).at(0));
    }
  }
  std::ranges::sort(sizes);
  std::vector<uint64_t> expected(kClients * same_host::kSlots);
  std::iota(expected.begin(), expected.end(), 1);
  EXPECT_EQ(sizes, expected);
  EXPECT_EQ(daemon.Metric("hearth_merged_requests_sum"), expected.size());
  EXPECT_LT(daemon.Metric("hearth_merged_requests_count"), expected.size() / 2);
}

// They wait for the log on one poller's thread, and so must not keep each other from reaching it.
TEST(RingTest, ProgramsInFlightShareTheLogsSyncs) {
  const client_test::TemporaryFolder folder;
  const testing::DaemonOptions options = OnUnixSocket({.data_directory = folder.path() / "data"});
  {
    const TestDaemon daemon(options);
    Peer peer(daemon);
    peer.Do(kMakeNamedQueue, "q");
    const BareRing ring(daemon.address(), peer.lease());
    const double before = daemon.Metric("hearth_log_syncs_total");
    for (uint32_t slot = 0; slot < same_host::kSlots; ++slot) {
      ring.Post(slot, peer.Program("sequence: $0; queue_insert { queue &q keys u[$0] }", slot + 1)
                          .SerializeAsString());
    }
    ring.Wake();
    for (uint32_t slot = 0; slot < same_host::kSlots; ++slot) {
      ASSERT_EQ(Verdict(ring.AwaitReply(slot)), "OK");
    }
    EXPECT_LT(daemon.Metric("hearth_log_syncs_total") - before, same_host::kSlots);
  }
  const TestDaemon daemon(options);
  EXPECT_EQ(RingPeer(daemon).Run("queue_size { queue &q }"), "u[64] u[0]");
}

TEST(RingTest, RepliesOfEverySizeNearAPiecesEndComeWhole) {
  const TestDaemon daemon(OnUnixSocket());
  RingPeer peer(daemon);
  std::string bytes(kMiB, 0);
  std::ranges::generate(bytes, std::minstd_rand());
  v1::Program create = peer.Program(
      "vector_create { type: ELEMENT_TYPE_U8 length: $0 }; vector_write { vector @0 values U8[0] }",
      kMiB);
  create.mutable_instructions(1)
      ->mutable_vector_write()
      ->mutable_values()
      ->mutable_packed()
      ->set_data(bytes);
  EXPECT_FALSE(peer.channel().Send(create, create.ByteSizeLong()));
  const uint64_t vector = Numbers(peer.grpc().Succeed(create)).at(0);

  std::vector<uint64_t> lengths(40);
  std::iota(lengths.begin(), lengths.end(), same_host::kSlotBytes - lengths.size());
  lengths.push_back(bytes.size());
  for (const uint64_t length : lengths) {
    const v1::Results results =
        peer.Execute(peer.Program("tag: $0; packed vector_read { slice { vector #$1 length: $2 } }",
                                  UINT64_MAX, vector, length));
    ASSERT_TRUE(results.results(0).columns(0).packed().data() == bytes.substr(0, length)) << length;
    ASSERT_EQ(results.tag(), UINT64_MAX);
  }
}

TEST(RingTest, AClientThatNeverReadsHoldsUpOnlyItself) {
  const TestDaemon daemon(OnUnixSocket());
  RingPeer deaf(daemon);
  const uint64_t vector = deaf.grpc().One("vector_create { type: ELEMENT_TYPE_U8 length: 100000 }");
  const v1::Program read = deaf.Program("packed vector_read { slice { vector #$0 } }", vector);
  std::vector<RingCall> calls;
  while (auto call = deaf.channel().Send(read, read.ByteSizeLong())) {
    calls.push_back(*std::move(call));
  }
  EXPECT_EQ(calls.size(), same_host::kSlots);
  ASSERT_TRUE(Eventually([&] { return std::ranges::all_of(calls, &RingCall::ready); }));
  EXPECT_EQ(RingPeer(daemon).Run(kMakeNamedQueue, "q"), "-; -");
  EXPECT_GE(daemon.Metric("hearth_host_memory_bytes"), 100000 * calls.size());

  calls.clear();
  EXPECT_EQ(deaf.Run("queue_size { queue &q }"), "u[0] u[0]");
  deaf.CloseRing();
  EXPECT_TRUE(Eventually([&] { return daemon.Metric("hearth_host_memory_bytes") == 0; }));
}

TEST(RingTest, NoWakeUpIsLostWhateverThePause) {
  const TestDaemon daemon(OnUnixSocket());
  const RingPeer peer(daemon);
  const v1::Program nothing = peer.Program("tag: 1");
  std::minstd_rand random;
  for (int round = 0; round < 600; ++round) {
    const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(random() % 400);
    while (std::chrono::steady_clock::now() < until) {
    }
    ASSERT_EQ(peer.Execute(nothing).tag(), 1);
  }
}

TEST(RingTest, BothEndsSleep) {
  const TestDaemon daemon(OnUnixSocket());
  Peer peer(daemon);
  peer.Do(kMakeNamedQueue, "q");
  const BareRing ring(daemon.address(), peer.lease());
  ring.Post(5, peer.Program(kWaitingDelete, "q").SerializeAsString());
  ring.Wake();
  ASSERT_TRUE(DeletesAreWaiting(daemon, 1));
  EXPECT_TRUE(Eventually([&] { return ring.memory().daemon_sleeps == 1; }));

  same_host::Slot& slot = ring.memory().slots[5];
  slot.client_sleeps = 1;
  std::jthread inserter([&] { peer.Do("queue_insert { queue &q keys u[3] }"); });
  const timespec patience = absl::ToTimespec(kRingPatience);
  const bool timed_out =
      syscall(SYS_futex, &slot.answered, FUTEX_WAIT, 0, &patience) != 0 && errno == ETIMEDOUT;
  EXPECT_FALSE(timed_out);
  EXPECT_EQ(Show(ring.AwaitReply(5)), "u[3] u[0]");
}

// The daemon and the client are both in this process. One thread that spun would use a whole core,
// and a busy machine only lowers the figure.
TEST(RingTest, AnIdleDaemonAndAWaitingClientLeaveTheCoresAlone) {
  const TestDaemon daemon(OnUnixSocket());
  const RingPeer peer(daemon);
  const auto falls_quiet = [] {
    return Eventually([] {
      const std::clock_t before = std::clock();
      std::this_thread::sleep_for(std::chrono::milliseconds(300));
      return std::clock() - before < CLOCKS_PER_SEC / 50;
    });
  };
  peer.Run(kMakeNamedQueue, "q");
  EXPECT_EQ(peer.Run("queue_size { queue &q }"), "u[0] u[0]");
  EXPECT_TRUE(falls_quiet());
  const std::jthread waiter([&] { EXPECT_EQ(peer.Run(kWaitingDelete, "q"), "u[3] u[0]"); });
  EXPECT_TRUE(DeletesAreWaiting(daemon, 1));
  EXPECT_TRUE(falls_quiet());
  peer.Run("queue_insert { queue &q keys u[3] }");
}

TEST(RingTest, WaitingDeletesStandAsideWithinTheLimitOnCalls) {
  // One namespace gets four of them.
  const TestDaemon daemon(OnUnixSocket({.limits = {.calls = 5, .stream_programs = 1}}));
  const RingPeer peer(daemon);
  peer.Run(kMakeNamedQueue, "q");
  std::vector<RingCall> waits;
  for (int count = 1; count <= 3; ++count) {
    waits.push_back(peer.Start(kWaitingDelete, "q"));
    ASSERT_TRUE(DeletesAreWaiting(daemon, count));
  }
  EXPECT_EQ(peer.Run(kWaitingDelete, "q"), "OVERLOADED@0");
  EXPECT_EQ(client_test::ReasonFor(OpenRing(daemon.address(), peer.lease())), "OVERLOADED");
  EXPECT_EQ(peer.Run("atomic: true; queue_insert { queue &q keys u[4,4,4] }"), "u[3]");
  for (RingCall& wait : waits) EXPECT_EQ(Show(Must(AwaitResults(wait))), "u[4] u[0]");
}

TEST(RingTest, AnAbandonedProgramIsCancelledAndItsSlotComesBack) {
  const TestDaemon daemon(OnUnixSocket());
  const RingPeer peer(daemon);
  peer.Run(kMakeNamedQueue, "q");
  std::vector<RingCall> waits;
  while (waits.size() < same_host::kSlots) waits.push_back(peer.Start(kWaitingDelete, "q"));
  ASSERT_TRUE(DeletesAreWaiting(daemon, same_host::kSlots));
  EXPECT_FALSE(waits[0].ready());
  EXPECT_EQ(client_test::ReasonFor(AwaitResults(waits[0], absl::Milliseconds(1))), "UNAVAILABLE");
  waits.clear();
  ASSERT_TRUE(DeletesAreWaiting(daemon, 0));

  const v1::Program insert = peer.Program("queue_insert { queue &q keys u[1] }");
  EXPECT_TRUE(Eventually([&] {
    while (auto call = peer.channel().Send(insert, insert.ByteSizeLong())) {
      waits.push_back(*std::move(call));
    }
    return waits.size() == same_host::kSlots;
  }));
  for (RingCall& call : waits) EXPECT_EQ(Verdict(Must(AwaitResults(call))), "OK");
  EXPECT_EQ(peer.Run("queue_size { queue &q }"), "u[64] u[0]");
}

}  // namespace
}  // namespace hearth::server_test
