#include <hearth/diagram_text.h>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "tests/client/cpp/fixture.h"
#include "tests/client/formats/reading.h"

namespace hearth::client_test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// As CUDD writes (a & !b) | c, with the variables a, b, u and c in the order c, u, a, b.
constexpr const char* kFromCudd =
    ".ver DDDMP-2.0\n.mode A\n.varinfo 3\n.nnodes 4\n.nvars 4\n.nsuppvars 3\n.suppvarnames a b c\n"
    ".orderedvarnames c u a b\n.ids 0 1 3\n.permids 2 3 0\n.nroots 1\n.rootids 4\n.nodes\n"
    "1 T 1 0 0\n2 b 2 1 -1\n3 a 1 2 1\n4 c 0 1 -3\n.end\n";

Diagram Sample() { return {{{1, 0, 1}, {0, 0, 3}, {3, 4, 1}}, {6}, {3, 2, 0, 1}}; }

std::string Edited(const char* from, const char* to) {
  return absl::StrReplaceAll(kFromCudd, {{from, to}});
}

TEST(DddmpTest, ADiagramIsReadAndWrittenAsCuddDoes) {
  const NamedDiagram named = Must(FromDddmp(kFromCudd));
  EXPECT_TRUE(named.diagram == Sample());
  EXPECT_THAT(named.names.variables, ElementsAre("a", "b", "u", "c"));
  EXPECT_EQ(Must(ToDddmp(Sample(), {named.names.variables})), kFromCudd);
}

TEST(DddmpTest, AsANetlistItsInputsAreInItsOrder) {
  const formats::Netlist netlist = Decode("f.dddmp", Edited(".nodes", ".rootnames y\n.nodes"));
  EXPECT_THAT(netlist.inputs, ElementsAre("c", "u", "a", "b"));
  EXPECT_THAT(NamesOf(netlist.outputs), ElementsAre("y"));
  EXPECT_THAT(Tables(netlist), ElementsAre("0101111101010101"));
}

TEST(DddmpTest, RootsNamesAndUnusedVariablesNumbersComeBackFromShortComments) {
  const Diagram diagram{{{1, 0, 1}}, {2, 3, 0}, {3, 1, 0, 2}};
  const DiagramNames names{.roots = {" a \"b\"\n", "x.nodes", std::string(1000, '\xff')}};
  const std::string text = Must(ToDddmp(diagram, names));
  const NamedDiagram named = Must(FromDddmp(text));
  EXPECT_TRUE(named.diagram == diagram);
  EXPECT_EQ(named.names.roots, names.roots);
  EXPECT_EQ(text.find(".nodes"), text.find("\n.nodes\n") + 1);
  for (const absl::string_view line : absl::StrSplit(text, '\n')) EXPECT_LT(line.size(), 499);
}

using DddmpExchangeTest = ConnectedTest;

TEST_F(DddmpExchangeTest, ExportedFunctionsComeBackTheSame) {
  std::mt19937 random(1);
  for (int round = 0; round < 10; ++round) {
    formats::Netlist netlist = RandomCircuit(random, 3, 4);
    netlist.outputs.push_back({"constant", Circuit::Constant(round % 2 == 0)});
    Circuit circuit = netlist.logic;
    for (const auto& output : netlist.outputs) circuit.AddOutput(output.signal);
    for (const auto& latch : netlist.latches) circuit.AddOutput(latch.next);
    const BddManager manager = Must(BddManager::Create(client, circuit.input_count()));
    const Diagram diagram = Must(manager.Export(Must(manager.Build(circuit))));
    const std::string text = Must(ToDddmp(diagram, {.roots = {"first"}}));
    EXPECT_EQ(Tables(Decode("f.dddmp", text)), Tables(netlist));
    const NamedDiagram named = Must(FromDddmp(text));
    EXPECT_EQ(Must(ToDddmp(named.diagram, named.names)), text);
  }
}

TEST(DddmpTest, AMistakeIsReportedWithItsLineAndCause) {
  ExpectErrors("f.dddmp",
               {
                   {Edited("2.0", "3.0"), "1: \".ver DDDMP-3.0\" is not supported"},
                   {Edited(".mode A", ".mode B"), "2: \".mode B\" is not supported"},
                   {Edited(".mode A", ".add"), "2: the keyword \".add\" is not supported"},
                   {Edited(".mode A", ".nvars 4"), "5: .nvars is given twice"},
                   {Edited(".nroots 1\n", ""), "12: .nroots is missing"},
                   {Edited(".nvars 4", ".nvars 65536"), "5: .nvars takes 0 to 65535"},
                   {Edited(".nnodes 4", ".nnodes 2000000000"), "18: expected node 5"},
                   {Edited("c u a b", "c u b a"), "8: .orderedvarnames has \"b\" where"},
                   {Edited(".ids 0 1 3", ".ids 0 1"), "9: .ids has 2 values, but needs 3"},
                   {Edited(".ids 0 1 3", ".ids 0 1 1"), "9: .ids repeats a variable"},
                   {Edited(".rootids 4", ".rootids 5"), "12: .rootids takes -4 to 4"},
                   {Edited(".rootids 4", ".rootids 0"), "12: .rootids has 0"},
                   {Edited(".nodes", "# hearth-root y\n.nodes"), "13: the comment"},
                   {Edited(".nodes", "# hearth-unused 3\n.nodes"), "9: .ids does not match"},
                   {Edited(".nodes", "# hearth-more \"y\"\n.nodes"), "13: the comment"},
                   {Edited(".nodes", "# hearth-variable 1\n.nodes"), "13: the comment"},
                   {Edited(".nodes", "# hearth-variable 4 \"y\"\n.nodes"), "5: .nvars does not"},
                   {Edited("T 1", "T 7"), "14: a terminal other than 1 is not supported"},
                   {Edited("b 2 1", "b 3 1"), "15: the support has no variable at place 3"},
                   {Edited("a 1 2", "a 1 3"), "16: the child 3 is not before and below"},
                   {Edited("a 1 2", "a 2 2"), "16: the child 2 is not before and below"},
                   {Edited(".end\n", ""), "17: expected .end"},
                   {Edited(".end\n", ".end\n.ver"), "19: the file goes on after .end"},
               });
}

TEST(DddmpTest, ANameThatIsNotOneWordHasAStandInAndComesBack) {
  const DiagramNames names{{"a b", "a_b", "a\nb", std::string(300, ' ')}, {"y"}};
  const std::string text = Must(ToDddmp(Sample(), names));
  EXPECT_THAT(text, HasSubstr(" a_b@2 a_b@0 a_b\n.ids"));
  const NamedDiagram named = Must(FromDddmp(text));
  EXPECT_TRUE(named.diagram == Sample());
  EXPECT_EQ(named.names.variables, names.variables);
  EXPECT_EQ(named.names.roots, names.roots);
}

TEST(DddmpTest, ARepeatedNameIsRefused) {
  EXPECT_THAT(MessageOf(ToDddmp(Sample(), {{"x1"}})), HasSubstr("\"x1\" twice"));
}

TEST(DiagramTextTest, AMalformedDiagramIsRefused) {
  for (const Diagram& diagram : std::vector<Diagram>{{{}, {}, {0, 0}},
                                                     {{}, {}, {1}},
                                                     {{}, {2}, {0}},
                                                     {{{1, 0, 1}}, {}, {0}},
                                                     {{{0, 0, 2}}, {}, {0}},
                                                     {{{0, 0, 1}, {1, 0, 2}}, {}, {0, 1}}}) {
    EXPECT_THAT(MessageOf(ToDddmp(diagram)), HasSubstr("malformed"));
    EXPECT_THAT(MessageOf(ToDot(diagram)), HasSubstr("malformed"));
  }
}

TEST(DotTest, EachVariableInUseHasARowAndNegatedEdgesAreMarked) {
  const std::string dot = Must(ToDot(Sample(), {{"a", "b", "u"}, {"y"}}));
  for (const char* part : {"r0 [label=\"y\"]", "{ rank=same; node [label=\"x3\"]; n3; }",
                           "n3 -> n2 -> n1 -> n0 [", "r0 -> n3 [style=solid]",
                           "n2 -> n0 [style=dashed]", "n2 -> n1 [style=solid, arrowhead=odot]"}) {
    EXPECT_THAT(dot, HasSubstr(part));
  }
  EXPECT_THAT(dot, ::testing::Not(HasSubstr("\"u\"")));
}

TEST(DotTest, NamesStayText) {
  const std::string dot =
      Must(ToDot(Sample(), {{"\"];\\N&lt;\n", "é\xE9\xED\xA0\x80"}, {std::string(20000, 'y')}}));
  EXPECT_THAT(dot, HasSubstr(R"(label="\"];\\N&amp;lt;\\x0a")"));
  EXPECT_THAT(dot, HasSubstr(R"(label="é\\xe9\\xed\\xa0\\x80")"));
  EXPECT_THAT(dot, HasSubstr("\"" + std::string(1024, 'y') + "...\""));
}

}  // namespace
}  // namespace hearth::client_test
