// The Save and Load calls, which carry a saved file in pieces. Each blocks its thread, and holds no
// lock, while its client is slow; the server's shutdown ends that wait.
#pragma once

#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/sync_stream.h>

#include "absl/status/status.h"

namespace hearth::server {

class CallState;
class Engine;

using ArchiveStream = grpc::ServerReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

// These let the call enter, and return the status that is to finish it.
absl::Status ServeSave(Engine& engine, CallState& call, ArchiveStream& stream);
absl::Status ServeLoad(Engine& engine, CallState& call, ArchiveStream& stream);

}  // namespace hearth::server
