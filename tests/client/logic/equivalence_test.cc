#include "client/logic/equivalence.h"

#include <algorithm>
#include <filesystem>

#include "client/formats/formula.h"
#include "tests/client/logic/model.h"
#include "tests/client/logic/published.h"

namespace hearth::client_test {
namespace {

using formats::Netlist;
using logic::Matching;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// With pins paired by position. A trace is confirmed by running each circuit on its own.
std::optional<uint64_t> ConfirmedStepsToDiffer(const Client& client, const Netlist& a,
                                               const Netlist& b) {
  const logic::Miter miter = Must(logic::MakeMiter(a, b, Matching::kByPosition));
  const std::optional<logic::Trace> trace = Must(logic::FindDifference(client, miter));
  if (!trace) return std::nullopt;
  const auto middle = trace->initial.begin() + a.latches.size();
  const Tick of_a = Replay(a, {trace->initial.begin(), middle}, trace->steps).value();
  const Tick of_b = Replay(b, {middle, trace->initial.end()}, trace->steps).value();
  EXPECT_NE(of_a.outputs.at(trace->bad_state), of_b.outputs.at(trace->bad_state));
  return trace->steps.size();
}

Netlist Formula(const char* text) { return Must(formats::ParseFormula(text)); }

std::string Mismatch(const Netlist& a, const Netlist& b, Matching matching) {
  const absl::Status status = logic::MakeMiter(a, b, matching).status();
  EXPECT_TRUE(absl::IsInvalidArgument(status));
  return std::string(status.message());
}

TEST(MiterTest, APinWithoutAPartnerIsNamed) {
  EXPECT_THAT(Mismatch(Formula("a & b"), Formula("a & c"), Matching::kByName),
              AllOf(HasSubstr("input \"b\""), HasSubstr("of the first")));
  EXPECT_THAT(Mismatch(Formula("a"), Formula("a & c"), Matching::kByName),
              AllOf(HasSubstr("input \"c\""), HasSubstr("of the second")));
  EXPECT_THAT(Mismatch(Formula("a"), Formula("a & c"), Matching::kByPosition),
              HasSubstr("inputs: 1 and 2"));
  Netlist more = Formula("a");
  more.outputs.push_back(more.outputs[0]);
  EXPECT_THAT(Mismatch(Formula("a"), more, Matching::kByName), HasSubstr("output \"f\""));
  more = Formula("a");
  more.constraints = more.outputs;
  EXPECT_THAT(Mismatch(more, Formula("a"), Matching::kByPosition), HasSubstr("constraints"));
}

class EquivalenceTest : public ConnectedTest {
 protected:
  std::optional<logic::Trace> ByName(const Netlist& a, const Netlist& b) {
    return Must(logic::FindDifference(client, Must(logic::MakeMiter(a, b, Matching::kByName))));
  }
};

TEST_F(EquivalenceTest, NamesAndPositionsPairPinsDifferently) {
  Netlist a = Formula("p & !q & r");
  Netlist b = Formula("!q & r & p");
  a.outputs.push_back({"g", Circuit::Input(0)});
  b.outputs.insert(b.outputs.begin(), {"g", Circuit::Input(2)});
  EXPECT_FALSE(ByName(a, b));
  EXPECT_EQ(ConfirmedStepsToDiffer(client, a, b), 1);
}

TEST_F(EquivalenceTest, TheOnlyInputThatDiffersIsFound) {
  const std::optional<logic::Trace> trace =
      ByName(Formula("a & !b & c"), Formula("c & b & !b & a"));
  EXPECT_THAT(trace.value().steps, ElementsAre(Bits{1, 0, 1}));
}

TEST_F(EquivalenceTest, ADifferenceTooRareForSimulationIsFound) {
  std::string all = "x0";
  for (int i = 1; i < 40; ++i) all += " & x" + std::to_string(i);
  const std::string none = all + " & 0";
  EXPECT_THAT(ByName(Formula(all.c_str()), Formula(none.c_str())).value().steps,
              ElementsAre(Bits(40, 1)));
}

TEST_F(EquivalenceTest, WideCircuitsAreToldApartOnlyByInputsOnWhichTheyDiffer) {
  int different = 0;
  for (uint32_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Netlist a = RandomCircuit(random, 20, 0);
    const Netlist b = WithChangedGate(a, random() % a.logic.gates().size());
    EXPECT_FALSE(ConfirmedStepsToDiffer(client, a, WithDualGates(a)));
    different += ConfirmedStepsToDiffer(client, a, WithDualGates(b)).has_value();
  }
  EXPECT_GE(different, 5);
}

TEST_F(EquivalenceTest, RandomCircuitsDifferExactlyWhenAndAsSoonAsAnExplicitSearchSays) {
  int equivalent = 0;
  int late = 0;
  for (uint32_t seed = 0; seed < 80; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const uint32_t latches = seed % 8;
    Netlist a = RandomCircuit(random, latches == 0 ? 6 : 1 + seed % 3, latches);
    if (latches != 0 && seed % 5 == 0) a.latches[0].initial = Netlist::Initial::kUndetermined;
    const Netlist b = WithDualGates(WithChangedGate(a, random() % a.logic.gates().size()));
    const std::optional<uint64_t> steps = StepsToDiffer(a, b);
    EXPECT_EQ(ConfirmedStepsToDiffer(client, a, b), steps);
    equivalent += !steps;
    late += steps > 2;
  }
  EXPECT_GE(equivalent, 5);
  EXPECT_GE(late, 5);
}

TEST_F(EquivalenceTest, CircuitsMayDifferInTheirLatches) {
  Netlist wire = Formula("a");
  Netlist delayed = wire;
  delayed.logic = Circuit(3);
  delayed.latches = {{"p", Circuit::Input(0)}, {"q", Circuit::Input(0)}};
  delayed.outputs[0].signal =
      delayed.logic.Xor({Circuit::Input(0), Circuit::Input(1), Circuit::Input(2)});
  EXPECT_EQ(ConfirmedStepsToDiffer(client, wire, delayed), std::nullopt);
  delayed.latches[1].next = Circuit::Input(1);
  EXPECT_EQ(ConfirmedStepsToDiffer(client, delayed, wire), 2);
}

using PublishedEquivalenceTest = PublishedTest;

TEST_F(PublishedEquivalenceTest, C499IsC1355ByPosition) {
  EXPECT_FALSE(
      ConfirmedStepsToDiffer(client, Read("iscas85/c499.bench"), Read("iscas85/c1355.bench")));
}

TEST_F(PublishedEquivalenceTest, EachEpflCircuitIsItsOptimisedTwin) {
  int checked = 0;
  for (const Row& row : RowsWith("file")) {
    const std::string& twin = row.at("file");
    const size_t suffix = twin.find("_size_");
    if (suffix == std::string::npos) continue;
    for (const char* extension : {".blif", ".aig"}) {
      const std::string original = twin.substr(0, suffix) + extension;
      EXPECT_FALSE(ConfirmedStepsToDiffer(client, Read(original), Read(twin))) << original;
      ++checked;
    }
  }
  EXPECT_GT(checked, 0);
}

TEST_F(PublishedEquivalenceTest, OneChangedGateIsCaughtWithAnInputThatSimulationConfirms) {
  for (const auto& [original, twin] : {std::pair{"iscas85/c499.bench", "iscas85/c1355.bench"},
                                       std::pair{"epfl/adder.aig", "epfl/adder_size_2022.blif"},
                                       std::pair{"iscas85/c6288.bench", "iscas85/c6288.bench"},
                                       std::pair{"iscas89/s298.bench", "iscas89/s298.blif"}}) {
    const Netlist correct = Read(twin);
    const Netlist changed = WithChangedGate(correct, correct.logic.gates().size() / 2);
    EXPECT_TRUE(ConfirmedStepsToDiffer(client, Read(original), changed)) << twin;
  }
}

TEST_F(PublishedEquivalenceTest, ASequentialCircuitIsItselfInOtherGates) {
  for (const char* file : {"iscas89/s27.bench", "iscas89/s298.bench", "iscas89/s641.bench"}) {
    EXPECT_FALSE(ConfirmedStepsToDiffer(client, Read(file), WithDualGates(Read(file)))) << file;
  }
}

TEST_F(PublishedEquivalenceTest, WhatTwoCircuitsShareNeedsNoDiagram) {
  const Netlist multiplier = Read("iscas85/c6288.bench");
  EXPECT_FALSE(ConfirmedStepsToDiffer(client, multiplier, multiplier));
}

}  // namespace
}  // namespace hearth::client_test
