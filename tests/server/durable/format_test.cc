// The data directories in tests/data/, which every release must open. They are never written again:
// a later format adds its own, which a test of the present format leaves wherever
// HEARTH_TEST_KEEP_SAMPLE says.
#include <cstdlib>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "server/images/records.h"
#include "server/store/data_directory.h"
#include "tests/server/durable/durable_daemon.h"

namespace hearth::server_test {
namespace {

namespace records = server::records;

constexpr char kSamplePop[] = "sequence: 1; queue_delete_min { queue &jobs count: 1 }";

// Returns the claims that it leaves standing.
std::vector<uint64_t> MakeSample(Peer& peer) {
  peer.Do(
      "queue_create {}; queue_insert { queue @0 keys u[1,2,3,4,5,6,90] payloads "
      "u[11,12,13,14,15,16,0] };"
      "bind { name: 'jobs' structure @0 }; bind { name: 'doomed' structure @0 }");
  peer.Do(
      "queue_create { key_type: ELEMENT_TYPE_F32 greatest_first: true payload_bytes: 2 };"
      "queue_insert { queue @0 keys d[-0.5,2.5] payloads u[1,2,3,255] };"
      "bind { name: 'wide' structure @0 }");
  peer.Do(
      "vector_create { type: ELEMENT_TYPE_I32 length: 4 }; vector_write { vector @0 values s[-1,2] "
      "};"
      "bind { name: 'vector' structure @0 }");
  peer.Do(
      "selection_create { key_type: ELEMENT_TYPE_F64 keys d[3.5,-1,9] };"
      "bind { name: 'selection' structure @0 };"
      "graph_create { vertices: 3 tails u[0,1,0] heads u[1,2,2] weights u[2,3,9] };"
      "bind { name: 'graph' structure @2 };"
      "grid_create { width: 3 height: 2 terrain u[1,0,1,1,1,1] }; bind { name: 'grid' structure @4 "
      "}");
  // The two versions share one that has no name.
  peer.Do(
      "array_create {};"
      "array_write { array @0 version @0.1 indices u[7,12,4294967295] values u[70,120,0] };"
      "array_update { array @0 versions @1 indices u[1] values u[10] };"
      "array_remove { array @0 versions @1 indices u[12] };"
      "bind { name: 'left' structure @0 member @2 }; bind { name: 'right' structure @0 member @3 "
      "}");
  // (x0 and x2) or (x1 and x3), which sifting would reorder if its variables were not one group.
  peer.Do(
      "bdd_create { variable_count: 4 };"
      "bdd_set_names { manager @0 variables u[0,2] names: 'a' names: 'c' };"
      "bdd_group { manager @0 variables u[0,1,2,3] groups u[1]* };"
      "bdd_build { manager @0 cube_list { literal_counts: [2,2] literals: [0,4,2,6] "
      "cube_counts: 2 cubes: [0,1] } }; bind { name: 'f' structure @0 member @3 }");
  std::vector<uint64_t> claims(3);
  for (uint64_t& claim : claims) {
    claim = peer.Succeed(peer.Program(
                             "queue_delete_min { queue &jobs count: 1 claim_micros: 3600000000 }"))
                .results(0)
                .claim();
  }
  return claims;
}

void ChangeSample(Peer& peer, const std::vector<uint64_t>& claims) {
  peer.Do(kSamplePop);
  peer.Do(
      "queue_acknowledge { queue &jobs claim: $0 keys u[7,8] payloads u[17]* };"
      "queue_return { queue &jobs claim: $1 }; queue_discard { queue &jobs after u[50] };"
      "drop { name: 'doomed' }",
      claims[0], claims[1]);
  peer.Do(
      "atomic: true; queue_insert { queue &wide keys d[1]* payloads u[9,9,8,8] };"
      "vector_write { vector &vector offset u[3] values s[2147483647] }");
  peer.Do(
      "open { name: 'left' }; array_update { array @0 versions @0.1 indices u[7] values u[71] };"
      "bind { name: 'left' structure @0 member @1 overwrite: true }");
  peer.Do(
      "open { name: 'f' }; bdd_add_variables { manager @0 count: 1 };"
      "bdd_set_order { manager @0 variables u[1] }; bdd_auto_sift { manager @0 enabled: true };"
      "bdd_not { manager @0 f @0.1 }; bind { name: 'not-f' structure @0 member @4 }");
}

// The namespace `early` is in the snapshot, with its changes in the log. `late` is all in the log.
void WriteSample(DurableDaemon& durable) {
  Peer early(durable.daemon(), {.spaces = {"early"}});
  const std::vector<uint64_t> claims = MakeSample(early);
  durable.AwaitSnapshot();
  ChangeSample(early, claims);
  Peer late(durable.daemon(), {.spaces = {"late"}});
  ChangeSample(late, MakeSample(late));
  durable.Stop();
}

void ExpectSampleIn(Peer& peer) {
  const auto expect = [&](const char* program, const char* end) {
    EXPECT_THAT(peer.Run(program), ::testing::EndsWith(end)) << program;
  };
  EXPECT_EQ(peer.List("").names_size(), 10);
  expect("queue_peek { queue &jobs count: 9 }", "u[2,3,5,6,7,8] u[12,13,15,16,17,17]");
  expect("queue_peek { queue &wide count: 9 }", "d[2.5,1,1,-0.5] u[3,255,8,8,9,9,1,2]");
  expect("vector_read { slice { vector &vector } }", "s[-1,2,0,2147483647]");
  expect("selection_select { selection &selection ranks u[0,1,2] }", "d[-1,3.5,9]");
  expect("graph_distances { graph &graph source u[0] }", "u[0,2,5] u[0,0,1]");
  expect("grid_routes { grid &grid starts u[0] goals u[2] }", "d[4] u[5] u[0,3,4,5,2]");
  expect("open { name: 'left' }; array_range { array &right versions @0.1 }",
         "u[4] u[1,7,12,4294967295] u[10,71,120,0]");
  expect("open { name: 'right' }; array_range { array @0 versions @0.1 }",
         "u[2] u[7,4294967295] u[70,0]");
  expect("bdd_names { manager &f }; bdd_order { manager &f }", "t[a,,c,,]; u[1,0,2,3,4]");
  expect(
      "open { name: 'not-f' }; bdd_model_count { manager &f functions @0.1 };"
      "bdd_evaluate { manager &f functions @0.1* assignments u[1,0,1,0,0,1,1,0,0,0,0,1,0,1,1] }",
      "t[18]; u[0,1,0]");
  peer.Do("bdd_sift { manager &f }");
  EXPECT_THAT(peer.Run("bdd_order { manager &f }"), HasSubstr("1,0,2,3"));
}

// Expects every kind of structure and of effect, but those of tables, to be in the files. Returns
// the leases that have receipts there, by namespace.
std::map<std::string, uint64_t> SurveySample(const std::filesystem::path& path) {
  std::set<int> kinds, changes;
  std::map<std::string, uint64_t> leases;
  const auto note = [&](std::string_view bytes) {
    records::Record record;
    EXPECT_TRUE(record.ParseFromString(std::string(bytes)));
    for (const records::Effect& effect : record.effects()) {
      changes.insert(effect.change_case());
      if (effect.has_create()) kinds.insert(effect.create().kind_case());
    }
    for (const records::Receipt& receipt : record.receipts()) {
      leases[receipt.space()] = receipt.lease();
    }
    return absl::OkStatus();
  };
  const server::store::Recovery recovery = client_test::Must(
      client_test::Must(server::store::DataDirectory::Open(path))
          ->Recover({note, [&](uint64_t, std::string_view bytes) { return note(bytes); }}));
  EXPECT_GT(recovery.snapshot_records, 0);
  EXPECT_THAT(kinds, ::testing::ElementsAre(3, 4, 5, 6, 7, 8, 9));
  EXPECT_THAT(changes, ::testing::ElementsAre(2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
  return leases;
}

void ExpectSample(DurableDaemon& durable) {
  const std::map<std::string, uint64_t> leases = SurveySample(durable.path());
  for (const char* space : {"early", "late"}) {
    SCOPED_TRACE(space);
    Peer peer(durable.daemon(), {.spaces = {space}});
    EXPECT_EQ(peer.Run("lease: $0; $1", leases.at(space), kSamplePop), "u[4] u[14]");
    ExpectSampleIn(peer);
  }
}

void KeepIfAsked(const DurableDaemon& durable) {
  if (const char* kept = std::getenv("HEARTH_TEST_KEEP_SAMPLE")) {
    std::filesystem::copy(durable.path(), kept);
  }
}

TEST(DataFormatTest, TheSampleComesBackFromThePresentFormat) {
  DurableDaemon durable;
  WriteSample(durable);
  KeepIfAsked(durable);
  ExpectSample(durable);
}

TEST(DataFormatTest, ADirectoryOfFormat1Opens) {
  for (const bool tiny : {false, true}) {
    DurableDaemon durable;
    durable.options.tiny = tiny;
    durable.SetFiles(ReadFiles(testing::SourcePath() / "tests/data/format-1"));
    ExpectSample(durable);
  }
}

// As in WriteSample, one namespace is in the snapshot and one is all in the log.
void WriteTables(DurableDaemon& durable) {
  for (const std::string space : {"early", "late"}) {
    Peer peer(durable.daemon(), {.spaces = {space}});
    peer.Do(
        "table_create { key_type: ELEMENT_TYPE_I32 value_type: ELEMENT_TYPE_F64 capacity: 100 };"
        "table_insert { table @0 keys s[0,-1,5,6] values d[1.5,2,3,4] };"
        "bind { name: 'map' structure @0 };"
        "table_create { kind: TABLE_KIND_IDS }; table_insert { table @3 keys u[9,7,8] };"
        "table_erase { table @3 keys u[8] }; bind { name: 'ids' structure @3 };"
        "table_create { kind: TABLE_KIND_MULTIMAP };"
        "table_insert { table @7 keys u[1,2,1] values u[6,5,4] };"
        "bind { name: 'lists' structure @7 }");
    if (space == "early") durable.AwaitSnapshot();
    peer.Do(
        "table_insert { table &map keys s[0,-1] values d[-2,9] keep: KEEP_LEAST };"
        "table_insert { table &map keys s[5,7] values d[8,8] keep: KEEP_FIRST };"
        "table_insert { table &map keys s[7] values d[0.5] }; table_erase { table &map keys s[6] };"
        "table_insert { table &ids keys u[3,7] };"
        "table_insert { table &lists keys u[1] values u[7] };"
        "table_erase { table &lists keys u[2] }");
  }
  durable.Stop();
}

void ExpectTables(DurableDaemon& durable) {
  for (const char* space : {"early", "late"}) {
    SCOPED_TRACE(space);
    Peer peer(durable.daemon(), {.spaces = {space}});
    EXPECT_EQ(peer.Run("table_find { table &map keys s[-1,0,5,6,7] }"),
              "d[2,-2,3,0,0.5] u[1,1,1,0,1]");
    EXPECT_EQ(peer.Run("table_insert { table &ids keys u[9,7,3,8] }"), "u[0,0,0,1] u[0,1,3,4]");
    EXPECT_EQ(peer.Run("table_entries { table &lists }"), "u[1,1,1] u[6,4,7]");
  }
}

TEST(DataFormatTest, TablesComeBackFromThePresentFormat) {
  DurableDaemon durable;
  WriteTables(durable);
  KeepIfAsked(durable);
  ExpectTables(durable);
}

TEST(DataFormatTest, TablesOfFormat1Open) {
  DurableDaemon durable;
  durable.SetFiles(ReadFiles(testing::SourcePath() / "tests/data/format-1-tables"));
  ExpectTables(durable);
}

}  // namespace
}  // namespace hearth::server_test
