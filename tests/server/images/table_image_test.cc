// Tables in saved files.
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "tests/kernels/table_model.h"
#include "tests/server/images/image_fixture.h"

namespace hearth::images_test {
namespace {

using server_test::Peer;
using server_test::TableModel;

TEST_P(TunedImageTest, ASavedTableGoesOnAsItsOriginalWould) {
  Peer original(daemon);
  std::mt19937_64 random(2);
  std::vector<TableModel> tables;
  for (const v1::TableKind kind :
       {v1::TABLE_KIND_MAP, v1::TABLE_KIND_IDS, v1::TABLE_KIND_MULTIMAP}) {
    TableModel& table = tables.emplace_back(original, v1::TableKind_Name(kind), kind,
                                            v1::ELEMENT_TYPE_I32, v1::ELEMENT_TYPE_F64, 10);
    for (int step = 0; step < 30; ++step) table.RandomStep(original, random, 300);
    table.Insert(original, server_test::Consecutive(0, 200), {5});
  }
  tables.emplace_back(original, "empty", v1::TABLE_KIND_MAP);
  const std::string file = Saved(client);
  ASSERT_EQ(Must(Load(In("copy"), file)), tables.size());
  Peer copy(daemon, {.spaces = {"copy"}});
  for (TableModel& table : tables) {
    table.Check(copy);
    for (int step = 0; step < 20; ++step) table.RandomStep(copy, random, 300);
    table.Check(copy);
  }
}

class TableReplayTest : public ImageTest {};

TEST_F(TableReplayTest, EachEffectMeansWhatTheFormatSays) {
  Must(Load(client, FileOf(ParseRecords(R"(
    create { table { kind: KIND_MAP key_type: ELEMENT_TYPE_U32 value_type: ELEMENT_TYPE_I32 keys: 900 } }
    table_insert { keys: u32[1 2 3 4] values: u32[5] keep: KEEP_LAST }; bind { name: "map" }
    table_insert { keys: u32[1] values: u32[6 -7 8] keep: KEEP_LEAST }; table_erase { keys: u32[4 9] }
    table_insert { keys: u32[2 4] values: u32[8 9] keep: KEEP_FIRST }
    structure: 2 create { table { kind: KIND_IDS key_type: ELEMENT_TYPE_U32 value_type: ELEMENT_TYPE_U64 next_id: 7 } }
    structure: 2 table_insert { keys: u32[1 2] values: u64[6 3] }; structure: 2 bind { name: "ids" }
    structure: 2 table_insert { keys: u32[2 3] }
  )"))));
  EXPECT_EQ(Peer(daemon).Run("table_entries { table &map }; table_entries { table &ids }"),
            "u[1,2,3,4] s[-7,5,5,9]; u[1,2,3] u[6,3,7]");
}

TEST_F(TableReplayTest, BadTablesAreRefused) {
  const auto table = [](const std::string& fields, const std::string& effect = "forget {}") {
    return "create { table { key_type: ELEMENT_TYPE_U32 value_type: ELEMENT_TYPE_U64 " + fields +
           " } }; bind { name: 't' }; " + effect;
  };
  for (const auto& [text, told] : std::vector<std::pair<std::string, const char*>>{
           {table(""), "table kind 0"},
           {table("kind: 9"), "newer release"},
           {"create { table { kind: KIND_MAP } }", "element type 0"},
           {table("kind: KIND_MAP keys: 0xFFFFFFFFFFFFFFFF"), "the most"},
           {table("kind: KIND_MAP capacity: 1000000000"), "memory"},
           {table("kind: KIND_IDS next_id: 0xFFFFFFFFFFFFFFFF"), "next id"},
           {table("kind: KIND_IDS", "table_insert { keys: u32[1] values: u64[0] }"), "id 0"},
           {table("kind: KIND_MAP", "table_insert { keys: u32[1] values: u64[0] }"), "keep 0"},
           {table("kind: KIND_MAP", "table_insert { keys: u32[1 2] }"), "column values has 0"},
           {table("kind: KIND_MAP", "table_erase { keys: u8[1] }"), "column keys has 1"},
           {table("kind: KIND_MAP", "rows {}"), "cannot apply to a table"}}) {
    EXPECT_THAT(std::string(Load(client, FileOf(ParseRecords(text))).status().message()),
                ::testing::HasSubstr(told))
        << text;
  }
  EXPECT_TRUE(Must(client.List()).empty());
}

}  // namespace
}  // namespace hearth::images_test
