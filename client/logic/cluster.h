// Joins the parts of a transition relation into a few clusters.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "client/logic/schedule.h"
#include "client/logic/workspace.h"

namespace hearth::logic {

struct Cluster {
  Handle function = 0;
  Support support;  // It may list variables that have dropped out.
};

// Conjoins neighbours while that makes at most `max_nodes`, and quantifies each input as soon as a
// single cluster reads it. The parts' handles stay the caller's, who gets the clusters' as well.
absl::StatusOr<std::vector<Cluster>> JoinParts(Workspace& workspace,
                                               const std::vector<Cluster>& parts,
                                               uint32_t input_count, uint64_t max_nodes);

}  // namespace hearth::logic
