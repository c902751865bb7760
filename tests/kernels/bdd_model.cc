#include "tests/kernels/bdd_model.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <numeric>
#include <unordered_map>

// BuDDy's stack of intermediate results, which has two slots for each variable, and four more.
extern "C" int* bddrefstack;

namespace hearth::bdd_test::model {
namespace {

// Reordering visits the whole table, so it starts small and doubles.
constexpr int kFirstNodes = 10'000;
constexpr int kNodesPerCacheEntry = 4;

bool IsConstant(const bdd& f) { return f == bddfalse || f == bddtrue; }

size_t ColumnOf(const bdd& f, const Variables& variables) {
  return std::find(variables.begin(), variables.end(), bdd_var(f)) - variables.begin();
}

}  // namespace

Buddy::Buddy(uint32_t most_variables) {
  bdd_init(kFirstNodes, kFirstNodes / kNodesPerCacheEntry);
  bdd_setcacheratio(kNodesPerCacheEntry);
  bdd_setmaxincrease(1 << 24);
  bdd_gbc_hook(nullptr);  // The default one prints.
  // BuDDy 2.4 overruns its stack when it composes, unless there are spare variables. It also claims
  // a slot before it fills it, and a collection in between follows whatever the slot holds.
  const int variables = 2 * static_cast<int>(most_variables) + 2;
  bdd_setvarnum(variables);
  std::fill_n(bddrefstack, 2 * variables + 4, 0);
}

Buddy::~Buddy() { bdd_done(); }

void Follow(const Variables& order) {
  std::vector<int> wanted(bdd_varnum());
  std::iota(wanted.begin(), wanted.end(), 0);
  std::copy(order.begin(), order.end(), wanted.begin());
  for (int level = 0; level < bdd_varnum(); ++level) {
    if (bdd_level2var(level) != wanted[level]) return bdd_setvarorder(wanted.data());
  }
}

std::vector<bdd> Import(const Diagram& diagram) {
  Follow(diagram.order);
  std::vector<bdd> edges{bddfalse, bddtrue};
  for (const Diagram::Node& node : diagram.nodes) {
    for (const uint32_t negated : {0, 1}) {
      edges.push_back(bdd_ite(bdd_ithvar(node.variable), edges[node.high ^ negated],
                              edges[node.low ^ negated]));
    }
  }
  std::vector<bdd> roots(diagram.roots.size());
  for (size_t row = 0; row < roots.size(); ++row) roots[row] = edges[diagram.roots[row]];
  return roots;
}

std::vector<bdd> FunctionsOf(const Variables& variables) {
  std::vector<bdd> functions(variables.size());
  for (size_t i = 0; i < variables.size(); ++i) functions[i] = bdd_ithvar(variables[i]);
  return functions;
}

bdd Apply(BddOperator op, const bdd& f, const bdd& g) {
  const auto at = [&](int bit) {
    return (static_cast<int>(op) - 1) >> bit & 1 ? bddtrue : bddfalse;
  };
  return bdd_ite(f, bdd_ite(g, at(3), at(2)), bdd_ite(g, at(1), at(0)));
}

bdd Cube(const Variables& variables, absl::Span<const uint8_t> values) {
  bdd cube = bddtrue;
  for (size_t i = 0; i < variables.size(); ++i) {
    cube &= values.empty() || values[i] == 1 ? bdd_ithvar(variables[i]) : bdd_nithvar(variables[i]);
  }
  return cube;
}

bdd Compose(const bdd& f, const Variables& variables, const std::vector<bdd>& substitutes) {
  const std::unique_ptr<bddPair, void (*)(bddPair*)> pairs(bdd_newpair(), bdd_freepair);
  for (size_t i = 0; i < variables.size(); ++i) {
    bdd_setbddpair(pairs.get(), variables[i], substitutes[i]);
  }
  return bdd_veccompose(f, pairs.get());
}

std::vector<bdd> Build(const Circuit& circuit, const std::vector<bdd>& inputs) {
  std::vector<bdd> signals{bddfalse};
  signals.insert(signals.end(), inputs.begin(), inputs.end());
  const auto value_of = [&](uint32_t literal) {
    return literal % 2 == 0 ? signals[literal / 2] : !signals[literal / 2];
  };
  auto fanin = circuit.fanins().begin();
  for (size_t gate = 0; gate < circuit.gates().size(); ++gate) {
    std::vector<bdd> in(circuit.fanin_counts()[gate]);
    for (bdd& value : in) value = value_of(*fanin++);
    switch (circuit.gates()[gate]) {
      case Circuit::Gate::kAnd:
        signals.push_back(std::accumulate(in.begin(), in.end(), bddtrue, std::bit_and()));
        break;
      case Circuit::Gate::kOr:
        signals.push_back(std::accumulate(in.begin(), in.end(), bddfalse, std::bit_or()));
        break;
      case Circuit::Gate::kXor:
        signals.push_back(std::accumulate(in.begin(), in.end(), bddfalse, std::bit_xor()));
        break;
      case Circuit::Gate::kIte:
        signals.push_back(bdd_ite(in[0], in[1], in[2]));
    }
  }
  std::vector<bdd> outputs(circuit.outputs().size());
  std::transform(circuit.outputs().begin(), circuit.outputs().end(), outputs.begin(), value_of);
  return outputs;
}

Variables Support(const bdd& f) {
  // Not bdd_support, which uses freed memory once BuDDy has been restarted.
  const std::unique_ptr<int[], void (*)(void*)> nodes(bdd_varprofile(f), std::free);
  Variables support;
  for (int variable = 0; variable < bdd_varnum(); ++variable) {
    if (nodes[variable] != 0) support.push_back(variable);
  }
  return support;
}

std::vector<uint8_t> LeastModel(bdd f, const Variables& variables) {
  std::vector<uint8_t> values(variables.size());
  while (!IsConstant(f)) {
    const bool high = bdd_low(f) == bddfalse;
    if (const size_t column = ColumnOf(f, variables); column < values.size()) values[column] = high;
    f = high ? bdd_high(f) : bdd_low(f);
  }
  return values;
}

bool Holds(const bdd& f, const Variables& variables, absl::Span<const uint8_t> values) {
  bdd rest = f;
  while (!IsConstant(rest)) {
    rest = values.at(ColumnOf(rest, variables)) == 1 ? bdd_high(rest) : bdd_low(rest);
  }
  return rest == bddtrue;
}

uint64_t ModelCount(const bdd& f, const Variables& variables) {
  return std::llround(
      std::ldexp(bdd_satcount(f), static_cast<int>(variables.size()) - bdd_varnum()));
}

double WeightedCount(const bdd& f, const Variables& variables,
                     const std::vector<double>& false_weights,
                     const std::vector<double>& true_weights) {
  std::vector<size_t> columns(variables.size());
  std::iota(columns.begin(), columns.end(), 0);
  std::sort(columns.begin(), columns.end(), [&](size_t a, size_t b) {
    return bdd_var2level(variables[a]) < bdd_var2level(variables[b]);
  });
  std::vector<std::unordered_map<int, double>> known(columns.size());
  const std::function<double(const bdd&, size_t)> weigh = [&](const bdd& g, size_t depth) {
    if (depth == columns.size()) return g == bddtrue ? 1.0 : 0.0;
    if (known[depth].contains(g.id())) return known[depth][g.id()];
    const size_t column = columns[depth];
    const bool tested = !IsConstant(g) && ColumnOf(g, variables) == column;
    const double sum = false_weights[column] * weigh(tested ? bdd_low(g) : g, depth + 1) +
                       true_weights[column] * weigh(tested ? bdd_high(g) : g, depth + 1);
    return known[depth][g.id()] = sum;
  };
  return weigh(f, 0);
}

std::vector<std::vector<uint8_t>> Cubes(const bdd& f, const Variables& variables) {
  constexpr uint8_t kEither = 2;
  std::vector<std::vector<uint8_t>> cubes;
  std::vector<uint8_t> path(variables.size(), kEither);
  const std::function<void(const bdd&)> walk = [&](const bdd& g) {
    if (g == bddtrue) cubes.push_back(path);
    if (IsConstant(g)) return;
    uint8_t& value = path.at(ColumnOf(g, variables));
    value = 0;
    walk(bdd_low(g));
    value = 1;
    walk(bdd_high(g));
    value = kEither;
  };
  walk(f);
  return cubes;
}

}  // namespace hearth::bdd_test::model
