// What the commands on circuits share: reading them, ordering them, and running the work.
#pragma once

#include <hearth/client.h>

#include <cstddef>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "client/cli/commands.h"
#include "client/cli/daemon_job.h"
#include "client/formats/netlist.h"
#include "client/logic/build.h"
#include "client/logic/job.h"

namespace hearth::cli {

// The files and then the formulas, which must come to `count`.
absl::StatusOr<std::vector<formats::Netlist>> ReadCircuits(const Invocation& invocation,
                                                           const CircuitArguments& arguments,
                                                           size_t count);

// As --order and --reorder ask.
absl::StatusOr<logic::Ordering> ChooseOrdering(const Invocation& invocation,
                                               const CircuitArguments& arguments,
                                               const formats::Netlist& netlist);

// Runs `work` on the named daemon or a private one, and shows its progress. If memory runs out,
// the error ends with whichever of the flags for ordering would be worth adding.
absl::StatusOr<JobSummary> RunJob(
    Invocation& invocation, const Arguments& arguments,
    absl::FunctionRef<absl::Status(const Client& client, const logic::Job& job)> work);

}  // namespace hearth::cli
