#include "tests/kernels/bdd_fixture.h"

#include <gmpxx.h>

#include <algorithm>
#include <array>
#include <random>
#include <stdexcept>
#include <unordered_set>

namespace hearth::bdd_test {
namespace {

void Require(bool holds, const char* flaw, size_t node = 0) {
  if (holds) return;
  throw std::runtime_error(std::string("an export has ") + flaw +
                           (node == 0 ? "" : " at node " + std::to_string(node)));
}

}  // namespace

void BddTest::Start(const testing::DaemonOptions& options) {
  client_.reset();
  daemon_.emplace(options);
  client_ = Must(Client::Connect({.address = daemon_->address()}));
}

Variables Iota(uint32_t count, uint32_t first, uint32_t stride) {
  Variables numbers(count);
  for (uint32_t i = 0; i < count; ++i) numbers[i] = first + i * stride;
  return numbers;
}

Variables Shuffled(uint32_t count, uint32_t seed) {
  Variables numbers = Iota(count);
  std::shuffle(numbers.begin(), numbers.end(), std::mt19937(seed));
  return numbers;
}

Variables WithOnTop(Variables top, const Variables& order) {
  const std::unordered_set<uint32_t> listed(top.begin(), top.end());
  for (const uint32_t variable : order) {
    if (!listed.contains(variable)) top.push_back(variable);
  }
  return top;
}

std::string PowerOfTwo(uint32_t exponent, int plus) {
  return mpz_class((mpz_class(1) << exponent) + plus).get_str();
}

Functions Join(const BddManager& manager, Circuit::Gate gate, const Variables& variables) {
  Circuit circuit(variables.size());
  std::vector<Signal> inputs(variables.size());
  for (uint32_t i = 0; i < inputs.size(); ++i) inputs[i] = Circuit::Input(i);
  circuit.AddOutput(gate == Circuit::Gate::kAnd  ? circuit.And(inputs)
                    : gate == Circuit::Gate::kOr ? circuit.Or(inputs)
                                                 : circuit.Xor(inputs));
  return Must(manager.Build(circuit, Must(manager.Variables(variables))));
}

Circuit SumOfPairs(uint32_t n) {
  Circuit circuit(2 * n);
  Signal sum = Circuit::Constant(false);
  for (uint32_t i = 0; i < n; ++i) {
    sum = circuit.Or({sum, circuit.And({Circuit::Input(i), Circuit::Input(n + i)})});
  }
  circuit.AddOutput(sum);
  return circuit;
}

Variables PairedOrder(uint32_t n) {
  Variables order;
  for (uint32_t i = 0; i < n; ++i) order.insert(order.end(), {i, n + i});
  return order;
}

bool Same(const BddManager& manager, const Functions& f, const Functions& g) {
  return f.size() == g.size() && Must(manager.Equal(f, g)) == Bits(f.size(), 1);
}

uint64_t LiveNodes(const BddManager& manager) {
  Must(manager.client().FlushReleases());
  return Must(manager.Collect());
}

Diagram CanonicalExport(const BddManager& manager, const Functions& functions) {
  Diagram diagram = Must(manager.Export(functions));
  Require(diagram.roots.size() == functions.size(), "the wrong number of roots");
  Require(diagram.order == Must(manager.Order()), "another order than its manager");
  const uint32_t variables = diagram.order.size();
  std::vector<uint32_t> level_of(variables, variables);
  for (uint32_t level = 0; level < variables; ++level) {
    const uint32_t variable = diagram.order[level];
    Require(variable < variables && level_of[variable] == variables, "an order with a gap");
    level_of[variable] = level;
  }

  std::vector<uint32_t> levels{variables};
  std::vector<bool> used(diagram.nodes.size() + 1);
  std::vector<std::array<uint32_t, 3>> triples;
  for (const auto [variable, low, high] : diagram.nodes) {
    const size_t node = levels.size();
    Require(variable < variables, "an unknown variable", node);
    Require(low % 2 == 0, "a negated false edge", node);
    Require(low != high, "a redundant test", node);
    for (const uint32_t child : {low / 2, high / 2}) {
      Require(child < node, "a parent before its child", node);
      Require(levels[child] > level_of[variable], "a test out of order", node);
      used[child] = true;
    }
    levels.push_back(level_of[variable]);
    triples.push_back({variable, low, high});
  }
  for (const uint32_t root : diagram.roots) {
    Require(root / 2 < used.size(), "a root that is no node");
    used[root / 2] = true;
  }
  for (size_t node = 1; node < used.size(); ++node) Require(used[node], "an orphan", node);
  std::sort(triples.begin(), triples.end());
  Require(std::adjacent_find(triples.begin(), triples.end()) == triples.end(), "a node twice");
  return diagram;
}

}  // namespace hearth::bdd_test
