#include "server/rpc/health.h"

#include <google/protobuf/wrappers.pb.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/method_handler.h>
#include <grpcpp/support/sync_stream.h>

#include <chrono>
#include <string>
#include <thread>
#include <utility>

#include "server/engine/budget.h"

namespace hearth::server {
namespace {

// These have the encodings of HealthCheckRequest and HealthCheckResponse, whose generated code
// gRPC does not export.
using ServiceName = google::protobuf::StringValue;
using HealthReply = google::protobuf::Int32Value;

enum class Health : uint8_t { kServing = 1, kNotServing = 2, kServiceUnknown = 3 };

constexpr auto kWatchPeriod = std::chrono::milliseconds(20);

HealthReply ToReply(Health health) {
  HealthReply reply;
  reply.set_value(static_cast<int32_t>(health));
  return reply;
}

class HealthService final : public grpc::Service {
 public:
  explicit HealthService(HealthProbes probes) : probes_(std::move(probes)) {
    using grpc::internal::RpcMethod;
    AddMethod(new grpc::internal::RpcServiceMethod(
        "/grpc.health.v1.Health/Check", RpcMethod::NORMAL_RPC,
        new grpc::internal::RpcMethodHandler<HealthService, ServiceName, HealthReply>(
            &HealthService::Check, this)));
    AddMethod(new grpc::internal::RpcServiceMethod(
        "/grpc.health.v1.Health/Watch", RpcMethod::SERVER_STREAMING,
        new grpc::internal::ServerStreamingHandler<HealthService, ServiceName, HealthReply>(
            &HealthService::Watch, this)));
  }

 private:
  Health Probe(const std::string& service) const {
    const bool liveness = service == "liveness";
    if (!liveness && !service.empty() && service != "hearth.v1.HearthService") {
      return Health::kServiceUnknown;
    }
    return probes_.live() && (liveness || probes_.ready()) ? Health::kServing : Health::kNotServing;
  }

  grpc::Status Check(grpc::ServerContext* /*context*/, const ServiceName* service,
                     HealthReply* reply) const {
    const Health health = Probe(service->value());
    if (health == Health::kServiceUnknown) return {grpc::NOT_FOUND, "there is no such service"};
    *reply = ToReply(health);
    return grpc::Status::OK;
  }

  grpc::Status Watch(grpc::ServerContext* context, const ServiceName* service,
                     grpc::ServerWriter<HealthReply>* writer) {
    Charge place(watchers_);
    if (!place.Add(1)) return {grpc::RESOURCE_EXHAUSTED, "too many calls are watching health"};
    for (Health told{}; !context->IsCancelled(); std::this_thread::sleep_for(kWatchPeriod)) {
      const Health health = Probe(service->value());
      if (std::exchange(told, health) != health && !writer->Write(ToReply(health))) break;
    }
    return grpc::Status::CANCELLED;
  }

  HealthProbes probes_;
  Budget watchers_{kHealthWatchers};
};

}  // namespace

std::unique_ptr<grpc::Service> NewHealthService(HealthProbes probes) {
  return std::make_unique<HealthService>(std::move(probes));
}

}  // namespace hearth::server
