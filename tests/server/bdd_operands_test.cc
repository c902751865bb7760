// What the host checks and supplies for the instructions on decision diagrams, and how it explains
// the machine's refusals.
#include "tests/server/peer.h"

namespace hearth::server_test {
namespace {

class BddOperandsTest : public ::testing::Test {
 protected:
  BddOperandsTest() {
    const auto made = peer_.Do(
        "bdd_create { variable_count: 4 }; discard bind { name: 'm' structure @0 };"
        "bdd_constants { manager &m values u[0,1] }; bdd_variables { manager &m variables u[0] };"
        "discard bdd_variables { manager &m variables u[2] };"
        "bdd_apply { manager &m op: BDD_OPERATOR_OR f @3 g @4 }");
    functions_.assign(made.begin() + 1, made.end());
  }

  // In the text, $0 is false, $1 is true, $2 is x0, and $3 is `x0 or x2`.
  std::string Run(const std::string& text) {
    return peer_.Run(text, functions_[0], functions_[1], functions_[2], functions_[3]);
  }

  // Of an instruction on the manager.
  std::string One(const std::string& name, const std::string& fields) {
    return Run(absl::StrCat(name, " { manager &m ", fields, " }"));
  }

  const TestDaemon daemon_{{.memory_bytes = 64 * kMiB}};
  Peer peer_{daemon_};
  std::vector<uint64_t> functions_;
};

TEST_F(BddOperandsTest, EveryListOfVariablesIsCheckedAlike) {
  const std::pair<std::string, std::string> kInstructions[] = {
      {"bdd_exists", "f u[$1]"},
      {"bdd_forall", "f u[$1]"},
      {"bdd_and_exists", "f u[$1] g u[$1]"},
      {"bdd_cofactor", "f u[$1] values u[0]*"},
      {"bdd_compose", "f u[$1] substitutes u[$2]*"},
      {"bdd_rename", "f u[$1] targets u[3]*"},
      {"bdd_evaluate", "functions u[$1] assignments u[0,0]"},
      {"bdd_pick", "functions u[$1]"},
      {"bdd_cubes", "function u[$1] count: 1"},
      {"bdd_sample", "functions u[$1] count: 1"},
      {"bdd_model_count", "functions u[$1]"},
      {"bdd_weighted_count", "functions u[$1] false_weights d[1]* true_weights d[1]*"},
      {"bdd_set_names", "names: ['a', 'b']"},
      {"bdd_set_order", ""},
      {"bdd_group", "groups u[1]*"}};
  for (const auto& [name, fields] : kInstructions) {
    SCOPED_TRACE(name);
    EXPECT_EQ(One(name, fields + " variables u[1]*"), "INVALID_ARGUMENT@0");
    EXPECT_THAT(peer_.message(), HasSubstr("cannot repeat"));
    EXPECT_EQ(One(name, fields + " variables u[0,1,2,3,4]"), "INVALID_ARGUMENT@0");
    EXPECT_THAT(peer_.message(), HasSubstr("only 4 variables"));
    EXPECT_EQ(One(name, fields + " variables U64[0,1]"), "WRONG_TYPE@0");
    EXPECT_EQ(One(name, fields + " variables u[0,4]"), "OUT_OF_RANGE@0");
    EXPECT_THAT(peer_.message(), HasSubstr("row 1 of column variables"));
    EXPECT_EQ(One(name, fields + " variables u[1,1]"), "INVALID_ARGUMENT@0");
    EXPECT_THAT(peer_.message(), HasSubstr("listed twice"));
    EXPECT_THAT(One(name, fields + " variables u[1,0]"), ::testing::Not(HasSubstr("@")));
  }
}

TEST_F(BddOperandsTest, AnAbsentListIsAllTheVariablesOnlyWhereTheProtocolSaysSo) {
  EXPECT_EQ(One("bdd_model_count", "functions u[$3]"), "t[12]");
  EXPECT_EQ(One("bdd_pick", "functions u[$3,$0]"), "u[0,0,1,0,0,0,0,0] u[1,0]");
  EXPECT_EQ(One("bdd_exists", "f u[$3]"), "INVALID_ARGUMENT@0");
  EXPECT_EQ(One("bdd_set_order", ""), "INVALID_ARGUMENT@0");
  EXPECT_EQ(One("bdd_model_count", "functions u[$0,$1] variables u[]"), "t[0,1]");
}

TEST_F(BddOperandsTest, AColumnBesideTheVariablesHasTheirLengthOrRepeats) {
  const std::string list = " variables u[0,2] ";
  EXPECT_EQ(One("bdd_cofactor", "f u[$3]" + list + "values u[1]"), "UNEQUAL_LENGTHS@0");
  EXPECT_THAT(peer_.message(), HasSubstr("each of the 2 variables"));
  EXPECT_EQ(One("bdd_cofactor", "f u[$3]" + list + "values u[1,1]*"), "UNEQUAL_LENGTHS@0");
  EXPECT_EQ(One("bdd_compose", "f u[$3]" + list + "substitutes u[]"), "UNEQUAL_LENGTHS@0");
  EXPECT_EQ(One("bdd_rename", "f u[$3]" + list + "targets u[1,2,3]"), "UNEQUAL_LENGTHS@0");
  EXPECT_EQ(One("bdd_group", list + "groups u[1]"), "UNEQUAL_LENGTHS@0");
  const std::string weigh = "functions u[$3,$1,$0]" + list + "false_weights d[0.5]* ";
  EXPECT_EQ(One("bdd_weighted_count", weigh + "true_weights d[1]"), "UNEQUAL_LENGTHS@0");
  EXPECT_EQ(One("bdd_weighted_count", weigh + "true_weights d[1,2]"), "d[3.5,3.75,0]");
}

TEST_F(BddOperandsTest, AListCanBeAnEarlierResultOfUnknownLength) {
  const std::string support = "discard bdd_support { manager &m functions u[$3] };";
  EXPECT_EQ(Run(support + "discard bdd_exists { manager &m f u[$3] variables @0.1 };"
                          "bdd_equal { manager &m f @1 g u[$1] }"),
            "-; -; u[1]");
  EXPECT_EQ(Run(support + "bdd_model_count { manager &m functions u[$3] variables @0.1 }"),
            "-; t[3]");
  EXPECT_EQ(Run(support + "bdd_cofactor { manager &m f u[$3] variables @0.1 values u[0] }"),
            "-; UNEQUAL_LENGTHS@1");
  EXPECT_EQ(Run(support + "discard bdd_variables { manager &m variables @0.1 };"
                          "bdd_sample { manager &m functions @1 variables u[0,2] count: 0 };"
                          "bdd_pick { manager &m functions @1 }"),
            "-; -; u[]; u[1,0,0,0,0,0,1,0] u[1,1]");
}

TEST_F(BddOperandsTest, EvaluateTakesWholeAssignmentsAndAFunctionForEach) {
  const std::string three = " variables u[2,0] assignments u[0,0,1,0,0,1]";
  EXPECT_EQ(One("bdd_evaluate", "functions u[$3]*" + three), "u[0,1,1]");
  EXPECT_EQ(One("bdd_evaluate", "functions u[$1,$2,$2]" + three), "u[1,0,1]");
  EXPECT_EQ(One("bdd_evaluate", "functions u[$3]" + three), "UNEQUAL_LENGTHS@0");
  EXPECT_EQ(One("bdd_evaluate", "functions u[$3]* assignments u[0,0,1]"), "UNEQUAL_LENGTHS@0");
  EXPECT_EQ(One("bdd_evaluate", "functions u[$3]* assignments u[0]*"), "INVALID_ARGUMENT@0");
  EXPECT_EQ(One("bdd_evaluate", "functions u[$3]* assignments u[]"), "u[]");
  EXPECT_EQ(One("bdd_evaluate", "functions u[$1,$0] variables u[] assignments u[]"), "u[1,0]");
  EXPECT_EQ(One("bdd_evaluate", "functions u[$1] variables u[] assignments u[1]"),
            "UNEQUAL_LENGTHS@0");
}

TEST_F(BddOperandsTest, CubesTakesOneFunctionAndAnyCount) {
  using ::testing::StartsWith;
  const std::string all = absl::StrCat(" count: ", UINT64_MAX);
  EXPECT_EQ(One("bdd_cubes", "function u[]" + all), "UNEQUAL_LENGTHS@0");
  EXPECT_EQ(One("bdd_cubes", "function u[$2,$3]" + all), "UNEQUAL_LENGTHS@0");
  EXPECT_THAT(One("bdd_cubes", "function u[$3]" + all), StartsWith("u[0,2,1,2,1,2,2,2] u[2] "));
  EXPECT_THAT(One("bdd_cubes", absl::StrCat("function u[$3] offset: ", UINT64_MAX, all)),
              StartsWith("u[] u[2] "));
  EXPECT_THAT(One("bdd_cubes", "function u[$1] variables u[]" + all), StartsWith("u[] u[1] "));
  One("bdd_add_variables", "count: 96");
  EXPECT_THAT(One("bdd_cubes", "function u[$2]" + all), StartsWith("u[1,2,2,"));
}

TEST_F(BddOperandsTest, SamplesThatCannotFitAreRefusedAtOnce) {
  for (const uint64_t count : {uint64_t{1} << 38, uint64_t{1} << 61, UINT64_MAX}) {
    EXPECT_EQ(One("bdd_sample", absl::StrCat("functions u[$2,$3] count: ", count)),
              "LIMIT_EXCEEDED@0");
    EXPECT_THAT(peer_.message(), HasSubstr("values that a result can have"));
  }
  const std::string many = " { manager &m functions u[$1] count: 10000000000 ";
  EXPECT_EQ(Run("bdd_sample" + many + "}"), "LIMIT_EXCEEDED@0");
  EXPECT_THAT(peer_.message(), HasSubstr("message_bytes"));
  EXPECT_EQ(Run("resident bdd_sample" + many + "}"), "OUT_OF_MEMORY@0");
  EXPECT_EQ(Run("bdd_sample" + many + "variables u[] }"), "u[]");
}

TEST_F(BddOperandsTest, TheMachinesRefusalsNameTheirCause) {
  EXPECT_EQ(One("bdd_model_count", "functions u[$3] variables u[0,1]"), "INVALID_ARGUMENT@0");
  EXPECT_THAT(peer_.message(), HasSubstr("variable 2, which is not in column variables"));
  EXPECT_EQ(One("bdd_sample", "functions u[$3,$0] count: 1"), "INVALID_ARGUMENT@0");
  EXPECT_THAT(peer_.message(), HasSubstr("row 1 of column functions is false"));
  EXPECT_EQ(
      One("bdd_weighted_count", "functions u[$3] false_weights d[1]* true_weights d[1,1,inf,1]"),
      "INVALID_ARGUMENT@0");
  EXPECT_THAT(peer_.message(), HasSubstr("row 2 of column true_weights is not finite"));
  EXPECT_EQ(One("bdd_cubes", "function u[$3] order_revision: 987654321"), "ORDER_CHANGED@0");
}

TEST_F(BddOperandsTest, ResultsOfUnknownLengthCanBeEmptyOrStayResident) {
  EXPECT_EQ(Run("resident bdd_export { manager &m functions u[$3,$1] }"), "v[6] v[2] v[4]");
  EXPECT_EQ(Run("resident bdd_support { manager &m functions u[$1] }"), "v[1] v[0]");
  EXPECT_EQ(Run("packed bdd_export { manager &m functions u[$1] }"), "U32[] U32[1] U32[0,1,2,3]");
  EXPECT_EQ(One("bdd_export", "functions u[]"), "u[] u[] u[0,1,2,3]");
}

TEST_F(BddOperandsTest, BothChildrenOfADiscardedTopAreReleased) {
  EXPECT_EQ(Run("discard bdd_variables { manager &m variables u[3] };"
                "discard bdd_not { manager &m f @0 };"
                "discard bdd_ite { manager &m f u[$2] g @0 h @1 };"
                "discard bdd_top { manager &m f @2 }; bdd_equal { manager &m f @3.2 g @0 }"),
            "-; -; -; -; u[1]");
  EXPECT_EQ(One("bdd_collect", ""), "u[3]");
}

}  // namespace
}  // namespace hearth::server_test
