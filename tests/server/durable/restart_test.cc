// Named structures are the same after a restart.
#include <future>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/server/durable/durable_daemon.h"
#include "tests/server/durable/namespace_model.h"

namespace hearth::server_test {
namespace {

void RunModelPrograms(NamespaceModel& model, Peer& peer, int count) {
  for (int i = 0; i < count; ++i) {
    const std::string text = model.NextProgram(/*indivisible=*/false);
    SCOPED_TRACE(text);
    // Numbered, so that results are logged too.
    v1::Program program = peer.Program(text);
    program.set_sequence(i + 1);
    program.set_received_through(i);
    model.TakeResults(peer.Succeed(program));
  }
}

TEST(RestartTest, TheLogAloneRestoresRandomPrograms) {
  for (const uint64_t seed : {1, 2}) {
    DurableDaemon durable;

    durable.storage.snapshot_after_bytes = UINT64_MAX;
    NamespaceModel model(seed);
    for (int round = 0; round < 4; ++round) {
      SCOPED_TRACE(absl::StrCat("seed ", seed, ", round ", round));
      RunModelPrograms(model, durable.peer(), 70);
      // What one tuning has written, the other reads.
      durable.options.tiny = round == 0;
      round % 2 == 0 ? durable.Crash() : durable.Stop();
      model.Restart();
      model.Check(durable.peer());
      ASSERT_FALSE(HasFailure());
    }
    EXPECT_THAT(ReadFiles(durable.path()), ::testing::ElementsAre(::testing::Key("log-1")));
  }
}

TEST(RestartTest, SnapshotsTakenWhileRandomProgramsRunRestoreThem) {
  DurableDaemon durable;
  durable.storage.snapshot_after_bytes = 0;
  std::vector<NamespaceModel> models{NamespaceModel(3), NamespaceModel(4), NamespaceModel(5)};
  const auto in_each_namespace = [&](const auto& work) {
    TestDaemon& daemon = durable.daemon();
    std::vector<std::future<void>> clients;
    clients.reserve(models.size());
    for (size_t i = 0; i < models.size(); ++i) {
      clients.push_back(std::async(std::launch::async, [&, i] {
        Peer peer(daemon, {.spaces = {absl::StrCat("space", i)}});
        work(models[i], peer);
      }));
    }
    for (std::future<void>& client : clients) client.get();
  };
  for (int round = 0; round < 4; ++round) {
    SCOPED_TRACE(round);
    in_each_namespace([](NamespaceModel& model, Peer& peer) { RunModelPrograms(model, peer, 50); });
    if (round % 2 == 0) durable.AwaitSnapshot();
    EXPECT_EQ(durable.daemon().Metric("hearth_snapshot_failures_total"), 0);
    durable.Stop();
    durable.options.tiny = round == 1;
    in_each_namespace([](NamespaceModel& model, Peer& peer) {
      model.Restart();
      model.Check(peer);
    });
    ASSERT_FALSE(HasFailure());
  }
}

TEST(RestartTest, SnapshotsBoundTheLog) {
  DurableDaemon durable;
  durable.peer().Do("queue_create {}; bind { name: 'q' structure @0 }");
  for (int i = 0; i < 4; ++i) {
    durable.peer().Do("queue_insert { queue &q keys u[$0] }", i);
    durable.AwaitSnapshot();
  }
  EXPECT_GT(durable.daemon().Metric("hearth_log_bytes_total"),
            4 * DurableDaemon::kSnapshotAfterBytes);
  durable.Stop();
  const DirectoryFiles files = ReadFiles(durable.path());
  EXPECT_EQ(files.size(), 2);
  for (const auto& [name, contents] : files) EXPECT_LT(contents.size(), 1000) << name;
  EXPECT_EQ(durable.peer().Run("queue_peek { queue &q count: 9 }"), "u[0,1,2,3] u[0,0,0,0]");
}

TEST(RestartTest, OnlyWhatHasANameIsLoggedAndRevisionsAreKept) {
  DurableDaemon durable;
  Peer& peer = durable.peer();
  EXPECT_EQ(peer.Info().durability(), "always");
  const uint64_t queue = peer.One("queue_create {}; queue_insert { queue @0 keys u[4,2] }");
  peer.Do(
      "vector_create { type: ELEMENT_TYPE_U8 length: 2 }; vector_write { vector @0 values u[1] }");
  EXPECT_EQ(durable.daemon().Metric("hearth_log_bytes_total"), 0);
  const uint64_t revision = peer.One("bind { name: 'q' structure #$0 }", queue);
  peer.Do("queue_create {}; bind { name: 'gone' structure @0 }");
  const uint64_t gone = peer.One("open { name: 'gone' }; drop { name: 'gone' }");
  const double logged = durable.daemon().Metric("hearth_log_bytes_total");
  peer.Do("queue_insert { queue #$0 keys u[1] }; queue_peek { queue &q count: 1 }", gone);
  EXPECT_EQ(durable.daemon().Metric("hearth_log_bytes_total"), logged);

  durable.Crash();
  durable.storage.store.sync = server::store::SyncPolicy::kEverySecond;
  EXPECT_EQ(durable.peer().Info().durability(), "everysec");
  EXPECT_EQ(durable.peer().List("").names_size(), 1);
  EXPECT_EQ(durable.peer().Run("queue_peek { queue &q count: 9 }"), "u[2,4] u[0,0]");
  EXPECT_EQ(durable.peer().Try("bind { name: 'q' structure &q if_revision: $0 }", revision), "OK");
}

TEST(RestartTest, LargeImagesAndOperandsOnTheDeviceComeBack) {
  constexpr uint64_t kLength = 400'000;
  DurableDaemon durable;
  durable.storage.snapshot_after_bytes = UINT64_MAX;
  durable.peer().Do(
      "vector_create { type: ELEMENT_TYPE_U64 length: $0 };"
      "vector_write { vector @0 values u[5] }; vector_write { vector @0 offset u[$1] values u[7] };"
      "bind { name: 'v' structure @0 }; queue_create { greatest_first: true };"
      "bind { name: 'q' structure @4 };"
      "queue_insert { queue @4 keys { vector { vector @0 offset: 395000 } } };"
      "discard queue_delete_min { queue @4 count: 4000 };"
      "queue_insert { queue @4 keys @7 payloads @7 }",
      kLength, kLength - 1);
  durable.Crash();
  EXPECT_EQ(durable.peer().Run("vector_read { slice { vector &v length: 2 } };"
                               "vector_read { slice { vector &v offset: $0 } };"
                               "queue_size { queue &q }; queue_peek { queue &q count: 2 }",
                               kLength - 2),
            "u[5,0]; u[0,7]; u[5000] u[0]; u[7,0] u[7,0]");
}

TEST(RestartTest, ANamedVersionIsLoggedAsItsDifference) {
  DurableDaemon durable;
  std::string indices = "0";
  for (int index = 1; index < 2000; ++index) absl::StrAppend(&indices, ",", index);
  durable.peer().Do(
      "array_create {}; array_write { array @0 version @0.1 indices u[$0] values u[1]* };"
      "bind { name: 'v0' structure @0 member @1 }",
      indices);
  durable.Stop();
  for (int i = 1; i <= 10; ++i) {
    durable.peer().Do(
        "open { name: 'v$0' }; array_update { array @0 versions @0.1 indices u[$1] values u[9] };"
        "bind { name: 'v$1' structure @0 member @1 }",
        i - 1, i);
  }
  EXPECT_LT(durable.daemon().Metric("hearth_log_bytes_total"), 2000);
  durable.Stop();
  EXPECT_THAT(durable.peer().Run("open { name: 'v10' }; array_size { array @0 versions @0.1 };"
                                 "array_lookup { array @0 versions @0.1* indices u[0,1,10,11] }"),
              ::testing::EndsWith("u[2000]; u[1,9,9,1] u[1,1,1,1]"));
}

TEST(RestartTest, ALoweredQuotaCostsNoDataAndStopsNoSnapshot) {
  DurableDaemon durable;
  durable.peer().Do(
      "vector_create { type: ELEMENT_TYPE_U64 length: 1000000 };"
      "bind { name: 'v' structure @0 }; queue_create {}; bind { name: 'q' structure @2 };"
      "queue_insert { queue @2 keys { vector { vector @0 length: 3000 } } }");
  durable.Stop();
  durable.options.quota.memory_bytes = kMiB;
  EXPECT_EQ(durable.peer().Try("vector_create { type: ELEMENT_TYPE_U8 length: 100000 }"),
            "OUT_OF_MEMORY@0");
  durable.AwaitSnapshot();
  durable.Stop();
  EXPECT_EQ(durable.peer().Run("queue_size { queue &q }"), "u[3000] u[0]");
}

TEST(RestartTest, NamespacesThatCameAndWentDoNotCountAgainstTheLimit) {
  DurableDaemon durable;
  durable.peer().Do("queue_create {}; bind { name: 'q' structure @0 }");
  for (int i = 0; i < 8; ++i) {
    Peer(durable.daemon(), {.spaces = {absl::StrCat("job", i)}})
        .Do("queue_create {}; bind { name: 'q' structure @0 }; queue_insert { queue @0 keys u[1] };"
            "array_create {}; bind { name: 'q' structure @3 member @3.1 overwrite: true };"
            "drop { name: 'q' }");
  }
  durable.Stop();
  durable.options.limits.namespaces = 2;
  ASSERT_EQ(durable.TryStart(), absl::OkStatus());
  EXPECT_EQ(durable.peer().Run("queue_size { queue &q }"), "u[0] u[0]");
}

TEST(RestartTest, AQueueThatFilledTheMemoryFitsInItAgain) {
  constexpr uint64_t kBatch = 20'000;
  DurableDaemon durable;
  durable.options.tiny = false;
  durable.options.memory_bytes = 16 * kMiB;
  durable.storage.snapshot_after_bytes = UINT64_MAX;
  const uint64_t keys = durable.peer().One(
      "vector_create { type: ELEMENT_TYPE_U64 length: $0 }; queue_create {};"
      "bind { name: 'q' structure @1 }",
      kBatch);
  uint64_t size = 0;
  std::string verdict;
  while ((verdict = durable.peer().Try("queue_insert { queue &q keys { vector { vector #$0 } } }",
                                       keys)) == "OK") {
    size += kBatch;
  }
  EXPECT_EQ(verdict, "OUT_OF_MEMORY@0");
  durable.Stop();
  ASSERT_EQ(durable.TryStart(), absl::OkStatus());
  EXPECT_EQ(durable.peer().One("queue_size { queue &q }"), size);
}

TEST(RestartTest, TooLittleMemoryStopsTheStartAndAltersNothing) {
  DurableDaemon durable;
  durable.peer().Do(
      "vector_create { type: ELEMENT_TYPE_U8 length: 40000000 }; bind { name: 'v' structure @0 }");
  durable.Stop();
  const DirectoryFiles files = ReadFiles(durable.path());
  durable.options.memory_bytes = 16 * kMiB;
  EXPECT_THAT(std::string(durable.TryStart().message()), HasSubstr("--memory"));
  EXPECT_EQ(ReadFiles(durable.path()), files);
}

TEST(RestartTest, ADirectoryServesOneDaemonAtATime) {
  DurableDaemon durable;
  durable.peer().Do("queue_create {}; bind { name: 'q' structure @0 }");
  const client_test::Outcome second =
      client_test::Process(testing::BinaryPath("hearthd"),
                           {"--listen", "127.0.0.1:0", "--metrics", "off", "--backend", "cpu",
                            "--data-dir", durable.path()})
          .Wait();
  EXPECT_EQ(second.status, 3);
  EXPECT_THAT(second.err, HasSubstr(durable.path().string() + " is in use"));
  EXPECT_EQ(durable.peer().Run("queue_insert { queue &q keys u[1] }"), "u[1]");
}

TEST(DurableVectorTest, ANamedResultIsKeptThoughItIsPartOfAnother) {
  for (const bool snapshot : {false, true}) {
    DurableDaemon durable;
    const std::vector<uint64_t> made = durable.peer().Do(
        "discard vector_iota { length u[50000] type: ELEMENT_TYPE_F32 };"
        "resident vector_sort { keys @0 descending: true };"
        "resident vector_part { values @1 offset u[3] }");
    durable.peer().Do(
        "bind { name: 'whole' structure #$0 }; bind { name: 'part' structure #$1 };"
        "vector_write { vector &part offset u[1] values d[0.5] }",
        made.at(0), made.at(1));
    if (snapshot) durable.AwaitSnapshot();
    durable.Crash();
    EXPECT_EQ(
        durable.peer().Run("packed vector_read { slice { vector &whole offset: 3 length: 2 } };"
                           "packed vector_read { slice { vector &part length: 2 } };"
                           "vector_length { values { vector { vector &part } } }"),
        "F32[49996,49995]; F32[49996,0.5]; u[49997]");
  }
}

TEST(DurableVectorTest, AProgramNamesItsOwnResult) {
  DurableDaemon durable;
  const v1::Program program = durable.peer().Program(
      "discard vector_sort { keys I32[3,-1,2] }; discard vector_create { values @0 };"
      "bind { name: 'v' structure @1 }; vector_length { values u[5] };"
      "vector_write { vector &v offset @3 values s[7] }");
  EXPECT_EQ(Verdict(durable.peer().Execute(program)), "OK");
  durable.Crash();
  EXPECT_EQ(durable.peer().Run("vector_read { slice { vector &v } }"), "s[-1,7,3]");
}

}  // namespace
}  // namespace hearth::server_test
