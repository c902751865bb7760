// The benchmarks, and their other processes. Each prints its figures, or fails as check.h says.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/daemon.h"

namespace hearth::bench {

struct BddFlags {
  std::vector<uint32_t> queens;
  std::vector<uint32_t> multipliers;
  std::vector<std::string> files;
  std::string expected;
  uint32_t repetitions = 6;
  bool peer = false;
  // About 4 GB with BuDDy's caches. Fewer nodes make it stop to collect and grow more often.
  int peer_nodes = 1 << 27;
};
void BenchmarkBdd(const Daemon& daemon, const BddFlags& flags);
// Prints `ready` once BuDDy has its tables, then the seconds and the sum of the model counts.
// `family` is "queens" or "multiplier". Defined only where HEARTH_BUDDY is set.
void RunBuddy(const std::string& family, uint32_t n, int table_nodes);

struct LatencyFlags {
  uint32_t lookups = 20'000;
  uint32_t idle_trials = 3;
  double idle_seconds = 10;
};
void BenchmarkLatency(const Daemon& daemon, const LatencyFlags& flags);

struct MixedFlags {
  uint32_t clients = 8;
  uint64_t operations = 30'000'000;
  uint64_t seed = 1;
};
void BenchmarkMixed(const Daemon& daemon, const MixedFlags& flags);
// Prints `ready` and waits for a line. Then does its share, and prints `OPERATIONS BATCHES
// SHARED_INSERTS`, and on a last line the payloads that it took from the shared queue.
void RunMixedClient(const std::string& address, uint32_t number, const MixedFlags& flags);

struct StructuresFlags {
  std::vector<uint64_t> batches = {1, 1024, 1 << 20};
  uint64_t rows = 1 << 22;
  uint64_t rounds = 1000;
};
void BenchmarkStructures(const Daemon& daemon, const StructuresFlags& flags);

}  // namespace hearth::bench
