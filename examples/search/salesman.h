// The travelling salesman's problem, as the branches and bounds of a search.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/types/span.h"

namespace search {

// The cities visited so far, from city 0, and then Salesman::kUndecided for each of the others.
using Tour = std::vector<uint8_t>;

class Salesman {
 public:
  static constexpr uint8_t kUndecided = UINT8_MAX;

  // A line for each city: its x and y. Distances are rounded to whole numbers.
  explicit Salesman(const std::string& path);

  uint32_t cities() const { return static_cast<uint32_t>(distances_.size()); }
  Tour Start() const;
  // The tour with each possible next city.
  std::vector<Tour> Branches(absl::Span<const uint8_t> tour) const;
  // No round trip that starts so is shorter. For a whole tour, it is the length.
  uint64_t Bound(const Tour& tour) const;

 private:
  std::vector<uint8_t> Unvisited(absl::Span<const uint8_t> tour) const;
  uint64_t SpanningTree(std::vector<uint8_t> cities) const;

  std::vector<std::vector<uint64_t>> distances_;
};

}  // namespace search
