#include "tests/client/formats/reading.h"

namespace hearth::client_test {
namespace {

using ::testing::ElementsAre;

// An input and three latches, with the gates 10 = 4 & 2 and 12 = !10 & !6.
constexpr const char* kBinary =
    "aig 6 1 3 1 2 1 1\n12\n1 1\n8 8\n13\n10\n3\n\x06\x02\x01\x04"
    "i0 go now\nl1 one\nb0 both\nc\ni0 only a comment\n";
// The same, numbered with gaps, and with a gate before its fan-in.
constexpr const char* kText =
    "aag 50 1 3 1 2 1 1\n100\n4 2\n6 1 1\n8 8 8\n3\n20\n101\n2 21 7\n20 4 100\n"
    "i0 go now\nl1 one\nb0 both\nc\ni0 only a comment\n";

TEST(AigerTest, TextAndBinaryGiveThePinsResetValuesAndFunctions) {
  for (const char* bytes : {kBinary, kText}) {
    const formats::Netlist netlist = Decode("f.aig", bytes);
    EXPECT_THAT(netlist.inputs, ElementsAre("go now"));
    EXPECT_THAT(NamesOf(netlist.latches), ElementsAre("l0", "one", "l2"));
    EXPECT_THAT(NamesOf(netlist.outputs), ElementsAre("o0"));
    EXPECT_THAT(NamesOf(netlist.bad_states), ElementsAre("both"));
    EXPECT_THAT(NamesOf(netlist.constraints), ElementsAre("c0"));
    EXPECT_EQ(netlist.constraints[0].signal, !Circuit::Input(0));
    EXPECT_EQ(InitialValues(netlist), "01x");
    EXPECT_THAT(Tables(netlist),
                ElementsAre("0001111100011111", "0001000100010001", "1110000011100000",
                            "1111111111111111", "0000000011111111"));
  }
}

TEST(AigerTest, ADeltaMayTakeSeveralBytes) {
  EXPECT_THAT(Decode("f.aig", "aig 101 100 0 1 1\n202\n\x02\xC6\x01").logic.fanins(),
              ElementsAre(200, 2));
}

TEST(AigerTest, NoTwoVariablesGetOneName) {
  EXPECT_THAT(Decode("f.aig", "aig 3 3 0 0 0\ni1 i0\ni2 i0\n").inputs,
              ElementsAre("i0@0", "i0", "i0@2"));
}

TEST(AigerTest, EveryCutBeforeTheSymbolsIsRefused) {
  const std::string whole = kBinary;
  for (size_t length = 0; length < whole.find("i0"); ++length) {
    EXPECT_FALSE(formats::DecodeNetlist("f.aig", whole.substr(0, length)).ok()) << length;
  }
}

TEST(AigerTest, AMistakeIsReportedWithItsLineAndCause) {
  ExpectErrors(
      "f.aig",
      {
          {"aag 1 1\n", "1: expected aag or aig"},
          {"aag 1 1 0 0 0 0 0 1\n", "1: justice properties are not supported"},
          {"aag 1 1 0 0 0 0 0 0 1\n", "1: fairness constraints are not supported"},
          {"aig 65536 65536 0 0 0\n", "1: the limit is 65535 inputs and latches"},
          {"aig 0 18446744073709551615 1 0 0\n", "1: the limit is 65535"},
          {"aig 0 0 0 4000000000 0\n", "1: the limit is 1048576 outputs"},
          {"aig 4000000000 0 0 0 4000000000\n", "1: the limit is 67108864 gates"},
          {"aig 60000000 0 0 0 60000000\n", "2: the file ends in gate 1 of 60000000"},
          {"aig 2 1 0 0 0\n", "1: M is 2, but I + L + A is 1"},
          {"aig 1 1 0 0 0\r\n", "1: the file is binary, but its line endings"},
          {"aig 2 1 0 0 1\n\x02\x03", "2: a fan-in is out of range in gate 1"},
          {"aig 2 1 0 0 1\n\xFF\xFF\xFF\xFF\xFF\x01", "2: a fan-in is out of range"},
          {"aag 1 1 0 1 0\n2\n", "2: the file ends where an output should be"},
          {"aag 1 1 0 1 0\n2\n4\n", "3: the literal 4 is too large"},
          {"aag 1 1 0 0 0\n3\n", "2: only an even literal"},
          {"aag 2 1 1 0 0\n2\n4 2 2\n", "3: a latch starts at 0, 1 or its own literal"},
          {"aag 2 1 0 1 0\n2\n5\n", "3: \"4\" is used, but nothing drives it"},
          {"aag 2 1 0 0 1\n2\n2 1 1\n", "3: \"2\" is driven twice"},
          {"aag 2 1 0 0 1\n2\n4 5 2\n", "3: \"4\" depends on itself"},
          {"aag 2 1 0 0 1\n2\n4 2\n", "3: expected an AND gate"},
          {"aag 2 1 0 0 0\n2\n4 2 2\n", "3: expected a symbol or a comment after the 0 gates"},
          {"aag 1 1 0 0 0\n2\ni1 a\n", "3: the pin \"i1\" does not exist"},
          {"aag 1 1 0 0 0\n2\ni0 a\ni0 b\n", "4: the pin \"i0\" is named twice"},
      });
}

}  // namespace
}  // namespace hearth::client_test
