// Drives BuDDy, a depth-first BDD package without complement edges.
#include <bdd.h>

#include <algorithm>
#include <array>
#include <vector>

#include "absl/strings/str_format.h"
#include "bench/check.h"
#include "bench/peer.h"

namespace hearth::bench {
namespace {

// Table nodes for each entry of an operator cache. BuDDy has six caches, and clears them all.
constexpr int kNodesPerCacheEntry = 4;
constexpr int kMostCacheEntries = 1 << 24;  // 2.25 GiB in all.

// In the order of Plan::Operator.
constexpr std::array kOperators = {bddop_and, bddop_or, bddop_xor, bddop_imp};

std::vector<bdd> FirstSlots(const Plan& plan) {
  std::vector<bdd> slots = {bddfalse, bddtrue};
  for (int variable = 0; variable < static_cast<int>(plan.variable_count); ++variable) {
    slots.insert(slots.end(), {bdd_ithvar(variable), bdd_nithvar(variable)});
  }
  slots.resize(plan.slot_count, bddfalse);
  return slots;
}

void PrintCounts(const Plan& plan, const std::vector<bdd>& slots) {
  double models = 0;
  // Under the outputs and their negations lie two nodes for each that complement edges would need.
  std::vector<bdd> both;
  for (const uint32_t output : plan.outputs) {
    models += bdd_satcount(slots[output]);
    both.insert(both.end(), {slots[output], !slots[output]});
  }
  absl::PrintF("nodes %d\nrounded_models %.0f\n",
               bdd_anodecount(both.data(), static_cast<int>(both.size())) / 2, models);
}

// Returns whether to run it again.
bool Repetition(const Plan& plan) {
  std::vector<bdd> slots = FirstSlots(plan);
  const Stopwatch stopwatch = StartRepetition();
  for (const Plan::Step& step : plan.steps) {
    slots[step.result] =
        bdd_apply(slots[step.f], slots[step.g], kOperators[static_cast<size_t>(step.op)]);
  }
  if (FinishRepetition(stopwatch)) return true;
  PrintCounts(plan, slots);
  return false;
}

}  // namespace

void RunBuddy(const Trial& trial, const Plan& plan) {
  const int nodes = static_cast<int>(trial.table_nodes);
  const int cache = std::min(nodes / kNodesPerCacheEntry, kMostCacheEntries);
  for (bool again = true; again; bdd_done()) {
    if (bdd_init(nodes, cache) != 0) Fail("BuDDy did not start");
    bdd_setmaxincrease(1 << 30);
    bdd_gbc_hook(nullptr);  // The default one prints.
    bdd_setvarnum(std::max(1, static_cast<int>(plan.variable_count)));
    again = Repetition(plan);
  }
}

}  // namespace hearth::bench
