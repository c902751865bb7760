#include <array>
#include <cstdint>
#include <random>
#include <string>

#include "tests/kernels/table_model.h"

namespace hearth::server_test {
namespace {

using TableWords = TableModel::Words;

constexpr std::array kTableKinds{v1::TABLE_KIND_MAP, v1::TABLE_KIND_IDS, v1::TABLE_KIND_MULTIMAP};
constexpr std::array kTableTypes{v1::ELEMENT_TYPE_U32, v1::ELEMENT_TYPE_U64, v1::ELEMENT_TYPE_I32,
                                 v1::ELEMENT_TYPE_I64, v1::ELEMENT_TYPE_F32, v1::ELEMENT_TYPE_F64};

uint64_t TableBytes(Peer& peer) { return peer.List("").names(0).memory_bytes(); }

void RunRandomTables(bool tiny, int steps, uint64_t most_rows) {
  const TestDaemon daemon({.tiny = tiny});
  Peer peer(daemon);
  uint64_t seed = 0;
  for (const v1::TableKind kind : kTableKinds) {
    for (size_t type = 0; type < kTableTypes.size(); type += kind == v1::TABLE_KIND_MAP ? 1 : 3) {
      SCOPED_TRACE(++seed);
      std::mt19937_64 random(seed);
      TableModel table(peer, "t", kind, kTableTypes[(type + type / 2) % 6], kTableTypes[type],
                       seed % 3 == 0 ? 50 : 0);
      for (int step = 0; step < steps && !::testing::Test::HasFailure(); ++step) {
        table.RandomStep(peer, random, most_rows);
      }
      table.Check(peer);
    }
  }
}

TEST(HashTableTest, RandomProgramsAgreeWithAModel) { RunRandomTables(false, 60, 6000); }

TEST(HashTableTest, RandomProgramsAgreeWithAModelUnderTinyTuning) {
  RunRandomTables(true, 120, 600);
}

TEST(HashTableTest, BatchesOfEveryTypeAgreeWithAModelRoundEachBoundary) {
  const TestDaemon daemon;
  Peer peer(daemon);
  std::mt19937_64 random(1);
  size_t turn = 0;
  for (const v1::TableKind kind : kTableKinds) {
    for (const uint64_t boundary : {1, 32, 128, 512, 1024, 2048, 4096, 8192}) {
      for (const uint64_t rows : {boundary - 1, boundary, boundary + 1}) {
        SCOPED_TRACE(::testing::Message() << rows << " rows of kind " << kind);
        ++turn;
        TableModel table(peer, "t", kind, kTableTypes[turn % 6], kTableTypes[turn / 6 % 6]);
        TableWords keys(rows);
        for (uint64_t& key : keys) key = random() % (2 * rows);
        table.Insert(peer, keys, table.RandomValues(random, rows),
                     static_cast<v1::Keep>(random() % 4));
        table.Find(peer, Consecutive(0, rows));
        table.Erase(peer, Consecutive(rows / 2, rows));
        table.Check(peer);
      }
    }
  }
}

TEST(HashTableTest, EachKindGivesWhatTheProtocolSays) {
  const TestDaemon daemon;
  Peer peer(daemon);
  EXPECT_EQ(
      peer.Run("discard table_create { value_type: ELEMENT_TYPE_I32 };"
               "table_find { table @0 keys u[0] }; table_erase { table @0 keys u[0] };"
               "table_insert { table @0 keys u[7,0,7] values s[1,2,3] };"
               "table_insert { table @0 keys u[7,8,8] values s[4,5,6] keep: KEEP_FIRST };"
               "table_insert { table @0 keys u[7,0,0,0] values s[3,1,-1,-1] keep: KEEP_LEAST };"
               "table_erase { table @0 keys u[8,9,8] }; table_find { table @0 keys u[7,8] };"
               "table_entries { table @0 }"),
      "-; s[0] u[0]; u[0]; u[0,1,1]; u[0,1,0]; u[0,0,1,0]; u[1,0,0]; s[3,0] u[1,0]; "
      "u[0,7] s[-1,3]");
  EXPECT_EQ(peer.Run("discard table_create { kind: TABLE_KIND_IDS key_type: ELEMENT_TYPE_F64 };"
                     "table_insert { table @0 keys d[0.5,0,0.5,-0.0] };"
                     "table_erase { table @0 keys d[0] }; table_insert { table @0 keys d[0,0.5] }"),
            "-; u[1,1,0,1] u[0,1,0,2]; u[1]; u[1,0] u[3,0]");
  EXPECT_EQ(peer.Run("discard table_create { kind: TABLE_KIND_MULTIMAP };"
                     "table_insert { table @0 keys u[5,3,5] values u[9,8,7] };"
                     "table_find { table @0 keys u[5,4,3] }; table_entries { table @0 };"
                     "table_insert { table @0 keys @3.1 values @3 }; table_size { table @0 }"),
            "-; u[1,1,0]; u[9,7,8] u[2,0,1]; u[3,5,5] u[8,9,7]; u[1,1,1]; u[5] u[6]");
}

TEST(HashTableTest, BadOperandsAreRefusedAndChangeNothing) {
  const TestDaemon daemon;
  Peer peer(daemon);
  const TableModel map(peer, "m", v1::TABLE_KIND_MAP, v1::ELEMENT_TYPE_U32, v1::ELEMENT_TYPE_F32);
  const TableModel ids(peer, "i", v1::TABLE_KIND_IDS);
  for (const auto& [text, verdict, told] : std::initializer_list<std::array<const char*, 3>>{
           {"table_create { key_type: ELEMENT_TYPE_U8 }", "WRONG_TYPE@0", "keys cannot be U8"},
           {"table_create { value_type: ELEMENT_TYPE_U8 }", "WRONG_TYPE@0", "values cannot be U8"},
           {"table_create { kind: TABLE_KIND_IDS value_type: ELEMENT_TYPE_U32 }", "WRONG_TYPE@0",
            "ids are U64"},
           {"table_create { capacity: 1073741825 }", "LIMIT_EXCEEDED@0", "1073741824 keys"},
           {"table_create { capacity: 1073741824 }", "OUT_OF_MEMORY@0", "out of memory"},
           {"table_insert { table &m keys u[1] }", "INVALID_ARGUMENT@0", "column values"},
           {"table_insert { table &m keys u[1,2] values u[1] }", "UNEQUAL_LENGTHS@0", "values"},
           {"table_insert { table &m keys U64[1] values u[1] }", "WRONG_TYPE@0", "column keys"},
           {"table_insert { table &i keys u[1] values u[1] }", "INVALID_ARGUMENT@0", "no values"},
           {"table_insert { table &i keys u[1] keep: KEEP_LAST }", "INVALID_ARGUMENT@0", "a map"},
           {"queue_create {}; table_size { table @0 }", "WRONG_TYPE@1", "not a table"}}) {
    EXPECT_EQ(peer.Try(text), verdict) << text;
    EXPECT_THAT(peer.message(), HasSubstr(told));
  }
  map.Check(peer);
  ids.Check(peer);
  const v1::NameInfo info = peer.List("").names(1);
  EXPECT_EQ(info.kind(), v1::STRUCTURE_KIND_TABLE);
  EXPECT_EQ(info.table_kind(), v1::TABLE_KIND_MAP);
  EXPECT_EQ(info.element_type(), v1::ELEMENT_TYPE_U32);
  EXPECT_EQ(info.value_type(), v1::ELEMENT_TYPE_F32);
}

TEST(HashTableTest, OneKeyMayHaveAllTheRowsOfALargeBatch) {
  constexpr uint64_t kRows = 100'000;
  const TestDaemon daemon;
  Peer peer(daemon);
  const TableWords rising = Consecutive(0, kRows);
  const TableWords falling(rising.rbegin(), rising.rend());
  for (const v1::TableKind kind : kTableKinds) {
    TableModel table(peer, "t", kind);
    table.Insert(peer, TableWords(kRows, 0), rising, v1::KEEP_LAST);
    table.Insert(peer, {0}, falling, v1::KEEP_LEAST);
    table.Insert(peer, {UINT64_MAX}, falling, v1::KEEP_FIRST);
    table.Check(peer);
    table.Erase(peer, TableWords(kRows, 0));
    table.Check(peer);
    if (kind != v1::TABLE_KIND_MULTIMAP) {
      EXPECT_LT(TableBytes(peer), kMiB);
    }
  }
}

TEST(HashTableTest, ErasedRoomIsUsedAgainAndGivenBack) {
  const TestDaemon daemon;
  Peer peer(daemon);
  for (const v1::TableKind kind : kTableKinds) {
    TableModel table(peer, "t", kind);
    for (uint64_t round = 0; round < 100; ++round) {
      table.Insert(peer, Consecutive(round * 1000, 1000), {round});
      table.Erase(peer, Consecutive(round * 1000 + 1, 999));
    }
    table.Check(peer);
    EXPECT_LT(TableBytes(peer), kMiB / 2);
    table.Insert(peer, Consecutive(1 << 20, 70'000), {1});
    EXPECT_GT(TableBytes(peer), 2 * kMiB);
    EXPECT_EQ(daemon.Metric("hearth_memory_bytes{kind=\"table\"}"), TableBytes(peer));
    table.Erase(peer, Consecutive(1 << 20, 70'000));
    EXPECT_LT(TableBytes(peer), kMiB / 2);
    table.Check(peer);
  }
}

TEST(HashTableTest, ATableKeepsItsCapacityAndDoesNotGrowForKeysThatItHas) {
  constexpr uint64_t kKeys = 50'000;
  const TestDaemon daemon;
  Peer peer(daemon);
  TableModel table(peer, "t", v1::TABLE_KIND_MAP, v1::ELEMENT_TYPE_U64, v1::ELEMENT_TYPE_U64,
                   kKeys);
  const uint64_t bytes = TableBytes(peer);
  EXPECT_GE(bytes, 40 * kKeys);
  for (const uint64_t value : {1, 2}) table.Insert(peer, Consecutive(0, kKeys), {value});
  table.Check(peer);
  EXPECT_EQ(TableBytes(peer), bytes);
  table.Erase(peer, table.Keys());
  EXPECT_EQ(TableBytes(peer), bytes);
}

TEST(HashTableTest, AnInsertThatFindsNoMemoryChangesNothing) {
  for (const v1::TableKind kind : kTableKinds) {
    const TestDaemon daemon({.memory_bytes = 32 * kMiB});
    Peer peer(daemon);
    TableModel table(peer, "t", kind);
    table.Insert(peer, Consecutive(0, 3000), {1});
    // Takes the memory, in ever smaller pieces.
    TableWords vectors;
    for (uint64_t bytes = 8 * kMiB; bytes >= 128 << 10;) {
      const v1::Results made =
          peer.Execute(peer.Program("vector_create { type: ELEMENT_TYPE_U8 length: $0 }", bytes));
      if (made.has_failure()) {
        bytes /= 2;
      } else {
        vectors.push_back(Numbers(made).at(0));
      }
    }
    EXPECT_EQ(table.TryInsert(peer, Consecutive(2500, 1000), {2}, v1::KEEP_LAST),
              "OUT_OF_MEMORY@0");
    table.Erase(peer, Consecutive(0, 500));
    if (kind != v1::TABLE_KIND_MULTIMAP) table.Insert(peer, Consecutive(2500, 1000), {3});
    for (const uint64_t vector : vectors) peer.Do("release { handles u[$0] }", vector);
    table.Check(peer);
    table.Insert(peer, Consecutive(2500, 3000), {4});
    table.Check(peer);
  }
}

TEST(HashTableTest, AStoppedBatchIsAppliedWhollyOrNotAtAll) {
  constexpr uint64_t kRows = 20'000;
  const TestDaemon daemon;
  Peer peer(daemon);
  for (const v1::TableKind kind : kTableKinds) {
    TableModel table(peer, "t", kind);
    table.Insert(peer, Consecutive(0, 1000), {1});
    // The timeouts rise until the instruction fits, so that some fall inside it.
    for (const bool erases : {false, true}) {
      const TableWords keys = Consecutive(erases ? 700 : 500, kRows);
      for (uint64_t micros = 1;; micros += micros / 2 + 1) {
        const std::string verdict = erases
                                        ? table.TryErase(peer, keys, micros)
                                        : table.TryInsert(peer, keys, keys, v1::KEEP_LAST, micros);
        table.Find(peer, Consecutive(400, 1000));
        if (verdict == "OK") break;
        ASSERT_THAT(verdict, HasSubstr("DEADLINE_EXCEEDED"));
      }
      table.Check(peer);
    }
  }
}

}  // namespace
}  // namespace hearth::server_test
