#include "tests/client/formats/reading.h"

namespace hearth::client_test {
namespace {

using ::testing::ElementsAre;

constexpr const char* kBlifPins = ".model m\n.inputs a b\n.outputs y\n";

TEST(BlifTest, ACoverListsTheOnSetOrTheOffSet) {
  for (const auto& [gates, table] : std::vector<std::pair<std::string, std::string>>{
           {".names a b y\n10 1\n", "0100"},
           {".names a b y\n1- 1\n-1 1\n", "0111"},
           {".names a b y\n10 0\n", "1011"},
           {".names a b y\n-- 1\n", "1111"},
           {".names a a y\n10 1\n", "0000"},
           {".names a b y\n", "0000"},
           {".names y\n", "0000"},
           {".names y\n1\n", "1111"},
           {".names y\n 0\n", "0000"},
           {".conn b y\n", "0011"},
       }) {
    EXPECT_THAT(Tables(Decode("f.blif", kBlifPins + gates + ".end\n")), ElementsAre(table))
        << gates;
  }
}

TEST(BlifTest, GatesComeInAnyOrderAndLinesGoOnAfterABackslash) {
  const formats::Netlist netlist =
      Decode("f.blif",
             "# no .model\n.outputs y \\\n\n.names t \\\n b y # or\n"
             "1\\\n- 1\n-1 1\n.inputs a\\\n b\n.area 5\n"
             ".default_input_arrival 0 0\n.outputs a\n.names a t\n0 1");
  EXPECT_THAT(netlist.inputs, ElementsAre("a", "b"));
  EXPECT_THAT(NamesOf(netlist.outputs), ElementsAre("y", "a"));
  EXPECT_THAT(Tables(netlist), ElementsAre("1011", "0101"));
}

TEST(BlifTest, ALatchStartsUndeterminedUnlessItSaysZeroOrOne) {
  const formats::Netlist netlist =
      Decode("f.blif",
             ".latch d p\n.latch d q 0\n.latch d r 1\n.latch d s 2\n.latch d t re clk\n"
             ".latch d u re clk 1\n.latch d v as NIL 3\n.inputs d\n");
  EXPECT_THAT(NamesOf(netlist.latches), ElementsAre("p", "q", "r", "s", "t", "u", "v"));
  EXPECT_EQ(InitialValues(netlist), "x01xx1x");
}

TEST(BlifTest, LatchesFollowTheInputsAndMayCloseALoop) {
  EXPECT_THAT(Tables(Decode("f.blif", ".latch n q 0\n.inputs a\n.names a q n\n10 1\n")),
              ElementsAre("0100"));
}

TEST(BlifTest, ANameForAnUndrivenSignalMayDangle) {
  const std::string dangling = ".names u v\n1 1\n.conn v w\n.names a b y\n10 1\n";
  EXPECT_THAT(Tables(Decode("f.blif", kBlifPins + dangling)), ElementsAre("0100"));
  ExpectErrors("f.blif", {{kBlifPins + dangling + ".outputs w\n", "4: \"u\" is used, but nothing"},
                          {kBlifPins + dangling + ".latch w q\n", "4: \"u\" is used, but nothing"},
                          {kBlifPins + dangling + ".names a w z\n11 1\n", "4: \"u\" is used"}});
}

TEST(BlifTest, LatchesThatDoNotStepWithAnInputsEdgeAreRefused) {
  const std::string pins = kBlifPins;
  EXPECT_EQ(InitialValues(Decode("f.blif", pins + ".latch a y re c 1\n.conn b c\n")), "1");
  ExpectErrors("f.blif", {{pins + ".latch a y ah b\n", "4: a level-sensitive latch is not"},
                          {pins + ".latch a y re g\n.names a b g\n11 1\n", "4: a gated or"},
                          {pins + ".latch a q\n.latch a y re q\n", "5: a gated or divided"},
                          {pins + ".latch a y re c\n.conn c c\n", "5: \"c\" depends on itself"},
                          {pins + ".subckt $_DFFE_PP_ D=a\n",
                           "4: the keyword \".subckt\" is not supported: in Yosys"}});
}

TEST(BlifTest, AChainOfAnyDepthIsReadBackwards) {
  constexpr int kInverters = 200001;
  std::string text = ".outputs n0\n";
  for (int i = 0; i < kInverters; ++i)
    absl::StrAppend(&text, ".names n", i + 1, " n", i, "\n0 1\n");
  EXPECT_THAT(Tables(Decode("f.blif", absl::StrCat(text, ".inputs n", kInverters))),
              ElementsAre("10"));
}

TEST(BlifTest, AMistakeIsReportedWithItsLineAndCause) {
  const std::string pins = kBlifPins;
  std::string many = ".inputs";
  for (int i = 0; i <= 65535; ++i) absl::StrAppend(&many, " i", i);
  ExpectErrors(
      "f.blif",
      {
          {"", "1: there are no .outputs"},
          {many, "1: the limit is 65535 inputs and latches"},
          {pins, "3: \"y\" is used, but nothing drives it"},
          {pins + ".names a c y\n11 1\n", "4: \"c\" is used, but nothing"},
          {pins + ".names y\n.names y\n", "5: \"y\" is driven twice: here and on line 4"},
          {pins + ".names b a\n1 1\n", "4: \"a\" is driven twice: here and on line 2"},
          {pins + ".names y y\n1 1\n", "4: \"y\" depends on itself"},
          {pins + ".conn t y\n.names a u t\n11 1\n.names t b u\n11 1\n", "7: \"u\" depends on"},
          {pins + ".subckt add a=a\n", "4: the keyword \".subckt\" is not supported"},
          {pins + ".gate nand2 a=a\n", "4: the keyword \".gate\" is not supported"},
          {pins + ".exdc\n", "4: the keyword \".exdc\" is not supported"},
          {pins + ".end\n.model n\n", "5: a second .model is not supported"},
          {pins + ".end\n.names y\n", "5: \".names\" follows the .end on line 4"},
          {pins + "11 1\n", "4: expected a keyword"},
          {pins + ".names\n", "4: .names needs a signal"},
          {pins + ".names a b y\n", "4: the file ends before the first row"},
          {pins + ".names a b \\\n", "4: the file ends after a \\"},
          {pins + ".names a b y\n1 1\n", "5: the row has 1 inputs, but the .names on line 4 has 2"},
          {pins + ".names a b y\n11\n", "5: the row \"11\" does not end in an output"},
          {pins + ".names a b y\n1x 1\n", "5: the row \"1x 1\" has an input that"},
          {pins + ".names a b y\n11 1\n00 0\n", "6: the .names on line 4 has rows that end in 0"},
          {pins + ".latch a\n", "4: expected .latch INPUT OUTPUT"},
          {pins + ".latch a y 4\n", "4: a latch starts at 0, 1, 2 or 3"},
          {pins + ".latch a y up clk\n", "4: a latch's type is"},
          {pins + ".latch a y re c\n.latch a z fe c\n", "5: a second clock is not supported"},
      });
}

}  // namespace
}  // namespace hearth::client_test
