#include "server/rpc/archive_calls.h"

#include <chrono>
#include <future>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "absl/functional/function_ref.h"
#include "server/archive/archive.h"
#include "server/log.h"
#include "server/rpc/call_state.h"
#include "server/rpc/request.h"

namespace hearth::server {
namespace {

// Well within the 4 MiB that a gRPC client accepts unless it is told otherwise.
constexpr size_t kSavedPieceBytes = size_t{1} << 20;

absl::Status CallEndedError() { return Error(v1::REASON_CANCELLED, "the call has ended"); }

// A Save or a Load as a job, and its messages.
class ArchiveCall final : private Caller {
 public:
  ArchiveCall(Engine& engine, CallState& call, grpc::ServerContext& context, ArchiveStream& stream,
              Rights needed)
      : engine_(engine), call_(call), context_(context), stream_(stream), needed_(needed) {}

  // Send and Receive are for `work` alone.
  absl::Status Attend(const char* operation, absl::FunctionRef<absl::Status(Stopper&)> work) {
    const Origin origin{call_.tenant(), needed_, Clock::now(), call_.deadline(), *this};
    absl::Status status = engine_.Attend(origin, operation, [&](Execution& execution) {
      execution_ = &execution;
      return work(execution.waiter());
    });
    if (!absl::IsCancelled(status) || !call_.HasLost(needed_)) return status;
    return Error(v1::REASON_PERMISSION_DENIED, "the token has lost its right during the call");
  }

  absl::Status Send(const google::protobuf::Message& message) {
    execution_->AwaitDurable();
    const grpc::Slice slice(message.SerializeAsString());
    HEARTH_ASSIGN_OR_RETURN(const bool sent,
                            Transfer([&] { return stream_.Write(grpc::ByteBuffer(&slice, 1)); }));
    return sent ? absl::OkStatus() : CallEndedError();
  }

  // False once the client has sent everything. The message is paid for until the next.
  absl::StatusOr<bool> Receive(google::protobuf::Message& message) {
    charge_.emplace(call_.tenant().host_memory());
    grpc::ByteBuffer encoding;
    HEARTH_ASSIGN_OR_RETURN(const bool received, Transfer([&] { return stream_.Read(&encoding); }));
    // A call that is cancelled reads like one that has sent everything.
    if (!received && HasEnded()) return CallEndedError();
    if (!received) return false;
    HEARTH_RETURN_IF_ERROR(Decode(encoding, engine_.limits(), *charge_, message).status);
    return true;
  }

 private:
  static constexpr auto kPollPeriod = std::chrono::milliseconds(50);
  // For which a job that is stopped waits for its client, so as to tell it why.
  static constexpr int kPollsOfGrace = 20;

  bool Poll() override { return call_.Ended(Clock::now()) || call_.HasLost(needed_); }
  bool HasEnded() override { return call_.Ended(Clock::now(), /*afresh=*/true); }
  bool StandAside() override { return true; }

  // gRPC's reads and writes block for as long as the client likes, so another thread makes them.
  absl::StatusOr<bool> Transfer(absl::FunctionRef<bool()> blocking) {
    Stopper& stopper = execution_->waiter();
    if (stopper.Poll()) return stopper.Why();
    std::future<bool> outcome;
    try {
      outcome = std::async(std::launch::async, blocking);
    } catch (const std::system_error&) {
      return Error(v1::REASON_OVERLOADED, "no thread can be started to carry the file");
    }
    const uint64_t idle_millis = engine_.limits().archive_idle_millis;
    const Clock::time_point idle_at = Clock::now() + std::chrono::milliseconds(idle_millis);
    for (int stops = 0; outcome.wait_for(kPollPeriod) != std::future_status::ready;) {
      if (Clock::now() >= idle_at) {
        // Nothing else ends a blocked read or write, so only the log can say why.
        Log(Severity::kWarning, "idle_transfer",
            {{"namespace", call_.tenant().name()}, {"archive_idle_millis", idle_millis}});
        context_.TryCancel();
        outcome.wait();
        return CallEndedError();
      }
      if (stopper.Poll() && ++stops == kPollsOfGrace) context_.TryCancel();
    }
    return outcome.get();
  }

  Engine& engine_;
  CallState& call_;
  grpc::ServerContext& context_;
  ArchiveStream& stream_;
  const Rights needed_;
  Execution* execution_ = nullptr;
  std::optional<Charge> charge_;
};

class PieceWriter final : public store::ByteSink {
 public:
  explicit PieceWriter(ArchiveCall& call) : call_(call) {}

  absl::Status Write(std::string_view bytes) override {
    std::string& piece = *response_.mutable_data();
    while (!bytes.empty()) {
      if (piece.size() == kSavedPieceBytes) HEARTH_RETURN_IF_ERROR(Flush());
      const std::string_view part = bytes.substr(0, kSavedPieceBytes - piece.size());
      piece.append(part);
      bytes.remove_prefix(part.size());
    }
    return absl::OkStatus();
  }

  absl::Status Flush() {
    HEARTH_RETURN_IF_ERROR(call_.Send(response_));
    response_.mutable_data()->clear();
    return absl::OkStatus();
  }

 private:
  ArchiveCall& call_;
  v1::SaveResponse response_;
};

class PieceReader final : public store::ByteSource {
 public:
  explicit PieceReader(ArchiveCall& call) : call_(call) {}

  // Reads the first message, and returns whether it says to overwrite.
  absl::StatusOr<bool> Begin() {
    HEARTH_RETURN_IF_ERROR(Receive());
    return request_.overwrite();
  }

  absl::StatusOr<size_t> Read(char* into, size_t size) override {
    while (rest_.empty() && more_) HEARTH_RETURN_IF_ERROR(Receive());
    const size_t count = rest_.copy(into, size);
    rest_.remove_prefix(count);
    return count;
  }

 private:
  absl::Status Receive() {
    rest_ = {};
    request_ = {};
    HEARTH_ASSIGN_OR_RETURN(more_, call_.Receive(request_));
    rest_ = request_.data();
    return absl::OkStatus();
  }

  ArchiveCall& call_;
  v1::LoadRequest request_;
  std::string_view rest_;
  bool more_ = true;
};

}  // namespace

absl::Status ServeSave(Engine& engine, CallState& call, grpc::ServerContext& context,
                       ArchiveStream& stream) {
  HEARTH_RETURN_IF_ERROR(call.Enter(engine).status());
  ArchiveCall save(engine, call, context, stream, Rights::kRead);
  return save.Attend("save", [&](Stopper& stopper) -> absl::Status {
    v1::SaveRequest request;
    HEARTH_ASSIGN_OR_RETURN(const bool asked, save.Receive(request));
    if (!asked) return Error(v1::REASON_INVALID_ARGUMENT, "there is no request");
    PieceWriter pieces(save);
    HEARTH_RETURN_IF_ERROR(SaveNamespace(engine, call.tenant(), stopper, pieces));
    return pieces.Flush();
  });
}

absl::Status ServeLoad(Engine& engine, CallState& call, grpc::ServerContext& context,
                       ArchiveStream& stream) {
  HEARTH_ASSIGN_OR_RETURN(const Rights rights, call.Enter(engine));
  HEARTH_RETURN_IF_ERROR(CheckWrites(rights, "load a file"));
  ArchiveCall load(engine, call, context, stream, Rights::kWrite);
  v1::LoadResponse response;
  HEARTH_RETURN_IF_ERROR(load.Attend("load", [&](Stopper& stopper) -> absl::Status {
    PieceReader pieces(load);
    HEARTH_ASSIGN_OR_RETURN(const bool overwrite, pieces.Begin());
    HEARTH_ASSIGN_OR_RETURN(const uint64_t names,
                            LoadNamespace(engine, call.tenant(), stopper, pieces, overwrite));
    response.set_names(names);
    return absl::OkStatus();
  }));
  const grpc::Slice slice(response.SerializeAsString());
  stream.Write(grpc::ByteBuffer(&slice, 1));
  return absl::OkStatus();
}

}  // namespace hearth::server
