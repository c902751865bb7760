#include "tests/client/formats/reading.h"

namespace hearth::client_test {
namespace {

using ::testing::ElementsAre;

constexpr const char* kPins = "INPUT(a)\nINPUT(b)\nINPUT(c)\nOUTPUT(y)\n";

TEST(BenchFormatTest, EveryGateComputesItsFunction) {
  for (const auto& [gate, table] : std::vector<std::pair<std::string, std::string>>{
           {"AND(a, b, c)", "00000001"},
           {"nand(a,b)", "11101110"},
           {"OR( a , c )", "01011111"},
           {"NOR(a, b, c)", "10000000"},
           {"XOR(a, b, c)", "01101001"},
           {"XNOR(a, b, c)", "10010110"},
           {"NOT(a)", "10101010"},
           {"INV (b)", "11001100"},
           {"BUF(c)", "00001111"},
           {"BUFF(a) # copy", "01010101"},
           {"NAND(a)", "10101010"},
           {"vdd", "11111111"},
           {"gnd", "00000000"},
           {"LUT 0x2 ( a, b )", "01000100"},
           {"LUT 0xD8 (a, b, c)", "00011011"},
       }) {
    EXPECT_THAT(Tables(Decode("f.bench", kPins + ("y = " + gate))), ElementsAre(table)) << gate;
  }
}

TEST(BenchFormatTest, AFlipFlopIsALatchThatStartsAtZero) {
  const formats::Netlist netlist =
      Decode("f.bench", "q = DFF(n)\nn = XOR(q, 1GAT(0))\nINPUT(1GAT(0))\nOUTPUT(q)\n");
  EXPECT_THAT(netlist.inputs, ElementsAre("1GAT(0)"));
  EXPECT_EQ(InitialValues(netlist), "0");
  EXPECT_THAT(Tables(netlist), ElementsAre("0011", "0110"));
}

TEST(BenchFormatTest, AFlipFlopWithItsControlsTiedOffIsAPlainOne) {
  const std::string pins = "INPUT(a)\nOUTPUT(q)\n";
  const formats::Netlist netlist = Decode("f.bench", pins + "q = DFFRSE( a, gnd, gnd, gnd, gnd )");
  EXPECT_EQ(InitialValues(netlist), "0");
  EXPECT_THAT(Tables(netlist), ElementsAre("0011", "0101"));
  ExpectErrors("f.bench",
               {{pins + "q = DFFRSE(a, gnd, a, gnd, gnd)", "3: DFFRSE is supported only"}});
}

TEST(BenchFormatTest, AMistakeIsReportedWithItsLineAndCause) {
  const std::string pins = kPins;
  ExpectErrors("f.bench", {
                              {"# nothing\n", "1: there is no OUTPUT"},
                              {pins + "y = MUX(a, b, c)", "5: the gate \"MUX\" is not supported"},
                              {pins + "y = NOT(a, b)", "5: NOT cannot have 2 inputs"},
                              {pins + "y = AND()", "5: AND cannot have 0 inputs"},
                              {pins + "y = AND(a, b", "5: expected INPUT(name)"},
                              {pins + "y = AND(a b)", "5: expected INPUT(name)"},
                              {pins + "y = AND(a,, b)", "5: expected INPUT(name)"},
                              {pins + "WIRE(w)", "5: expected INPUT(name)"},
                              {pins + "y = LUT 8 (a, b)", "5: a LUT takes a table"},
                              {pins + "y = LUT 0x18 (a, b)", "5: the table is too long"},
                              {pins + "\ny = AND(a, d)", "6: \"d\" is used, but nothing"},
                              {pins + "INPUT(a)", "5: \"a\" is driven twice"},
                              {pins + "y = AND(a, y)", "5: \"y\" depends on itself"},
                          });
}

}  // namespace
}  // namespace hearth::client_test
