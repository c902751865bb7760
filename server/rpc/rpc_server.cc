#include "server/rpc/rpc_server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/support/method_handler.h>

#include "server/rpc/listen_address.h"
#include "server/rpc/stream_session.h"

namespace hearth::server {
namespace {

// Clients may ping every 10 s; this leaves room for their timers' jitter.
constexpr int kLeastPingMillis = 5'000;
// The daemon's own pings find clients that have vanished.
constexpr int kKeepaliveMillis = 60'000;
// gRPC lets a request this far past the limit through, so that it gets a reply that says why.
constexpr uint64_t kOversizeBytes = 32 << 20;
// gRPC can always buffer this many of the largest requests.
constexpr uint64_t kBufferedMessages = 16;
constexpr uint64_t kBriefCalls = 1024;

using grpc::ByteBuffer;
using grpc::internal::RpcMethod;

// Registers its methods as generated code does, but takes requests as bytes, to check them first.
class Service final : public grpc::Service {
 public:
  explicit Service(Engine& engine)
      : engine_(engine), calls_(engine.limits().calls), extra_threads_(engine.limits().calls) {
    AddUnary("/hearth.v1.HearthService/Execute", &Service::Execute);
    AddUnary("/hearth.v1.HearthService/Cancel", &Service::Answer<v1::CancelRequest>);
    AddUnary("/hearth.v1.HearthService/Progress", &Service::Answer<v1::ProgressRequest>);
    AddUnary("/hearth.v1.HearthService/OpenLease", &Service::Answer<v1::OpenLeaseRequest>);
    AddUnary("/hearth.v1.HearthService/RenewLease", &Service::Answer<v1::RenewLeaseRequest>);
    AddUnary("/hearth.v1.HearthService/CloseLease", &Service::Answer<v1::CloseLeaseRequest>);
    AddUnary("/hearth.v1.HearthService/List", &Service::Answer<v1::ListRequest>);
    AddUnary("/hearth.v1.HearthService/Info", &Service::Answer<v1::InfoRequest>);
    AddMethod(new grpc::internal::RpcServiceMethod(
        "/hearth.v1.HearthService/Stream", RpcMethod::BIDI_STREAMING,
        ProgramStream::NewHandler([this](grpc::ServerContext& context, ProgramStream& stream) {
          return Stream(context, stream);
        })));
  }

 private:
  using Unary = grpc::Status (Service::*)(grpc::ServerContext*, const ByteBuffer*, ByteBuffer*);

  void AddUnary(const char* path, Unary method) {
    AddMethod(new grpc::internal::RpcServiceMethod(
        path, RpcMethod::NORMAL_RPC,
        new grpc::internal::RpcMethodHandler<Service, ByteBuffer, ByteBuffer>(method, this)));
  }

  grpc::Status Execute(grpc::ServerContext* context, const ByteBuffer* request, ByteBuffer* reply) {
    CallState call(*context, engine_, calls_);
    if (!call.status().ok()) return ToGrpc(call.status());
    ByteBuffer encoding = *request;
    *reply = ProgramRequest(engine_, call, encoding).Execute();
    return grpc::Status::OK;
  }

  grpc::Status Stream(grpc::ServerContext& context, ProgramStream& stream) {
    CallState call(context, engine_, calls_);
    if (!call.status().ok()) return ToGrpc(call.status());
    StreamSession(engine_, call, stream, extra_threads_).Serve();
    return grpc::Status::OK;
  }

  // Several reasons share a code, so the reason goes in a trailer.
  static grpc::Status Refuse(grpc::ServerContext& context, const absl::Status& why) {
    context.AddTrailingMetadata("hearth-reason",
                                v1::Reason_Name(ToFailure(why, std::nullopt).reason()));
    return ToGrpc(why);
  }

  // These calls are brief, and are how clients keep their leases and free memory under load, so
  // they have budgets of their own.
  template <typename Request>
  grpc::Status Answer(grpc::ServerContext* context, const ByteBuffer* bytes, ByteBuffer* reply) {
    const CallState call(*context, engine_, brief_calls_);
    if (!call.status().ok()) return Refuse(*context, call.status());
    ByteBuffer encoding = *bytes;
    Request request;
    Charge charge(brief_bytes_);
    const WireReport report = Decode(encoding, engine_.limits(), charge, request);
    if (!report.status.ok()) return Refuse(*context, report.status);
    const auto response = engine_.Answer(call.tenant(), request);
    if (!response.ok()) return Refuse(*context, response.status());
    const grpc::Slice slice(response->SerializeAsString());
    *reply = ByteBuffer(&slice, 1);
    return grpc::Status::OK;
  }

  Engine& engine_;
  Budget calls_;
  Budget extra_threads_;
  Budget brief_calls_{kBriefCalls};
  Budget brief_bytes_{64 << 20};
};

}  // namespace

struct RpcServer::State {
  std::unique_ptr<Service> service;
  std::unique_ptr<grpc::Server> server;
};

RpcServer::RpcServer() : state_(std::make_unique<State>()) {}

absl::StatusOr<std::unique_ptr<RpcServer>> RpcServer::Start(Engine& engine,
                                                            const std::string& address) {
  HEARTH_ASSIGN_OR_RETURN(const ListenAddress listen, ListenAddress::Parse(address));
  HEARTH_RETURN_IF_ERROR(listen.CheckFree());
  // Never undone: shutting the library down can wait 10 s for a poller that a full socket started.
  grpc_init();
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();

  const Limits& limits = engine.limits();
  grpc::ServerBuilder builder;
  builder.SetMaxReceiveMessageSize(static_cast<int>(limits.message_bytes + kOversizeBytes));
  builder.SetMaxSendMessageSize(-1);  // The engine bounds a reply before its instructions commit.
  // What gRPC buffers, and the threads that it starts, come before any budget of the engine's.
  grpc::ResourceQuota quota;
  quota.Resize(std::max(limits.host_bytes, kBufferedMessages * limits.message_bytes));
  quota.SetMaxThreads(static_cast<int>(limits.calls + 2 * kBriefCalls));
  builder.SetResourceQuota(quota);
  // Inflating comes before any limit of size.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kLeastPingMillis);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMillis);
  // A client that is stopped in a debugger is left to its lease.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10 * kKeepaliveMillis);

  std::unique_ptr<RpcServer> rpc(new RpcServer);
  rpc->state_->service = std::make_unique<Service>(engine);
  builder.RegisterService(rpc->state_->service.get());
  int port = 0;
  builder.AddListeningPort(listen.WithPort(listen.port()), grpc::InsecureServerCredentials(),
                           &port);
  rpc->state_->server = builder.BuildAndStart();
  if (rpc->state_->server == nullptr) {
    return absl::UnavailableError(absl::StrCat("cannot listen on ", address));
  }
  rpc->address_ = listen.WithPort(port);
  rpc->state_->server->GetHealthCheckService()->SetServingStatus("hearth.v1.HearthService", true);
  return rpc;
}

RpcServer::~RpcServer() {
  if (state_->server == nullptr) return;
  // Time for the last replies to leave. Clients keep idle streams open, so it is always spent.
  state_->server->Shutdown(std::chrono::system_clock::now() + std::chrono::milliseconds(50));
}

void RpcServer::ReportNotServing() { state_->server->GetHealthCheckService()->Shutdown(); }

}  // namespace hearth::server
