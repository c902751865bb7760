// One process's share of a branch-and-bound search. It keeps nothing of its own, so it can be
// killed at any moment: the tours that it has claimed go back to the frontier.
#pragma once

#include <hearth/hearth.h>

#include <string>

#include "examples/search/salesman.h"

namespace search {

// Both have tours as payloads.
struct Queues {
  hearth::WideQueue<> frontier;  // Unfinished tours, by their bounds.
  hearth::WideQueue<> found;     // Whole tours, by their lengths.
};

inline std::string FrontierName(const std::string& search) { return search + ".frontier"; }
inline std::string FoundName(const std::string& search) { return search + ".found"; }

// Returns when the frontier is drained: nothing is queued, and no worker has a claim.
void Work(const Salesman& salesman, const Queues& queues);

}  // namespace search
