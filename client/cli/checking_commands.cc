// `bdd equiv` and `bdd reach`, whose answer "no" comes with a trace.
#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "client/cli/circuit_job.h"
#include "client/cli/commands.h"
#include "client/formats/formula.h"
#include "client/logic/equivalence.h"
#include "client/logic/reach.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

using formats::Netlist;

// Values of the variables from `first` on: a JSON object, and a row of "NAME=VALUE".
Json AddAssignment(std::string label, const Netlist& netlist, uint32_t first,
                   const std::vector<uint8_t>& values, Fields& fields) {
  Json::object_t object;
  std::string text;
  for (uint32_t i = 0; i < values.size(); ++i) {
    const std::string& name = netlist.variable_name(first + i);
    object.emplace_back(name, values[i]);  // The names differ, so it need not search.
    absl::StrAppend(&text, i == 0 ? "" : " ", name, values[i] != 0 ? "=1" : "=0");
  }
  fields.rows.push_back({std::move(label), std::move(text)});
  return object;
}

void AddTrace(const Netlist& netlist, const logic::Trace& trace, Fields& fields) {
  const bool sequential = !netlist.latches.empty();
  fields.json["initial"] =
      sequential ? AddAssignment("initial", netlist, netlist.inputs.size(), trace.initial, fields)
                 : Json::object();
  Json steps = Json::array();
  for (const std::vector<uint8_t>& inputs : trace.steps) {
    std::string label = sequential ? absl::StrCat("step ", steps.size()) : "inputs";
    steps.push_back(AddAssignment(std::move(label), netlist, 0, inputs, fields));
  }
  fields.json["trace"] = std::move(steps);
}

// A typed formula declares no pins, so it takes on those of the circuit that it is compared with.
absl::Status BorrowPins(const std::string& formula, const Netlist& other, Netlist& typed) {
  const absl::flat_hash_set<std::string> own(typed.inputs.begin(), typed.inputs.end());
  for (const std::string& input : other.inputs) {
    if (!own.contains(input)) typed.inputs.push_back(input);
  }
  typed.logic = Circuit(typed.inputs.size());
  std::string name = (other.outputs.size() == 1 ? other : typed).outputs.front().name;
  typed.outputs.clear();
  // With the space, the constant 1 cannot be taken for the whole name of a pin.
  HEARTH_CLIENT_LET(signal, formats::AddFormula(formula + " ", typed));
  typed.outputs.push_back({std::move(name), signal});
  return absl::OkStatus();
}

absl::StatusOr<logic::Miter> ReadMiter(const Invocation& invocation,
                                       const CircuitArguments& arguments) {
  HEARTH_CLIENT_LET(circuits, ReadCircuits(invocation, arguments, 2));
  const LocalWork joining(invocation);
  if (arguments.by_position) {
    return logic::MakeMiter(circuits[0], circuits[1], logic::Matching::kByPosition);
  }
  for (size_t i = arguments.files.size(); i < circuits.size(); ++i) {
    HEARTH_CLIENT_TRY(
        BorrowPins(arguments.formulas[i - arguments.files.size()], circuits[1 - i], circuits[i]));
  }
  absl::StatusOr<logic::Miter> miter =
      logic::MakeMiter(circuits[0], circuits[1], logic::Matching::kByName);
  if (miter.ok()) return miter;
  return absl::InvalidArgumentError(absl::StrCat(
      miter.status().message(), ". To pair pins in the order declared, add --by-position"));
}

absl::Status ReplaceBadStates(const std::vector<std::string>& conditions, Netlist& netlist) {
  std::vector<Netlist::Output> bad_states;
  for (const std::string& condition : conditions) {
    const absl::StatusOr<Signal> signal = formats::AddFormula(condition, netlist);
    if (!signal.ok()) {
      return absl::InvalidArgumentError(absl::StrCat("--bad: ", signal.status().message()));
    }
    bad_states.push_back({condition, *signal});
  }
  if (!conditions.empty()) netlist.bad_states = std::move(bad_states);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Answer> BddEquiv(Invocation& invocation, const Arguments& arguments) {
  HEARTH_CLIENT_LET(miter, ReadMiter(invocation, arguments.circuit));
  std::optional<logic::Trace> trace;
  const auto compare = [&](const Client& client, const logic::Job& job) {
    HEARTH_CLIENT_LET(difference, logic::FindDifference(client, miter, job));
    trace = std::move(difference);
    return absl::OkStatus();
  };
  HEARTH_CLIENT_LET(summary, RunJob(invocation, arguments, compare));

  Fields fields;
  fields.Add("equivalent", !trace, trace ? "no" : "yes");
  if (trace) {
    fields.Add("output", miter.netlist.bad_states[trace->bad_state].name);
    fields.Add("output_in_b", miter.names_in_b[trace->bad_state]);
    AddTrace(miter.netlist, *trace, fields);
  }
  summary.AddTo(fields);
  return std::move(fields).ToAnswer(/*yes=*/!trace);
}

absl::StatusOr<Answer> BddReach(Invocation& invocation, const Arguments& arguments) {
  HEARTH_CLIENT_LET(circuits, ReadCircuits(invocation, arguments.circuit, 1));
  Netlist& netlist = circuits.front();
  HEARTH_CLIENT_TRY(ReplaceBadStates(arguments.circuit.bad, netlist));
  HEARTH_CLIENT_LET(ordering, ChooseOrdering(invocation, arguments.circuit, netlist));
  logic::Reachability found;
  const auto explore = [&](const Client& client, const logic::Job& job) {
    HEARTH_CLIENT_LET(reached, logic::Reach(client, netlist, {.ordering = ordering}, job));
    found = std::move(reached);
    return absl::OkStatus();
  };
  HEARTH_CLIENT_LET(summary, RunJob(invocation, arguments, explore));

  Fields fields;
  fields.Add("states", found.states);
  fields.Add("depth", found.depth);
  if (found.trace) {
    fields.Add("bad", netlist.bad_states[found.trace->bad_state].name);
    AddTrace(netlist, *found.trace, fields);
  } else if (!netlist.bad_states.empty()) {
    fields.Add("bad", nullptr, "unreachable");
  }
  summary.AddTo(fields);
  return std::move(fields).ToAnswer(/*yes=*/!found.trace);
}

}  // namespace hearth::cli
