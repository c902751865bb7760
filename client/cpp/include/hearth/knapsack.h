// The 0/1 knapsack problem, solved exactly.
#pragma once

#include <hearth/client.h>

#include <cstdint>
#include <vector>

namespace hearth {

struct Packing {
  uint64_t optimum = 0;         // The greatest profit within the capacity.
  std::vector<uint32_t> items;  // The rows chosen, in ascending order, the same on every run.
};

// A row for each item. Profits or weights whose sum passes 2^63 - 1 fail with Reason::kOutOfRange.
absl::StatusOr<Packing> SolveKnapsack(const Client& client, const Values<uint64_t>& profits,
                                      const Values<uint64_t>& weights, uint64_t capacity,
                                      const CallOptions& call = {});

}  // namespace hearth
