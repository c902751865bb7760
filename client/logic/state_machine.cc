#include "client/logic/state_machine.h"

#include <numeric>

#include "absl/strings/str_cat.h"
#include "client/formats/cone.h"
#include "client/status_macros.h"

namespace hearth::logic {
namespace {

using formats::Netlist;

std::vector<uint32_t> Range(uint32_t first, size_t count) {
  std::vector<uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

// The whole order, with each latch's next value just below the latch.
absl::StatusOr<std::vector<uint32_t>> Interleave(const Netlist& netlist,
                                                 const std::vector<uint32_t>& top) {
  std::vector<uint32_t> order;
  std::vector<bool> placed(netlist.variable_count());
  const auto place = [&](uint32_t variable) {
    placed[variable] = true;
    order.push_back(variable);
    if (variable >= netlist.inputs.size()) order.push_back(variable + netlist.latches.size());
  };
  for (const uint32_t variable : top) {
    if (variable >= placed.size() || placed[variable]) {
      return absl::InvalidArgumentError(absl::StrCat(
          "variable ", variable, " of the order is repeated, or is not the circuit's"));
    }
    place(variable);
  }
  for (uint32_t variable = 0; variable < placed.size(); ++variable) {
    if (!placed[variable]) place(variable);
  }
  return order;
}

// Its outputs are false, true, the initial states, and each bad state within the constraints.
Circuit Conditions(const Netlist& netlist, const LatchPairs& equal_at_start) {
  Circuit logic = netlist.logic;
  const auto value = [&](uint32_t latch) { return Circuit::Input(netlist.inputs.size() + latch); };
  std::vector<Signal> start;
  for (uint32_t i = 0; i < netlist.latches.size(); ++i) {
    if (netlist.latches[i].initial == Netlist::Initial::kZero) start.push_back(!value(i));
    if (netlist.latches[i].initial == Netlist::Initial::kOne) start.push_back(value(i));
  }
  for (const auto& [p, q] : equal_at_start) start.push_back(!logic.Xor({value(p), value(q)}));
  const Signal allowed = logic.And(SignalsOf(netlist.constraints));
  std::vector<Signal> roots = {Circuit::Constant(false), Circuit::Constant(true), logic.And(start)};
  for (const Netlist::Output& bad : netlist.bad_states) {
    roots.push_back(logic.And({bad.signal, allowed}));
  }
  return formats::Cone(logic, roots);
}

absl::Status BuildConditions(const Circuit& conditions, StateMachine& machine) {
  Workspace& workspace = machine.workspace;
  Program build = workspace.NewProgram();
  const ResultRef built = build.BddBuild(workspace.manager(), conditions);
  HEARTH_CLIENT_LET(functions, workspace.Run(build).Get<Handle>(built));
  machine.never = functions[0];
  machine.always = functions[1];
  machine.initial = functions[2];
  machine.bad_moves.assign(functions.begin() + 3, functions.end());
  if (machine.bad_moves.empty()) return absl::OkStatus();

  Program quantify = workspace.NewProgram();
  const ResultRef quantified =
      quantify.BddExists(workspace.manager(), machine.bad_moves, machine.variables.inputs);
  HEARTH_CLIENT_LET(bad_states, workspace.Run(quantify).Get<Handle>(quantified));
  machine.bad_states = std::move(bad_states);
  return absl::OkStatus();
}

absl::Status BuildParts(const Netlist& netlist, const std::vector<uint32_t>& order,
                        StateMachine& machine) {
  std::vector<uint32_t> next_latches;
  std::vector<Signal> next_states;
  for (const uint32_t variable : order) {
    if (variable < netlist.variable_count()) continue;
    next_latches.push_back(variable);
    next_states.push_back(netlist.latches[variable - netlist.variable_count()].next);
  }

  const BddManager& manager = machine.workspace.manager();
  Program program = machine.workspace.NewProgram();
  const ResultRef functions =
      program.BddBuild(manager, formats::Cone(netlist.logic, next_states), Delivery::kDiscard);
  const ResultRef values = program.BddVariables(manager, next_latches, Delivery::kDiscard);
  const ResultRef equations = program.BddApply(manager, BddOperator::kXnor, values, functions);
  const ResultRef allowed =
      program.BddBuild(manager, formats::Cone(netlist.logic, SignalsOf(netlist.constraints)));
  const Results results = machine.workspace.Run(program);
  for (const ResultRef ref : {equations, allowed}) {
    HEARTH_CLIENT_LET(parts, results.View<Handle>(ref));
    machine.parts.insert(machine.parts.end(), parts.begin(), parts.end());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<StateMachine> BuildStateMachine(const Client& client, const Netlist& netlist,
                                               const ReachOptions& options, const Job& job) {
  const Ordering& ordering = options.ordering;
  HEARTH_CLIENT_LET(order, Interleave(netlist, ordering.variables));
  if (order.size() > BddManager::kMaxVariables) {
    return absl::InvalidArgumentError(
        absl::StrCat("a variable for each input and two for each latch come to ", order.size(),
                     ", and the limit is ", BddManager::kMaxVariables));
  }
  HEARTH_CLIENT_LET(manager, CreateManager(client, order.size(), {order, ordering.sift}, job));
  const size_t latch_count = netlist.latches.size();
  StateMachine machine{.workspace = Workspace(manager, job),
                       .variables = {.inputs = Range(0, netlist.inputs.size()),
                                     .latches = Range(netlist.inputs.size(), latch_count),
                                     .next_latches = Range(netlist.variable_count(), latch_count)}};
  if (ordering.sift) {
    const std::vector<uint32_t> groups = Range(1, latch_count);
    HEARTH_CLIENT_TRY(manager.Group(machine.variables.latches, groups, job.call()));
    HEARTH_CLIENT_TRY(manager.Group(machine.variables.next_latches, groups, job.call()));
  }
  HEARTH_CLIENT_TRY(BuildParts(netlist, order, machine));
  HEARTH_CLIENT_TRY(BuildConditions(Conditions(netlist, options.equal_at_start), machine));
  return machine;
}

}  // namespace hearth::logic
