// Unary calls, and programs, over gRPC. Thread-safe. Each call does its I/O on the calling thread,
// with no hand-off to another.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/status/status.h"
#include "client/cpp/call_budget.h"
#include "client/cpp/endpoint.h"

namespace google::protobuf {
class Message;
}

namespace hearth::internal {

class Transport {
 public:
  using Message = google::protobuf::Message;

  explicit Transport(Endpoint endpoint);
  ~Transport();

  const Endpoint& endpoint() const { return endpoint_; }

  // A unary call of HearthService's `method`.
  absl::Status Call(const char* method, const Message& request, Message& response,
                    const CallBudget& budget);

  // Sends a program on a stream that it has to itself, and reads the reply. `bytes` is what
  // program.ByteSizeLong() has just returned. Fails with Reason::kUnavailable if the stream broke
  // or patience ran out.
  absl::Status Exchange(const Message& program, size_t bytes, Message& reply, Patience patience);

  // Whether the channel is connected, or becomes so within `timeout`.
  bool AwaitConnection(absl::Duration timeout);

 private:
  class Stream;

  std::unique_ptr<Stream> TakeStream();

  const Endpoint endpoint_;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Stream>> idle_streams_;
};

}  // namespace hearth::internal
