// Checks a circuit or cube list, and lowers it to the plan that the machine builds from.
#pragma once

#include "hearth/v1/bdd.pb.h"
#include "server/engine/budget.h"
#include "server/engine/execution.h"
#include "server/engine/limits.h"
#include "server/engine/value.h"

namespace hearth::server {

struct BddPlan {
  // As kernels/bdd/plan.h lays them out.
  Value words;
  // Functions that the client supplies, and that come back.
  uint64_t inputs;
  uint64_t outputs;
};

// `charge`, on the host's memory, pays for the planning and the plan.
absl::StatusOr<BddPlan> PlanBuild(const v1::BddBuild& build, uint64_t variables,
                                  const Limits& limits, Charge& charge, Stopper& stopper);

}  // namespace hearth::server
