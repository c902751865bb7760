// The benchmarks of the daemon as a service: the same-host path, many clients, and sharing.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/daemon.h"

namespace hearth::bench {

struct ServiceFlags {
  std::vector<std::string> pieces;  // Empty: all.
  double seconds = 2;               // Of each timed load.
  uint64_t bulk_rows = 1 << 24;
  double pcie_gb_per_second = 51.5;
  uint32_t processes = 14;
  uint32_t connections = 256;
  uint32_t queens = 14;
  uint32_t queue_entries = 1'000'000;
};

std::vector<std::string> ServicePieces();
void BenchmarkService(const Daemon& daemon, const ServiceFlags& flags);

void TimeSameHostLookup(const Daemon& daemon, const ServiceFlags& flags);
void TimeBulkLookups(const Daemon& daemon, const ServiceFlags& flags);
void TimeManyProcesses(const Daemon& daemon, const ServiceFlags& flags);
void TimeManyConnections(const Daemon& daemon, const ServiceFlags& flags);
void TimeLookupsBesideBuild(const Daemon& daemon, const ServiceFlags& flags);
void TimeQueueBesideRedis(const Daemon& daemon, const ServiceFlags& flags);

// One of the processes of a crowd.
struct CrowdMember {
  enum class Role : uint32_t { kLookups, kOwnLookups, kQueueOperations, kRawLookups, kEchoes };

  Role role = Role::kLookups;
  std::string address;
  // Its calls in flight, or for the last two roles its connections.
  uint32_t width = 1;
  double seconds = 1;
  // Of an echo.
  uint32_t bytes = 0;
};
// Prints `ready` and waits for a line. Then works, and prints how many operations it has checked.
void RunCrowdMember(const CrowdMember& member);

struct SoakFlags {
  double seconds = 300;
  uint32_t clients = 8;
};
void BenchmarkSoak(const Daemon& daemon, const SoakFlags& flags);

}  // namespace hearth::bench
