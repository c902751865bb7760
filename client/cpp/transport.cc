#include "client/cpp/transport.h"

#include <chrono>
#include <thread>
#include <utility>

#include "client/cpp/rpc.h"

namespace hearth::internal {
namespace {

// More streams spare concurrent callers the cost of opening one, and each is a call in the daemon.
constexpr size_t kMaxIdleStreams = 16;
// Each is a call in the daemon too, and all of its clients share a few thousand.
constexpr size_t kMostFlights = 128;
// Waking a thread takes a third of the quickest call's time, and a tenth of a small build's. So a
// stream whose last call was this quick polls for as long before it sleeps. With few cores, the
// daemon needs them more.
constexpr auto kQuickCall = std::chrono::milliseconds(3);
constexpr unsigned kCoresToPoll = 4;

}  // namespace

class Transport::Stream : public StreamingRpc {
 public:
  explicit Stream(const Endpoint& endpoint) : StreamingRpc(endpoint, "Stream") {}

  ~Stream() {
    if (operations_ == 0) return;
    GiveUp();
    Await(operations_, [] { return absl::InfiniteDuration(); });
  }

  void Send(const grpc::ByteBuffer& program, Message& reply) {
    sent_at_ = Clock::now();
    stream().Write(program, this);
    stream().Read(&reply, this);
    operations_ = 2;
  }

  void AwaitSent(Patience patience) {
    ok_ &= Await(1, patience);
    --operations_;
  }

  bool AwaitReply(Patience patience) {
    static const bool kMayPoll = std::thread::hardware_concurrency() >= kCoresToPoll;
    ok_ &= Await(std::exchange(operations_, 0), patience,
                 kMayPoll && quick_ ? sent_at_ + kQuickCall : sent_at_);
    quick_ = Clock::now() - sent_at_ < kQuickCall;
    return ok_;
  }

 private:
  Clock::time_point sent_at_;
  int operations_ = 0;  // Outstanding.
  bool ok_ = true;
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

Transport::Flight::Flight(Transport& transport, const Message& program, size_t bytes,
                          Message& reply)
    : transport_(transport), stream_(transport.TakeStream()) {
  ++transport_.flights_;
  stream_->Send(Encode(program, bytes), reply);
}

Transport::Flight::~Flight() { --transport_.flights_; }

void Transport::Flight::AwaitSent(Patience patience) { stream_->AwaitSent(patience); }

absl::Status Transport::Flight::Await(Patience patience) {
  std::vector<std::unique_ptr<Stream>>& idle = transport_.idle_streams_;
  if (stream_->AwaitReply(patience)) {
    const std::lock_guard lock(transport_.mutex_);
    if (!stream_->gave_up() && idle.size() < kMaxIdleStreams) idle.push_back(std::move(stream_));
    return absl::OkStatus();
  }
  // What broke this stream has most likely broken the idle ones.
  std::vector<std::unique_ptr<Stream>> suspects;
  {
    const std::lock_guard lock(transport_.mutex_);
    suspects.swap(idle);
  }
  return stream_->WhyEnded(patience);
}

bool Transport::crowded() const { return flights_ >= kMostFlights; }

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
