#include "client/cpp/rpc.h"

#include "absl/strings/str_cat.h"

namespace hearth::internal {

gpr_timespec After(absl::Duration wait) {
  if (wait == absl::InfiniteDuration()) return gpr_inf_future(GPR_CLOCK_MONOTONIC);
  return gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC),
                      gpr_time_from_micros(absl::ToInt64Microseconds(wait), GPR_TIMESPAN));
}

std::string MethodPath(const char* method) {
  return absl::StrCat("/hearth.v1.HearthService/", method);
}

grpc::ByteBuffer Encode(const google::protobuf::Message& message, size_t bytes) {
  const grpc::Slice encoding(bytes);
  message.SerializeWithCachedSizesToArray(const_cast<uint8_t*>(encoding.begin()));
  return {&encoding, 1};
}

bool Rpc::Await(int count, Patience patience, Clock::time_point awake_until) {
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

void Rpc::GiveUp() {
  gave_up_ = true;
  context_.TryCancel();
}

StreamingRpc::StreamingRpc(const Endpoint& endpoint, const char* method) : Rpc(endpoint) {
  // The headers leave with the first message, so starting the call has no event.
  context().set_initial_metadata_corked(true);
  stream_ =
      grpc::TemplatedGenericStub<grpc::ByteBuffer, google::protobuf::Message>(endpoint.channel())
          .PrepareCall(&context(), MethodPath(method), queue());
  stream_->StartCall(nullptr);
}

StreamingRpc::~StreamingRpc() {
  if (finished_) return;
  GiveUp();
  Finish([] { return absl::InfiniteDuration(); }).IgnoreError();
}

absl::Status StreamingRpc::Finish(Patience patience) {
  grpc::Status status;
  stream_->Finish(&status, this);
  Await(1, patience);
  finished_ = true;
  return Explain(status);
}

absl::Status StreamingRpc::WhyEnded(Patience patience) {
  HEARTH_CLIENT_TRY(Finish(patience));
  return Explain(grpc::Status(grpc::UNAVAILABLE, "it ended the stream"));
}

}  // namespace hearth::internal
