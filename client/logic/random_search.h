// Simulates a circuit on random inputs, which finds most faults without a diagram. It needs no
// daemon.
#pragma once

#include <hearth/circuit.h>

#include <optional>

#include "absl/status/statusor.h"
#include "client/logic/job.h"
#include "client/logic/reach.h"

namespace hearth::logic {

// One step in which an output is set, if any that it tries is one. It tries the same on every run.
absl::StatusOr<std::optional<Trace>> SearchAtRandom(const Circuit& circuit, const Job& job);

}  // namespace hearth::logic
