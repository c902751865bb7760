// The Save and Load calls, which carry a saved file in pieces. Each is a job, which holds no lock
// while its client is slow, and can be stopped meanwhile.
#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/sync_stream.h>

#include "absl/status/status.h"

namespace hearth::server {

class CallState;
class Engine;

using ArchiveStream = grpc::ServerReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

// These let the call enter, and return the status that is to finish it.
absl::Status ServeSave(Engine& engine, CallState& call, grpc::ServerContext& context,
                       ArchiveStream& stream);
absl::Status ServeLoad(Engine& engine, CallState& call, grpc::ServerContext& context,
                       ArchiveStream& stream);

}  // namespace hearth::server
