// The state of a random program: a manager, its functions beside the model's, and a seeded source
// of operands.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "tests/kernels/bdd_fixture.h"
#include "tests/kernels/bdd_model.h"

namespace hearth::bdd_test {

// How large a random program's operands get.
struct Scale {
  uint32_t variables;  // At first. An even number.
  uint32_t most_rows;
  // Composing is exponential in the substitutes' support. So this many variables are replaced at
  // most, and by any function only in this many levels from the top.
  uint32_t most_substitutes;
};

// The same functions in Hearth and in the model.
struct Batch {
  size_t size() const { return models.size(); }

  Functions functions;
  std::vector<bdd> models;
};

class Trial {
 public:
  Trial(const Client& client, const Scale& scale, uint32_t seed);

  const Scale& scale() const { return scale_; }
  const BddManager& manager() const { return manager_; }
  uint32_t variable_count() const { return variable_count_; }
  // Adds none once there are enough.
  void AddVariables();

  uint32_t Below(size_t limit) { return random_() % limit; }
  bool OneIn(uint32_t n) { return Below(n) == 0; }
  // Mostly few, and now and then none or many.
  size_t Rows();
  Bits SomeBits(size_t count);
  Variables AllVariables() { return Shuffled(variable_count_, random_()); }
  Variables SomeVariables(size_t most = SIZE_MAX);
  // In any order, all that the batch depends on and maybe more.
  Variables VariablesCovering(const Batch& batch);
  Circuit SomeCircuit(uint32_t inputs);
  // New handles to some of the functions that are kept.
  Batch Draw(size_t rows);
  // New handles to the first function of each batch.
  Batch Gather(const std::vector<Batch>& rows) const;

  // Expects `made` to be exactly the model's functions, and its diagram to be canonical.
  Batch Check(Functions made, std::vector<bdd> models) const;
  // Checks them, and keeps a few in place of older ones.
  void Keep(Functions made, std::vector<bdd> models);
  // Checks all that are kept, through the handles that they have always had. Returns their nodes.
  uint64_t CheckAll() const;

 private:
  model::Buddy buddy_;
  Scale scale_;
  std::mt19937 random_;
  uint32_t variable_count_;
  BddManager manager_;
  // Each is one function. The first `permanent_` are never given up.
  std::vector<Batch> kept_;
  size_t permanent_ = 0;
};

}  // namespace hearth::bdd_test
