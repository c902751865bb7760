// What a daemon is doing, as `hearth top` shows it.
#pragma once

#include <hearth/client.h>

#include <chrono>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/clock.h"
#include "client/cli/answer.h"

namespace hearth::cli {

// The daemon's counters at one moment.
struct Reading {
  // Of the one namespace that is named, or else of all that the client may read.
  static absl::StatusOr<Reading> Take(const Client& client, const std::string& namespace_name);

  std::string server;
  ServerInfo info;  // Empty if the token may not ask for it.
  std::vector<NamespaceActivity> namespaces;
  std::chrono::steady_clock::time_point taken;
};

class Sample {
 public:
  // With no earlier reading, the rates are unknown.
  Sample(Reading reading, const std::optional<Reading>& earlier);

  Json ToJson() const;
  // Where the lines are too few, the busiest namespaces and the oldest jobs get them.
  std::string ToText(size_t most_lines = std::numeric_limits<size_t>::max()) const;

 private:
  // Each second.
  struct Rates {
    double programs = 0;
    double instructions = 0;
    double rows = 0;
    double device_seconds = 0;
  };
  struct Space {
    NamespaceActivity activity;
    Rates rates;
  };
  struct PlacedJob {
    std::string namespace_name;
    JobInfo job;
  };

  static Rates RatesBetween(const NamespaceActivity& before, const NamespaceActivity& now,
                            double seconds);
  std::string NamespaceTable(size_t most_rows) const;
  std::string JobTable(size_t most_rows) const;

  absl::Time time_ = absl::Now();
  std::string heading_;
  // Since the earlier reading. 0 if there is none.
  double seconds_ = 0;
  // In byte order.
  std::vector<Space> spaces_;
  // Oldest first.
  std::vector<PlacedJob> jobs_;
};

}  // namespace hearth::cli
