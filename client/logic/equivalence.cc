#include "client/logic/equivalence.h"

#include <algorithm>

#include "client/formats/cone.h"
#include "client/logic/build.h"
#include "client/logic/random_search.h"
#include "client/status_macros.h"

namespace hearth::logic {
namespace {

// Up to here any diagram is small, and gives the first output that differs and the least input.
constexpr uint32_t kMaxInputsWithoutSimulation = 16;

}  // namespace

absl::StatusOr<std::optional<Trace>> FindDifference(const Client& client, const Miter& miter,
                                                    const Job& job) {
  const formats::Netlist& netlist = miter.netlist;
  const Ordering ordering{.variables = miter.order, .sift = true};
  if (!netlist.latches.empty()) {
    const ReachOptions options{.ordering = ordering, .equal_at_start = miter.equal_at_start};
    HEARTH_CLIENT_LET(reached, Reach(client, netlist, options, job));
    return std::move(reached.trace);
  }

  const Circuit cone = formats::Cone(netlist.logic, SignalsOf(netlist.bad_states));
  if (cone.input_count() > kMaxInputsWithoutSimulation) {
    HEARTH_CLIENT_LET(found, SearchAtRandom(cone, job));
    if (found) return found;
  }
  HEARTH_CLIENT_LET(manager, CreateManager(client, netlist.variable_count(), ordering, job));
  HEARTH_CLIENT_LET(never, manager.Constant(false, job.call()));
  HEARTH_CLIENT_LET(differences, manager.Build(cone, job.call()));
  HEARTH_CLIENT_LET(agree, manager.Equal(differences, never, job.call()));
  const size_t pair = std::ranges::find(agree, 0) - agree.begin();
  if (pair == agree.size()) return std::nullopt;
  HEARTH_CLIENT_LET(picked, manager.Pick(differences[pair], Domain::All(), job.call()));
  return Trace{.bad_state = pair, .initial = {}, .steps = {std::move(picked.assignments.values)}};
}

}  // namespace hearth::logic
