// The hearthd beside this program, started for one benchmark on free loopback ports.
#pragma once

#include <hearth/client.h>

#include <cstdint>
#include <string>

#include "bench/child.h"

namespace hearth::bench {

struct DaemonFlags {
  std::string backend = "auto";
  std::string memory;    // Empty: the daemon's default.
  uint32_t threads = 0;  // Likewise for 0.
};

struct KernelCounters {
  int64_t launches = 0;
  double busy_seconds = 0;

  KernelCounters operator-(const KernelCounters& earlier) const {
    return {launches - earlier.launches, busy_seconds - earlier.busy_seconds};
  }
};

class Daemon {
 public:
  // Returns once it is ready, and prints its back end.
  explicit Daemon(const DaemonFlags& flags);

  const std::string& address() const { return address_; }
  // A client whose lease is so long that it sends nothing unasked.
  Client Connect() const;
  // Read from /metrics.
  KernelCounters Kernel() const;
  double CpuSeconds() const { return process_.CpuSeconds(); }

 private:
  Child process_;
  std::string address_;
  uint16_t metrics_port_ = 0;
};

}  // namespace hearth::bench
