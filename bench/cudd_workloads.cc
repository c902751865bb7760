// Each kind of workload, as a user of CUDD would write it. The functions here that return a flag do
// one repetition, and say whether another is wanted.
#include <algorithm>
#include <vector>

#include "absl/strings/str_format.h"
#include "bench/cudd.h"
#include "bench/exchange.h"
#include "bench/peer.h"
#include "bench/workloads.h"

namespace hearth::bench {
namespace {

using Function = Cudd::Function;
using Functions = Cudd::Functions;

void PrintCounts(const Cudd& cudd, const Functions& functions, uint32_t variable_count,
                 const char* nodes = "nodes") {
  mpz_class models;
  for (const Function& function : functions) models += cudd.ModelCount(function, variable_count);
  absl::PrintF("%s %d\nmodels %s\n", nodes, cudd.NodeCount(functions), models.get_str());
}

Functions Outputs(const Cudd& cudd, const Plan& plan) {
  Functions slots = cudd.FirstSlots(plan);
  return cudd.Run(plan, slots);
}

bool Build(const Cudd& cudd, const Plan& plan) {
  Functions slots = cudd.FirstSlots(plan);
  const Stopwatch stopwatch = StartRepetition();
  const Functions outputs = cudd.Run(plan, slots);
  if (FinishRepetition(stopwatch)) return true;
  PrintCounts(cudd, outputs, plan.variable_count);
  return false;
}

bool Sift(const Cudd& cudd, const Plan& plan) {
  const Functions outputs = Outputs(cudd, plan);
  const uint64_t nodes = cudd.NodeCount(outputs);
  cudd.Collect();
  const Stopwatch stopwatch = StartRepetition();
  cudd.Sift();
  if (FinishRepetition(stopwatch)) return true;
  absl::PrintF("nodes %d\n", nodes);
  PrintCounts(cudd, outputs, plan.variable_count, "sifted_nodes");
  return false;
}

bool AndExists(const Cudd& cudd, const Plan& plan, const std::vector<uint32_t>& quantified) {
  const Functions operands = Outputs(cudd, plan);
  const Function cube = cudd.Cube(quantified);
  cudd.Collect();
  const Stopwatch stopwatch = StartRepetition();
  const Function joined = cudd.AndExists(operands[0], operands[1], cube);
  if (FinishRepetition(stopwatch)) return true;
  PrintCounts(cudd, {joined}, plan.variable_count);
  return false;
}

// Joins neighbouring relations for as long as the result has at most `most_nodes`.
Functions Cluster(const Cudd& cudd, const Functions& relations, uint64_t most_nodes) {
  Functions clusters = {relations[0]};
  for (size_t i = 1; i < relations.size(); ++i) {
    const Function joined = cudd.And(clusters.back(), relations[i]);
    if (cudd.NodeCount({joined}) <= most_nodes) {
      clusters.back() = joined;
    } else {
      clusters.push_back(relations[i]);
    }
  }
  return clusters;
}

// Returns for each cluster the cube of the inputs and latches that no later one reads. An input
// that only one cluster reads is quantified from it here, once and for all.
Functions Schedule(const Cudd& cudd, Functions& clusters, const ExchangeList& design) {
  std::vector<std::vector<size_t>> readers(design.variable_count());
  for (size_t i = 0; i < clusters.size(); ++i) {
    for (const uint32_t variable : cudd.Support(clusters[i])) readers[variable].push_back(i);
  }
  Functions cubes(clusters.size(), !cudd.False());
  const auto schedule = [&](uint32_t variable, bool is_input) {
    const size_t last = readers[variable].empty() ? 0 : readers[variable].back();
    if (is_input && readers[variable].size() == 1) {
      clusters[last] = cudd.AndExists(clusters[last], !cudd.False(), cudd.Cube({variable}));
    } else {
      cubes[last] = cudd.And(cubes[last], cudd.Cube({variable}));
    }
  };
  for (const uint32_t input : design.InputVariables()) schedule(input, true);
  for (const uint32_t latch : design.PresentVariables()) schedule(latch, false);
  return cubes;
}

bool Reach(const Cudd& cudd, const Plan& plan, const ExchangeList& design, uint64_t cluster_nodes) {
  const Stopwatch stopwatch = StartRepetition();
  Functions relations = Outputs(cudd, plan);
  Function reached = relations.back();
  relations.pop_back();
  Functions clusters = Cluster(cudd, relations, cluster_nodes);
  const Functions cubes = Schedule(cudd, clusters, design);
  cudd.Pair(design.PresentVariables(), design.NextVariables());
  uint64_t depth = 0;
  for (Function frontier = reached;; ++depth) {
    for (size_t i = 0; i < clusters.size(); ++i) {
      frontier = cudd.AndExists(frontier, clusters[i], cubes[i]);
    }
    frontier = cudd.And(cudd.Swap(frontier), !reached);
    if (frontier == cudd.False()) break;
    reached = cudd.Or(reached, frontier);
  }
  if (FinishRepetition(stopwatch)) return true;
  absl::PrintF("depth %d\n", depth);
  PrintCounts(cudd, {reached}, design.latch_count());
  return false;
}

bool Repetition(const Trial& trial, const Plan& plan) {
  using enum Workload::Kind;
  const Cudd cudd(plan.variable_count, trial.table_nodes);
  if (trial.workload.builds()) return Build(cudd, plan);
  if (trial.workload.kind == kSift) return Sift(cudd, plan);
  const uint32_t size = trial.workload.size;
  if (trial.workload.kind == kAndExists) return AndExists(cudd, plan, EveryThirdDiagonal(size));
  return Reach(cudd, plan, ExchangeList(size), trial.cluster_nodes);
}

}  // namespace

void RunCudd(const Trial& trial, const Plan& plan) {
  while (Repetition(trial, plan)) {
  }
}

}  // namespace hearth::bench
