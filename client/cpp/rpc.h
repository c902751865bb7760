// Calls whose events the calling thread collects itself. That costs the same as gRPC's blocking
// API, and unlike it lets each wait on a long-lived stream have a bound of its own.
#pragma once

#include <google/protobuf/message.h>
#include <grpcpp/channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include <chrono>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "client/cpp/call_budget.h"
#include "client/cpp/endpoint.h"

namespace hearth::internal {

gpr_timespec After(absl::Duration wait);

// The path of one of HearthService's methods.
std::string MethodPath(const char* method);

// `bytes` is what message.ByteSizeLong() has just returned. Measuring a long list costs more than
// encoding it, and gRPC would do so twice more.
grpc::ByteBuffer Encode(const google::protobuf::Message& message, size_t bytes);

class Rpc {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Rpc(const Endpoint& endpoint) : endpoint_(endpoint) { endpoint.AddHeaders(context_); }
  Rpc(const Rpc&) = delete;
  Rpc& operator=(const Rpc&) = delete;
  ~Rpc() { queue_.Shutdown(); }

  grpc::ClientContext& context() { return context_; }
  grpc::CompletionQueue* queue() { return &queue_; }
  bool gave_up() const { return gave_up_; }

  // Collects `count` operations, and says whether all succeeded. It does not sleep before
  // `awake_until`.
  bool Await(int count, Patience patience, Clock::time_point awake_until = {});
  // Makes every operation complete without the peer's help.
  void GiveUp();
  absl::Status Explain(const grpc::Status& status) const {
    return endpoint_.Explain(status, context_);
  }

 private:
  const Endpoint& endpoint_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  bool gave_up_ = false;
};

// A call that streams either way, or both. No operation may be outstanding when it is finished or
// destroyed.
class StreamingRpc : public Rpc {
 public:
  using Stream = grpc::ClientAsyncReaderWriter<grpc::ByteBuffer, google::protobuf::Message>;

  StreamingRpc(const Endpoint& endpoint, const char* method);
  ~StreamingRpc();

  Stream& stream() { return *stream_; }
  absl::Status Finish(Patience patience);
  // For a call that should have gone on, so that even a good end is a failure.
  absl::Status WhyEnded(Patience patience);

 private:
  std::unique_ptr<Stream> stream_;
  bool finished_ = false;
};

}  // namespace hearth::internal
