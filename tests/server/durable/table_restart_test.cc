// Tables in a data directory.
#include <random>
#include <string>
#include <vector>

#include "tests/kernels/table_model.h"
#include "tests/server/durable/durable_daemon.h"

namespace hearth::server_test {
namespace {

TEST(DurableTableTest, RandomProgramsSurviveRestartsAndSnapshots) {
  DurableDaemon durable;
  durable.storage.snapshot_after_bytes = 32 << 10;
  std::mt19937_64 random(1);
  std::vector<TableModel> tables;
  tables.emplace_back(durable.peer(), "wide", v1::TABLE_KIND_MAP, v1::ELEMENT_TYPE_U32,
                      v1::ELEMENT_TYPE_F64, 100);
  tables.emplace_back(durable.peer(), "narrow", v1::TABLE_KIND_MAP, v1::ELEMENT_TYPE_F64,
                      v1::ELEMENT_TYPE_I32);
  tables.emplace_back(durable.peer(), "ids", v1::TABLE_KIND_IDS);
  tables.emplace_back(durable.peer(), "many", v1::TABLE_KIND_MULTIMAP, v1::ELEMENT_TYPE_I64,
                      v1::ELEMENT_TYPE_F32);
  for (int start = 0; start < 6 && !HasFailure(); ++start) {
    for (int step = 0; step < 120; ++step) {
      tables[random() % tables.size()].RandomStep(durable.peer(), random, 500);
    }
    durable.options.tiny = start % 2 == 0;
    durable.Stop();
    for (const TableModel& table : tables) table.Check(durable.peer());
  }
}

TEST(DurableTableTest, AnErasedIdIsNotGivenOutAfterARestart) {
  for (const bool snapshot : {false, true}) {
    DurableDaemon durable;
    durable.peer().Do(
        "table_create { kind: TABLE_KIND_IDS }; table_insert { table @0 keys u[7,8,9] };"
        "table_erase { table @0 keys u[9] }; bind { name: 't' structure @0 };"
        "table_insert { table @0 keys u[6] }; table_erase { table @0 keys u[6] }");
    if (snapshot) durable.AwaitSnapshot();
    durable.Crash();
    EXPECT_EQ(durable.peer().Run("table_insert { table &t keys u[9,8] }"), "u[1,0] u[4,1]");
  }
}

TEST(DurableTableTest, ARetryGetsTheLoggedResultsAndRunsNothing) {
  for (const char* fields : {"sequence: 1", "sequence: 1 atomic: true"}) {
    DurableDaemon durable;
    durable.peer().Do(
        "table_create { kind: TABLE_KIND_MULTIMAP }; bind { name: 't' structure @0 }");
    const v1::Program program = durable.peer().Program(
        "$0; table_insert { table &t keys u[1,2,1] values u[4,5,6] };"
        "discard table_entries { table &t }; packed table_insert { table &t keys @1.1 values @1 };"
        "table_erase { table &t keys u[2,3] }",
        fields);
    const std::string reply = "u[1,1,0]; -; U8[1,1,1]; u[1,0]";
    EXPECT_EQ(Show(durable.peer().Execute(program)), reply);
    durable.Crash();
    EXPECT_EQ(Show(durable.peer().Execute(program)), reply);
    EXPECT_EQ(durable.peer().Run("table_entries { table &t }"), "u[1,1,4,5,6] u[4,6,1,2,1]");
  }
}

TEST(DurableTableTest, AChangeThatTheLogCannotTakeIsRefusedAndThoseBeforeItStand) {
  DurableDaemon durable;
  durable.options.limits.record_bytes = 4096;
  TableModel table(durable.peer(), "t", v1::TABLE_KIND_MAP);
  EXPECT_EQ(table.TryInsert(durable.peer(), Consecutive(0, 600), {1}, v1::KEEP_LAST),
            "LIMIT_EXCEEDED@0");
  table.Check(durable.peer());
  EXPECT_EQ(durable.peer().Run("discard vector_create { type: ELEMENT_TYPE_U64 length: 600 };"
                               "table_insert { table &t keys u[0] values u[2] };"
                               "table_erase { table &t keys { vector { vector @0 } } }"),
            "-; u[1]; LIMIT_EXCEEDED@2");
  durable.Crash();
  EXPECT_EQ(durable.peer().Run("table_entries { table &t }"), "u[0] u[2]");
}

}  // namespace
}  // namespace hearth::server_test
