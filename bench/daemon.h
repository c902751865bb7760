// The hearthd beside this program, started for one benchmark on free loopback ports and a socket.
#pragma once

#include <hearth/client.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "bench/child.h"

namespace hearth::bench {

// Longer than the daemon's kernel stays on the card with nothing to do.
inline constexpr absl::Duration kParking = absl::Milliseconds(300);

struct DaemonFlags {
  std::string backend = "auto";
  std::string memory;    // Empty: the daemon's default.
  uint32_t threads = 0;  // Likewise for 0.
};

struct KernelCounters {
  int64_t launches = 0;
  double busy_seconds = 0;
  double jobs = 0;

  KernelCounters operator-(const KernelCounters& earlier) const {
    return {launches - earlier.launches, busy_seconds - earlier.busy_seconds, jobs - earlier.jobs};
  }
};

// How long the instructions so far have run, which leaves out the host's waits for memory.
struct InstructionTimes {
  double seconds = 0;
  // For each instruction and each bound, how many took no longer.
  std::map<std::string, std::map<double, double>> histograms;

  // The least of the bounds that all of an instruction's runs since `earlier` were within.
  double LongestSince(const InstructionTimes& earlier, const std::string& instruction) const;
};

class Daemon {
 public:
  // Returns once it is ready, and prints its back end.
  explicit Daemon(const DaemonFlags& flags);
  ~Daemon();

  const std::string& address() const { return address_; }
  std::string socket() const { return "unix:" + (folder_ / "socket").native(); }
  // Clients whose leases are so long that they send nothing unasked.
  Client Connect() const;
  Client ConnectOnSameHost(const std::string& space = "") const;
  // These two are read from /metrics.
  KernelCounters Kernel() const;
  absl::StatusOr<InstructionTimes> Instructions() const;
  double CpuSeconds() const { return process_.CpuSeconds(); }
  double ResidentBytes() const { return process_.ResidentBytes(); }

 private:
  std::filesystem::path folder_;
  Child process_;
  std::string address_;
  uint16_t metrics_port_ = 0;
};

}  // namespace hearth::bench
