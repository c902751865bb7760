#include <algorithm>
#include <random>

#include "client/formats/gates.h"
#include "tests/client/formats/reading.h"

namespace hearth::client_test {
namespace {

using ::testing::ElementsAre;

TEST(CnfTest, EveryWayOfWritingTheClausesReadsAlike) {
  for (const char* text : {
           "p cnf 3 2\n1 -2 0\n2 3 0\n",
           "c note\np  cnf\t3  2 \n 1 -2\n0 2\nc between\n+3 0",
           "p cnf 3 2\n1 -2 0 c first\n2 3 0\n%\n0\n",
           "p cnf 3 2\n1 -2 1 0 2 3 0\n0\n",
           "p cnf 3 3\n1 -2 0 2 3 0 3 -3 0\n",
       }) {
    const formats::Netlist netlist = Decode("f.cnf", text);
    EXPECT_THAT(netlist.inputs, ElementsAre("x1", "x2", "x3"));
    EXPECT_THAT(Tables(netlist), ElementsAre("00011101")) << text;
  }
}

TEST(CnfTest, NoClauseIsTrueAndAnEmptyClauseIsFalse) {
  EXPECT_THAT(Tables(Decode("f.cnf", "p cnf 0 0\n")), ElementsAre("1"));
  EXPECT_THAT(Tables(Decode("f.cnf", "p cnf 1 2\n1 0\n0\n")), ElementsAre("00"));
}

TEST(CnfTest, TheScheduleLosesNoClause) {
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    const int variables = 1 + round % 11;
    const int clauses = 1 + round % 23;
    std::string text = absl::StrCat("p cnf ", variables, " ", clauses, "\n");
    std::string table(1 << variables, '1');
    for (int clause = 0; clause < clauses; ++clause) {
      uint32_t positive = 0;
      uint32_t negative = 0;
      for (size_t length = 2 + random() % (clause % 4 == 0 ? 12 : 3); length > 0; --length) {
        const size_t variable = random() % variables;
        const bool negated = random() % 2 == 0;
        (negated ? negative : positive) |= 1 << variable;
        absl::StrAppend(&text, negated ? "-" : "", variable + 1, " ");
      }
      text += "0\n";
      for (uint32_t m = 0; m < table.size(); ++m) {
        if ((m & positive) == 0 && (~m & negative) == 0) table[m] = '0';
      }
    }
    ASSERT_THAT(Tables(Decode("f.cnf", text)), ElementsAre(table)) << text;
  }
}

TEST(CnfTest, ALongFormulaIsJoinedInABoundedNumberOfSteps) {
  std::string text = "p cnf 65535 65534\n";
  for (int v = 1; v < 65535; ++v) absl::StrAppend(&text, v, " -", v + 1, " 0\n");
  const formats::FaninTable fanins(Decode("f.cnf", text).logic);
  std::vector<int> depths(fanins.size());
  for (uint32_t node = 0; node < fanins.size(); ++node) {
    for (const Signal fanin : fanins[node]) {
      depths[node] = std::max(depths[node], depths[fanin.literal / 2] + 1);
    }
  }
  EXPECT_LE(depths.back(), 1025);
}

TEST(CnfTest, AMistakeIsReportedWithItsLineAndCause) {
  ExpectErrors("f.cnf",
               {
                   {"c only\n", "1: there is no \"p cnf\" line"},
                   {"1 2 0\n", "1: expected \"p cnf\" before"},
                   {"p cnf 2\n", "1: expected p cnf VARIABLES CLAUSES"},
                   {"p wcnf 2 1 9\n", "1: the problem type \"wcnf\" is not supported"},
                   {"p cnf 65536 1\n", "1: the limits are 65535 variables"},
                   {"p cnf 2 1\np cnf 2 1\n", "2: there is already a \"p\" line"},
                   {"p cnf 2 1\nx1 2 0\n", "2: XOR clauses are not supported"},
                   {"p cnf 2 1\ne 1 0\n", "2: quantifiers are not supported"},
                   {"p cnf 2 1\n1 two 0\n", "2: \"two\" is not a literal"},
                   {"p cnf 2 1\n-3 0\n", "2: the variable 3 is past the 2 that line 1 declares"},
                   {"p cnf 2 1\n-2147483648 0\n", "2: the variable 2147483648 is past"},
                   {"p cnf 2 1\n1 2\n", "2: the last clause does not end in 0"},
                   {"p cnf 2 60000000\n1 0\n", "2: the file ends after 1 of the 60000000 clauses"},
                   {"p cnf 2 2\n1 0\n%\n0\n", "4: the file ends after 1 of the 2 clauses"},
                   {"p cnf 2 1\n1 0\n2 0\n", "3: there are more clauses than the 1"},
                   {"p cnf 2 2\n1 0\n%\n2 0\n", "4: a clause follows the %"},
               });
}

}  // namespace
}  // namespace hearth::client_test
