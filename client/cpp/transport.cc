#include "client/cpp/transport.h"

#include <chrono>
#include <thread>

#include "client/cpp/rpc.h"

namespace hearth::internal {
namespace {

// More streams spare concurrent callers the cost of opening one, and each is a call in the daemon.
constexpr size_t kMaxIdleStreams = 16;
// Waking a thread takes a third of the quickest call's time, and a tenth of a small build's. So a
// stream whose last call was this quick polls for as long before it sleeps. With few cores, the
// daemon needs them more.
constexpr auto kQuickCall = std::chrono::milliseconds(3);
constexpr unsigned kCoresToPoll = 4;

}  // namespace

class Transport::Stream : public StreamingRpc {
 public:
  explicit Stream(const Endpoint& endpoint) : StreamingRpc(endpoint, "Stream") {}

  bool Exchange(const grpc::ByteBuffer& program, Message& reply, Patience patience) {
    static const bool kMayPoll = std::thread::hardware_concurrency() >= kCoresToPoll;
    const Clock::time_point start = Clock::now();
    stream().Write(program, this);
    stream().Read(&reply, this);
    const bool ok = Await(2, patience, kMayPoll && quick_ ? start + kQuickCall : start);
    quick_ = Clock::now() - start < kQuickCall;
    return ok;
  }

 private:
  bool quick_ = false;
};

Transport::Transport(Endpoint endpoint) : endpoint_(std::move(endpoint)) {}

Transport::~Transport() = default;

absl::Status Transport::Call(const char* method, const Message& request, Message& response,
                             const CallBudget& budget) {
  Rpc rpc(endpoint_);
  const auto reader =
      grpc::TemplatedGenericStub<Message, Message>(endpoint_.channel())
          .PrepareUnaryCall(&rpc.context(), MethodPath(method), request, rpc.queue());
  grpc::Status status;
  reader->StartCall();
  reader->Finish(&response, &status, this);
  rpc.Await(1, [&] { return budget.NextWait(); });
  return rpc.Explain(status);
}

absl::Status Transport::Exchange(const Message& program, size_t bytes, Message& reply,
                                 Patience patience) {
  std::unique_ptr<Stream> stream = TakeStream();
  if (stream->Exchange(Encode(program, bytes), reply, patience)) {
    const std::lock_guard lock(mutex_);
    if (!stream->gave_up() && idle_streams_.size() < kMaxIdleStreams) {
      idle_streams_.push_back(std::move(stream));
    }
    return absl::OkStatus();
  }
  // What broke this stream has most likely broken the idle ones.
  std::vector<std::unique_ptr<Stream>> suspects;
  {
    const std::lock_guard lock(mutex_);
    suspects.swap(idle_streams_);
  }
  return stream->WhyEnded(patience);
}

bool Transport::AwaitConnection(absl::Duration timeout) {
  return endpoint_.channel()->WaitForConnected(After(timeout));
}

std::unique_ptr<Transport::Stream> Transport::TakeStream() {
  {
    const std::lock_guard lock(mutex_);
    if (!idle_streams_.empty()) {
      std::unique_ptr<Stream> stream = std::move(idle_streams_.back());
      idle_streams_.pop_back();
      return stream;
    }
  }
  return std::make_unique<Stream>(endpoint_);
}

}  // namespace hearth::internal
