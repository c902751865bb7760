#include "client/logic/build.h"

#include "client/formats/cone.h"
#include "client/status_macros.h"

namespace hearth::logic {

using formats::Netlist;

absl::StatusOr<BddManager> CreateManager(const Client& client, uint32_t variable_count,
                                         const Ordering& ordering, const Job& job) {
  HEARTH_CLIENT_LET(manager, BddManager::Create(client, variable_count, job.call()));
  job.Report(manager, Stage::kBuilding);
  if (!ordering.variables.empty()) {
    HEARTH_CLIENT_TRY(manager.SetOrder(ordering.variables, job.call()).status());
  }
  if (ordering.sift) HEARTH_CLIENT_TRY(manager.AutoSift(true, job.call()));
  return manager;
}

std::vector<Netlist::Output> Roots(const Netlist& netlist) {
  std::vector<Netlist::Output> roots;
  for (const auto* pins : {&netlist.outputs, &netlist.bad_states, &netlist.constraints}) {
    roots.insert(roots.end(), pins->begin(), pins->end());
  }
  for (const Netlist::Latch& latch : netlist.latches) {
    roots.push_back({latch.name + ".next", latch.next});
  }
  return roots;
}

std::vector<Signal> SignalsOf(const std::vector<Netlist::Output>& pins) {
  std::vector<Signal> signals;
  signals.reserve(pins.size());
  for (const Netlist::Output& pin : pins) signals.push_back(pin.signal);
  return signals;
}

absl::StatusOr<Built> Build(const Client& client, const Netlist& netlist, const Ordering& ordering,
                            const Job& job) {
  HEARTH_CLIENT_LET(manager, CreateManager(client, netlist.variable_count(), ordering, job));
  const Circuit cone = formats::Cone(netlist.logic, SignalsOf(Roots(netlist)));
  HEARTH_CLIENT_LET(roots, manager.Build(cone, job.call()));
  if (ordering.sift) {
    job.Report(manager, Stage::kSifting);
    HEARTH_CLIENT_TRY(manager.Sift(/*converge=*/true, job.call()).status());
  }
  return Built{manager, roots};
}

}  // namespace hearth::logic
