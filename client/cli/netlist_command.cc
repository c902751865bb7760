// `bdd netlist`, which gives a circuit to programs that have no reader of their own.
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/circuit_job.h"
#include "client/cli/commands.h"
#include "client/formats/cone.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

using formats::Netlist;

template <typename Number>
Json NumberList(const std::vector<Number>& numbers) {
  const auto append = [](std::string* text, Number number) {
    absl::StrAppend(text, static_cast<uint32_t>(number));
  };
  return Verbatim(absl::StrCat("[", absl::StrJoin(numbers, ",", append), "]"));
}

Json InitialValue(Netlist::Initial initial) {
  if (initial == Netlist::Initial::kUndetermined) return nullptr;
  return initial == Netlist::Initial::kOne ? 1 : 0;
}

}  // namespace

absl::StatusOr<Answer> BddNetlist(Invocation& invocation, const Arguments& arguments) {
  HEARTH_CLIENT_LET(circuits, ReadCircuits(invocation, arguments.circuit, 1));
  const Netlist& netlist = circuits.front();
  HEARTH_CLIENT_LET(ordering, ChooseOrdering(invocation, arguments.circuit, netlist));
  const LocalWork formatting(invocation);
  const Circuit cone = formats::Cone(netlist.logic, logic::SignalsOf(logic::Roots(netlist)));

  // The pins take their literals in the order of logic::Roots.
  auto literal = cone.outputs().begin();
  const auto describe = [&](const std::vector<Netlist::Output>& pins) {
    Json list = Json::array();
    for (const Netlist::Output& pin : pins) {
      list.push_back({{"name", pin.name}, {"literal", *literal++}});
    }
    return list;
  };
  Json json = {{"inputs", netlist.inputs}};
  json["outputs"] = describe(netlist.outputs);
  json["bad_states"] = describe(netlist.bad_states);
  json["constraints"] = describe(netlist.constraints);
  json["latches"] = Json::array();
  for (const Netlist::Latch& latch : netlist.latches) {
    json["latches"].push_back(
        {{"name", latch.name}, {"initial", InitialValue(latch.initial)}, {"next", *literal++}});
  }
  json["order"] = NumberList(ordering.variables);
  json["gates"] = NumberList(cone.gates());
  json["fanin_counts"] = NumberList(cone.fanin_counts());
  json["fanins"] = NumberList(cone.fanins());
  HEARTH_CLIENT_TRY(Print(ToLine(json)));
  return Answer();
}

}  // namespace hearth::cli
