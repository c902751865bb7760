#include "client/cpp/transport.h"

#include <google/protobuf/message.h>
#include <grpc/grpc.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/security/credentials.h>

#include <chrono>
#include <optional>
#include <thread>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "hearth/v1/program.pb.h"

namespace hearth::internal {
namespace {

using Clock = std::chrono::steady_clock;
using Stub = grpc::TemplatedGenericStub<Transport::Message, Transport::Message>;
using StreamStub = grpc::TemplatedGenericStub<grpc::ByteBuffer, Transport::Message>;

constexpr const char* kService = "/hearth.v1.HearthService/";
// A little over the daemon's limit, so that its own error is the one that users see.
constexpr size_t kMaxWireBytes = kMaxMessageBytes + (size_t{2} << 20);
// The daemon hangs up on pings less than 10 s apart. A dead peer is noticed after twice this.
constexpr int kKeepaliveMillis = 20'000;
// More streams spare concurrent callers the cost of opening one, and each is a call in the daemon.
constexpr size_t kMaxIdleStreams = 16;
// Waking a thread takes a third of the quickest call's time, and a tenth of a small build's. So a
// stream whose last call was this quick polls for as long before it sleeps. With few cores, the
// daemon needs them more.
constexpr auto kQuickCall = std::chrono::milliseconds(3);
constexpr unsigned kCoresToPoll = 4;

std::shared_ptr<grpc::Channel> MakeChannel(const std::string& address) {
  // Never undone: shutting the library down can wait 10 s for a poller that a full socket started.
  [[maybe_unused]] static const bool kStarted = (grpc_init(), true);
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxWireBytes);
  arguments.SetMaxSendMessageSize(kMaxWireBytes);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMillis);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kKeepaliveMillis);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  // Sequence numbers make the retries, and gRPC's own would keep a copy of each message.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  // Clients in one process get a connection each, and none goes by way of $http_proxy.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // With no scheme, gRPC would take a host's name for one.
  const std::string target = absl::StartsWith(address, "unix:") ? address : "dns:///" + address;
  return grpc::CreateCustomChannel(target, grpc::InsecureChannelCredentials(), arguments);
}

gpr_timespec After(absl::Duration wait) {
  if (wait == absl::InfiniteDuration()) return gpr_inf_future(GPR_CLOCK_MONOTONIC);
  return gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC),
                      gpr_time_from_micros(absl::ToInt64Microseconds(wait), GPR_TIMESPAN));
}

// Why the daemon refused a call, if it says. Explain has more to tell of one that is out of reach.
std::optional<Reason> StatedReason(const grpc::Status& status, const grpc::ClientContext& context) {
  if (status.ok() || status.error_code() == grpc::UNAVAILABLE) return std::nullopt;
  const auto& trailers = context.GetServerTrailingMetadata();
  const auto trailer = trailers.find("hearth-reason");
  v1::Reason reason = v1::REASON_UNSPECIFIED;
  if (trailer == trailers.end() ||
      !v1::Reason_Parse(std::string(trailer->second.data(), trailer->second.size()), &reason)) {
    return std::nullopt;
  }
  return static_cast<Reason>(reason);
}

// One RPC whose events the calling thread collects itself. That costs the same as gRPC's blocking
// API, and unlike it lets each wait on a long-lived stream have a bound of its own.
class Rpc {
 public:
  Rpc() = default;
  Rpc(const Rpc&) = delete;
  Rpc& operator=(const Rpc&) = delete;
  ~Rpc() { queue_.Shutdown(); }

  grpc::ClientContext& context() { return context_; }
  grpc::CompletionQueue* queue() { return &queue_; }
  bool gave_up() const { return gave_up_; }

  // Collects `count` operations, and says whether all succeeded. It does not sleep before
  // `awake_until`.
  bool Await(int count, Transport::Patience patience, Clock::time_point awake_until = {}) {
    bool all_ok = true;
    while (count > 0) {
      const absl::Duration wait = gave_up_ ? absl::InfiniteDuration() : patience();
      if (wait <= absl::ZeroDuration()) {
        GiveUp();
        continue;
      }
      void* tag = nullptr;
      bool ok = false;
      const gpr_timespec until =
          Clock::now() < awake_until ? gpr_inf_past(GPR_CLOCK_MONOTONIC) : After(wait);
      if (queue_.AsyncNext(&tag, &ok, until) == grpc::CompletionQueue::GOT_EVENT) {
        all_ok &= ok;
        --count;
      }
    }
    return all_ok;
  }

  // Makes every operation complete without the peer's help.
  void GiveUp() {
    gave_up_ = true;
    context_.TryCancel();
  }

 private:
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  bool gave_up_ = false;
};

}  // namespace

class Transport::Stream {
 public:
  explicit Stream(const Transport& transport) {
    transport.Prepare(rpc_.context());
    // The headers leave with the first program, so starting the call has no event.
    rpc_.context().set_initial_metadata_corked(true);
    stream_ = StreamStub(transport.channel_)
                  .PrepareCall(&rpc_.context(), absl::StrCat(kService, "Stream"), rpc_.queue());
    stream_->StartCall(nullptr);
  }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() {
    if (finished_) return;
    rpc_.GiveUp();
    Finish([] { return absl::InfiniteDuration(); });
  }

  bool Exchange(const grpc::ByteBuffer& program, Message& reply, Patience patience) {
    static const bool kMayPoll = std::thread::hardware_concurrency() >= kCoresToPoll;
    const Clock::time_point start = Clock::now();
    stream_->Write(program, this);
    stream_->Read(&reply, this);
    const bool ok = rpc_.Await(2, patience, kMayPoll && quick_ ? start + kQuickCall : start);
    quick_ = Clock::now() - start < kQuickCall;
    return ok;
  }

  grpc::Status Finish(Patience patience) {
    grpc::Status status;
    stream_->Finish(&status, this);
    rpc_.Await(1, patience);
    finished_ = true;
    return status;
  }

  bool gave_up() const { return rpc_.gave_up(); }

 private:
  Rpc rpc_;
  std::unique_ptr<grpc::ClientAsyncReaderWriter<grpc::ByteBuffer, Message>> stream_;
  bool finished_ = false;
  bool quick_ = false;
};

Transport::Transport(const ClientOptions& options)
    : address_(options.address),
      namespace_name_(options.namespace_name),
      channel_(MakeChannel(options.address)) {}

Transport::~Transport() = default;

absl::Status Transport::Call(const char* method, const Message& request, Message& response,
                             const CallBudget& budget) {
  Rpc rpc;
  Prepare(rpc.context());
  const auto reader = Stub(channel_).PrepareUnaryCall(
      &rpc.context(), absl::StrCat(kService, method), request, rpc.queue());
  grpc::Status status;
  reader->StartCall();
  reader->Finish(&response, &status, this);
  rpc.Await(1, [&] { return budget.NextWait(); });
  if (const std::optional<Reason> reason = StatedReason(status, rpc.context())) {
    return Fail(static_cast<absl::StatusCode>(status.error_code()), *reason,
                status.error_message());
  }
  return Explain(status);
}

absl::Status Transport::Exchange(const Message& program, Message& reply, Patience patience) {
  const size_t bytes = program.ByteSizeLong();
  if (bytes > kMaxWireBytes) {
    return Fail(absl::StatusCode::kResourceExhausted, Reason::kLimitExceeded,
                absl::StrCat("the program has ", bytes, " bytes, and the limit on a message is ",
                             kMaxMessageBytes >> 20, " MiB"));
  }
  // Measuring a long list costs more than encoding it, and gRPC would do so twice more.
  const grpc::Slice encoding(bytes);
  program.SerializeWithCachedSizesToArray(const_cast<uint8_t*>(encoding.begin()));
  std::unique_ptr<Stream> stream = TakeStream();
  if (stream->Exchange(grpc::ByteBuffer(&encoding, 1), reply, patience)) {
    const std::lock_guard lock(mutex_);
    if (!stream->gave_up() && idle_streams_.size() < kMaxIdleStreams) {
      idle_streams_.push_back(std::move(stream));
    }
    return absl::OkStatus();
  }
  // What broke this stream has most likely broken the idle ones, which would use up the retries.
  std::vector<std::unique_ptr<Stream>> suspects;
  {
    const std::lock_guard lock(mutex_);
    suspects.swap(idle_streams_);
  }
  const grpc::Status status = stream->Finish(patience);
  return Explain(status.ok() ? grpc::Status(grpc::UNAVAILABLE, "it ended the stream") : status);
}

bool Transport::AwaitConnection(absl::Duration timeout) {
  return channel_->WaitForConnected(After(timeout));
}

void Transport::Prepare(grpc::ClientContext& context) const {
  if (!namespace_name_.empty()) context.AddMetadata("hearth-namespace", namespace_name_);
}

absl::Status Transport::Explain(const grpc::Status& status) const {
  const auto code = static_cast<absl::StatusCode>(status.error_code());
  const auto out_of_reach = [&](const std::string& cause) {
    return Fail(absl::StatusCode::kUnavailable, Reason::kUnavailable,
                absl::StrCat("no answer from a Hearth daemon at ", address_, ": ", cause));
  };
  switch (status.error_code()) {
    case grpc::OK:
      return absl::OkStatus();
    case grpc::CANCELLED:
      return out_of_reach("the call was cut short, or it did not reply in time");
    case grpc::UNAVAILABLE:
    case grpc::INTERNAL:
    case grpc::UNKNOWN: {
      // gRPC wraps the system's error in layers of its own, and the innermost comes last.
      const std::string message = status.error_message();
      const size_t wrapped = message.find("last error: ");
      return out_of_reach(wrapped == std::string::npos ? message
                                                       : message.substr(message.rfind(": ") + 2));
    }
    case grpc::UNIMPLEMENTED:
      return Fail(code, Reason::kUnsupported,
                  absl::StrCat("the server at ", address_,
                               " does not offer this call of hearth.v1. ", status.error_message()));
    case grpc::INVALID_ARGUMENT:
      return FailArgument(status.error_message());
    case grpc::RESOURCE_EXHAUSTED:
      return Fail(code, Reason::kLimitExceeded, status.error_message());
    default:
      return Fail(code, Reason::kUnspecified, status.error_message());
  }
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
  return std::make_unique<Stream>(*this);
}

}  // namespace hearth::internal
