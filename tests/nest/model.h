// A nest's steps, run one after another by this processor's own instructions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "nest/step.h"

namespace hearth::nest::model {

struct Touch {
  StepId step;
  uint32_t array;
  int64_t offset;
  uint32_t bytes;
  bool stores;
  // The LOOP steps round it, outermost first, and their counters.
  std::span<const StepId> loops;
  std::span<const int64_t> counters;
};

// Says where the bytes are. Null stops the run.
using Locate = std::function<std::byte*(const Touch&)>;

// Gives kMostResults results. Absent if a step fails, or the run is stopped. The steps are valid.
std::optional<std::vector<uint64_t>> Run(std::span<const Step> steps,
                                         std::span<const uint64_t> parameters,
                                         const Locate& locate);

}  // namespace hearth::nest::model
