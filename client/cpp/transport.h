// The gRPC channel to one daemon, and the only part of the client that includes gRPC.
// Thread-safe. Each call does its I/O on the calling thread, with no hand-off to another.
#pragma once

#include <hearth/options.h>

#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "client/cpp/call_budget.h"

namespace google::protobuf {
class Message;
}
namespace grpc {
class Channel;
class ClientContext;
class Status;
}  // namespace grpc

namespace hearth::internal {

// What a message may carry, either way. The daemon allows 1 MiB more, for the framing.
inline constexpr size_t kMaxMessageBytes = size_t{256} << 20;

class Transport {
 public:
  using Message = google::protobuf::Message;
  // Asked before each wait: how long to block before asking again. Zero or less gives up.
  using Patience = absl::FunctionRef<absl::Duration()>;

  explicit Transport(const ClientOptions& options);
  ~Transport();

  // A unary call of HearthService's `method`.
  absl::Status Call(const char* method, const Message& request, Message& response,
                    const CallBudget& budget);

  // Sends a program on a stream that it has to itself, and reads the reply. Fails with
  // Reason::kUnavailable if the stream broke or patience ran out.
  absl::Status Exchange(const Message& program, Message& reply, Patience patience);

  // Whether the channel is connected, or becomes so within `timeout`.
  bool AwaitConnection(absl::Duration timeout);

 private:
  class Stream;

  void Prepare(grpc::ClientContext& context) const;
  absl::Status Explain(const grpc::Status& status) const;
  std::unique_ptr<Stream> TakeStream();

  const std::string address_;
  const std::string namespace_name_;
  const std::shared_ptr<grpc::Channel> channel_;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Stream>> idle_streams_;
};

}  // namespace hearth::internal
