#include "server/engine/instructions/bdd_plan.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "server/engine/instructions/bdd_graph.h"
#include "server/engine/reply_room.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

using Literal = BddGraph::Literal;
using Numbers = google::protobuf::RepeatedField<uint32_t>;

// The most host memory that planning takes for each gate, fan-in or output of the source.
constexpr uint64_t kBytesPerItem = 128;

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

// Asks now and then whether to go on, since a large build takes tenths of a second to plan.
class Pacer {
 public:
  explicit Pacer(Stopper& stopper) : stopper_(stopper) {}

  absl::Status Count(uint64_t items) {
    constexpr uint64_t kItemsBetweenPolls = 1 << 16;
    items_ += 1 + items;
    if (items_ < kItemsBetweenPolls) return absl::OkStatus();
    items_ = 0;
    return stopper_.Poll() ? stopper_.Why() : absl::OkStatus();
  }

 private:
  Stopper& stopper_;
  uint64_t items_ = 0;
};

absl::StatusOr<BddPlan> PlanCubeList(const v1::BddCubeList& list, uint64_t variables, Pacer pacer) {
  HEARTH_RETURN_IF_ERROR(
      CheckCounts(list.literal_counts(), "literal_counts", list.literals(), "literals"));
  HEARTH_RETURN_IF_ERROR(CheckCounts(list.cube_counts(), "cube_counts", list.cubes(), "cubes"));
  BddGraph graph(0, {.cubes = static_cast<size_t>(list.literal_counts_size()),
                     .cube_literals = static_cast<size_t>(list.literals_size()),
                     .joins = static_cast<size_t>(list.cubes_size())});
  std::vector<Literal> cubes, outputs, operands;
  cubes.reserve(list.literal_counts_size());
  const uint32_t* literal = list.literals().data();
  for (const uint32_t count : list.literal_counts()) {
    cubes.push_back(graph.Cube({literal, count}));
    literal += count;
    HEARTH_RETURN_IF_ERROR(pacer.Count(count));
  }
  HEARTH_RETURN_IF_ERROR(CheckVariables(graph.variables(), variables));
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
    outputs.push_back(graph.Or(operands));
    HEARTH_RETURN_IF_ERROR(pacer.Count(count));
  }
  return BddPlan{std::move(graph).Finish(outputs), 0, outputs.size()};
}

Literal AddGate(BddGraph& graph, v1::BddGate gate, std::span<Literal> operands) {
  switch (gate) {
    case v1::BDD_GATE_AND:
      return graph.And(operands);
    case v1::BDD_GATE_OR:
      return graph.Or(operands);
    case v1::BDD_GATE_XOR:
      return graph.Xor(operands);
    default:
      return graph.Ite(operands[0], operands[1], operands[2]);
  }
}

absl::StatusOr<BddPlan> PlanCircuit(const v1::BddCircuit& circuit, uint64_t variables,
                                    Pacer pacer) {
  if (circuit.gates_size() != circuit.fanin_counts_size()) {
    return Error(v1::REASON_UNEQUAL_LENGTHS, "there are ", circuit.gates_size(), " gates, but ",
                 circuit.fanin_counts_size(), " fanin_counts");
  }
  HEARTH_RETURN_IF_ERROR(
      CheckCounts(circuit.fanin_counts(), "fanin_counts", circuit.fanins(), "fanins"));
  const uint32_t inputs = circuit.input_count();
  const bool over_variables = !circuit.has_inputs();
  if (over_variables) HEARTH_RETURN_IF_ERROR(CheckVariables(inputs, variables));

  const auto gates = static_cast<size_t>(circuit.gates_size());
  const auto ites = static_cast<size_t>(std::ranges::count(circuit.gates(), v1::BDD_GATE_ITE));
  const uint32_t supplied = over_variables ? 0 : inputs;
  BddGraph graph(supplied, {.cubes = inputs - supplied, .joins = 2 * (gates - ites), .ites = ites});
  std::vector<Literal> signals{BddGraph::kFalse}, operands;
  signals.reserve(1 + inputs + gates);
  for (uint32_t input = 0; input < inputs; ++input) {
    const uint32_t variable = 2 * input;
    signals.push_back(over_variables ? graph.Cube({&variable, 1}) : 2 * (input + 1));
  }
  const auto translate = [&](Literal literal) { return signals[literal / 2] ^ (literal % 2); };

  const uint32_t* fanin = circuit.fanins().data();
  for (int index = 0; index < circuit.gates_size(); ++index) {
    const v1::BddGate gate = circuit.gates(index);
    operands.resize(circuit.fanin_counts(index));
    if (gate == v1::BDD_GATE_UNSPECIFIED || (gate == v1::BDD_GATE_ITE && operands.size() != 3)) {
      return Error(v1::REASON_INVALID_ARGUMENT, "gate ", index,
                   gate == v1::BDD_GATE_ITE ? " must have three fan-ins" : " has no kind");
    }
    for (Literal& operand : operands) {
      if (*fanin / 2 >= signals.size()) {
        return Error(v1::REASON_OUT_OF_RANGE, "gate ", index, " uses signal ", *fanin / 2,
                     ", which is not an earlier one");
      }
      operand = translate(*fanin++);
    }
    signals.push_back(AddGate(graph, gate, operands));
    HEARTH_RETURN_IF_ERROR(pacer.Count(operands.size()));
  }

  operands.clear();
  for (const Literal output : circuit.outputs()) {
    if (output / 2 >= signals.size()) {
      return Error(v1::REASON_OUT_OF_RANGE, "output ", operands.size(), " is signal ", output / 2,
                   ", but there are ", signals.size());
    }
    operands.push_back(translate(output));
  }
  return BddPlan{std::move(graph).Finish(operands), supplied, operands.size()};
}

}  // namespace

absl::StatusOr<BddPlan> PlanBuild(const v1::BddBuild& build, uint64_t variables,
                                  const Limits& limits, Charge& charge, Stopper& stopper) {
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
  return build.has_circuit() ? PlanCircuit(circuit, variables, Pacer(stopper))
                             : PlanCubeList(list, variables, Pacer(stopper));
}

}  // namespace hearth::server
