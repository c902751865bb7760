// Takes times, summarises them, and judges them against targets.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <vector>

namespace hearth::bench {

class Stopwatch {
 public:
  double Seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
};

// `samples` must not be empty, and `fraction` is below 1.
inline double Quantile(std::vector<double> samples, double fraction) {
  std::sort(samples.begin(), samples.end());
  return samples[static_cast<size_t>(fraction * static_cast<double>(samples.size()))];
}

inline double Median(const std::vector<double>& samples) { return Quantile(samples, 0.5); }

inline const char* Verdict(bool met) { return met ? "met" : "MISSED"; }

}  // namespace hearth::bench
