// A nest whose steps have been checked.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "nest/step.h"

namespace hearth::nest {

class Definition {
 public:
  // Fails with InvalidArgument, or with ResourceExhausted past a limit, and names the step.
  static absl::StatusOr<Definition> Check(std::vector<Step> steps);

  const std::vector<Step>& steps() const { return steps_; }
  const Step& operator[](StepId id) const { return steps_[id]; }
  StepId size() const { return static_cast<StepId>(steps_.size()); }

  // Each is one more than the greatest number that a step gives.
  uint32_t parameters() const { return parameters_; }
  uint32_t arrays() const { return arrays_; }
  uint32_t results() const { return results_; }

 private:
  friend class Checker;

  std::vector<Step> steps_;
  uint32_t parameters_ = 0;
  uint32_t arrays_ = 0;
  uint32_t results_ = 0;
};

}  // namespace hearth::nest
