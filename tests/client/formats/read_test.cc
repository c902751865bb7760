#include <zlib.h>

#include <fstream>
#include <random>

#include "client/formats/cone.h"
#include "client/formats/order_file.h"
#include "tests/client/formats/reading.h"
#include "tests/client/logic/published.h"

namespace hearth::client_test {
namespace {

using formats::DecodeNetlist;
using formats::Netlist;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

// The first input and not the second, by extension.
const std::vector<std::pair<std::string, std::string>> kSamples = {
    {"pla", "A title\n.i 2\n.o 1\n10 1\n"},
    {"blif", "# note\n.model m\n.inputs a b\n.outputs y\n.names a b y\n10 1\n.end\n"},
    {"bench", "INPUT(a)\nINPUT(b)\nOUTPUT(y)\nn = NOT(b)\ny = AND(a, n)\n"},
    {"aag", "aag 3 2 0 1 1\n2\n4\n6\n6 2 5\n"},
    {"aig", "aig 3 2 0 1 1\n6\n\x01\x03"},
    {"cnf", "c note\np cnf 2 2\n1 0\n-2 0\n"},
    {"dddmp",
     ".ver DDDMP-2.0\n.mode A\n.varinfo 4\n.nnodes 3\n.nvars 2\n.nsuppvars 2\n.ids 0 1\n"
     ".permids 0 1\n.nroots 1\n.rootids -3\n.nodes\n1 1 0 0\n2 1 1 -1\n3 0 2 1\n.end\n"},
    {"formula", "a & !b\n"},
};

std::string Gzip(std::string bytes) {
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  EXPECT_EQ(deflate(&stream, Z_FINISH), Z_STREAM_END);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

TEST(ReadTest, EveryFormatIsKnownByItsOptionExtensionOrContentGzippedOrNot) {
  for (const auto& [extension, plain] : kSamples) {
    SCOPED_TRACE(extension);
    for (const std::string& bytes : {plain, Gzip(plain)}) {
      for (const std::string& name : Strings{"f." + extension, "f.txt", "<stdin>"}) {
        EXPECT_THAT(Tables(Decode(name, bytes)), ElementsAre("0100")) << name;
      }
      const formats::Format format = Must(formats::FormatNamed(extension));
      EXPECT_THAT(Tables(Must(DecodeNetlist("f.cnf", bytes, format))), ElementsAre("0100"));
    }
  }
}

TEST(ReadTest, AnExtensionInAnyCaseOutranksTheContent) {
  ExpectErrors("F.CNF.GZ", {{"a & b", "1: expected \"p cnf\""}});
}

TEST(ReadTest, WhatIsInNoFormatIsRefused) {
  ExpectErrors("f.v", {{"module top(a);", "1: the format is none of pla, blif,"},
                       {"hello", "1: the format is none of"},
                       {"\n", "1: the file is empty"},
                       {"\3757zXZ", " packed with xz"}});
  EXPECT_THAT(MessageOf(formats::FormatNamed("verilog")), HasSubstr("is none of pla, blif,"));
}

TEST(ReadTest, JoinedGzipFilesAreOneAndDamagedOnesAreRefused) {
  const std::string packed = Gzip("a & ");
  EXPECT_THAT(Tables(Decode("f", packed + Gzip("b"))), ElementsAre("0001"));
  std::string wrong_checksum = packed;
  wrong_checksum[packed.size() - 5] ^= 1;
  ExpectErrors("f", {{packed.substr(0, packed.size() - 1), " the gzip data is cut short"},
                     {wrong_checksum, " the gzip data is damaged"},
                     {packed + "more", " the gzip data is damaged"}});
}

TEST(ReadTest, ADamagedFileGivesAnErrorWithItsNameOrACircuitThatRuns) {
  std::mt19937 random(1);
  for (const auto& [extension, whole] : kSamples) {
    for (int round = 0; round < 1000; ++round) {
      std::string bytes = whole;
      for (int edits = 1 + round % 3; edits > 0; --edits) {
        bytes.replace(random() % bytes.size(), random() % 2,
                      whole.substr(random() % whole.size(), random() % 3));
      }
      const absl::StatusOr<Netlist> netlist = DecodeNetlist("f." + extension, bytes);
      if (!netlist.ok()) {
        ASSERT_THAT(MessageOf(netlist), StartsWith("f." + extension + ":"));
        continue;
      }
      ASSERT_EQ(netlist->variable_count(), netlist->inputs.size() + netlist->latches.size());
      const Tick tick =
          Simulate(*netlist, Bits(netlist->latches.size()), Bits(netlist->inputs.size()));
      ASSERT_EQ(tick.outputs.size(), netlist->outputs.size());
    }
  }
}

TEST(ReadTest, APlaNamesThePinsThatItsListsLeaveOut) {
  const Netlist netlist = Decode("f.pla", ".i 3\n.o 2\n.ilb a \\\n b\n.ob y\n1-0 10\n011 11\n");
  EXPECT_THAT(netlist.inputs, ElementsAre("a", "b", "i2"));
  EXPECT_THAT(NamesOf(netlist.outputs), ElementsAre("y", "o1"));
  EXPECT_THAT(Tables(netlist), ElementsAre("01010010", "00000010"));
  ExpectErrors("f.pla", {{".i 1\n.o 1\n.ilb a b\n1 1\n", "3: .ilb has 2 names for 1 pins"}});
}

TEST(ConeTest, OnlyTheGatesThatTheRootsNeedAreKept) {
  Circuit logic(2);
  logic.Or({Circuit::Input(0), Circuit::Input(1)});
  const Signal both = logic.And({Circuit::Input(0), !Circuit::Input(1)});
  const Signal root = logic.Xor({!both, Circuit::Constant(true)});
  logic.And({root, both});
  const Circuit cone = formats::Cone(logic, {!root, Circuit::Input(1)});
  EXPECT_THAT(cone.gates(), ElementsAre(Circuit::Gate::kAnd, Circuit::Gate::kXor));
  EXPECT_THAT(cone.fanins(), ElementsAre(2, 5, 7, 1));
  EXPECT_THAT(cone.outputs(), ElementsAre(9, 4));
}

absl::StatusOr<std::vector<uint32_t>> OrderIn(const std::string& text) {
  const TemporaryFolder folder;
  std::ofstream(folder.path() / "order") << text;
  return formats::ReadOrder(folder.path() / "order",
                            Decode("f.aig", "aig 4 3 1 0 0\n2\ni0 a\ni1 b#1\ni2 c d\nl0 q\n"));
}

TEST(OrderFileTest, TheListedVariablesComeFirstAndTheRestAsDeclared) {
  EXPECT_THAT(Must(OrderIn("# top\nq\tb#1 # a\n")), ElementsAre(3, 1, 0, 2));
  EXPECT_THAT(Must(OrderIn("c d\r\nq\r\n")), ElementsAre(2, 3, 0, 1));
}

TEST(OrderFileTest, AnUnknownOrRepeatedNameIsRefusedWithItsLine) {
  EXPECT_THAT(MessageOf(OrderIn("a\nz\n")), EndsWith(":2: no input or latch is called \"z\""));
  EXPECT_THAT(MessageOf(OrderIn("a\nq a\n")), EndsWith(":2: \"a\" is already listed on line 1"));
  EXPECT_THAT(MessageOf(OrderIn("# none\n")), EndsWith("names no variable"));
}

using PublishedFilesTest = PublishedTest;

TEST_F(PublishedFilesTest, EachHasTheRecordedPins) {
  for (const Row& row : RowsWith("inputs")) {
    const Netlist netlist = Read(row.at("file"));
    EXPECT_EQ(absl::StrCat(netlist.inputs.size(), " ", netlist.latches.size(), " ",
                           netlist.outputs.size()),
              absl::StrCat(row.at("inputs"), " ", row.at("latches"), " ", row.at("outputs")))
        << row.at("file");
  }
}

TEST_F(PublishedFilesTest, OneCircuitSimulatesAlikeInEachOfItsFormats) {
  std::mt19937 random(1);
  std::map<std::string, Netlist> first_of;
  int twins = 0;
  for (const Row& row : RowsWith("inputs")) {
    const std::string& file = row.at("file");
    const Netlist netlist = Read(file);
    const std::string circuit = file.substr(0, std::min(file.find("_size"), file.rfind('.')));
    const auto [first, is_new] = first_of.emplace(circuit, netlist);
    if (is_new) continue;
    ++twins;
    for (int round = 0; round < 100; ++round) {
      Bits inputs(netlist.inputs.size());
      Bits latches(netlist.latches.size());
      for (Bits* bits : {&inputs, &latches}) {
        for (uint8_t& bit : *bits) bit = random() % 2;
      }
      const Tick expected = Simulate(first->second, latches, inputs);
      const Tick tick = Simulate(netlist, latches, inputs);
      ASSERT_EQ(tick.outputs, expected.outputs) << file;
      ASSERT_EQ(tick.next, expected.next) << file;
    }
  }
  EXPECT_GT(twins, 0);
}

}  // namespace
}  // namespace hearth::client_test
