// Hearth's own gRPC service.
#pragma once

#include <grpcpp/impl/service_type.h>

#include <cstdint>
#include <memory>

namespace hearth::server {

class Engine;
class Gate;

// Calls that run no program have this many places, apart from Limits::calls.
inline constexpr uint64_t kBriefCalls = 1024;

std::unique_ptr<grpc::Service> NewHearthService(Engine& engine, const Gate& gate);

}  // namespace hearth::server
