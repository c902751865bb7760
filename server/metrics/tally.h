// A histogram of whole numbers that takes no lock, where Prometheus's own takes one for each.
#pragma once

#include <prometheus/family.h>
#include <prometheus/histogram.h>

#include <cstdint>
#include <numeric>
#include <vector>

#include "server/metrics/striped_counts.h"

namespace hearth::server {

class Tally {
 public:
  struct Scale {
    // The bounds of the buckets are `first`, and its multiples by powers of `factor`.
    uint64_t first;
    uint64_t factor;
    size_t bounds;
    // How many make one of the metric's unit.
    double in_unit = 1;
  };

  explicit Tally(const Scale& scale) : scale_(scale), counts_(scale.bounds + 2) {}

  void Observe(uint64_t value) {
    size_t bucket = 0;
    for (uint64_t bound = scale_.first; bucket < scale_.bounds && value > bound; ++bucket) {
      bound *= scale_.factor;
    }
    counts_.Add(bucket, 1);
    counts_.Add(scale_.bounds + 1, value);
  }

  uint64_t sum() const { return counts_[scale_.bounds + 1]; }

  // Returns how many it has observed.
  double Export(prometheus::Family<prometheus::Histogram>& family,
                const prometheus::Labels& labels) const {
    prometheus::Histogram::BucketBoundaries bounds;
    for (uint64_t bound = scale_.first; bounds.size() < scale_.bounds; bound *= scale_.factor) {
      bounds.push_back(bound / scale_.in_unit);
    }
    std::vector<double> counts(scale_.bounds + 1);
    for (size_t bucket = 0; bucket < counts.size(); ++bucket) counts[bucket] = counts_[bucket];
    family.Add(labels, bounds).ObserveMultiple(counts, sum() / scale_.in_unit);
    return std::reduce(counts.begin(), counts.end());
  }

 private:
  Scale scale_;
  // The buckets, the one past the last bound, and the sum.
  StripedCounts counts_;
};

}  // namespace hearth::server
