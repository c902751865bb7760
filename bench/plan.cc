#include "bench/plan.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace hearth::bench {
namespace {

using Gate = Circuit::Gate;
using Operator = Plan::Operator;
using Literals = std::vector<uint32_t>;

// Gives every step a slot of its own.
class Planner {
 public:
  explicit Planner(const Circuit& circuit) : first_gate_(circuit.input_count() + 1) {
    plan_.variable_count = circuit.input_count();
    plan_.slot_count = 2 * first_gate_;
  }

  // `fanins` are literals of the circuit. A gate that another takes in is added with none.
  void AddGate(Gate gate, Literals fanins, Join join) {
    if (gate == Gate::kIte) {
      const Value chosen = Apply(Gate::kAnd, Of(fanins[0]), Of(fanins[1]));
      const Value other = Apply(Gate::kAnd, Of(fanins[0] ^ 1), Of(fanins[2]));
      gates_.push_back(Apply(Gate::kOr, chosen, other));
      return;
    }
    const auto inner = std::ranges::stable_partition(
        fanins, [&](uint32_t literal) { return literal / 2 < first_gate_; });
    Literals inputs(fanins.begin(), inner.begin());
    std::ranges::sort(inputs, std::greater());
    std::vector<Value> values;
    if (!inputs.empty()) values.push_back(Chain(gate, Of(inputs)));
    for (const uint32_t literal : inner) values.push_back(Of(literal));
    if (values.empty()) values.push_back(Of(Circuit::Constant(gate == Gate::kAnd).literal));
    gates_.push_back(join == Join::kLinear ? Chain(gate, values) : Tree(gate, values));
  }

  Plan Finish(const Literals& outputs) && {
    for (const Value value : Of(outputs)) {
      const uint32_t one = Circuit::Constant(true).literal;
      plan_.outputs.push_back(value.negated ? Emit(Operator::kXor, value.slot, one) : value.slot);
    }
    return std::move(plan_);
  }

 private:
  struct Value {
    uint32_t slot;
    bool negated;

    Value operator!() const { return {slot, !negated}; }
  };

  Value Of(uint32_t literal) const {
    if (literal / 2 < first_gate_) return {literal, false};
    const Value value = gates_[literal / 2 - first_gate_];
    return literal % 2 == 0 ? value : !value;
  }

  std::vector<Value> Of(const Literals& literals) const {
    std::vector<Value> values(literals.size());
    std::ranges::transform(literals, values.begin(), [&](uint32_t literal) { return Of(literal); });
    return values;
  }

  uint32_t Emit(Operator op, uint32_t f, uint32_t g) {
    plan_.steps.push_back({op, f, g, plan_.slot_count});
    return plan_.slot_count++;
  }

  Value Or(Value f, Value g) {
    if (f.negated && g.negated) return {Emit(Operator::kAnd, f.slot, g.slot), true};
    if (g.negated) std::swap(f, g);
    return {Emit(f.negated ? Operator::kImplies : Operator::kOr, f.slot, g.slot), false};
  }

  Value Apply(Gate gate, Value f, Value g) {
    if (gate == Gate::kXor) return {Emit(Operator::kXor, f.slot, g.slot), f.negated != g.negated};
    return gate == Gate::kOr ? Or(f, g) : !Or(!f, !g);
  }

  Value Chain(Gate gate, const std::vector<Value>& values) {
    Value joined = values[0];
    for (size_t i = 1; i < values.size(); ++i) joined = Apply(gate, joined, values[i]);
    return joined;
  }

  // Halves at each level, so the recursion is shallow.
  Value Tree(Gate gate, absl::Span<const Value> values) {
    if (values.size() == 1) return values[0];
    const size_t half = (values.size() + 1) / 2;
    const Value first = Tree(gate, values.first(half));
    return Apply(gate, first, Tree(gate, values.subspan(half)));
  }

  uint32_t first_gate_;
  std::vector<Value> gates_;
  Plan plan_;
};

std::vector<Literals> FaninsOfGates(const Circuit& circuit) {
  std::vector<Literals> fanins;
  auto next = circuit.fanins().begin();
  for (const uint32_t count : circuit.fanin_counts()) {
    fanins.emplace_back(next, next + count);
    next += count;
  }
  return fanins;
}

// Moves the fan-ins of each gate that feeds only one like gate into that one.
void Flatten(const Circuit& circuit, std::vector<Literals>& fanins) {
  const uint32_t first_gate = circuit.input_count() + 1;
  std::vector<uint32_t> uses(first_gate + fanins.size());
  for (const uint32_t literal : circuit.fanins()) ++uses[literal / 2];
  for (const uint32_t literal : circuit.outputs()) ++uses[literal / 2];
  for (size_t gate = 0; gate < fanins.size(); ++gate) {
    const Gate kind = circuit.gates()[gate];
    if (kind == Gate::kIte) continue;
    Literals flat;
    for (const uint32_t literal : fanins[gate]) {
      const uint32_t signal = literal / 2;
      const bool taken_in = literal % 2 == 0 && signal >= first_gate && uses[signal] == 1 &&
                            circuit.gates()[signal - first_gate] == kind;
      const Literals part =
          taken_in ? std::exchange(fanins[signal - first_gate], {}) : Literals{literal};
      flat.insert(flat.end(), part.begin(), part.end());
    }
    fanins[gate] = std::move(flat);
  }
}

// Lets a step overwrite a result that has had its last use.
void ShareSlots(Plan& plan) {
  const uint32_t fixed = 2 * (plan.variable_count + 1);
  std::vector<uint32_t> uses(plan.slot_count);
  for (const Plan::Step& step : plan.steps) {
    ++uses[step.f];
    ++uses[step.g];
  }
  for (const uint32_t output : plan.outputs) ++uses[output];
  std::vector<uint32_t> shared(plan.slot_count);
  std::vector<uint32_t> vacant;
  const auto take = [&](uint32_t& slot) {
    if (slot < fixed) return;
    if (--uses[slot] == 0) vacant.push_back(shared[slot]);
    slot = shared[slot];
  };
  plan.slot_count = fixed;
  for (Plan::Step& step : plan.steps) {
    take(step.f);
    take(step.g);
    if (vacant.empty()) vacant.push_back(plan.slot_count++);
    step.result = shared[step.result] = vacant.back();
    vacant.pop_back();
  }
  for (uint32_t& output : plan.outputs) take(output);
}

}  // namespace

Plan MakePlan(const Circuit& circuit, Join join) {
  std::vector<Literals> fanins = FaninsOfGates(circuit);
  if (join == Join::kBalanced) Flatten(circuit, fanins);
  Planner planner(circuit);
  for (size_t gate = 0; gate < fanins.size(); ++gate) {
    planner.AddGate(circuit.gates()[gate], std::move(fanins[gate]), join);
  }
  Plan plan = std::move(planner).Finish(circuit.outputs());
  ShareSlots(plan);
  return plan;
}

}  // namespace hearth::bench
