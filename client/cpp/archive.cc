#include "client/cpp/archive.h"

#include <string_view>

#include "client/cpp/rpc.h"
#include "hearth/v1/service.pb.h"

namespace hearth::internal {
namespace {

// Larger messages cost memory at both ends, and are no faster.
constexpr size_t kLoadMessageBytes = size_t{1} << 20;

class ArchiveRpc : public StreamingRpc {
 public:
  ArchiveRpc(const Endpoint& endpoint, const char* method, const CallBudget& budget)
      : StreamingRpc(endpoint, method), budget_(budget) {}

  // These give false once the call has ended.
  bool Write(const google::protobuf::Message& message) {
    stream().Write(Encode(message, message.ByteSizeLong()), this);
    return Collect();
  }
  bool WritesDone() {
    stream().WritesDone(this);
    return Collect();
  }
  bool Read(google::protobuf::Message& message) {
    stream().Read(&message, this);
    return Collect();
  }

  // `complete`: the call got as far as it should have.
  absl::Status End(bool complete) {
    const auto patience = [&] { return budget_.NextWait(); };
    absl::Status status = complete ? Finish(patience) : WhyEnded(patience);
    if (gave_up()) HEARTH_CLIENT_TRY(budget_.Check());
    return status;
  }

 private:
  bool Collect() {
    return Await(1, [&] { return budget_.NextWait(); }) && !gave_up();
  }

  const CallBudget& budget_;
};

}  // namespace

absl::Status SaveNamespace(const Endpoint& endpoint, const Client::Sink& sink,
                           const CallBudget& budget) {
  HEARTH_CLIENT_TRY(budget.Check());
  ArchiveRpc rpc(endpoint, "Save", budget);
  const bool asked = rpc.Write(v1::SaveRequest());
  if (asked) rpc.WritesDone();
  for (v1::SaveResponse piece; rpc.Read(piece);) HEARTH_CLIENT_TRY(sink(piece.data()));
  return rpc.End(asked);
}

// Returning early cancels the call, so the daemon never takes part of a file for the whole.
absl::StatusOr<uint64_t> LoadNamespace(const Endpoint& endpoint, const Client::Source& source,
                                       bool overwrite, const CallBudget& budget) {
  HEARTH_CLIENT_TRY(budget.Check());
  ArchiveRpc rpc(endpoint, "Load", budget);
  v1::LoadRequest first;
  first.set_overwrite(overwrite);
  bool open = rpc.Write(first);
  while (open) {
    HEARTH_CLIENT_LET(piece, source());
    if (piece.empty()) break;
    for (size_t offset = 0; open && offset < piece.size(); offset += kLoadMessageBytes) {
      v1::LoadRequest request;
      request.set_data(piece.substr(offset, kLoadMessageBytes));
      open = rpc.Write(request);
    }
  }
  if (open) rpc.WritesDone();
  v1::LoadResponse response;
  const bool answered = rpc.Read(response);
  const absl::Status status = rpc.End(answered);
  if (answered) return response.names();
  return open && (rpc.gave_up() || ReasonOf(status) == Reason::kUnavailable) ? InDoubt(status)
                                                                             : status;
}

}  // namespace hearth::internal
