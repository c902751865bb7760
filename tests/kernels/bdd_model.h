// What each BDD instruction should give, worked out with BuDDy. BuDDy's state is global, so all of
// this is for one thread, while one Buddy exists.
#pragma once

#include <bdd.h>
#include <hearth/circuit.h>
#include <hearth/diagram.h>

#include <cstdint>
#include <vector>

#include "absl/types/span.h"

namespace hearth::bdd_test::model {

using Variables = std::vector<uint32_t>;

// Runs BuDDy. It must outlive every `bdd`.
class Buddy {
 public:
  explicit Buddy(uint32_t most_variables);
  Buddy(const Buddy&) = delete;
  Buddy& operator=(const Buddy&) = delete;
  ~Buddy();
};

// Gives BuDDy this order, which LeastModel and Cubes read.
void Follow(const Variables& order);
// The functions of the roots. BuDDy follows the diagram's order.
std::vector<bdd> Import(const Diagram& diagram);

std::vector<bdd> FunctionsOf(const Variables& variables);
bdd Apply(BddOperator op, const bdd& f, const bdd& g);
// The conjunction that gives the variables these values, or else makes them all true.
bdd Cube(const Variables& variables, absl::Span<const uint8_t> values = {});
bdd Compose(const bdd& f, const Variables& variables, const std::vector<bdd>& substitutes);
std::vector<bdd> Build(const Circuit& circuit, const std::vector<bdd>& inputs);

Variables Support(const bdd& f);
// The values that the least satisfying assignment gives to `variables`.
std::vector<uint8_t> LeastModel(bdd f, const Variables& variables);

// For the rest, `variables` must include f's support.
bool Holds(const bdd& f, const Variables& variables, absl::Span<const uint8_t> values);
uint64_t ModelCount(const bdd& f, const Variables& variables);
double WeightedCount(const bdd& f, const Variables& variables,
                     const std::vector<double>& false_weights,
                     const std::vector<double>& true_weights);
// Every path to true, false branches first.
std::vector<std::vector<uint8_t>> Cubes(const bdd& f, const Variables& variables);

}  // namespace hearth::bdd_test::model
