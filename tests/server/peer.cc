#include "tests/server/peer.h"

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/sync_stream.h>

namespace hearth::server_test {
namespace {

using client_test::Must;
using grpc::ByteBuffer;

v1::Results ParseResults(const std::string& encoding) {
  v1::Results results;
  if (!results.ParseFromString(encoding)) throw std::runtime_error("the reply cannot be parsed");
  return results;
}

}  // namespace

Peer::Peer(const std::string& address, const PeerOptions& options) : options_(options) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  if (options.keepalive_millis != 0) {
    arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, options.keepalive_millis);
    arguments.SetInt(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
    arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  }
  channel_ = grpc::CreateCustomChannel(
      address, options.tls != nullptr ? options.tls : grpc::InsecureChannelCredentials(),
      arguments);
  if (options.lease_millis) lease_ = OpenLease(*options.lease_millis).lease();
}

v1::Results Peer::Execute(const std::string& encoding) {
  v1::Results results = ParseResults(Must(Unary("Execute", encoding)));
  if (results.has_failure()) message_ = results.failure().message();
  return results;
}

v1::Results Peer::Succeed(const v1::Program& program) {
  v1::Results results = Execute(program);
  if (results.has_failure()) throw std::runtime_error(Verdict(results) + ": " + message_);
  return results;
}

v1::OpenLeaseResponse Peer::OpenLease(uint64_t millis) {
  return Answer<v1::OpenLeaseResponse>("OpenLease",
                                       absl::Substitute("duration_millis: $0", millis));
}

absl::StatusOr<std::string> Peer::Unary(const std::string& method, const std::string& encoding) {
  Call call(*this, method);
  call.Send(encoding);
  call.CloseSending();
  absl::StatusOr<std::string> response = call.Receive();
  if (!response.ok()) message_ = std::string(response.status().message());
  return response;
}

std::string Peer::Encode(const std::string& method, const std::string& text) {
  const auto* service = v1::InfoRequest::descriptor()->file()->FindServiceByName("HearthService");
  const std::unique_ptr<google::protobuf::Message> request(
      google::protobuf::MessageFactory::generated_factory()
          ->GetPrototype(service->FindMethodByName(method)->input_type())
          ->New());
  ParseText(text, *request);
  return request->SerializeAsString();
}

struct Call::State {
  std::string path;
  grpc::ClientContext context;
  std::unique_ptr<grpc::ClientReaderWriter<ByteBuffer, ByteBuffer>> stream;
  std::optional<grpc::Status> status;
};

Call::Call(const Peer& peer, const std::string& method, std::chrono::milliseconds timeout)
    : state_(std::make_unique<State>()) {
  using grpc::internal::RpcMethod;
  state_->path = method.starts_with('/') ? method : "/hearth.v1.HearthService/" + method;
  state_->context.set_deadline(std::chrono::system_clock::now() + timeout);
  for (const std::string& space : peer.options_.spaces) {
    state_->context.AddMetadata("hearth-namespace", space);
  }
  for (const std::string& authorization : peer.options_.authorizations) {
    state_->context.AddMetadata("authorization", authorization);
  }
  // As generated code does, but with bytes for messages, so that they can be malformed.
  state_->stream.reset(grpc::internal::ClientReaderWriterFactory<ByteBuffer, ByteBuffer>::Create(
      peer.channel_.get(), RpcMethod(state_->path.c_str(), RpcMethod::BIDI_STREAMING),
      &state_->context));
}

Call::~Call() {
  if (state_->status) return;
  state_->context.TryCancel();
  state_->stream->Finish();
}

// If the call has ended, Receive says why.
void Call::Send(const std::string& encoding) {
  const grpc::Slice slice(encoding);
  state_->stream->Write(ByteBuffer(&slice, 1));
}

void Call::CloseSending() { state_->stream->WritesDone(); }

absl::StatusOr<std::string> Call::Receive() {
  ByteBuffer buffer;
  if (!state_->status && !state_->stream->Read(&buffer)) state_->status = state_->stream->Finish();
  if (state_->status) {
    if (state_->status->ok()) return absl::OutOfRangeError("the call has ended");
    return absl::Status(static_cast<absl::StatusCode>(state_->status->error_code()),
                        state_->status->error_message());
  }
  std::vector<grpc::Slice> slices;
  buffer.Dump(&slices);
  std::string encoding;
  encoding.reserve(buffer.Length());
  for (const grpc::Slice& slice : slices) {
    encoding.append(reinterpret_cast<const char*>(slice.begin()), slice.size());
  }
  return encoding;
}

v1::Results Call::Reply() { return ParseResults(Must(Receive())); }

std::string Call::reason() const {
  const auto& trailers = state_->context.GetServerTrailingMetadata();
  const auto trailer = trailers.find("hearth-reason");
  return trailer == trailers.end() ? ""
                                   : std::string(trailer->second.data(), trailer->second.size());
}

}  // namespace hearth::server_test
