// Turns a sequential netlist into the functions that a search of its states needs.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/netlist.h"
#include "client/logic/reach.h"
#include "client/logic/workspace.h"

namespace hearth::logic {

// A manager's variables, which are numbered in this order.
struct StateVariables {
  std::vector<uint32_t> inputs;
  std::vector<uint32_t> latches;
  std::vector<uint32_t> next_latches;
};

struct StateMachine {
  Workspace workspace;
  StateVariables variables;
  Handle never = 0;
  Handle always = 0;  // A search uses it up.
  Handle initial = 0;
  // The transition relation is the conjunction of these: for each latch, from the top of the order
  // down, that its next value is right; and each constraint.
  std::vector<Handle> parts = {};
  // Where each bad state holds, and every constraint does: over inputs and latches, and with the
  // inputs quantified.
  std::vector<Handle> bad_moves = {};
  std::vector<Handle> bad_states = {};
};

// In a new manager. The job must outlive the result.
absl::StatusOr<StateMachine> BuildStateMachine(const Client& client,
                                               const formats::Netlist& netlist,
                                               const ReachOptions& options, const Job& job);

}  // namespace hearth::logic
