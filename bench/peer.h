// Another BDD package, doing one workload in one way, in a process of its own.
//
// It speaks to its parent in lines. Once its tables are ready it prints `start`, and after the work
// `seconds S`. If the parent then says `again`, it starts over in a new manager. Otherwise it
// prints `NAME VALUE` for each field of Answer that it knows, and `end`.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "bench/plan.h"
#include "bench/timing.h"
#include "bench/work.h"

namespace hearth::bench {

struct Trial {
  std::string peer;  // buddy, cudd or oxidd.
  Workload workload;
  Join join = Join::kLinear;
  uint64_t table_nodes = 0;    // The room to make before the clock starts.
  uint64_t cluster_nodes = 0;  // The most in one part of a transition relation.
  uint32_t threads = 1;
  uint64_t memory_gib = 0;  // Bounds the address space, unless it is 0.
};

// Where scripts/peers and scripts/bundle put CUDD and OxiDD.
std::filesystem::path PeersFolder();
// Fails as check.h says, if the peer is not installed.
void RequirePeer(const std::string& peer);

// The whole of the peer's process.
void RunTrial(const Trial& trial);

// The rest is for the packages' drivers. RunBuddy is defined only where HEARTH_BUDDY is set.
void RunBuddy(const Trial& trial, const Plan& plan);
void RunCudd(const Trial& trial, const Plan& plan);

Stopwatch StartRepetition();
// Returns whether the parent wants another.
bool FinishRepetition(const Stopwatch& stopwatch);

}  // namespace hearth::bench
