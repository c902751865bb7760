#include "server/engine/instructions/bdd_plan.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "kernels/bdd/plan.h"
#include "server/engine/reply_room.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

using Literal = uint32_t;  // Twice a signal, plus one if negated.
using Numbers = google::protobuf::RepeatedField<uint32_t>;

constexpr Literal kFalse = 0;
constexpr Literal kTrue = 1;
// The most host memory that planning takes for each gate, fan-in or output of the source.
constexpr uint64_t kBytesPerItem = 128;

// A graph of cubes and if-then-else gates, in the order made.
class Planner {
 public:
  explicit Planner(uint32_t inputs) : inputs_(inputs), signals_(1 + inputs) {}

  // The AND of literals over variables. It reorders them.
  Literal Cube(std::vector<Literal>& literals) {
    std::ranges::sort(literals, std::greater());  // A cube is built from the bottom up.
    literals.erase(std::unique(literals.begin(), literals.end()), literals.end());
    const auto opposed = [](Literal a, Literal b) { return (a ^ b) == 1; };
    if (std::ranges::adjacent_find(literals, opposed) != literals.end()) return kFalse;
    const auto first = static_cast<uint32_t>(cube_literals_.size());
    cube_literals_.insert(cube_literals_.end(), literals.begin(), literals.end());
    return Add({.operands = {first, static_cast<uint32_t>(literals.size())}});
  }

  Literal Ite(Literal f, Literal g, Literal h) {
    return Add({.operands = {f, g, h}, .layer = 1 + std::max({Layer(f), Layer(g), Layer(h)})});
  }

  // Joins literals in a balanced tree. It overwrites them.
  Literal Join(v1::BddGate gate, std::vector<Literal>& literals) {
    if (literals.empty()) return gate == v1::BDD_GATE_AND ? kTrue : kFalse;
    for (size_t count = literals.size(); count > 1; count = (count + 1) / 2) {
      for (size_t i = 0; i < count; i += 2) {
        literals[i / 2] = i + 1 == count ? literals[i] : Join(gate, literals[i], literals[i + 1]);
      }
    }
    return literals.front();
  }

  // Drops what no output needs, and numbers the rest by layer.
  BddPlan Finish(const std::vector<Literal>& outputs) {
    const std::vector<uint32_t> order = NeededByLayer(outputs);
    std::vector<uint32_t> numbers(signals_.size());
    std::iota(numbers.begin(), numbers.begin() + 1 + inputs_, 0);
    for (uint32_t i = 0; i < order.size(); ++i) numbers[order[i]] = 1 + inputs_ + i;
    const auto renumber = [&](Literal literal) { return numbers[literal / 2] * 2 + literal % 2; };

    std::vector<uint32_t> cube_ends, literals, gates, layer_ends, last_layers, results;
    uint32_t longest_cube = 0;
    last_layers.reserve(1 + inputs_ + order.size());
    for (uint32_t i = 0; i <= inputs_; ++i) last_layers.push_back(signals_[i].last_layer);
    for (const uint32_t id : order) {
      const Signal& signal = signals_[id];
      last_layers.push_back(signal.last_layer);
      if (signal.layer == 0) {
        const auto first = cube_literals_.begin() + signal.operands[0];
        literals.insert(literals.end(), first, first + signal.operands[1]);
        cube_ends.push_back(literals.size());
        longest_cube = std::max(longest_cube, signal.operands[1]);
        continue;
      }
      for (const Literal operand : signal.operands) gates.push_back(renumber(operand));
      layer_ends.resize(signal.layer);
      layer_ends.back() = gates.size() / 3;
    }
    results.reserve(outputs.size());
    for (const Literal output : outputs) results.push_back(renumber(output));

    const kernels::bdd::PlanHeader header{.inputs = inputs_,
                                          .cubes = static_cast<uint32_t>(cube_ends.size()),
                                          .literals = static_cast<uint32_t>(literals.size()),
                                          .gates = static_cast<uint32_t>(gates.size() / 3),
                                          .layers = static_cast<uint32_t>(layer_ends.size()),
                                          .outputs = static_cast<uint32_t>(outputs.size()),
                                          .longest_cube = longest_cube};
    Value words{.type = kU32, .owned = {reinterpret_cast<const char*>(&header), sizeof header}};
    for (const auto* part : {&cube_ends, &literals, &gates, &layer_ends, &last_layers, &results}) {
      if (part->empty()) continue;
      words.owned.append(reinterpret_cast<const char*>(part->data()),
                         part->size() * sizeof(uint32_t));
    }
    words.length = words.owned.size() / sizeof(uint32_t);
    return {std::move(words), inputs_, outputs.size()};
  }

 private:
  struct Signal {
    // A gate's three literals, or where a cube's literals begin and how many there are.
    std::array<uint32_t, 3> operands;
    uint32_t layer;       // 0 for inputs and cubes.
    uint32_t last_layer;  // The last that reads it, or 0 if none does.
  };

  Literal Add(Signal signal) {
    signals_.push_back(signal);
    return 2 * (signals_.size() - 1);
  }

  uint32_t Layer(Literal literal) const { return signals_[literal / 2].layer; }

  Literal Join(v1::BddGate gate, Literal a, Literal b) {
    if (gate == v1::BDD_GATE_AND) return Ite(a, b, kFalse);
    return Ite(a, gate == v1::BDD_GATE_OR ? kTrue : b ^ 1, b);
  }

  std::vector<uint32_t> NeededByLayer(const std::vector<Literal>& outputs) {
    for (const Literal output : outputs) signals_[output / 2].last_layer = UINT32_MAX;
    std::vector<uint32_t> order;
    for (uint32_t id = signals_.size() - 1; id > inputs_; --id) {
      const Signal& signal = signals_[id];
      if (signal.last_layer == 0) continue;
      order.push_back(id);
      if (signal.layer == 0) continue;
      for (const Literal operand : signal.operands) {
        uint32_t& last_layer = signals_[operand / 2].last_layer;
        last_layer = std::max(last_layer, signal.layer);
      }
    }
    std::ranges::reverse(order);
    std::ranges::stable_sort(order, {}, [&](uint32_t id) { return signals_[id].layer; });
    return order;
  }

  uint32_t inputs_;
  std::vector<Signal> signals_;
  std::vector<Literal> cube_literals_;
};

absl::Status CheckCounts(const Numbers& counts, const char* counts_name, const Numbers& items,
                         const char* items_name) {
  const uint64_t sum = std::accumulate(counts.begin(), counts.end(), uint64_t{0});
  if (sum == static_cast<uint64_t>(items.size())) return absl::OkStatus();
  return Error(v1::REASON_UNEQUAL_LENGTHS, counts_name, " add up to ", sum, ", but there are ",
               items.size(), " ", items_name);
}

absl::Status CheckVariables(uint64_t needed, uint64_t variables) {
  if (needed <= variables) return absl::OkStatus();
  return Error(v1::REASON_OUT_OF_RANGE, "the build needs ", needed,
               " variables, but the manager has ", variables);
}

absl::StatusOr<BddPlan> PlanCubeList(const v1::BddCubeList& list, uint64_t variables) {
  HEARTH_RETURN_IF_ERROR(
      CheckCounts(list.literal_counts(), "literal_counts", list.literals(), "literals"));
  HEARTH_RETURN_IF_ERROR(CheckCounts(list.cube_counts(), "cube_counts", list.cubes(), "cubes"));
  if (!list.literals().empty()) {
    HEARTH_RETURN_IF_ERROR(CheckVariables(std::ranges::max(list.literals()) / 2 + 1, variables));
  }
  Planner planner(0);
  std::vector<Literal> cubes, outputs, operands;
  auto literal = list.literals().begin();
  for (const uint32_t count : list.literal_counts()) {
    operands.assign(literal, literal + count);
    literal += count;
    cubes.push_back(planner.Cube(operands));
  }
  auto cube = list.cubes().begin();
  for (const uint32_t count : list.cube_counts()) {
    operands.clear();
    for (const auto end = cube + count; cube != end; ++cube) {
      if (*cube >= cubes.size()) {
        return Error(v1::REASON_OUT_OF_RANGE, "output ", outputs.size(), " has cube ", *cube,
                     ", but there are ", cubes.size());
      }
      operands.push_back(cubes[*cube]);
    }
    outputs.push_back(planner.Join(v1::BDD_GATE_OR, operands));
  }
  return planner.Finish(outputs);
}

absl::StatusOr<BddPlan> PlanCircuit(const v1::BddCircuit& circuit, uint64_t variables) {
  if (circuit.gates_size() != circuit.fanin_counts_size()) {
    return Error(v1::REASON_UNEQUAL_LENGTHS, "there are ", circuit.gates_size(), " gates, but ",
                 circuit.fanin_counts_size(), " fanin_counts");
  }
  HEARTH_RETURN_IF_ERROR(
      CheckCounts(circuit.fanin_counts(), "fanin_counts", circuit.fanins(), "fanins"));
  const uint32_t inputs = circuit.input_count();
  const bool over_variables = !circuit.has_inputs();
  if (over_variables) HEARTH_RETURN_IF_ERROR(CheckVariables(inputs, variables));

  Planner planner(over_variables ? 0 : inputs);
  std::vector<Literal> signals{kFalse}, operands;
  for (uint32_t input = 0; input < inputs; ++input) {
    operands = {2 * input};
    signals.push_back(over_variables ? planner.Cube(operands) : 2 * (input + 1));
  }
  const auto translate = [&](Literal literal) { return signals[literal / 2] ^ (literal % 2); };
  const auto is_variable = [&](Literal literal) { return literal >= 2 && literal / 2 <= inputs; };

  auto fanin = circuit.fanins().begin();
  for (int index = 0; index < circuit.gates_size(); ++index) {
    const v1::BddGate gate = circuit.gates(index);
    operands.assign(fanin, fanin + circuit.fanin_counts(index));
    fanin += circuit.fanin_counts(index);
    if (gate == v1::BDD_GATE_UNSPECIFIED || (gate == v1::BDD_GATE_ITE && operands.size() != 3)) {
      return Error(v1::REASON_INVALID_ARGUMENT, "gate ", index,
                   gate == v1::BDD_GATE_ITE ? " must have three fan-ins" : " has no kind");
    }
    if (!operands.empty() && std::ranges::max(operands) / 2 >= signals.size()) {
      return Error(v1::REASON_OUT_OF_RANGE, "gate ", index, " uses signal ",
                   std::ranges::max(operands) / 2, ", which is not an earlier one");
    }
    const bool clause = gate == v1::BDD_GATE_OR;
    if (over_variables && (clause || gate == v1::BDD_GATE_AND) &&
        std::ranges::all_of(operands, is_variable)) {
      for (Literal& literal : operands) literal = (literal - 2) ^ Literal { clause };
      signals.push_back(planner.Cube(operands) ^ Literal{clause});
      continue;
    }
    std::ranges::transform(operands, operands.begin(), translate);
    signals.push_back(gate == v1::BDD_GATE_ITE ? planner.Ite(operands[0], operands[1], operands[2])
                                               : planner.Join(gate, operands));
  }

  operands.clear();
  for (const Literal output : circuit.outputs()) {
    if (output / 2 >= signals.size()) {
      return Error(v1::REASON_OUT_OF_RANGE, "output ", operands.size(), " is signal ", output / 2,
                   ", but there are ", signals.size());
    }
    operands.push_back(translate(output));
  }
  return planner.Finish(operands);
}

}  // namespace

absl::StatusOr<BddPlan> PlanBuild(const v1::BddBuild& build, uint64_t variables,
                                  const Limits& limits, Charge& charge) {
  if (build.source_case() == v1::BddBuild::SOURCE_NOT_SET) {
    return Error(v1::REASON_INVALID_ARGUMENT, "neither a circuit nor a cube list is given");
  }
  const v1::BddCircuit& circuit = build.circuit();
  const v1::BddCubeList& list = build.cube_list();
  const uint64_t items = uint64_t{circuit.input_count()} + circuit.gates_size() +
                         circuit.fanins_size() + circuit.outputs_size() +
                         list.literal_counts_size() + list.literals_size() +
                         list.cube_counts_size() + list.cubes_size();
  if (items > limits.bdd_build_items) {
    return Error(v1::REASON_LIMIT_EXCEEDED, "a build has at most ", limits.bdd_build_items,
                 " inputs, gates, fan-ins, literals and outputs in all (limit bdd_build_items)");
  }
  if (!charge.Add(items * kBytesPerItem)) return HostMemoryError(charge.budget());
  return build.has_circuit() ? PlanCircuit(circuit, variables) : PlanCubeList(list, variables);
}

}  // namespace hearth::server
