// The states that a sequential circuit can reach, and a shortest way to a bad one.
#pragma once

#include <hearth/client.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/netlist.h"
#include "client/logic/build.h"
#include "client/logic/job.h"

namespace hearth::logic {

// A run in which every constraint holds in every step, and a bad state holds in the last.
struct Trace {
  size_t bad_state = 0;                     // Its position in the netlist.
  std::vector<uint8_t> initial;             // A value for each latch.
  std::vector<std::vector<uint8_t>> steps;  // A value for each input, in each of one or more steps.
};

struct Reachability {
  std::string states;  // In decimal: those that need at most `depth` steps.
  uint64_t depth = 0;  // The most steps that any state needs, or with a trace, that a bad one does.
  std::optional<Trace> trace;
};

// By their positions in a netlist.
using LatchPairs = std::vector<std::pair<uint32_t, uint32_t>>;

struct ReachOptions {
  // Of the netlist's variables. Each latch's next value gets a variable just below the latch's own.
  Ordering ordering = {};
  // The most nodes in a cluster of the transition relation, unless one latch alone needs more.
  // Larger clusters make for fewer operations in each step, and more work in each.
  uint64_t cluster_nodes = 30'000;
  // Only states in which both latches of each pair have one value are initial.
  LatchPairs equal_at_start = {};
};

// Searches breadth first from the latches' initial values, of which an undetermined one can be
// either, by steps in which the netlist's constraints hold. It stops at the first of its bad
// states.
absl::StatusOr<Reachability> Reach(const Client& client, const formats::Netlist& netlist,
                                   const ReachOptions& options = {}, const Job& job = Job());

}  // namespace hearth::logic
