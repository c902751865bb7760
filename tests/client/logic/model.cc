#include "tests/client/logic/model.h"

#include <algorithm>
#include <functional>
#include <set>
#include <string>
#include <utility>

namespace hearth::client_test {
namespace {

using formats::Netlist;
using Gate = Circuit::Gate;

std::vector<Bits> AllAssignments(size_t width) {
  std::vector<Bits> all(size_t{1} << width, Bits(width));
  for (size_t number = 0; number < all.size(); ++number) {
    for (size_t bit = 0; bit < width; ++bit) all[number][bit] = number >> bit & 1;
  }
  return all;
}

std::set<Bits> InitialStates(const Netlist& netlist) {
  std::set<Bits> states;
  for (const Bits& state : AllAssignments(netlist.latches.size())) {
    if (IsInitial(netlist, state)) states.insert(state);
  }
  return states;
}

Signal AddGate(Circuit& logic, Gate gate, const std::vector<Signal>& fanins) {
  if (gate == Gate::kIte) return logic.Ite(fanins[0], fanins[1], fanins[2]);
  if (gate == Gate::kXor) return logic.Xor(fanins);
  return gate == Gate::kAnd ? logic.And(fanins) : logic.Or(fanins);
}

// A copy in which `add` stands in for each gate.
Netlist Rewrite(const Netlist& netlist,
                const std::function<Signal(Circuit&, size_t, std::vector<Signal>)>& add) {
  Netlist copy = netlist;
  copy.logic = Circuit(netlist.variable_count());
  std::vector<Signal> copies;
  for (uint32_t i = 0; i <= netlist.variable_count(); ++i) copies.push_back({2 * i});
  const auto copied = [&](uint32_t literal) {
    return literal % 2 == 0 ? copies[literal / 2] : !copies[literal / 2];
  };
  auto literal = netlist.logic.fanins().begin();
  for (size_t gate = 0; gate < netlist.logic.gates().size(); ++gate) {
    std::vector<Signal> fanins(netlist.logic.fanin_counts()[gate]);
    for (Signal& fanin : fanins) fanin = copied(*literal++);
    copies.push_back(add(copy.logic, gate, fanins));
  }
  for (auto& latch : copy.latches) latch.next = copied(latch.next.literal);
  for (auto& output : copy.outputs) output.signal = copied(output.signal.literal);
  return copy;
}

}  // namespace

Tick Simulate(const Netlist& netlist, const Bits& latches, const Bits& inputs) {
  Bits values = {0};
  for (size_t i = 0; i < netlist.inputs.size(); ++i) values.push_back(inputs.at(i));
  for (size_t i = 0; i < netlist.latches.size(); ++i) values.push_back(latches.at(i));
  const auto value = [&](uint32_t literal) -> bool { return values[literal / 2] != literal % 2; };
  const uint32_t* fanins = netlist.logic.fanins().data();
  for (size_t i = 0; i < netlist.logic.gates().size(); ++i) {
    const uint32_t count = netlist.logic.fanin_counts()[i];
    const uint32_t ones = std::count_if(fanins, fanins + count, value);
    const Gate gate = netlist.logic.gates()[i];
    values.push_back(gate == Gate::kAnd   ? ones == count
                     : gate == Gate::kOr  ? ones != 0
                     : gate == Gate::kXor ? ones % 2 != 0
                                          : value(fanins[value(fanins[0]) ? 1 : 2]));
    fanins += count;
  }
  Tick tick;
  for (const auto& pin : netlist.outputs) tick.outputs.push_back(value(pin.signal.literal));
  for (const auto& pin : netlist.bad_states) tick.bad_states.push_back(value(pin.signal.literal));
  for (const auto& pin : netlist.constraints) tick.allowed &= value(pin.signal.literal);
  for (const auto& latch : netlist.latches) tick.next.push_back(value(latch.next.literal));
  return tick;
}

bool IsInitial(const Netlist& netlist, const Bits& latches) {
  return std::ranges::equal(netlist.latches, latches, [](const auto& latch, uint8_t value) {
    return latch.initial != (value != 0 ? Netlist::Initial::kZero : Netlist::Initial::kOne);
  });
}

std::optional<Tick> Replay(const Netlist& netlist, Bits latches, const std::vector<Bits>& steps) {
  if (!IsInitial(netlist, latches)) return std::nullopt;
  std::optional<Tick> tick;
  for (const Bits& inputs : steps) {
    tick = Simulate(netlist, latches, inputs);
    if (!tick->allowed) return std::nullopt;
    latches = tick->next;
  }
  return tick;
}

Exploration Explore(const Netlist& netlist) {
  std::set<Bits> seen = InitialStates(netlist);
  std::set<Bits> ring = seen;
  for (uint64_t depth = 0;; ++depth) {
    Exploration so_far{seen.size(), depth, false};
    for (const Bits& state : std::exchange(ring, {})) {
      for (const Bits& inputs : AllAssignments(netlist.inputs.size())) {
        const Tick tick = Simulate(netlist, state, inputs);
        if (!tick.allowed) continue;
        so_far.bad |= std::ranges::count(tick.bad_states, 1) != 0;
        if (seen.insert(tick.next).second) ring.insert(tick.next);
      }
    }
    if (so_far.bad || ring.empty()) return so_far;
  }
}

bool StartTogether(const Netlist& a, const Bits& in_a, const Netlist& b, const Bits& in_b) {
  for (size_t i = 0; i < a.latches.size(); ++i) {
    for (size_t j = 0; j < b.latches.size(); ++j) {
      if (a.latches[i].name == b.latches[j].name && in_a[i] != in_b[j] &&
          a.latches[i].initial == Netlist::Initial::kUndetermined &&
          b.latches[j].initial == Netlist::Initial::kUndetermined) {
        return false;
      }
    }
  }
  return true;
}

std::optional<uint64_t> StepsToDiffer(const Netlist& a, const Netlist& b) {
  std::set<std::pair<Bits, Bits>> seen;
  for (const Bits& in_a : InitialStates(a)) {
    for (const Bits& in_b : InitialStates(b)) {
      if (StartTogether(a, in_a, b, in_b)) seen.emplace(in_a, in_b);
    }
  }
  auto ring = seen;
  for (uint64_t steps = 1; !ring.empty(); ++steps) {
    for (const auto& [in_a, in_b] : std::exchange(ring, {})) {
      for (const Bits& inputs : AllAssignments(a.inputs.size())) {
        const Tick of_a = Simulate(a, in_a, inputs);
        const Tick of_b = Simulate(b, in_b, inputs);
        if (of_a.outputs != of_b.outputs) return steps;
        if (seen.emplace(of_a.next, of_b.next).second) ring.emplace(of_a.next, of_b.next);
      }
    }
  }
  return std::nullopt;
}

Netlist RandomCircuit(std::mt19937& random, uint32_t inputs, uint32_t latches) {
  Netlist netlist;
  netlist.logic = Circuit(inputs + latches);
  const auto any_of = [&](uint32_t first, uint32_t count) {
    const uint32_t signal = 1 + first + random() % count;
    return Signal{2 * signal + static_cast<uint32_t>(random() % 2)};
  };
  const auto any = [&] { return any_of(0, inputs + latches + netlist.logic.gates().size()); };
  for (uint32_t i = 0; i < inputs + latches; ++i) {
    const auto gate = static_cast<Gate>(1 + random() % 4);
    std::vector<Signal> fanins = {any(), any()};
    if (gate == Gate::kIte) fanins.push_back(any());
    AddGate(netlist.logic, gate, fanins);
  }
  for (uint32_t i = 0; i < inputs; ++i) netlist.inputs.push_back("i" + std::to_string(i));
  for (uint32_t i = 0; i < latches; ++i) {
    // Passing values along a ring makes for deep searches.
    const Signal neighbour = Circuit::Input(inputs + (i + 1) % latches);
    const Signal next = netlist.logic.Xor({neighbour, netlist.logic.And({any(), any()})});
    netlist.latches.push_back(
        {"l" + std::to_string(i), next, static_cast<Netlist::Initial>(random() % 2)});
  }
  for (const char* name : {"x", "y"}) {
    std::vector<Signal> terms = {any()};
    for (uint32_t i = 0; i < latches / 2; ++i) terms.push_back(any_of(inputs, latches));
    netlist.outputs.push_back({name, netlist.logic.And(terms)});
  }
  return netlist;
}

Netlist WithChangedGate(const Netlist& netlist, size_t changed) {
  return Rewrite(netlist, [&](Circuit& logic, size_t gate, std::vector<Signal> fanins) {
    if (gate == changed) fanins.at(0) = !fanins.at(0);
    return AddGate(logic, netlist.logic.gates()[gate], fanins);
  });
}

Netlist WithDualGates(const Netlist& netlist) {
  return Rewrite(netlist, [&](Circuit& logic, size_t gate, std::vector<Signal> fanins) {
    const Gate kind = netlist.logic.gates()[gate];
    if (kind != Gate::kAnd && kind != Gate::kOr) return AddGate(logic, kind, fanins);
    for (Signal& fanin : fanins) fanin = !fanin;
    return !AddGate(logic, kind == Gate::kAnd ? Gate::kOr : Gate::kAnd, fanins);
  });
}

}  // namespace hearth::client_test
