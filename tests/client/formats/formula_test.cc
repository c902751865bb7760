#include "client/formats/formula.h"

#include "tests/client/formats/reading.h"

namespace hearth::client_test {
namespace {

using formats::AddFormula;
using formats::ParseFormula;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string Table(const std::string& formula) { return Tables(Must(ParseFormula(formula))).at(0); }

TEST(FormulaTest, EverySpellingOfAnOperatorHasItsTable) {
  for (const auto& [table, spellings] : std::vector<std::pair<std::string, Strings>>{
           {"0001", {"&", "&&", "*", "/\\", "∧", "·", " and ", " AND "}},
           {"0111", {"|", "||", "+", "\\/", "∨", " or "}},
           {"0110", {"^", "⊕", "!=", "≠", " xor "}},
           {"1011", {"->", "=>", "→", "⇒", " implies "}},
           {"1001", {"<->", "<=>", "↔", "⇔", "≡", "==", "=", " iff "}},
           {"0100", {"&!", "&~", "&¬", "& not ", "&!!!"}},
       }) {
    for (const std::string& spelling : spellings) {
      EXPECT_EQ(Table("a" + spelling + "b"), table) << spelling;
    }
  }
  for (const char* truth : {"1", "TRUE", "⊤", "!0", "!false", "!⊥"}) EXPECT_EQ(Table(truth), "1");
}

TEST(FormulaTest, OperatorsBindAsDocumented) {
  for (const auto& [bare, grouped] : std::vector<std::pair<std::string, std::string>>{
           {"!a & b", "(!a) & b"},
           {"a & b == c", "a & (b == c)"},
           {"a & b != c", "a & (b != c)"},
           {"a ^ b & c", "a ^ (b & c)"},
           {"a | b ^ c", "a | (b ^ c)"},
           {"a | b -> c", "(a | b) -> c"},
           {"a -> b -> c", "a -> (b -> c)"},
           {"a <-> b -> c", "a <-> (b -> c)"},
           {"a <-> b <-> c <-> d", "((a <-> b) <-> c) <-> d"},
           {"a & b | c & d | a", "((a & b) | (c & d)) | a"},
       }) {
    EXPECT_EQ(Table(bare), Table(grouped)) << bare;
  }
  EXPECT_EQ(Table("(a & !b) | c"), "01001111");
  EXPECT_EQ(Table("!(a | b) & c"), "00001000");
}

TEST(FormulaTest, VariablesComeInOrderOfFirstAppearance) {
  EXPECT_THAT(Must(ParseFormula("# note\nz | x[3] & d<1><->(größe ^ \"a b\" ^ \"or\" ^ z)")).inputs,
              ElementsAre("z", "x[3]", "d<1>", "größe", "a b", "or"));
}

TEST(FormulaTest, NestingTakesNoStack) {
  constexpr size_t kDepth = 300001;
  std::string formula;
  for (size_t i = 0; i < kDepth; ++i) formula += "!(a&";
  EXPECT_EQ(Table(formula + "a" + std::string(kDepth, ')')), "10");
}

TEST(FormulaTest, AMistakeIsReportedWithItsColumn) {
  ExpectErrors("f.formula", {
                                {"", "1: column 1: expected a name"},
                                {"a &\n", "1: column 4: expected a name"},
                                {"a ∧ ∧ b", "1: column 5: expected a name"},
                                {"a &\n b c", "2: column 4: expected an operator, not \"c\""},
                                {"a & (b | c", "1: column 5: this \"(\" is never closed"},
                                {"a)", "1: column 2: this \")\" closes nothing"},
                                {"a # b", "1: column 3: \"#\" is not an operator"},
                                {"a'", "1: column 2: \"\\'\" is not an operator"},
                                {"a ⊼ b", "1: column 3: \"⊼\" is not an operator"},
                                {"a | \"b", "1: column 5: expected a name and a closing quote"},
                                {"a & 2", "1: column 5: the constants are 0 and 1"},
                            });
}

TEST(FormulaTest, AnAddedFormulaReadsInputsLatchesAndOutputs) {
  formats::Netlist netlist =
      Decode("f.bench", "INPUT(1)\nINPUT(22)\nq = DFF(q)\nOUTPUT(y-z)\ny-z = AND(1, 22)\n");
  for (const char* formula : {"\"y-z\" | q", "y-z", "22 & !\"1\"", "1"}) {
    netlist.outputs.push_back({"added", Must(AddFormula(formula, netlist))});
  }
  EXPECT_THAT(Tables(netlist),
              ElementsAre("00010001", "00011111", "00010001", "00100010", "01010101", "00001111"));

  const size_t gates = netlist.logic.gates().size();
  EXPECT_EQ(MessageOf(AddFormula("(q & q) | p", netlist)),
            "formula:1: column 11: no input, latch or output is called \"p\"");
  EXPECT_THAT(MessageOf(AddFormula("q & 1", netlist)), HasSubstr("both a constant and a pin"));
  EXPECT_EQ(netlist.logic.gates().size(), gates);
}

}  // namespace
}  // namespace hearth::client_test
