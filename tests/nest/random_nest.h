// Seeded random nests, each with a call of it that stays in bounds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <vector>

#include "nest/instance.h"
#include "tests/nest/model.h"

namespace hearth::nest::model {

struct Trial {
  StepId Add(Step step) {
    steps.push_back(step);
    return static_cast<StepId>(steps.size() - 1);
  }
  StepId Constant(Type type, uint64_t bits) {
    return Add({.operation = Operation::kConstant, .type = type, .number = bits});
  }

  // Runs it on `memories`, and gives its results. `watch` sees each access, by its byte in its
  // memory.
  std::optional<std::vector<uint64_t>> RunInOrder(
      const std::function<void(const Touch&, uint32_t memory, int64_t byte)>& watch = nullptr);
  std::vector<MemoryShape> Shapes() const;

  std::vector<Step> steps;
  std::vector<uint64_t> parameters;
  std::vector<ArrayPlace> arrays;
  std::vector<std::vector<uint8_t>> memories;
};

struct Variety {
  // The greatest product of the counts of loops within one another.
  int64_t rounds = 300;
  // Without them, a loop can be sequential only for its accesses.
  bool variables = true;
  bool conditions = true;
  // It ends with a short loop whose rounds go over the same elements, round long ones.
  bool time_loop = false;
};

Trial RandomTrial(uint64_t seed, const Variety& variety = {});

// Bits of every kind that arithmetic treats specially, for any type of that width.
std::vector<uint64_t> AwkwardValues(Type type);

}  // namespace hearth::nest::model
