// What happens at each limit, and just inside the large ones.
#include <algorithm>
#include <numeric>

#include "tests/server/peer.h"

namespace hearth::server_test {
namespace {

// The keys from `first` on, as a packed column holds them.
std::string Ascending(uint64_t first, uint64_t count) {
  std::string bytes(count * sizeof(uint64_t), 0);
  auto* keys = reinterpret_cast<uint64_t*>(bytes.data());
  std::iota(keys, keys + count, first);
  return bytes;
}

v1::Program WriteAscending(const Peer& peer, uint64_t vector, uint64_t offset, uint64_t count) {
  v1::Program program =
      peer.Program("vector_write { vector #$0 offset u[$1] values U64[] }", vector, offset);
  v1::VectorWrite& write = *program.mutable_instructions(0)->mutable_vector_write();
  write.mutable_values()->mutable_packed()->set_data(Ascending(offset, count));
  return program;
}

bool ReadsAscending(Peer& peer, uint64_t vector, uint64_t offset, uint64_t count) {
  const v1::Results results = peer.Succeed(peer.Program(
      "packed vector_read { slice { vector #$0 offset: $1 length: $2 } }", vector, offset, count));
  return results.results(0).columns(0).packed().data() == Ascending(offset, count);
}

uint64_t MakeVector(Peer& peer, uint64_t length) {
  return peer.One("vector_create { type: ELEMENT_TYPE_U64 length: $0 }", length);
}

TEST(LimitTest, AnOversizeRequestIsRefusedWithTheLimit) {
  const TestDaemon daemon({.limits = {.message_bytes = 100'000}});
  Peer peer(daemon);
  v1::Program program = WriteAscending(peer, MakeVector(peer, 20'000), 0, 20'000);
  program.set_tag(9);
  Call stream(peer, "Stream");
  stream.Send(program);
  const v1::Results results = stream.Reply();
  EXPECT_EQ(Show(results), "LIMIT_EXCEEDED");
  EXPECT_EQ(results.tag(), 9);
  EXPECT_THAT(results.failure().message(), HasSubstr("100000 (message_bytes)"));
  stream.Send(peer.Program("queue_create {}"));
  EXPECT_EQ(Verdict(stream.Reply()), "OK");
  // Far past the limit, gRPC itself refuses.
  EXPECT_TRUE(absl::IsResourceExhausted(peer.Unary("Execute", std::string(33 * kMiB, 0)).status()));
}

TEST(LimitTest, ADeleteMinTooLargeForItsReplyTakesNothing) {
  const TestDaemon daemon({.limits = {.message_bytes = 100'000}});
  Peer peer(daemon);
  const uint64_t queue =
      peer.One("queue_create {}; queue_insert { queue @0 keys { vector { vector #$0 } } }",
               MakeVector(peer, 12'000));
  // In the first two cases the keys alone would fit.
  for (const auto& [delivery, count] : {std::pair("packed", uint64_t{7000}),
                                        std::pair("", uint64_t{6000}), std::pair("", UINT64_MAX)}) {
    EXPECT_EQ(peer.Run("queue_size { queue #$0 }; $1 queue_delete_min { queue #$0 count: $2 }",
                       queue, delivery, count),
              "u[12000] u[0]; LIMIT_EXCEEDED@1");
    EXPECT_THAT(peer.message(), HasSubstr("message_bytes"));
  }
  constexpr char kTakeTwice[] =
      "packed queue_delete_min { queue #$0 count: $1 }; packed queue_delete_min { queue #$0 count: "
      "$1 }";
  EXPECT_EQ(peer.Try(kTakeTwice, queue, 6000), "LIMIT_EXCEEDED@1");
  EXPECT_EQ(peer.Run("queue_size { queue #$0 }", queue), "u[6000] u[0]");
  // A count far above the size costs only what there is.
  EXPECT_EQ(peer.Try(kTakeTwice, queue, UINT64_MAX), "OK");
}

TEST(LimitTest, AGenerousCountTakesNoMemoryFromLaterInstructions) {
  const TestDaemon daemon({.memory_bytes = 16 * kMiB});
  Peer peer(daemon);
  std::string text = "discard queue_create {};";
  for (int i = 0; i < 300; ++i) {
    text += "queue_insert { queue @0 keys u[1] }; queue_delete_min { queue @0 count: 100000 };";
  }
  text += "vector_create { type: ELEMENT_TYPE_U8 length: $0 }";
  EXPECT_EQ(peer.Try(text, 8 * kMiB), "OK") << peer.message();
}

TEST(LimitTest, DiscardedResultsCountAgainstTheHostBudget) {
  const TestDaemon daemon({.limits = {.host_bytes = 4 * kMiB}});
  Peer peer(daemon);
  const uint64_t queue =
      peer.One("queue_create {}; queue_insert { queue @0 keys { vector { vector #$0 } } }",
               MakeVector(peer, 1000));
  std::string text;
  for (int i = 0; i < 1000; ++i) text += "discard queue_peek { queue #$0 count: $1 };";
  EXPECT_THAT(peer.Try(text, queue, 1000), HasSubstr("OVERLOADED@"));
  EXPECT_TRUE(Eventually([&] { return daemon.Metric("hearth_host_memory_bytes") == 0; }));
  EXPECT_EQ(peer.Try(text, queue, 10), "OK");
}

TEST(LimitTest, AColumnPastTheLimitIsStagedAppliedOnceAndFetchedInPages) {
  constexpr uint64_t kPage = 10'000;
  constexpr uint64_t kRows = 7 * kPage;
  const TestDaemon daemon({.limits = {.message_bytes = 100'000}});
  Peer peer(daemon);
  const uint64_t staged = MakeVector(peer, kRows);
  for (uint64_t at = 0; at < kRows; at += kPage)
    peer.Succeed(WriteAscending(peer, staged, at, kPage));
  const uint64_t keys = peer.One(
      "discard queue_create {}; discard queue_insert { queue @0 keys { vector { vector #$0 } } };"
      "release { handles u[$0] }; resident queue_delete_min { queue @0 count: $1 }",
      staged, 2 * kRows);
  EXPECT_EQ(peer.Run("packed vector_read { slice { vector #$0 } }", keys), "LIMIT_EXCEEDED@0");
  for (uint64_t at = 0; at < kRows; at += kPage) EXPECT_TRUE(ReadsAscending(peer, keys, at, kPage));
  EXPECT_EQ(peer.Run("vector_read { slice { vector #$0 offset: $1 } }", keys, kRows), "u[]");
}

TEST(LimitTest, EachCountIsAllowedUpToItsLimitAndRefusedByNamePastIt) {
  const TestDaemon daemon(
      {.limits = {.instructions = 4, .bdd_build_items = 3, .structure_handles = 2, .names = 1}});
  Peer peer(daemon, kNoLease);
  const char* const cases[][4] = {
      {"instructions", "queue_create {}; queue_size { queue @0 }; queue_size { queue @0 }; $0",
       "queue_create {}", "queue_create {}; queue_size { queue @0 }"},
      {"bdd_variables", "bdd_create { variable_count: $0 }", "65535", "65536"},
      {"bdd_build_items", "bdd_create {}; bdd_build { manager @0 circuit { outputs: $0 } }",
       "[0,0,1]", "[0,0,1,1]"},
      {"structure_handles", "queue_create {}; resident $0", "queue_insert { queue @0 keys u[1] }",
       "queue_peek { queue @0 }"},
      {"names", "queue_create {}; bind { name: '$0' structure @0 overwrite: true }", "a", "b"},
  };
  for (const auto& [limit, text, within, past] : cases) {
    EXPECT_EQ(peer.Try(text, within), "OK") << limit;
    EXPECT_THAT(peer.Try(text, past), HasSubstr("LIMIT_EXCEEDED")) << limit;
    EXPECT_THAT(peer.message(), HasSubstr(absl::StrCat("(limit ", limit, ")")));
    EXPECT_EQ(peer.Try(text, within), "OK") << limit;
  }
}

TEST(LimitTest, ADeleteMinThatCannotHaveItsHandlesTakesNothing) {
  const TestDaemon daemon({.limits = {.structure_handles = 2}});
  Peer peer(daemon);
  const uint64_t queue = peer.One("queue_create {}; queue_insert { queue @0 keys u[1] }");
  EXPECT_EQ(peer.Run("resident queue_delete_min { queue #$0 count: 1 }", queue),
            "LIMIT_EXCEEDED@0");
  EXPECT_EQ(peer.Run("discard queue_create {}; queue_size { queue #$0 }", queue), "-; u[1] u[0]");
}

TEST(LimitTest, LeasesAndCallsAreRefusedUntilOneEnds) {
  const TestDaemon daemon({.limits = {.leases = 1, .calls = 1}});
  Peer peer(daemon);
  std::optional<Call> stream(std::in_place, peer, "Stream");
  stream->Send(peer.Program(""));
  stream->Reply();
  EXPECT_EQ(peer.Ask("Execute", ""), "RESOURCE_EXHAUSTED");
  EXPECT_THAT(peer.message(), HasSubstr("(limit calls)"));
  EXPECT_EQ(peer.Ask("OpenLease", ""), "RESOURCE_EXHAUSTED");
  EXPECT_THAT(peer.message(), HasSubstr("(limit leases)"));

  EXPECT_EQ(peer.Ask("CloseLease", "lease: $0", peer.lease()), "OK");
  EXPECT_EQ(peer.Ask("OpenLease", ""), "OK");
  stream.reset();
  EXPECT_TRUE(Eventually([&] { return peer.Ask("Execute", "") == "OK"; }));
}

TEST(OutOfMemoryTest, FailsOneInstructionAndTheMemoryComesBack) {
  constexpr uint64_t kRows = 50'000;
  const TestDaemon daemon({.memory_bytes = 16 * kMiB});
  Peer peer(daemon);
  for (const uint64_t length : {2 * kMiB + 1, uint64_t{1} << 61, UINT64_MAX}) {
    EXPECT_EQ(peer.Run("vector_create { type: ELEMENT_TYPE_U64 length: $0 }", length),
              "OUT_OF_MEMORY@0");
  }
  const uint64_t zeros = MakeVector(peer, kRows);
  const uint64_t queue = peer.One("queue_create {}");
  uint64_t size = 0;
  std::string verdict;
  while ((verdict = peer.Try("queue_insert { queue #$0 keys { vector { vector #$1 } } }", queue,
                             zeros)) == "OK") {
    ASSERT_LE(size += kRows, kMiB);
  }
  EXPECT_EQ(verdict, "OUT_OF_MEMORY@0");
  EXPECT_THAT(peer.message(), HasSubstr("--memory"));
  EXPECT_LE(peer.Info().memory_used_bytes(), 16 * kMiB);
  EXPECT_EQ(peer.One("queue_size { queue #$0 }", queue), size);

  peer.Do("release { handles u[$0,$1] }", queue, zeros);
  EXPECT_EQ(peer.Info().memory_used_bytes(), 0);
  MakeVector(peer, 2 * kMiB);
}

TEST(OutOfMemoryTest, AFullDaemonRefusesNewStructuresAndStillAnswersAndReleases) {
  const TestDaemon daemon({.memory_bytes = 8 * kMiB});
  Peer peer(daemon);
  const auto made = peer.Do(
      "array_create {}; queue_create {}; queue_insert { queue @1 keys u[4] };"
      "vector_create { type: ELEMENT_TYPE_U8 length: 1 }");
  Peer hog(daemon);
  for (uint64_t bytes = 2 * kMiB; bytes > 0; bytes /= 2) {
    while (hog.Try("vector_create { type: ELEMENT_TYPE_U8 length: $0 }", bytes) == "OK") {
    }
  }
  ASSERT_EQ(peer.Info().memory_used_bytes(), 8 * kMiB);
  for (const char* create : {"queue_create {}", "array_create {}", "bdd_create {}"}) {
    EXPECT_EQ(peer.Run(create), "OUT_OF_MEMORY@0");
  }
  EXPECT_EQ(peer.Run("resident queue_delete_min { queue #$0 count: 2 }", made[2]),
            "OUT_OF_MEMORY@0");
  // A write under a reader needs a copy.
  EXPECT_EQ(
      peer.Run("vector_read { slice { vector #$0 } }; vector_write { vector #$0 values u[1] }",
               made[4]),
      "u[0]; OUT_OF_MEMORY@1");
  EXPECT_EQ(peer.Run("queue_delete_min { queue #$2 count: 2 };"
                     "array_lookup { array #$0 versions u[$1] indices u[1] };"
                     "array_delete { array #$0 versions u[$1] }",
                     made[0], made[1], made[2]),
            "u[4] u[0]; u[0] u[0]; -");
  ASSERT_EQ(hog.Ask("CloseLease", "lease: $0", hog.lease()), "OK");
  EXPECT_EQ(peer.Try("array_create {}"), "OK");
}

TEST(LimitTestLarge, MessagesOf256MiBPassBothWaysAndNoMoreThanTheLimit) {
  constexpr uint64_t kRows = 256 * kMiB / sizeof(uint64_t);
  const TestDaemon daemon;
  Peer peer(daemon);
  const uint64_t vector = MakeVector(peer, kRows + kMiB);
  peer.Succeed(WriteAscending(peer, vector, 0, kRows));
  EXPECT_TRUE(ReadsAscending(peer, vector, 0, kRows));

  const std::string limit = absl::StrCat(peer.Info().limits().at("message_bytes"));
  EXPECT_EQ(peer.Run("packed vector_read { slice { vector #$0 } }", vector), "LIMIT_EXCEEDED@0");
  EXPECT_THAT(peer.message(), HasSubstr(limit));
  EXPECT_EQ(Show(peer.Execute(WriteAscending(peer, vector, 0, kRows + kMiB))), "LIMIT_EXCEEDED");
  EXPECT_THAT(peer.message(), HasSubstr(limit));
}

TEST(LimitTestLarge, OneDaemonHoldsAHundredThousandSmallQueues) {
  constexpr uint64_t kQueues = 100'000;
  const TestDaemon daemon({.memory_bytes = 256 * kMiB});
  Peer peer(daemon);
  const v1::Program model = peer.Program(
      "queue_create {}; discard queue_insert { queue @0 keys u[0,999999] };"
      "queue_delete_min { queue #0 count: 1 }");
  v1::Program make = peer.Program("");
  for (uint32_t i = 0; i < kQueues; ++i) {
    *make.add_instructions() = model.instructions(0);
    v1::QueueInsert& insert =
        *(*make.add_instructions() = model.instructions(1)).mutable_queue_insert();
    insert.mutable_queue()->mutable_result()->set_instruction(2 * i);
    insert.mutable_keys()->mutable_unsigned_list()->set_values(0, i);
  }
  v1::Program pop = peer.Program("");
  std::vector<uint64_t> expected;
  for (const uint64_t queue : Numbers(peer.Succeed(make))) {
    v1::Instruction& instruction = *pop.add_instructions() = model.instructions(2);
    instruction.mutable_queue_delete_min()->mutable_queue()->set_handle(queue);
    expected.insert(expected.end(), {expected.size() / 2, 0});
  }
  ASSERT_EQ(expected.size(), 2 * kQueues);
  EXPECT_EQ(Numbers(peer.Succeed(pop)), expected);
  ASSERT_EQ(peer.Ask("CloseLease", "lease: $0", peer.lease()), "OK");
  EXPECT_EQ(peer.Info().memory_used_bytes(), 0);
}

}  // namespace
}  // namespace hearth::server_test
