#include "client/formats/wiring.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/formats/source.h"
#include "client/status_macros.h"

namespace hearth::formats {

Wiring::Wiring(std::string file_name) : file_name_(std::move(file_name)) {
  AddNet({.kind = Kind::kGate, .progress = Progress::kPlaced}, {});  // The constant.
}

Signal Wiring::AddNet(Net net, absl::Span<const Signal> fanins) {
  nets_.push_back(net);
  return {2 * fanins_.Add(fanins)};
}

Signal Wiring::Use(absl::string_view name, size_t line) {
  const auto [entry, is_new] = names_.try_emplace(name);
  if (is_new) {
    entry->second = AddNet({.kind = Kind::kUndriven, .line = static_cast<uint32_t>(line)}, {});
  }
  return entry->second;
}

Signal Wiring::Gate(Circuit::Gate gate, absl::Span<const Signal> fanins) {
  return fanins.size() == 1 ? fanins[0] : AddNet({.kind = Kind::kGate, .gate = gate}, fanins);
}

absl::Status Wiring::Drive(absl::string_view name, Signal value, size_t line) {
  const Signal named = Use(name, line);
  Net& net = nets_[NodeOf(named)];
  if (net.kind != Kind::kUndriven) {
    return LineError(file_name_, line,
                     absl::StrCat(Quote(name), " is driven twice: here and on line ", net.line));
  }
  net = {.kind = Kind::kName, .value = value, .line = static_cast<uint32_t>(line)};
  return absl::OkStatus();
}

absl::Status Wiring::AddVariable(absl::string_view name, size_t line, std::vector<uint32_t>& nets) {
  if (input_nets_.size() + latch_nets_.size() == Netlist::kMaxVariables) {
    return LineError(file_name_, line,
                     absl::StrCat("the limit is ", Netlist::kMaxVariables, " inputs and latches"));
  }
  const Signal variable = AddNet({.kind = Kind::kGate, .progress = Progress::kPlaced}, {});
  nets.push_back(NodeOf(variable));
  return Drive(name, variable, line);
}

absl::Status Wiring::AddInput(absl::string_view name, size_t line) {
  netlist_.inputs.emplace_back(name);
  return AddVariable(name, line, input_nets_);
}

absl::Status Wiring::AddLatch(Netlist::Latch latch, size_t line) {
  netlist_.latches.push_back(std::move(latch));
  return AddVariable(netlist_.latches.back().name, line, latch_nets_);
}

absl::Status Wiring::AddOutput(absl::string_view name, size_t line) {
  if (netlist_.outputs.size() == Netlist::kMaxOutputs) {
    return LineError(file_name_, line,
                     absl::StrCat("the limit is ", Netlist::kMaxOutputs, " outputs"));
  }
  netlist_.outputs.push_back({std::string(name), Use(name, line)});
  return absl::OkStatus();
}

bool Wiring::IsComputed(absl::string_view name) const {
  const auto named = names_.find(name);
  if (named == names_.end()) return false;
  uint32_t net = NodeOf(named->second);
  // Names may form a cycle, which `Finish` refuses.
  for (size_t steps = 0; steps < nets_.size() && nets_[net].kind == Kind::kName; ++steps) {
    net = NodeOf(nets_[net].value);
  }
  return nets_[net].kind == Kind::kGate && std::ranges::count(input_nets_, net) == 0;
}

absl::StatusOr<Netlist> Wiring::Finish() && {
  images_.resize(nets_.size());
  uint32_t variables = 0;
  for (const uint32_t net : input_nets_) images_[net] = Circuit::Input(variables++);
  for (const uint32_t net : latch_nets_) images_[net] = Circuit::Input(variables++);
  netlist_.logic = Circuit(variables);
  HEARTH_CLIENT_TRY(PlaceGates());
  for (Netlist::Latch& latch : netlist_.latches) HEARTH_CLIENT_TRY(Renumber(latch.next));
  for (auto* outputs : {&netlist_.outputs, &netlist_.bad_states, &netlist_.constraints}) {
    for (Netlist::Output& output : *outputs) HEARTH_CLIENT_TRY(Renumber(output.signal));
  }
  return std::move(netlist_);
}

absl::Status Wiring::Renumber(Signal& signal) const {
  if (const uint32_t undriven = nets_[NodeOf(signal)].undriven; undriven != 0) {
    return Blame(undriven, " is used, but nothing drives it");
  }
  signal = Translate(signal, images_);
  return absl::OkStatus();
}

absl::Span<const Signal> Wiring::Sources(uint32_t net) const {
  return nets_[net].kind == Kind::kName ? absl::MakeConstSpan(&nets_[net].value, 1) : fanins_[net];
}

absl::Status Wiring::PlaceGates() {
  struct Visit {
    uint32_t net;
    uint32_t sources_seen;
  };
  std::vector<Visit> path;
  std::vector<Signal> operands;
  for (uint32_t root = 0; root < nets_.size(); ++root) {
    if (nets_[root].progress == Progress::kWaiting) path.push_back({root, 0});
    while (!path.empty()) {
      Visit& visit = path.back();
      Net& net = nets_[visit.net];
      net.progress = Progress::kOpen;
      const absl::Span<const Signal> sources = Sources(visit.net);
      if (visit.sources_seen < sources.size()) {
        const uint32_t source = NodeOf(sources[visit.sources_seen++]);
        if (nets_[source].progress == Progress::kWaiting) path.push_back({source, 0});
        if (nets_[source].progress != Progress::kOpen) continue;
        // A gate reads only earlier nets, so the cycle has a name on it.
        while (nets_[path.back().net].kind != Kind::kName) path.pop_back();
        return Blame(path.back().net, " depends on itself, with no latch in the cycle");
      }
      if (net.kind == Kind::kUndriven) {
        net.undriven = visit.net;
      } else if (net.kind == Kind::kName) {
        net.undriven = nets_[NodeOf(net.value)].undriven;
        images_[visit.net] = Translate(net.value, images_);
      } else {
        operands.assign(sources.begin(), sources.end());
        for (Signal& operand : operands) HEARTH_CLIENT_TRY(Renumber(operand));
        images_[visit.net] = AddGate(netlist_.logic, net.gate, operands);
      }
      net.progress = Progress::kPlaced;
      path.pop_back();
    }
  }
  return absl::OkStatus();
}

absl::Status Wiring::Blame(uint32_t net, absl::string_view fault) const {
  const auto named =
      std::ranges::find_if(names_, [&](const auto& entry) { return NodeOf(entry.second) == net; });
  return LineError(file_name_, nets_[net].line, absl::StrCat(Quote(named->first), fault));
}

}  // namespace hearth::formats
