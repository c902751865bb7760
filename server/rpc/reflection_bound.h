// A bound on reflection's streams. They need no token and each keeps a thread, so they could
// otherwise take every thread that gRPC may start.
#pragma once

#include <cstdint>

namespace grpc {
class ServerBuilder;
}

namespace hearth::server {

inline constexpr uint64_t kReflectionStreams = 64;

// One more than that is cancelled.
void BoundReflection(grpc::ServerBuilder& builder);

}  // namespace hearth::server
