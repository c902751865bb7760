// The bytes of one Stream call. One thread at a time may read, and any thread may write.
//
// It is gRPC's blocking stream, except that it can poll for a message before it sleeps. Waking
// takes about as long as a small program does.
#pragma once

#include <grpcpp/impl/rpc_service_method.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/sync_stream.h>

#include <functional>
#include <mutex>

namespace hearth::server {

class ProgramStream {
 public:
  using Serve = std::function<grpc::Status(grpc::ServerContext&, ProgramStream&)>;
  // A handler for a method, which takes it over.
  static grpc::internal::MethodHandler* NewHandler(Serve serve);

  // False when the client has stopped sending, or the call has ended.
  bool Read(grpc::ByteBuffer& message);
  void Write(const grpc::ByteBuffer& message);

 private:
  class Handler;
  using Blocking = grpc::ServerReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

  ProgramStream(Blocking& blocking, grpc::internal::Call& call)
      : blocking_(blocking), call_(call) {}
  bool PollThenRead(grpc::ByteBuffer& message);

  Blocking& blocking_;
  grpc::internal::Call& call_;
  std::mutex write_mutex_;
  // The last message came soon after the read for it began.
  bool prompt_ = false;
};

}  // namespace hearth::server
