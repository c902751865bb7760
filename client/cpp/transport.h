// Unary calls, and programs, over gRPC. Thread-safe. Each call does its I/O on the calling thread,
// with no hand-off to another.
#pragma once

#include <atomic>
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
  class Stream;

 public:
  using Message = google::protobuf::Message;

  // A program on a stream that it has to itself. One thread at a time may use it.
  class Flight {
   public:
    // `bytes` is what program.ByteSizeLong() has just returned. The reply must outlive it.
    Flight(Transport& transport, const Message& program, size_t bytes, Message& reply);
    Flight(const Flight&) = delete;
    Flight& operator=(const Flight&) = delete;
    // Without a reply, it breaks the stream, which cancels the program.
    ~Flight();

    // A program makes its way out only while some thread waits on the connection.
    void AwaitSent(Patience patience);
    // Reads the reply, once. Fails with Reason::kUnavailable if the stream broke or patience ran
    // out.
    absl::Status Await(Patience patience);

   private:
    Transport& transport_;
    std::unique_ptr<Stream> stream_;
  };

  explicit Transport(Endpoint endpoint);
  ~Transport();

  const Endpoint& endpoint() const { return endpoint_; }

  // A unary call of HearthService's `method`.
  absl::Status Call(const char* method, const Message& request, Message& response,
                    const CallBudget& budget);

  // Whether so many programs are in flight that one which can wait should.
  bool crowded() const;

  // Whether the channel is connected, or becomes so within `timeout`.
  bool AwaitConnection(absl::Duration timeout);

 private:
  std::unique_ptr<Stream> TakeStream();

  const Endpoint endpoint_;

  std::atomic<size_t> flights_ = 0;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Stream>> idle_streams_;
};

}  // namespace hearth::internal
