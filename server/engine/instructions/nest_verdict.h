// Estimates one call of a nest, checks it if it may pay, and says which way it goes.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "hearth/v1/nest.pb.h"
#include "nest/plan.h"
#include "server/device/backend.h"

namespace hearth::server {

// What a call copies or clears, in the daemon and to or from its client.
struct NestCopies {
  uint64_t count = 0;
  uint64_t device_bytes = 0;
  uint64_t bus_bytes = 0;
};

struct Judgement {
  v1::NestVerdict verdict;
  // Absent if the call is declined.
  std::optional<nest::Plan> plan;
};

// The instance has been placed. A budget of 0 is none. It fails as nest::Lower does.
absl::StatusOr<Judgement> Judge(const nest::Instance& instance,
                                std::span<const nest::MemoryShape> memories,
                                const BackendTraits& backend, const NestCopies& copies,
                                uint64_t budget_nanos);

}  // namespace hearth::server
