// A token that may only read, against every instruction and every call.
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "server/daemon.h"
#include "tests/client/cli/process.h"
#include "tests/harness/secrets.h"
#include "tests/server/activity.h"

namespace hearth::server_test {
namespace {

// Each instruction follows these, so that @0.1 is a version and @1.1 a function.
constexpr char kOpenMembers[] = "open { name: 'a' }; open { name: 'f' }; nest_create {};";

constexpr const char* kReadersInstructions[] = {
    "open { name: 'q' }",
    "release { handles @0 }",
    "guard { condition u[1] }",
    "vector_create { type: ELEMENT_TYPE_U8 length: 1 }",
    "vector_read { slice { vector &v } }",
    "vector_length { values { vector { vector &v } } }",
    "vector_part { values { vector { vector &v } } }",
    "vector_fill { length u[2] value u[1] }",
    "vector_iota { length u[2] }",
    "vector_random { length u[2] type: ELEMENT_TYPE_U8 }",
    "vector_cast { values { vector { vector &v } } type: ELEMENT_TYPE_U8 }",
    "vector_compute { formula: FORMULA_ADD a { vector { vector &v } } b u[1,2] }",
    "vector_choose { flags u[0,1] if_true u[1,2] if_false { vector { vector &v } } }",
    "vector_gather { source { vector { vector &v } } indices u[1] }",
    "vector_scatter { base { vector { vector &v } } indices u[1] values u[9] }",
    "vector_reduce { values { vector { vector &v } } }",
    "vector_scan { values { vector { vector &v } } }",
    "vector_summed_area { values { vector { vector &v } } row_length: 1 }",
    "vector_compact { values { vector { vector &v } } flags u[0,1] }",
    "vector_expand { values { vector { vector &v } } counts u[0,2] }",
    "vector_split { values { vector { vector &v } } ways u[1,0] }",
    "vector_sort { keys u[2,1] values { vector { vector &v } } }",
    "vector_merge { a_keys { vector { vector &v } } b_keys u[1] }",
    "vector_search { sorted { vector { vector &v } } keys u[1] }",
    "vector_spmv { offsets u[0,1] columns u[1] values u[3] x { vector { vector &v } } }",
    "vector_tridiagonal { lower d[0] diagonal d[2] upper d[0] right d[1] size: 1 }",
    "queue_create {}",
    "queue_peek { queue &q count: 1 }",
    "queue_size { queue &q }",
    "array_create {}",
    "array_empty { array &a }",
    "array_lookup { array &a versions @0.1 indices u[1] }",
    "array_delete { array &a versions @0.1 }",
    "array_duplicate { array &a versions @0.1 }",
    "array_retain { array &a versions u[] }",
    "array_size { array &a versions @0.1 }",
    "array_first { array &a versions @0.1 }",
    "array_last { array &a versions @0.1 }",
    "array_next { array &a versions @0.1 indices u[0] }",
    "array_previous { array &a versions @0.1 indices u[9] }",
    "array_range { array &a versions @0.1 }",
    "array_find { array &a versions @0.1 values u[5] }",
    "array_diff { array &a before @0.1 after @0.1 }",
    "table_create { capacity: 1 }",
    "table_find { table &t keys u[1] }",
    "table_size { table &t }",
    "table_entries { table &t }",
    "selection_create { keys u[1] }",
    "selection_select { selection &s ranks u[0] }",
    "selection_quantiles { selection &s fractions d[0.5] }",
    "selection_rank { selection &s keys u[2] }",
    "selection_intervals { selection &s }",
    "graph_create { vertices: 2 tails u[0] heads u[1] weights u[1] }",
    "graph_summary { graph &g source u[0] }",
    "graph_distances { graph &g source u[1] }",
    "graph_paths { graph &g sources u[0] targets u[1] }",
    "grid_create { width: 1 height: 1 terrain u[1] }",
    "grid_routes { grid &d starts u[0] goals u[1] }",
    "grid_explored { grid &d start u[0] goal u[1] }",
    "knapsack_solve { profits u[1] weights u[1] capacity: 1 }",
    "nest_create {}",
    "nest_call { nest @2 memories { values { vector { vector &v } } writable: true } }",
    "bdd_create {}",
    "bdd_constants { manager &f values u[1] }",
    "bdd_not { manager &f f @1.1 }",
    "bdd_equal { manager &f f @1.1 g @1.1 }",
    "bdd_node_count { manager &f functions @1.1 }",
    "bdd_model_count { manager &f functions @1.1 }",
    "bdd_release { manager &f functions @1.1 }",
    "bdd_implies { manager &f f @1.1 g @1.1 }",
    "bdd_top { manager &f f @1.1 }",
    "bdd_support { manager &f functions @1.1 }",
    "bdd_evaluate { manager &f functions @1.1 assignments u[0,1] }",
    "bdd_pick { manager &f functions @1.1 }",
    "bdd_cubes { manager &f function @1.1 count: 1 }",
    "bdd_sample { manager &f functions @1.1 count: 1 }",
    "bdd_weighted_count { manager &f functions @1.1 false_weights d[1]* true_weights d[1]* }",
    "bdd_export { manager &f functions @1.1 }",
    "bdd_names { manager &f }",
    "bdd_order { manager &f }",
};

constexpr const char* kWritersInstructions[] = {
    "bind { name: 'q' structure &v overwrite: true }",
    "drop { name: 'q' }",
    "vector_write { vector &v values u[9] }",
    "queue_insert { queue &q keys u[9] }",
    "queue_delete_min { queue &q count: 1 }",
    "queue_acknowledge { queue &q claim: 1 }",
    "queue_return { queue &q claim: 1 }",
    "queue_discard { queue &q after u[0] }",
    "queue_merge { queue &q source &q }",
    "array_update { array &a versions @0.1 indices u[1] values u[9] }",
    "array_remove { array &a versions @0.1 indices u[1] }",
    "array_write { array &a version @0.1 indices u[1] values u[9] }",
    "table_insert { table &t keys u[1] values u[9] }",
    "table_erase { table &t keys u[1] }",
    "selection_improve { selection &s ranks u[0] }",
    "bdd_variables { manager &f variables u[0] }",
    "bdd_apply { manager &f op: BDD_OPERATOR_AND f @1.1 g @1.1 }",
    "bdd_ite { manager &f f @1.1 g @1.1 h @1.1 }",
    "bdd_collect { manager &f }",
    "bdd_build { manager &f circuit { input_count: 1 outputs: 2 } }",
    "bdd_exists { manager &f f @1.1 variables u[0] }",
    "bdd_forall { manager &f f @1.1 variables u[0] }",
    "bdd_and_exists { manager &f f @1.1 g @1.1 variables u[0] }",
    "bdd_cofactor { manager &f f @1.1 variables u[0] values u[1] }",
    "bdd_compose { manager &f f @1.1 variables u[0] substitutes @1.1 }",
    "bdd_rename { manager &f f @1.1 variables u[1] targets u[0] }",
    "bdd_add_variables { manager &f count: 1 }",
    "bdd_set_names { manager &f variables u[0] names: 'x' }",
    "bdd_set_order { manager &f variables u[1,0] }",
    "bdd_sift { manager &f }",
    "bdd_auto_sift { manager &f enabled: true }",
    "bdd_group { manager &f variables u[0,1] groups u[1]* }",
};

class RightsTest : public ::testing::Test {
 protected:
  RightsTest() {
    writer_.Do(
        "queue_create {}; queue_insert { queue @0 keys u[4,2] };"
        "bind { name: 'q' structure @0 }");
    writer_.Do(
        "vector_create { type: ELEMENT_TYPE_U64 length: 2 };"
        "bind { name: 'v' structure @0 }");
    writer_.Do(
        "array_create {}; array_update { array @0 versions @0.1 indices u[1] values u[5] };"
        "bind { name: 'a' structure @0 member @1 }");
    writer_.Do(
        "bdd_create { variable_count: 2 }; bdd_variables { manager @0 variables u[1] };"
        "bind { name: 'f' structure @0 member @1 }");
    writer_.Do(
        "table_create {}; table_insert { table @0 keys u[1] values u[5] };"
        "bind { name: 't' structure @0 }");
    writer_.Do("selection_create { keys u[3,1,2] }; bind { name: 's' structure @0 }");
    writer_.Do(
        "graph_create { vertices: 2 tails u[0] heads u[1] weights u[3] };"
        "bind { name: 'g' structure @0 }");
    writer_.Do(
        "grid_create { width: 2 height: 1 terrain u[1,1] }; bind { name: 'd' structure @0 }");
  }

  static PeerOptions As(const std::string& who, std::optional<uint64_t> lease_millis = {}) {
    return {.lease_millis = lease_millis, .authorizations = {"Bearer 0123456789-" + who}};
  }

  // All that the names hold, as the writer sees it.
  std::string Contents() {
    v1::ListResponse names = writer_.List("");
    for (v1::NameInfo& name : *names.mutable_names()) name.clear_memory_bytes();
    return names.DebugString() +
           Show(writer_.Succeed(writer_.Program(
               "discard open { name: 'a' }; discard open { name: 'f' };"
               "queue_peek { queue &q count: 9 }; queue_size { queue &q };"
               "vector_read { slice { vector &v } }; array_range { array &a versions @0.1 };"
               "bdd_export { manager &f functions @1.1 }; bdd_names { manager &f };"
               "bdd_collect { manager &f }; selection_select { selection &s ranks u[0,1,2] };"
               "graph_distances { graph &g source u[0] }; table_entries { table &t };"
               "grid_routes { grid &d starts u[0] goals u[1] }")));
  }

  client_test::TemporaryFolder folder_;
  TestDaemon daemon_{{.adjust = [this](server::DaemonOptions& options) {
    options.tokens = testing::WriteSecret(folder_.path() / "tokens",
                                          "0123456789-writer write default\n"
                                          "0123456789-reader read default\n"
                                          "0123456789-stranger write elsewhere\n");
  }}};
  Peer writer_{daemon_, As("writer")};
  Peer reader_{daemon_, As("reader", 3'600'000)};
};

TEST_F(RightsTest, NoInstructionOfAReadersChangesWhatIsNamed) {
  const std::string before = Contents();
  std::set<std::string> tried;
  const auto expect = [&](const std::string& instruction, const char* verdict) {
    tried.insert(instruction.substr(0, instruction.find(' ')));
    for (const char* fields : {"atomic: false;", "atomic: true;"}) {
      EXPECT_EQ(reader_.Try(absl::StrCat(fields, kOpenMembers, instruction)), verdict)
          << fields << instruction << ": " << reader_.message();
    }
    EXPECT_EQ(Contents(), before) << instruction;
  };
  for (const char* instruction : kReadersInstructions) expect(instruction, "OK");
  tried.insert("repeat");
  expect("queue_size { queue &q }; repeat { first: 3 condition @3 most_rounds: 2 }", "OK");
  for (const char* instruction : kWritersInstructions) expect(instruction, "PERMISSION_DENIED@3");
  EXPECT_THAT(writer_.Info().instructions(), ::testing::UnorderedElementsAreArray(tried));
}

TEST_F(RightsTest, AReadersHandleGivesNoMoreEvenWhenTheNameHasGone) {
  const uint64_t queue = reader_.One("open { name: 'q' }");
  constexpr char kTake[] = "queue_size { queue #$0 }; queue_delete_min { queue #$0 count: 1 $1 }";
  for (const char* how : {"", "claim_micros: 1000000", "wait_micros: 1"}) {
    EXPECT_EQ(reader_.Run(kTake, queue, how), "u[2] u[0]; PERMISSION_DENIED@1");
  }
  writer_.Do("drop { name: 'q' }");
  EXPECT_EQ(reader_.Run(kTake, queue, ""), "u[2] u[0]; PERMISSION_DENIED@1");
}

TEST_F(RightsTest, AReaderChangesItsOwnStructuresButNamesNone) {
  const std::string before = Contents();
  EXPECT_EQ(reader_.Run("discard queue_create {}; queue_merge { queue @0 source &q };"
                        "queue_insert { queue @0 keys { vector { vector &v } } };"
                        "queue_delete_min { queue @0 count: 3 };"
                        "bind { name: 'mine' structure @0 }"),
            "-; u[2]; u[4]; u[0,0,2] u[0,0,0]; PERMISSION_DENIED@4");
  const uint64_t view = reader_.One("resident vector_read { slice { vector &v } }");
  reader_.Do("vector_write { vector #$0 values u[9] }", view);
  EXPECT_EQ(Contents(), before);
}

TEST_F(RightsTest, EveryCallAsksForATokenAndItsNamespace) {
  // To a reader's empty request, where it is not OK.
  const std::map<std::string, std::string> refusals{{"Cancel", "NOT_FOUND"},
                                                    {"Progress", "NOT_FOUND"},
                                                    {"RenewLease", "NOT_FOUND"},
                                                    {"CloseLease", "NOT_FOUND"},
                                                    {"Load", "PERMISSION_DENIED"}};
  Peer nobody(daemon_, kNoLease);
  Peer impostor(daemon_, As("impostor"));
  Peer stranger(daemon_, As("stranger"));
  const auto& service = *v1::InfoRequest::descriptor()->file()->FindServiceByName("HearthService");
  for (int i = 0; i < service.method_count(); ++i) {
    const std::string& method = service.method(i)->name();
    SCOPED_TRACE(method);
    EXPECT_EQ(nobody.Ask(method, ""), "UNAUTHENTICATED");
    EXPECT_EQ(impostor.Ask(method, ""), "UNAUTHENTICATED");
    EXPECT_EQ(stranger.Ask(method, ""), method == "Activity" ? "OK" : "PERMISSION_DENIED");
    EXPECT_EQ(reader_.Ask(method, ""), refusals.contains(method) ? refusals.at(method) : "OK");
  }
  EXPECT_EQ(ActivityFor(stranger).namespaces_size(), 0);
  EXPECT_TRUE(nobody.Unary("/grpc.health.v1.Health/Check", "").ok());
}

TEST_F(RightsTest, OnlyAWriterCancelsAJob) {
  Call waiting(writer_, "Stream");
  waiting.Send(
      writer_.Program("queue_delete_min { queue &q count: 1 up_to u[0] wait_micros: 600000000 }"));
  const uint64_t job = AwaitJob(reader_, "queue_delete_min").id();
  EXPECT_EQ(reader_.Ask("Cancel", "job: $0", job), "PERMISSION_DENIED");
  EXPECT_EQ(writer_.Ask("Cancel", "job: $0", job), "OK");
  EXPECT_EQ(Verdict(waiting.Reply()), "CANCELLED@0");
}

}  // namespace
}  // namespace hearth::server_test
