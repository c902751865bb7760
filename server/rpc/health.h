// The standard grpc.health.v1.Health service, which needs no token. gRPC's own would say SERVING
// for a moment at the start, and must be told of each change; this one asks when it is asked.
#pragma once

#include <grpcpp/impl/service_type.h>

#include <cstdint>
#include <functional>
#include <memory>

namespace hearth::server {

// Watch calls in progress. Each takes a thread.
inline constexpr uint64_t kHealthWatchers = 256;

// Any thread may call these, and they must not block.
struct HealthProbes {
  // For the services "" and `hearth.v1.HearthService`.
  std::function<bool()> ready;
  // For `liveness`.
  std::function<bool()> live;
};

std::unique_ptr<grpc::Service> NewHealthService(HealthProbes probes);

}  // namespace hearth::server
