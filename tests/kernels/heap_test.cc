// Queues at their edges: of keys, of counts and of memory.
#include <cmath>

#include "tests/kernels/heap_model.h"

namespace hearth::heap_test {
namespace {

using server_test::kMiB;
using server_test::Peer;
using ::testing::HasSubstr;
using testing::TestDaemon;

constexpr uint64_t kEntryBytes = 16;

double QueueBytes(const TestDaemon& daemon) {
  return daemon.Metric("hearth_memory_bytes{kind=\"queue\"}");
}

TEST(HeapEdgeTest, NegativeZeroIsLessThanZeroWhateverItsPayload) {
  const TestDaemon daemon;
  Peer peer(daemon);
  for (const char* type : {"F32", "F64"}) {
    EXPECT_EQ(peer.Run("discard queue_create { key_type: ELEMENT_TYPE_$0 };"
                       "queue_insert { queue @0 keys d[0.0,-0.0] payloads u[1,2] };"
                       "queue_delete_min { queue @0 count: 2 up_to d[-0.0] }",
                       type),
              "-; u[2]; d[-0] u[2]");
  }
}

TEST(HeapEdgeTest, ANanRefusesTheWholeBatchAndNamesItsFirstRow) {
  const TestDaemon daemon({.tiny = true});
  Peer peer(daemon);
  for (const Form form : {Form{v1::ELEMENT_TYPE_F32}, Form{v1::ELEMENT_TYPE_F64, true, 5}}) {
    CheckedQueue queue(peer, form);
    RowSource source(form, 1);
    queue.Insert(source.Draw(50));
    for (const Key nan : {NAN, -NAN}) {
      Rows rows = source.Draw(700);
      rows[613].key = rows[699].key = nan;
      EXPECT_EQ(queue.TryInsert(rows), "INVALID_ARGUMENT@0");
      EXPECT_THAT(peer.message(), HasSubstr("613"));
      EXPECT_EQ(queue.TryInsert({rows[613]}), "INVALID_ARGUMENT@0");
    }
    queue.DeleteMin(kEverything);
  }
}

TEST(HeapEdgeTest, TheNanNextToInfinityIsRefused) {
  const TestDaemon daemon;
  Peer peer(daemon);
  for (const auto& [type, bytes] :
       {std::pair("F32", R"(\1\0\200\177)"), std::pair("F64", R"(\1\0\0\0\0\0\360\177)")}) {
    EXPECT_EQ(peer.Try("queue_create { key_type: ELEMENT_TYPE_$0 }; queue_insert { queue @0"
                       " keys { packed{ type: ELEMENT_TYPE_$0 data: '$1' } } }",
                       type, bytes),
              "INVALID_ARGUMENT@1");
    EXPECT_THAT(peer.message(), HasSubstr("NaN"));
  }
}

TEST(HeapEdgeTest, ZeroChangesNothingAndAnExcessGivesWhatThereIs) {
  const TestDaemon daemon({.tiny = true});
  Peer peer(daemon);
  for (const Form form : {Form{v1::ELEMENT_TYPE_I64}, Form{v1::ELEMENT_TYPE_U32, true, 256}}) {
    CheckedQueue queue(peer, form);
    RowSource source(form, 2);
    for (const uint64_t size : {0, 1, 4, 5, 100}) {
      queue.Discard(0);
      queue.Merge(queue);
      queue.Insert(source.Draw(size));
      queue.Insert({});
      queue.Peek(0);
      queue.DeleteMin(0);
      queue.Claim(0);
      queue.Peek(size + 1);
      queue.Peek(kEverything);
      queue.CheckSize();
      queue.DeleteMin(kEverything);
      queue.CheckSize();
    }
  }
}

TEST(HeapEdgeTest, OneKeyOrOnePayloadCanStandForEveryRow) {
  const TestDaemon daemon({.tiny = true});
  EXPECT_EQ(Peer(daemon).Run("discard queue_create { key_type: ELEMENT_TYPE_I32 };"
                             "queue_insert { queue @0 keys s[5]* payloads u[9,8,7,6,5] };"
                             "queue_insert { queue @0 keys s[-3,-3,6] };"
                             "queue_delete_min { queue @0 count: 99 }"),
            "-; u[5]; u[8]; s[-3,-3,5,5,5,5,5,6] u[0,0,5,6,7,8,9,0]");
}

TEST(HeapEdgeTest, OneProgramMovesTheLeastEntriesToAnotherQueue) {
  const TestDaemon daemon({.tiny = true});
  EXPECT_EQ(
      Peer(daemon).Run("discard queue_create {}; discard queue_create {};"
                       "queue_insert { queue @0 keys u[6,5,4,3,2,1] payloads u[1,2,3,4,5,6] };"
                       "discard queue_delete_min { queue @0 count: 4 };"
                       "queue_insert { queue @1 keys @3 payloads @3.1 };"
                       "queue_peek { queue @1 count: 9 }; queue_peek { queue @0 count: 9 }"),
      "-; -; u[6]; -; u[4]; u[1,2,3,4] u[6,5,4,3]; u[5,6] u[2,1]");
}

TEST(HeapMemoryTest, AFewEntriesTakeAFewHundredBytes) {
  const TestDaemon daemon;
  Peer peer(daemon);
  peer.Do("queue_create {}; queue_insert { queue @0 keys u[3,1,2] }");
  EXPECT_GT(QueueBytes(daemon), 0);
  EXPECT_LT(QueueBytes(daemon), 1000);
}

TEST(HeapMemoryTest, ALargeQueueTakesLittleMoreThanItsEntriesAndGivesItBack) {
  constexpr uint64_t kEntries = 4 << 20;
  const TestDaemon daemon;
  Peer peer(daemon);
  const uint64_t queue = peer.One(
      "queue_create {}; discard vector_create { type: ELEMENT_TYPE_U64 length: $0 };"
      "queue_insert { queue @0 keys { vector { vector @1 } } }",
      kEntries);
  const double full = QueueBytes(daemon);
  EXPECT_LT(full, 1.3 * kEntries * kEntryBytes);
  peer.Do("discard queue_delete_min { queue #$0 count: $1 }", queue, kEntries);
  // Memory goes back in pieces of a few mebibytes.
  EXPECT_LT(QueueBytes(daemon), full / 4);
  EXPECT_EQ(
      peer.Run("queue_insert { queue #$0 keys u[2,1] }; queue_peek { queue #$0 count: 9 }", queue),
      "u[2]; u[1,2] u[0,0]");
}

TEST(HeapMemoryTest, AnInsertThatIsRefusedKeepsNoneOfTheMemoryThatItWasGiven) {
  const TestDaemon daemon({.memory_bytes = 64 * kMiB});
  Peer peer(daemon);
  const uint64_t queue = peer.One("queue_create { payload_bytes: 256 }");
  // The leaves fit, and the payloads do not.
  EXPECT_EQ(peer.Try("vector_create { type: ELEMENT_TYPE_U64 length: 1000000 };"
                     "queue_insert { queue #$0 keys { vector { vector @0 } } }",
                     queue),
            "OUT_OF_MEMORY@1");
  EXPECT_LT(QueueBytes(daemon), 1000);
}

TEST(HeapMemoryTest, AFullDaemonRefusesInsertsWholeAndStillReturnsClaimsAndDrains) {
  constexpr uint64_t kMemory = 16 * kMiB;
  constexpr uint64_t kBatch = 1024;
  const TestDaemon daemon({.memory_bytes = kMemory});
  Peer peer(daemon);
  CheckedQueue queue(peer);
  RowSource source({}, 3);
  queue.Insert(source.Draw(20 * kBatch));
  queue.Claim(kBatch);
  queue.Claim(10 * kBatch);
  for (const uint64_t count : {16 * kBatch, kBatch}) {
    std::string verdict = "OK";
    while (verdict == "OK") {
      ASSERT_LE(queue.size() * kEntryBytes, kMemory);
      verdict = queue.TryInsert(source.Draw(count, Keys::kRising));
    }
    ASSERT_EQ(verdict, "OUT_OF_MEMORY@0");
  }
  ASSERT_GT(queue.size() * kEntryBytes, kMemory / 8);
  for (uint64_t bytes = kMiB; bytes >= 256;) {
    if (peer.Try("vector_create { type: ELEMENT_TYPE_U8 length: $0 }", bytes) != "OK") bytes /= 2;
  }

  for (const uint64_t claim : queue.claims()) queue.Return(claim);
  queue.Peek(2 * kBatch);
  while (queue.size() != 0) queue.DeleteMin(2 * kBatch);
  queue.Insert(source.Draw(16 * kBatch));
  queue.DeleteMin(kEverything);
}

}  // namespace
}  // namespace hearth::heap_test
