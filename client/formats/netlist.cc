#include "client/formats/netlist.h"

#include <hearth/bdd.h>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"

namespace hearth::formats {
namespace {

static_assert(Netlist::kMaxVariables == BddManager::kMaxVariables);

void NameOutputs(std::vector<Netlist::Output>& outputs, absl::string_view prefix) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].name.empty()) outputs[i].name = absl::StrCat(prefix, i);
  }
}

}  // namespace

void CompleteNames(Netlist& netlist) {
  const size_t inputs = netlist.inputs.size();
  absl::flat_hash_set<absl::string_view> taken;
  for (const bool invent : {false, true}) {  // The file's own names have the first choice.
    for (size_t v = 0; v < netlist.variable_count(); ++v) {
      std::string& name = v < inputs ? netlist.inputs[v] : netlist.latches[v - inputs].name;
      if (name.empty() != invent) continue;
      if (invent) name = v < inputs ? absl::StrCat("i", v) : absl::StrCat("l", v - inputs);
      while (!taken.insert(name).second) absl::StrAppend(&name, "@", v);
    }
  }
  NameOutputs(netlist.outputs, "o");
  NameOutputs(netlist.bad_states, "b");
  NameOutputs(netlist.constraints, "c");
}

}  // namespace hearth::formats
