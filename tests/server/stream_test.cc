// Programs that overlap: on one stream, and from several clients.
#include <deque>
#include <set>

#include "tests/server/endless_build.h"

namespace hearth::server_test {
namespace {

std::string Tagged(const v1::Results& results) {
  return absl::StrCat(results.tag(), ": ", Show(results));
}

TEST(StreamTest, AnswersAllThatWasSentAndThenEnds) {
  const TestDaemon daemon;
  const Peer peer(daemon);
  Call stream(peer, "Stream");
  stream.Send(peer.Program("tag: 1; open { name: 'missing' }"));
  stream.Send(peer.Program("tag: 2; discard queue_create {}; queue_size { queue @0 }"));
  stream.CloseSending();
  EXPECT_EQ((std::set{Tagged(stream.Reply()), Tagged(stream.Reply())}),
            (std::set<std::string>{"1: NAME_NOT_FOUND@0", "2: -; u[0] u[0]"}));
  EXPECT_TRUE(absl::IsOutOfRange(stream.Receive().status()));
}

TEST(StreamTest, KeepsTheOrderOfProgramsOnOneStructure) {
  constexpr uint64_t kPrograms = 300;
  const TestDaemon daemon;
  Peer peer(daemon);
  const auto made = peer.Do("queue_create {}; queue_create {}; bind { name: 'q' structure @1 }");
  Call stream(peer, "Stream");
  for (uint64_t tag = 0; tag < kPrograms; ++tag) {
    // Some dawdle first, which gives those behind them time to go ahead.
    stream.Send(peer.Program(
        "tag: $0; discard vector_create { type: ELEMENT_TYPE_U8 length: $1 };"
        "queue_insert { queue $2 keys u[1] }",
        tag, tag % 7 == 0 ? 8 * kMiB : 1, tag % 2 == 0 ? absl::StrCat("#", made[0]) : "&q"));
  }
  std::set<uint64_t> tags;
  for (uint64_t i = 0; i < kPrograms; ++i) {
    const v1::Results results = stream.Reply();
    EXPECT_EQ(Show(results), absl::Substitute("-; u[$0]", results.tag() / 2 + 1));
    tags.insert(results.tag());
  }
  EXPECT_EQ(tags.size(), kPrograms);
}

TEST(StreamTest, OnlyProgramsThatShareNoHandleOrNameOvertakeALongOne) {
  const TestDaemon daemon;
  Peer peer(daemon);
  MakeDeepManager(peer);
  const auto made = peer.Do("queue_create {}; queue_create {}; queue_create {}");
  Call stream(peer, "Stream");
  StartEndless(daemon, stream,
               peer.Program("tag: 1 sequence: 1; bdd_build { manager &m };"
                            "queue_size { queue #$0 }; queue_size { queue #$1 }",
                            made[0], made[1]));
  stream.Send(peer.Program("tag: 2; queue_insert { queue #$0 keys u[1] }", made[0]));
  stream.Send(peer.Program("tag: 3; release { handles U64[$0] }", made[1]));
  stream.Send(peer.Program("tag: 4; drop { name: 'm' }"));
  stream.Send(peer.Program("tag: 5; queue_insert { queue #$0 keys u[1] }", made[2]));
  EXPECT_EQ(Tagged(stream.Reply()), "5: u[1]");
  EXPECT_EQ(
      peer.Run("queue_size { queue #$0 }; queue_size { queue #$1 }; discard open { name: 'm' }",
               made[0], made[1]),
      "u[0] u[0]; u[0] u[0]; -");

  ASSERT_EQ(peer.Ask("Cancel", "lease: $0 sequence: 1", peer.lease()), "OK");
  EXPECT_EQ(Tagged(stream.Reply()), "1: CANCELLED@0");
  EXPECT_EQ((std::set{Tagged(stream.Reply()), Tagged(stream.Reply()), Tagged(stream.Reply())}),
            (std::set<std::string>{"2: u[1]", "3: -", "4: -"}));
}

TEST(StreamTest, IsNotReadWhileItRunsItsMostPrograms) {
  const TestDaemon daemon({.limits = {.stream_programs = 2}});
  Peer peer(daemon);
  MakeDeepManager(peer);
  peer.Do("queue_create {}; bind { name: 'q' structure @0 }");
  Call stream(peer, "Stream");
  StartEndless(daemon, stream, peer.Program("sequence: 1; bdd_build { manager &m }"));
  stream.Send(peer.Program("bdd_collect { manager &m }"));
  stream.Send(peer.Program("queue_insert { queue &q keys u[1] }"));
  for (int i = 0; i < 50; ++i) ASSERT_EQ(peer.Run("queue_size { queue &q }"), "u[0] u[0]");
  ASSERT_EQ(peer.Ask("Cancel", "lease: $0 sequence: 1", peer.lease()), "OK");
  EXPECT_EQ((std::set{Show(stream.Reply()), Show(stream.Reply()), Show(stream.Reply())}),
            (std::set<std::string>{"CANCELLED@0", "u[0]", "u[1]"}));
}

TEST(StreamTest, AClientThatDoesNotReadHoldsUpOnlyItself) {
  constexpr int kPrograms = 500;
  const TestDaemon daemon;
  Peer peer(daemon);
  peer.Do(
      "vector_create { type: ELEMENT_TYPE_U8 length: $0 }; bind { name: 'v' structure @0 };"
      "queue_create {}; bind { name: 'q' structure @2 }",
      kMiB);
  const Peer deaf(daemon);
  std::optional<Call> stream(std::in_place, deaf, "Stream");
  for (int i = 0; i < kPrograms; ++i) {
    stream->Send(deaf.Program(
        "packed vector_read { slice { vector &v } }; queue_insert { queue &q keys u[1] }"));
  }
  // The other client uses both structures until the stream has long made no progress.
  constexpr char kCount[] = "queue_size { queue &q }; vector_write { vector &v values u[1] }";
  ASSERT_TRUE(Eventually([&] { return peer.One(kCount) > 0; }));
  uint64_t run = 0;
  for (int still = 0; still < 200; ++still) {
    const uint64_t now = peer.One(kCount);
    if (std::exchange(run, now) != now) still = 0;
  }
  ASSERT_LT(run, kPrograms / 4);
  EXPECT_LT(daemon.Metric("hearth_host_memory_bytes"), 20 * kMiB);

  for (uint64_t i = 0; i <= run; ++i) EXPECT_EQ(Numbers(stream->Reply()), std::vector{i + 1});
  stream.reset();
  EXPECT_TRUE(Eventually([&] { return daemon.Metric("hearth_host_memory_bytes") == 0; }));
}

TEST(SchedulingTest, OtherStructuresGoAheadDuringALongBuild) {
  const TestDaemon daemon;
  Peer builder(daemon);
  MakeDeepManager(builder);
  Call build(builder, "Execute");
  StartEndless(daemon, build, builder.Program("sequence: 1; bdd_build { manager &m }"));

  Peer peer(daemon);
  EXPECT_EQ(peer.Run("discard queue_create {}; queue_insert { queue @0 keys u[2,1] };"
                     "discard bdd_create { variable_count: 2 };"
                     "discard bdd_variables { manager @2 variables u[0,1] };"
                     "bdd_node_count { manager @2 functions @3 };"
                     "discard vector_create { type: ELEMENT_TYPE_U64 length: 100000 };"
                     "queue_insert { queue @0 keys { vector { vector @5 } } }"),
            "-; u[2]; -; -; u[2]; -; u[100002]");
  ASSERT_EQ(builder.Ask("Cancel", "lease: $0 sequence: 1", builder.lease()), "OK");
  EXPECT_EQ(Show(build.Reply()), "CANCELLED@0");
}

TEST(SchedulingTest, SmallRequestsThatWaitAreMergedAndFailSeparately) {
  constexpr int kClients = 6;
  const TestDaemon daemon;
  Peer builder(daemon);
  MakeDeepManager(builder);
  std::deque<Peer> peers;
  std::vector<uint64_t> truths(kClients);
  for (uint64_t& truth : truths) {
    truth = peers.emplace_back(daemon).One("bdd_constants { manager &m values u[1] }");
  }
  const auto merged = [&] {
    return daemon.Metric("hearth_merged_requests_sum") -
           daemon.Metric("hearth_merged_requests_count");
  };
  // Nothing tells for certain that a request is in line, so a round may merge too few.
  ASSERT_TRUE(Eventually([&] {
    const double before = merged();
    std::optional<Call> build(std::in_place, builder, "Execute");
    StartEndless(daemon, *build, builder.Program("bdd_build { manager &m }"));
    std::deque<Call> streams;
    for (int i = 0; i < kClients; ++i) {
      Call& stream = streams.emplace_back(peers[i], "Stream");
      // Every other client gives its neighbour's handle.
      stream.Send(peers[i].Program(
          "discard bdd_not { manager &m f u[$0] }; bdd_equal { manager &m f @0 g u[$1] };"
          "bdd_equal { manager &m f @0 g @0 }",
          truths[i], truths[i - i % 2]));
      stream.Send(peers[i].Program(""));
      EXPECT_EQ(Show(stream.Reply()), "");
    }
    build.reset();
    for (int i = 0; i < kClients; ++i) {
      EXPECT_EQ(Show(streams[i].Reply()), i % 2 == 0 ? "-; u[0]; u[1]" : "-; STALE_HANDLE@1");
    }
    return merged() - before >= kClients - 1;
  }));
}

}  // namespace
}  // namespace hearth::server_test
