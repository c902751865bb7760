// The benchmarks, and their other processes. Each prints its figures, or fails as check.h says.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/daemon.h"
#include "bench/trials.h"
#include "bench/work.h"

namespace hearth::bench {

struct BddFlags {
  std::vector<Workload> workloads;      // Empty: those that have targets.
  std::string data = "../shared/data";  // The folder that holds logic/.
  uint32_t repetitions = 5;
  double cap_seconds = 60;
  PeerFlags peers;
};
// Goes on past a failure or a wrong answer, and fails at the end.
void BenchmarkBdd(const DaemonFlags& daemon, const BddFlags& flags);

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
  double lease_seconds = 30;
};
void BenchmarkMixed(const Daemon& daemon, const MixedFlags& flags);
// Prints `ready` and waits for a line. Then does its share, and prints `OPERATIONS BATCHES
// SHARED_INSERTS`, and on a last line the payloads that it took from the shared queue.
void RunMixedClient(const std::string& address, uint32_t number, const MixedFlags& flags);

}  // namespace hearth::bench
