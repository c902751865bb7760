// What a crash keeps of one program, and what its retry is told.
#include <set>
#include <string>

#include "absl/strings/str_cat.h"
#include "tests/server/durable/durable_daemon.h"

namespace hearth::server_test {
namespace {

constexpr char kMakeRetryQueue[] =
    "queue_create {}; queue_insert { queue @0 keys u[1,2,3,4,5] payloads u[6,7,8,9,10] };"
    "bind { name: 'q' structure @0 }";

TEST(DurableRetryTest, GetsTheLoggedResultsAndRunsNothing) {
  for (const bool snapshot : {false, true}) {
    DurableDaemon durable;
    durable.peer().Do(kMakeRetryQueue);
    const v1::Program program = durable.peer().Program(
        "sequence: 1; queue_delete_min { queue &q count: 2 };"
        "packed queue_delete_min { queue &q count: 1 }; queue_insert { queue &q keys u[9] };"
        "queue_discard { queue &q after u[4] }; bind { name: 'r' structure &q }");
    const std::string first = Show(durable.peer().Succeed(program));
    EXPECT_THAT(first, ::testing::StartsWith("u[1,2] u[6,7]; U64[3] U64[8]; u[3]; u[2]; u["));
    // The second snapshot is by a daemon that never knew the lease.
    for (int restart = 0; restart < 2; ++restart) {
      if (snapshot) durable.AwaitSnapshot();
      durable.Crash();
      EXPECT_EQ(Show(durable.peer().Execute(program)), first);
      EXPECT_EQ(durable.peer().Run("queue_peek { queue &r count: 9 }"), "u[4] u[9]");
    }
  }
}

TEST(DurableRetryTest, LosesItsLeaseAfterTheLastLoggedInstruction) {
  DurableDaemon durable;
  durable.peer().Do(kMakeRetryQueue);
  const uint64_t lease = durable.peer().lease();
  const v1::Program program = durable.peer().Program(
      "sequence: 2; open { name: 'q' }; queue_delete_min { queue @0 count: 1 };"
      "queue_size { queue @0 }");
  durable.peer().Succeed(program);
  durable.Crash();
  EXPECT_EQ(Show(durable.peer().Execute(program)), "-; u[1] u[6]; LEASE_LOST@2");
  for (const int never_sent : {0, 1, 3}) {
    EXPECT_EQ(durable.peer().Run("lease: $0 sequence: $1; queue_delete_min { queue &q count: 1 }",
                                 lease, never_sent),
              "LEASE_LOST");
  }
  EXPECT_EQ(Show(Peer(durable.daemon(), {.spaces = {"other"}}).Execute(program)), "LEASE_LOST");
  EXPECT_EQ(durable.peer().Run("queue_size { queue &q }"), "u[4] u[0]");
}

TEST(DurableRetryTest, OnlyRepliesThatMayNotHaveArrivedAreKept) {
  for (const bool snapshot : {false, true}) {
    DurableDaemon durable;
    durable.peer().Do(kMakeRetryQueue);
    const auto pop = [&](const char* numbers) {
      v1::Program program =
          durable.peer().Program("$0; queue_delete_min { queue &q count: 1 }", numbers);
      durable.peer().Succeed(program);
      return program;
    };
    const v1::Program received = pop("sequence: 1");
    const v1::Program awaited = pop("sequence: 2");
    pop("sequence: 3");
    const v1::Program last = pop("sequence: 4 received_through: 3 awaited: 2");
    if (snapshot) durable.AwaitSnapshot();
    durable.Crash();
    EXPECT_EQ(Show(durable.peer().Execute(received)), "LEASE_LOST");
    EXPECT_EQ(Show(durable.peer().Execute(awaited)), "u[2] u[7]");
    EXPECT_EQ(Show(durable.peer().Execute(last)), "u[4] u[9]");
  }
}

TEST(DurableRetryTest, AResidentResultCountsAsHostMemoryUntilItsReplyIsAcknowledged) {
  DurableDaemon durable;
  durable.peer().Do(kMakeRetryQueue);
  durable.peer().Do(
      "vector_create { type: ELEMENT_TYPE_U64 length: 2000 };"
      "queue_insert { queue &q keys { vector { vector @0 } } }");
  const v1::Program program =
      durable.peer().Program("sequence: 1; resident queue_delete_min { queue &q count: 2001 }");
  durable.peer().Succeed(program);
  const auto host_bytes = [&] { return durable.daemon().Metric("hearth_host_memory_bytes"); };
  EXPECT_GT(host_bytes(), 32'000);
  const DirectoryFiles files = ReadFiles(durable.path());
  durable.peer().Do("sequence: 2 received_through: 1; queue_size { queue &q }");
  EXPECT_TRUE(Eventually([&] { return host_bytes() < 32'000; }));
  durable.SetFiles(files);
  EXPECT_THAT(Show(durable.peer().Execute(program)), ::testing::EndsWith(",0,0,6]"));
}

// What a crash leaves of a program on three structures, wherever it cuts the log.
std::set<std::string> StatesAfterEveryCut(bool atomic) {
  DurableDaemon durable;
  durable.peer().Do(kMakeRetryQueue);
  durable.peer().Do("bdd_create { variable_count: 2 }; bind { name: 'm' structure @0 }");
  const size_t before = ReadFiles(durable.path()).at("log-1").size();
  const v1::Program program = durable.peer().Program(
      "atomic: $0 sequence: 1; queue_delete_min { queue &q count: 2 };"
      "bdd_add_variables { manager &m count: 1 }; bdd_variables { manager &m variables u[2] };"
      "bind { name: 'f' structure &m member @2 }; queue_create {};"
      "bind { name: 'done' structure @4 }; queue_insert { queue &done keys @0 }",
      atomic);
  durable.peer().Succeed(program);
  const std::string log = ReadFiles(durable.path()).at("log-1");
  std::set<std::string> states;
  for (size_t part = 0; part <= 12; ++part) {
    durable.SetFiles({{"log-1", log.substr(0, before + (log.size() - before) * part / 12)}});
    Peer& peer = durable.peer();
    states.insert(absl::StrCat(
        peer.Execute(program).results_size(), " logged, ", peer.List("").names_size(), " names: ",
        peer.Run("queue_size { queue &q }; bdd_order { manager &m }; queue_size { queue &done }")));
  }
  return states;
}

constexpr char kNothingKept[] = "0 logged, 2 names: u[5] u[0]; u[0,1]; NAME_NOT_FOUND@2";
constexpr char kAllKept[] = "7 logged, 4 names: u[3] u[0]; u[0,1,2]; u[2] u[0]";

TEST(DurableRetryTest, ACrashKeepsAllOfAnAtomicProgramOrNone) {
  EXPECT_EQ(StatesAfterEveryCut(true), (std::set<std::string>{kNothingKept, kAllKept}));
}

TEST(DurableRetryTest, ACrashKeepsTheFirstInstructionsOfAnyOther) {
  EXPECT_EQ(
      StatesAfterEveryCut(false),
      (std::set<std::string>{kNothingKept, "1 logged, 2 names: u[3] u[0]; u[0,1]; NAME_NOT_FOUND@2",
                             "2 logged, 2 names: u[3] u[0]; u[0,1,2]; NAME_NOT_FOUND@2",
                             "4 logged, 3 names: u[3] u[0]; u[0,1,2]; NAME_NOT_FOUND@2",
                             "6 logged, 4 names: u[3] u[0]; u[0,1,2]; u[0] u[0]", kAllKept}));
}

TEST(DurableRetryTest, AnImageWhoseNameWasCutOffLeavesNothing) {
  DurableDaemon durable;
  durable.storage.snapshot_after_bytes = UINT64_MAX;
  durable.peer().Do(
      "vector_create { type: ELEMENT_TYPE_U8 length: 2000000 };"
      "vector_write { vector @0 values u[1] }; bind { name: 'v' structure @0 }");
  const std::string log = ReadFiles(durable.path()).at("log-1");
  durable.SetFiles({{"log-1", log.substr(0, log.size() - 1)}});
  EXPECT_EQ(durable.peer().List("").names_size(), 0);
  EXPECT_EQ(durable.daemon().Metric("hearth_memory_bytes{kind=\"vector\"}"), 0);
  durable.peer().Do(kMakeRetryQueue);
  durable.Crash();
  EXPECT_EQ(durable.peer().Run("queue_size { queue &q }"), "u[5] u[0]");
}

TEST(DurableRetryTest, AnAtomicProgramThatFailsKeepsWhatItHadDone) {
  DurableDaemon durable;
  durable.options.limits.record_bytes = 4000;
  durable.peer().Do(kMakeRetryQueue);
  EXPECT_EQ(durable.peer().Try("atomic: true; vector_create { type: ELEMENT_TYPE_U64 length: 500 };"
                               "queue_delete_min { queue &q count: 1 };"
                               "queue_insert { queue &q keys { vector { vector @0 } } }"),
            "LIMIT_EXCEEDED@2");
  EXPECT_THAT(durable.peer().message(), HasSubstr("record_bytes"));
  durable.Crash();
  EXPECT_EQ(durable.peer().Run("queue_size { queue &q }"), "u[4] u[0]");
}

}  // namespace
}  // namespace hearth::server_test
