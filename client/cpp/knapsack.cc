#include <hearth/knapsack.h>

#include "client/cpp/failure.h"

namespace hearth {

absl::StatusOr<Packing> SolveKnapsack(const Client& client, const Values<uint64_t>& profits,
                                      const Values<uint64_t>& weights, uint64_t capacity,
                                      const CallOptions& call) {
  Program program;
  const Program::PackingRefs packing = program.KnapsackSolve(profits, weights, capacity);
  const Results results = client.Run(program, call);
  HEARTH_CLIENT_LET(optimum, results.One(packing.optimum));
  HEARTH_CLIENT_LET(items, results.Get<uint32_t>(packing.items));
  return Packing{optimum, std::move(items)};
}

}  // namespace hearth
