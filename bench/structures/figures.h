// What a row measures, and how it is written.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"

namespace hearth::bench {

struct Timing {
  double wall = 0;       // Seconds, at the client.
  double device = 0;     // Seconds that the instructions ran, by the daemon's metrics. 0: unknown.
  bool sampled = false;  // Scaled up from part of the work.

  Timing operator+(const Timing& other) const {
    return {wall + other.wall, device + other.device, sampled || other.sampled};
  }
};

// Repetitions of one piece of work.
struct Timings {
  Timing first;
  Timing best;

  void Add(const Timing& timing) {
    if (first.wall == 0) first = best = timing;
    if (timing.wall < best.wall) best = timing;
  }
};

// A peer that has run this long is stopped.
inline constexpr double kPeerCapSeconds = 60;

struct PeerTime {
  std::string name;  // Empty: it was not run.
  double seconds = 0;

  bool capped() const { return seconds > kPeerCapSeconds; }
};

std::string Duration(double seconds);
std::string Rate(uint64_t rows, double seconds);
// These leave the rate out if `rows` is 0.
std::string Describe(const Timing& timing, uint64_t rows);
std::string Describe(const Timings& timings, uint64_t rows);
// The peer's time, and its ratio to Hearth's.
std::string Beside(const PeerTime& peer, double seconds);

// Fails as a wrong answer unless `right`.
absl::Status Expect(bool right, const char* what);

}  // namespace hearth::bench
