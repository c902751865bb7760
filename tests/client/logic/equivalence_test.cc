#include "client/logic/equivalence.h"

#include <algorithm>
#include <cstdlib>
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

// Pins must pair up by position. A trace is confirmed by running each circuit on its own.
std::optional<uint64_t> ConfirmedStepsToDiffer(const Client& client, const Netlist& a,
                                               const Netlist& b,
                                               Matching matching = Matching::kByPosition) {
  const logic::Miter miter = Must(logic::MakeMiter(a, b, matching));
  const std::optional<logic::Trace> trace = Must(logic::FindDifference(client, miter));
  if (!trace) return std::nullopt;
  const auto middle = trace->initial.begin() + a.latches.size();
  const Bits in_a(trace->initial.begin(), middle);
  const Bits in_b(middle, trace->initial.end());
  EXPECT_TRUE(StartTogether(a, in_a, b, in_b));
  const Tick of_a = Replay(a, in_a, trace->steps).value();
  const Tick of_b = Replay(b, in_b, trace->steps).value();
  EXPECT_NE(of_a.outputs.at(trace->bad_state), of_b.outputs.at(trace->bad_state));
  return trace->steps.size();
}

Netlist Formula(const char* text) { return Must(formats::ParseFormula(text)); }

// Its undetermined latches keep their values, and its output is the first of them.
Netlist Holding(const std::vector<std::string>& names) {
  Netlist netlist;
  netlist.logic = Circuit(names.size());
  for (uint32_t i = 0; i < names.size(); ++i) {
    netlist.latches.push_back({names[i], Circuit::Input(i), Netlist::Initial::kUndetermined});
  }
  netlist.outputs = {{"f", Circuit::Input(0)}};
  return netlist;
}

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

TEST(MiterTest, LatchesThatStartEqualAreNeighboursInTheOrder) {
  const logic::Miter miter =
      Must(logic::MakeMiter(Holding({"p", "q", "r"}), Holding({"r", "s", "p"}), Matching::kByName));
  EXPECT_EQ(miter.equal_at_start, (logic::LatchPairs{{0, 5}, {2, 3}}));
  for (const auto& [p, q] : miter.equal_at_start) {
    EXPECT_EQ(std::abs(std::ranges::find(miter.order, p) - std::ranges::find(miter.order, q)), 1);
  }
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

TEST_F(EquivalenceTest, UndeterminedLatchesStartTogetherAsInAnExplicitSearch) {
  int told_apart_by_names = 0;
  for (uint32_t seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Netlist a = RandomCircuit(random, 2, 4);
    for (Netlist::Latch& latch : a.latches) {
      if (random() % 3 != 0) latch.initial = Netlist::Initial::kUndetermined;
    }
    Netlist b = WithDualGates(a);
    EXPECT_FALSE(ConfirmedStepsToDiffer(client, a, b, Matching::kByName));
    b.latches[random() % 4].name = "renamed";
    EXPECT_FALSE(ConfirmedStepsToDiffer(client, a, b, Matching::kByPosition));
    EXPECT_EQ(ConfirmedStepsToDiffer(client, a, b, Matching::kByName), StepsToDiffer(a, b));
    told_apart_by_names += StepsToDiffer(a, b).has_value();
    b = WithChangedGate(a, random() % a.logic.gates().size());
    EXPECT_EQ(ConfirmedStepsToDiffer(client, a, b, Matching::kByName), StepsToDiffer(a, b));
  }
  EXPECT_GE(told_apart_by_names, 5);
}

TEST_F(EquivalenceTest, LatchesPairByPositionOnlyIfThereAreAsMany) {
  EXPECT_FALSE(ConfirmedStepsToDiffer(client, Holding({"p", "q"}), Holding({"q", "p"})));
  EXPECT_EQ(ConfirmedStepsToDiffer(client, Holding({"p"}), Holding({"q", "p"})), 1);
  EXPECT_FALSE(ConfirmedStepsToDiffer(client, Holding({"p"}), Holding({"p", "q"})));
}

TEST_F(EquivalenceTest, AnUndeterminedLatchIsNotHeldToItsPartnersInitialValue) {
  Netlist reset = Holding({"p"});
  reset.latches[0].initial = Netlist::Initial::kZero;
  EXPECT_EQ(ConfirmedStepsToDiffer(client, reset, Holding({"p"})), 1);
  EXPECT_EQ(ConfirmedStepsToDiffer(client, Holding({"p"}), reset), 1);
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
