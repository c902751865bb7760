// A table fits, after a restart, in the memory that it did before.
#include <cstdint>
#include <string>

#include "tests/server/durable/durable_daemon.h"

namespace hearth::server_test {
namespace {

class TableMemoryTest : public ::testing::Test {
 protected:
  TableMemoryTest() { durable_.storage.snapshot_after_bytes = 1024 * kMiB; }

  void Create(const std::string& fields) {
    durable_.peer().Do("table_create { $0 }; bind { name: 't' structure @0 }", fields);
  }
  std::string TryInsert(uint64_t first, uint64_t count) {
    return durable_.peer().Try(
        "discard vector_iota { start u[$0] length u[$1] };"
        "discard table_insert { table &t keys @0 values @0 }",
        first, count);
  }
  void Insert(uint64_t first, uint64_t count) { ASSERT_EQ(TryInsert(first, count), "OK"); }
  // Naming a table anew writes its image.
  void WriteImage() {
    durable_.peer().Do("open { name: 't' }; drop { name: 't' }; bind { name: 't' structure @0 }");
  }
  double Bytes() { return durable_.daemon().Metric(R"(hearth_memory_bytes{kind="table"})"); }

  // A table also keeps a little scratch, whose size depends on its last batches.
  void ExpectToRestartAlike(const std::string& size) {
    const double before = Bytes();
    ASSERT_GT(before, 0);
    durable_.Stop();
    ASSERT_EQ(durable_.TryStart(), absl::OkStatus());
    EXPECT_NEAR(Bytes(), before, kMiB / 4.0);
    EXPECT_EQ(durable_.peer().Run("table_size { table &t }"), size);
  }

  DurableDaemon durable_;
};

TEST_F(TableMemoryTest, AKeyAfterAnImageGrowsNothing) {
  Create("");
  for (uint64_t batch = 0; batch < 7; ++batch) Insert(batch << 15, 1 << 15);
  WriteImage();
  Insert(7 << 15, 1);
  ExpectToRestartAlike("u[229377] u[229377]");
}

TEST_F(TableMemoryTest, KeysThatComeTwiceGrowNothing) {
  Create("capacity: 200000");
  for (uint64_t batch = 0; batch < 40; ++batch) Insert(batch / 2 * 10'000, 10'000);
  ExpectToRestartAlike("u[200000] u[200000]");
}

TEST_F(TableMemoryTest, BatchesThatAreReplayedInPartsGrowAndShrinkItAsTheyDid) {
  Create("");
  Insert(0, 600'000);
  ExpectToRestartAlike("u[600000] u[600000]");
  durable_.peer().Do(
      "discard vector_iota { length u[599000] }; discard table_erase { table &t keys @0 }");
  ExpectToRestartAlike("u[1000] u[1000]");
}

TEST_F(TableMemoryTest, ItGrowsByLessWhenItCannotDouble) {
  durable_.options.memory_bytes = 56 * kMiB;
  Create("capacity: 500000");
  for (uint64_t batch = 0; batch < 11; ++batch) Insert(batch * 50'000, 50'000);
  durable_.options.memory_bytes = 256 * kMiB;
  ExpectToRestartAlike("u[550000] u[550000]");
}

TEST_F(TableMemoryTest, AnImageWhoseRoomDoesNotFitGetsRoomForItsKeys) {
  Create("");
  Insert(0, 1'000'000);
  durable_.peer().Do(
      "discard vector_iota { length u[800000] }; discard table_erase { table &t keys @0 }");
  durable_.storage.snapshot_after_bytes = DurableDaemon::kSnapshotAfterBytes;
  durable_.Stop();
  durable_.daemon();
  ASSERT_TRUE(Eventually([&] {
    durable_.LengthenLog();
    return durable_.daemon().Metric("hearth_snapshots_total") > 0;
  }));
  durable_.Stop();
  durable_.options.memory_bytes = 24 * kMiB;
  EXPECT_EQ(durable_.peer().Run("table_size { table &t }"), "u[200000] u[200000]");
}

TEST_F(TableMemoryTest, LongListsLeaveNoGapsFromTheLogOrFromAnImage) {
  Create("kind: TABLE_KIND_MULTIMAP");
  durable_.peer().Do(
      "discard vector_iota { length u[1572864] };"
      "discard vector_compute { formula: FORMULA_REMAINDER a @0 b u[3]* };"
      "discard table_insert { table &t keys @1 values @0 }");
  ExpectToRestartAlike("u[3] u[1572864]");
  WriteImage();
  ExpectToRestartAlike("u[3] u[1572864]");
  const auto found = durable_.peer().Do(
      "discard table_find { table &t keys u[1] };"
      "discard vector_iota { length u[524288] start u[1] step u[3] };"
      "discard vector_compute { formula: FORMULA_EQUAL a @0 b @1 }; vector_reduce { values @2 }");
  EXPECT_EQ(found.at(0), 524288);
}

}  // namespace
}  // namespace hearth::server_test
