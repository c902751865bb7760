// Builds the benchmarks' circuits with BuDDy, a depth-first BDD package, gate by gate.
#include <bdd.h>

#include "absl/strings/str_format.h"
#include "bench/benchmarks.h"
#include "bench/check.h"
#include "bench/timing.h"
#include "bench/workloads.h"

namespace hearth::bench {
namespace {

// Table nodes for each entry of an operator cache. BuDDy has six caches, and clears them all.
constexpr int kNodesPerCacheEntry = 16;

int OperatorOf(Circuit::Gate gate) {
  switch (gate) {
    case Circuit::Gate::kAnd:
      return bddop_and;
    case Circuit::Gate::kOr:
      return bddop_or;
    case Circuit::Gate::kXor:
      return bddop_xor;
    default:
      Fail("BuDDy is given only AND, OR and XOR gates");
  }
}

std::vector<bdd> Build(const Circuit& circuit) {
  std::vector<bdd> signals = {bddfalse};
  for (uint32_t input = 0; input < circuit.input_count(); ++input) {
    signals.push_back(bdd_ithvar(static_cast<int>(input)));
  }
  // A signal is let go at its last use, so that BuDDy can collect its nodes.
  std::vector<uint32_t> uses(signals.size() + circuit.gates().size());
  for (const uint32_t literal : circuit.fanins()) ++uses[literal / 2];
  for (const uint32_t literal : circuit.outputs()) ++uses[literal / 2];
  const auto take = [&](uint32_t literal) {
    bdd value = literal % 2 == 0 ? signals[literal / 2] : !signals[literal / 2];
    if (--uses[literal / 2] == 0) signals[literal / 2] = bddfalse;
    return value;
  };

  auto fanin = circuit.fanins().begin();
  for (size_t gate = 0; gate < circuit.gates().size(); ++gate) {
    const auto end = fanin + circuit.fanin_counts()[gate];
    bdd value = take(*fanin++);
    while (fanin != end)
      value = bdd_apply(value, take(*fanin++), OperatorOf(circuit.gates()[gate]));
    signals.push_back(value);
  }
  std::vector<bdd> outputs(circuit.outputs().size());
  std::ranges::transform(circuit.outputs(), outputs.begin(), take);
  return outputs;
}

}  // namespace

void RunBuddy(const std::string& family, uint32_t n, int table_nodes) {
  const Circuit circuit = family == "queens" ? Queens(n) : Multiplier(n);
  if (bdd_init(table_nodes, table_nodes / kNodesPerCacheEntry) != 0) Fail("BuDDy did not start");
  bdd_setmaxincrease(table_nodes);
  bdd_gbc_hook(nullptr);  // The default one prints.
  bdd_setvarnum(static_cast<int>(circuit.input_count()));
  absl::PrintF("ready\n");
  const Stopwatch building;
  const std::vector<bdd> outputs = Build(circuit);
  const double seconds = building.Seconds();
  double models = 0;  // Exact: no circuit here has 2^53.
  for (const bdd& output : outputs) models += bdd_satcount(output);
  absl::PrintF("%.6f %.0f\n", seconds, models);
}

}  // namespace hearth::bench
