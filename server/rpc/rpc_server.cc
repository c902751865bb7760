#include "server/rpc/rpc_server.h"

#include <fcntl.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/server_posix.h>
#include <unistd.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "server/access/tls.h"
#include "server/engine/engine.h"
#include "server/rpc/health.h"
#include "server/rpc/reflection_bound.h"
#include "server/rpc/service.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

// The daemon's own pings find clients that have vanished.
constexpr int kKeepaliveMillis = 60'000;
// gRPC lets a request this far past the limit through, so that it gets a reply that says why.
constexpr uint64_t kOversizeBytes = 32 << 20;
// gRPC can always buffer this many of the largest requests.
constexpr uint64_t kBufferedMessages = 16;

void Configure(grpc::ServerBuilder& builder, const Limits& limits) {
  builder.SetMaxReceiveMessageSize(static_cast<int>(limits.message_bytes + kOversizeBytes));
  builder.SetMaxSendMessageSize(-1);  // The engine bounds a reply before its instructions commit.
  // What gRPC buffers, and the threads that it starts, come before any budget of the engine's.
  grpc::ResourceQuota quota;
  quota.Resize(std::max(limits.host_bytes, kBufferedMessages * limits.message_bytes));
  quota.SetMaxThreads(
      static_cast<int>(limits.calls + 2 * kBriefCalls + kHealthWatchers + kReflectionStreams));
  builder.SetResourceQuota(quota);
  BoundReflection(builder);
  // Inflating comes before any limit of size.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  // No client is hung up on for how often it pings, which costs less than any call.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMillis);
  // A client that is stopped in a debugger is left to its lease.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10 * kKeepaliveMillis);
}

}  // namespace

struct RpcServer::State {
  std::unique_ptr<grpc::Service> hearth;
  std::unique_ptr<grpc::Service> health;
  std::unique_ptr<grpc::Server> server;
};

RpcServer::RpcServer() : state_(std::make_unique<State>()) {}

absl::StatusOr<std::unique_ptr<RpcServer>> RpcServer::Start(
    Engine& engine, const Gate& gate, const HealthProbes& probes,
    const std::vector<ListenAddress>& addresses, Tls* tls) {
  for (const ListenAddress& address : addresses) HEARTH_RETURN_IF_ERROR(address.CheckFree());
  // Never undone: shutting the library down can wait 10 s for a poller that a full socket started.
  grpc_init();
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();

  std::unique_ptr<RpcServer> rpc(new RpcServer);
  State& state = *rpc->state_;
  state.hearth = NewHearthService(engine, gate);
  state.health = NewHealthService(probes);
  grpc::ServerBuilder builder;
  Configure(builder, engine.limits());
  builder.RegisterService(state.hearth.get()).RegisterService(state.health.get());
  std::vector<int> ports(addresses.size());
  for (size_t i = 0; i < addresses.size(); ++i) {
    builder.AddListeningPort(
        addresses[i].WithPort(addresses[i].port()),
        tls == nullptr ? grpc::InsecureServerCredentials() : tls->NewCredentials(), &ports[i]);
  }
  state.server = builder.BuildAndStart();
  for (size_t i = 0; i < addresses.size(); ++i) {
    if (ports[i] == 0) {
      return absl::UnavailableError(
          absl::StrCat("cannot listen on ", addresses[i].WithPort(addresses[i].port())));
    }
    rpc->addresses_.push_back(addresses[i].WithPort(ports[i]));
  }
  if (state.server == nullptr) return absl::InternalError("gRPC's server did not start");
  return rpc;
}

RpcServer::~RpcServer() {
  if (state_->server == nullptr) return;
  // Time for the last replies to leave. Clients keep idle streams open, so it is always spent.
  state_->server->Shutdown(std::chrono::system_clock::now() + std::chrono::milliseconds(50));
}

void RpcServer::Adopt(int socket) {
  if (fcntl(socket, F_SETFL, O_NONBLOCK) != 0) {
    close(socket);
    return;
  }
  grpc::AddInsecureChannelFromFd(state_->server.get(), socket);
}

}  // namespace hearth::server
