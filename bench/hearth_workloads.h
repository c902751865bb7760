// Times a BDD workload on Hearth, at the client.
#pragma once

#include <hearth/client.h>

#include <cstdint>

#include "absl/status/statusor.h"
#include "bench/answers.h"
#include "bench/work.h"

namespace hearth::bench {

// Each repetition has a new manager, and all must agree. `call` bounds each of their calls.
absl::StatusOr<Measurement> MeasureHearth(const Client& client, const Workload& workload,
                                          const Source& source, uint32_t repetitions,
                                          const CallOptions& call);

}  // namespace hearth::bench
