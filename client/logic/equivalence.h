// Decides whether two circuits give the same outputs for every sequence of inputs.
#pragma once

#include <hearth/client.h>

#include <optional>

#include "absl/status/statusor.h"
#include "client/logic/job.h"
#include "client/logic/miter.h"
#include "client/logic/reach.h"

namespace hearth::logic {

// A shortest trace of `miter.netlist` that tells its circuits apart, or none if they are
// equivalent. Without latches it has one step.
absl::StatusOr<std::optional<Trace>> FindDifference(const Client& client, const Miter& miter,
                                                    const Job& job = Job());

}  // namespace hearth::logic
