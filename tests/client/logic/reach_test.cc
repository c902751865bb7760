#include "client/logic/reach.h"

#include <algorithm>
#include <numeric>

#include "client/logic/schedule.h"
#include "tests/client/cpp/fixture.h"
#include "tests/client/logic/model.h"

namespace hearth::client_test {
namespace {

using formats::Netlist;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Counts up while its one input is set.
Netlist Counter(uint32_t bits) {
  Netlist netlist;
  netlist.inputs = {"enable"};
  netlist.logic = Circuit(1 + bits);
  Signal carry = Circuit::Input(0);
  for (uint32_t i = 0; i < bits; ++i) {
    const Signal bit = Circuit::Input(1 + i);
    netlist.latches.push_back({"q" + std::to_string(i), netlist.logic.Xor({bit, carry})});
    carry = netlist.logic.And({bit, carry});
  }
  netlist.outputs = {{"overflow", carry}};
  return netlist;
}

// Each latch takes the value of an input of its own.
Netlist Register(uint32_t bits) {
  Netlist netlist;
  netlist.logic = Circuit(2 * bits);
  for (uint32_t i = 0; i < bits; ++i) {
    netlist.inputs.push_back("d" + std::to_string(i));
    netlist.latches.push_back({"q" + std::to_string(i), Circuit::Input(i)});
  }
  return netlist;
}

class ReachTest : public ConnectedTest {
 protected:
  // Returns the trace's steps, or 0 if there is none.
  size_t ExpectAsExplored(const Netlist& netlist, const logic::ReachOptions& options) {
    const Exploration expected = Explore(netlist);
    const logic::Reachability found = Must(logic::Reach(client, netlist, options));
    EXPECT_EQ(found.states, std::to_string(expected.states));
    EXPECT_EQ(found.depth, expected.depth);
    EXPECT_EQ(found.trace.has_value(), expected.bad);
    if (!found.trace) return 0;
    EXPECT_EQ(found.trace->steps.size(), expected.depth + 1);
    const std::optional<Tick> last = Replay(netlist, found.trace->initial, found.trace->steps);
    EXPECT_TRUE(last && last->bad_states.at(found.trace->bad_state) == 1);
    return found.trace->steps.size();
  }
};

TEST_F(ReachTest, RandomCircuitsAgreeWithAnExplicitSearchAndTheirTracesAreShortest) {
  int safe = 0;
  int long_traces = 0;
  for (uint32_t seed = 0; seed < 96; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Netlist netlist = RandomCircuit(random, seed % 4, 3 + seed % 7);
    if (random() % 4 != 0) netlist.bad_states = netlist.outputs;
    if (random() % 3 == 0) netlist.latches[1].initial = Netlist::Initial::kUndetermined;
    if (random() % 3 == 0) {
      const Signal either = netlist.logic.Or({Circuit::Input(0), netlist.latches[0].next});
      netlist.constraints = {{"c0", either}};
    }
    logic::ReachOptions options;
    options.ordering.variables.resize(random() % (netlist.variable_count() + 1));
    std::iota(options.ordering.variables.begin(), options.ordering.variables.end(), 0);
    std::ranges::shuffle(options.ordering.variables, random);
    options.ordering.sift = random() % 2 == 0;
    options.cluster_nodes = std::array{0, 40, 150, 30'000}[random() % 4];

    const size_t steps = ExpectAsExplored(netlist, options);
    safe += steps == 0 && !netlist.bad_states.empty();
    long_traces += steps > 3;
  }
  EXPECT_GE(safe, 5);
  EXPECT_GE(long_traces, 5);
}

TEST_F(ReachTest, ACounterOverflowsOnlyAfterEveryValue) {
  Netlist counter = Counter(5);
  counter.bad_states = counter.outputs;
  EXPECT_EQ(ExpectAsExplored(counter, {}), 32);
}

TEST_F(ReachTest, AConstraintMustHoldInTheLastStepToo) {
  Netlist counter = Counter(2);
  counter.bad_states = counter.outputs;
  counter.constraints = {{"c0", !counter.outputs[0].signal}};
  EXPECT_EQ(ExpectAsExplored(counter, {}), 0);
}

TEST_F(ReachTest, ACircuitWithoutLatchesHasOneState) {
  Netlist wire = Counter(0);
  EXPECT_EQ(ExpectAsExplored(wire, {}), 0);
  wire.bad_states = wire.outputs;
  EXPECT_EQ(ExpectAsExplored(wire, {}), 1);
  EXPECT_EQ(ExpectAsExplored(Netlist(), {}), 0);
}

TEST_F(ReachTest, StatesAreCountedExactlyPastSixtyFourBits) {
  const logic::Reachability found = Must(logic::Reach(client, Register(70)));
  EXPECT_EQ(found.states, "1180591620717411303424");
  EXPECT_EQ(found.depth, 1);
}

TEST_F(ReachTest, TooManyLatchesAndAFaultyOrderAreRefused) {
  EXPECT_THAT(std::string(logic::Reach(client, Register(21'846)).status().message()),
              HasSubstr("65535"));
  for (const std::vector<uint32_t>& order : {std::vector{1U, 1U}, std::vector{3U}}) {
    EXPECT_TRUE(absl::IsInvalidArgument(
        logic::Reach(client, Counter(2), {.ordering = {.variables = order}}).status()));
  }
}

TEST_F(ReachTest, TheTimeoutCoversAllStepsTogether) {
  const logic::Job job({.timeout = absl::Milliseconds(200)});
  EXPECT_EQ(ReasonFor(logic::Reach(client, Counter(48), {}, job)), "DEADLINE_EXCEEDED");
}

TEST_F(ReachTest, ACancelledSearchTakesNoFurtherStepAndLeavesNothing) {
  Cancellation cancellation;
  uint64_t last_step = 0;
  const logic::Job job({.cancellation = &cancellation},
                       [&](const BddManager&, logic::Stage, uint64_t step) {
                         last_step = step;
                         if (step == 5) cancellation.Cancel();
                       });
  EXPECT_EQ(ReasonFor(logic::Reach(client, Counter(48), {}, job)), "CANCELLED");
  EXPECT_EQ(last_step, 5);
  EXPECT_TRUE(Eventually([&] { return daemon.Metric("hearth_memory_bytes{kind=\"bdd\"}") == 0; }));
}

TEST_F(ReachTest, WhatIsLiveDoesNotGrowWithTheSteps) {
  std::vector<uint64_t> live;
  const logic::Job job({}, [&](const BddManager& manager, logic::Stage, uint64_t step) {
    if (step == 20 || step == 250) live.push_back(Must(manager.Collect()));
  });
  Must(logic::Reach(client, Counter(8), {.cluster_nodes = 0}, job));
  ASSERT_EQ(live.size(), 2);
  EXPECT_LT(live[1], live[0] + 50);
}

TEST(ScheduleTest, PartsThatShareAnInputEndUpTogether) {
  const std::vector<logic::Support> supports = {{0}, {1}, {2}, {0}, {1}, {2}};
  EXPECT_THAT(Must(logic::Schedule(supports, 3, 3, logic::Job())), ElementsAre(0, 3, 1, 4, 2, 5));
}

}  // namespace
}  // namespace hearth::client_test
