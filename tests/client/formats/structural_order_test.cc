#include "client/formats/structural_order.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "client/logic/build.h"
#include "tests/client/formats/reading.h"
#include "tests/client/logic/published.h"

namespace hearth::client_test {
namespace {

using formats::Netlist;
using formats::StructuralOrder;

constexpr int kBits = 32;

// A .bench file that has `slice` for each bit, with $0 the bit and $1 the next, and whose lines are
// shuffled so that the declared order tells nothing.
Netlist Sliced(const std::string& once, const std::string& slice) {
  std::string text = once;
  for (int bit = 0; bit < kBits; ++bit) absl::SubstituteAndAppend(&text, slice, bit, bit + 1);
  Strings lines = absl::StrSplit(text, ';');
  std::ranges::shuffle(lines, std::mt19937(1));
  return Decode("f.bench", absl::StrJoin(lines, "\n"));
}

// The farthest apart that the order puts two variables of one bit, such as a7 and b7.
int WidestGap(const Netlist& netlist, const std::string& first, const std::string& second) {
  std::map<std::string, int> levels;
  int level = 0;
  for (const uint32_t v : StructuralOrder(netlist)) levels[netlist.variable_name(v)] = level++;
  int gap = 0;
  for (int bit = 0; bit < kBits; ++bit) {
    gap = std::max(
        gap, std::abs(levels.at(absl::StrCat(first, bit)) - levels.at(absl::StrCat(second, bit))));
  }
  return gap;
}

constexpr const char* kFullAdder =
    "s$0 = XOR(a$0, b$0, c$0); g$0 = AND(a$0, b$0); p$0 = OR(a$0, b$0); t$0 = AND(p$0, c$0);"
    "c$1 = OR(g$0, t$0);";

TEST(StructuralOrderTest, EveryVariableComesOnceWhetherOrNotAnythingReadsIt) {
  std::mt19937 random(1);
  for (uint32_t round = 0; round < 200; ++round) {
    Netlist netlist = RandomCircuit(random, 1 + round % 9, 2 + round % 13);
    netlist.outputs.push_back({"constant", netlist.logic.And({})});
    netlist.latches[0].next = Circuit::Constant(true);
    std::vector<uint32_t> all(netlist.variable_count());
    std::iota(all.begin(), all.end(), 0);
    EXPECT_TRUE(std::ranges::is_permutation(StructuralOrder(netlist), all));
  }
  EXPECT_TRUE(StructuralOrder(Netlist{}).empty());
  EXPECT_THAT(StructuralOrder(Decode("f.aig", "aig 3 3 0 1 0\n6\n")),
              ::testing::ElementsAre(2, 0, 1));
}

TEST(StructuralOrderTest, AnAddersOperandsAreInterleaved) {
  const std::string slice = absl::StrCat("INPUT(a$0); INPUT(b$0); OUTPUT(s$0);", kFullAdder);
  EXPECT_LE(WidestGap(Sliced("INPUT(c0);", slice), "a", "b"), 2);
}

TEST(StructuralOrderTest, ARegistersBitsLieBesideTheirSourcesAndNotBesideItsEnable) {
  const Netlist accumulator =
      Sliced("INPUT(c0); INPUT(load); hold = NOT(load);",
             absl::StrCat("INPUT(x$0); a$0 = DFF(s$0); b$0 = DFF(m$0); m$0 = OR(u$0, v$0);"
                          "u$0 = AND(load, x$0); v$0 = AND(hold, b$0);",
                          kFullAdder));
  EXPECT_LE(WidestGap(accumulator, "a", "b"), 4);
  EXPECT_LE(WidestGap(accumulator, "b", "x"), 4);
}

using PublishedOrderTest = PublishedTest;

// None of these can be built in its declared order.
TEST_F(PublishedOrderTest, TheStructuralOrderKeepsHardCircuitsSmallWithoutSifting) {
  for (const auto& [file, most] : std::vector<std::pair<std::string, uint64_t>>{
           {"epfl/adder.aig", 1000},
           {"epfl/bar.aig", 4000},
           {"cnf/dubois20.cnf", 0},
           {"iscas85/c2670.bench", 200000},
           {"iscas85/c5315.bench", 50000},
           {"iscas85/c7552.bench", 20000},
       }) {
    const Netlist netlist = Read(file);
    const logic::Built built = Must(logic::Build(client, netlist, {StructuralOrder(netlist)}));
    EXPECT_LE(Must(built.manager.NodeCount(built.roots)), most) << file;
  }
}

}  // namespace
}  // namespace hearth::client_test
