#include "server/rpc/archive_calls.h"

#include <optional>
#include <string>
#include <string_view>

#include "server/archive/archive.h"
#include "server/images/plain_stopper.h"
#include "server/rpc/call_state.h"
#include "server/rpc/request.h"

namespace hearth::server {
namespace {

// Well within the 4 MiB that a gRPC client accepts unless it is told otherwise.
constexpr size_t kSavedPieceBytes = size_t{1} << 20;

absl::Status CallEndedError() { return Error(v1::REASON_CANCELLED, "the call has ended"); }

PlainStopper StopperOf(const Engine& engine, CallState& call, Rights needed) {
  return PlainStopper([&engine, &call, needed]() -> absl::Status {
    if (engine.phase() == Phase::kStopping) return StoppingError();
    if (call.Ended(Clock::now())) return CallEndedError();
    if (!call.HasLost(needed)) return absl::OkStatus();
    return Error(v1::REASON_PERMISSION_DENIED, "the token has lost its right during the call");
  });
}

class PieceWriter final : public store::ByteSink {
 public:
  PieceWriter(ArchiveStream& stream, Stopper& stopper) : stream_(stream), stopper_(stopper) {}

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
    if (stopper_.Poll()) return stopper_.Why();
    const grpc::Slice slice(response_.SerializeAsString());
    response_.mutable_data()->clear();
    return stream_.Write(grpc::ByteBuffer(&slice, 1)) ? absl::OkStatus() : CallEndedError();
  }

 private:
  ArchiveStream& stream_;
  Stopper& stopper_;
  v1::SaveResponse response_;
};

class PieceReader final : public store::ByteSource {
 public:
  PieceReader(const Engine& engine, CallState& call, ArchiveStream& stream, Stopper& stopper)
      : engine_(engine), call_(call), stream_(stream), stopper_(stopper) {}

  // Reads the first message, and returns whether it says to overwrite.
  absl::StatusOr<bool> Begin() {
    HEARTH_RETURN_IF_ERROR(Receive());
    return request_.overwrite();
  }

  absl::StatusOr<size_t> Read(char* into, size_t size) override {
    while (rest_.empty() && !ended_) HEARTH_RETURN_IF_ERROR(Receive());
    const size_t count = rest_.copy(into, size);
    rest_.remove_prefix(count);
    return count;
  }

 private:
  absl::Status Receive() {
    rest_ = {};
    request_ = {};
    charge_.emplace(call_.tenant().host_memory());
    grpc::ByteBuffer encoding;
    ended_ = !stream_.Read(&encoding);
    if (stopper_.Poll()) return stopper_.Why();
    // A call that is cancelled reads like one whose file has ended.
    if (ended_) return call_.Ended(Clock::now(), /*afresh=*/true) ? CallEndedError() : absl::OkStatus();
    HEARTH_RETURN_IF_ERROR(Decode(encoding, engine_.limits(), *charge_, request_).status);
    rest_ = request_.data();
    return absl::OkStatus();
  }

  const Engine& engine_;
  CallState& call_;
  ArchiveStream& stream_;
  Stopper& stopper_;
  std::optional<Charge> charge_;
  v1::LoadRequest request_;
  std::string_view rest_;
  bool ended_ = false;
};

}  // namespace

absl::Status ServeSave(Engine& engine, CallState& call, ArchiveStream& stream) {
  HEARTH_RETURN_IF_ERROR(call.Enter(engine).status());
  if (engine.phase() != Phase::kServing) return StoppingError();
  grpc::ByteBuffer encoding;
  stream.Read(&encoding);  // With no request it stays invalid, which Decode refuses.
  Charge charge(call.tenant().host_memory());
  v1::SaveRequest request;
  HEARTH_RETURN_IF_ERROR(Decode(encoding, engine.limits(), charge, request).status);

  PlainStopper stopper = StopperOf(engine, call, Rights::kRead);
  PieceWriter pieces(stream, stopper);
  HEARTH_RETURN_IF_ERROR(SaveNamespace(engine, call.tenant(), stopper, pieces));
  return pieces.Flush();
}

absl::Status ServeLoad(Engine& engine, CallState& call, ArchiveStream& stream) {
  HEARTH_ASSIGN_OR_RETURN(const Rights rights, call.Enter(engine));
  HEARTH_RETURN_IF_ERROR(CheckWrites(rights, "load a file"));
  if (engine.phase() != Phase::kServing) return StoppingError();

  PlainStopper stopper = StopperOf(engine, call, Rights::kWrite);
  PieceReader pieces(engine, call, stream, stopper);
  HEARTH_ASSIGN_OR_RETURN(const bool overwrite, pieces.Begin());
  HEARTH_ASSIGN_OR_RETURN(const uint64_t names,
                          LoadNamespace(engine, call.tenant(), stopper, pieces, overwrite));
  v1::LoadResponse response;
  response.set_names(names);
  const grpc::Slice slice(response.SerializeAsString());
  stream.Write(grpc::ByteBuffer(&slice, 1));
  return absl::OkStatus();
}

}  // namespace hearth::server
