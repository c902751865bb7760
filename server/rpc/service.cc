#include "server/rpc/service.h"

#include <grpcpp/support/method_handler.h>

#include <type_traits>

#include "server/rpc/archive_calls.h"
#include "server/rpc/stream_session.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

using grpc::ByteBuffer;
using grpc::internal::RpcMethod;

absl::Status Serialize(const google::protobuf::Message& response, ByteBuffer& reply) {
  const grpc::Slice slice(response.SerializeAsString());
  reply = ByteBuffer(&slice, 1);
  return absl::OkStatus();
}

// Registers its methods as generated code does, but takes requests as bytes, to check them first.
class HearthService final : public grpc::Service {
 public:
  HearthService(Engine& engine, const Gate& gate)
      : engine_(engine), gate_(gate), extra_threads_(engine.limits().calls) {
    AddUnary("/hearth.v1.HearthService/Execute", &HearthService::Execute, nullptr);
    AddBrief("/hearth.v1.HearthService/Cancel", &HearthService::Answer<v1::CancelRequest>);
    AddBrief("/hearth.v1.HearthService/Progress", &HearthService::Answer<v1::ProgressRequest>);
    AddBrief("/hearth.v1.HearthService/OpenLease", &HearthService::Answer<v1::OpenLeaseRequest>);
    AddBrief("/hearth.v1.HearthService/RenewLease", &HearthService::Answer<v1::RenewLeaseRequest>);
    AddBrief("/hearth.v1.HearthService/CloseLease", &HearthService::Answer<v1::CloseLeaseRequest>);
    AddBrief("/hearth.v1.HearthService/List", &HearthService::Answer<v1::ListRequest>);
    AddBrief("/hearth.v1.HearthService/Info", &HearthService::Answer<v1::InfoRequest>);
    AddBrief("/hearth.v1.HearthService/Activity", &HearthService::Activity);
    AddStreaming("/hearth.v1.HearthService/Stream", &HearthService::Stream);
    AddArchive("/hearth.v1.HearthService/Save", ServeSave);
    AddArchive("/hearth.v1.HearthService/Load", ServeLoad);
  }

 private:
  using Unary = absl::Status (HearthService::*)(CallState&, ByteBuffer&, ByteBuffer&);
  using Streaming = absl::Status (HearthService::*)(CallState&, ProgramStream&);

  void AddUnary(const char* path, Unary method, Budget* places) {
    const auto serve = [this, method, places](HearthService*, grpc::ServerContext* context,
                                              const ByteBuffer* request, ByteBuffer* reply) {
      CallState call(*context, gate_, places);
      ByteBuffer encoding = *request;
      return call.Finish((this->*method)(call, encoding, *reply));
    };
    AddMethod(new grpc::internal::RpcServiceMethod(
        path, RpcMethod::NORMAL_RPC,
        new grpc::internal::RpcMethodHandler<HearthService, ByteBuffer, ByteBuffer>(serve, this)));
  }

  // These calls are how clients keep their leases and free memory under load, so they have budgets
  // of their own.
  void AddBrief(const char* path, Unary method) { AddUnary(path, method, &brief_calls_); }

  void AddStreaming(const char* path, Streaming method) {
    const auto serve = [this, method](grpc::ServerContext& context, ProgramStream& stream) {
      CallState call(context, gate_);
      return call.Finish((this->*method)(call, stream));
    };
    AddMethod(new grpc::internal::RpcServiceMethod(path, RpcMethod::BIDI_STREAMING,
                                                   ProgramStream::NewHandler(serve)));
  }

  // On the wire, a call that streams one way is one that streams both ways.
  void AddArchive(const char* path, decltype(&ServeSave) method) {
    const auto serve = [this, method](HearthService*, grpc::ServerContext* context,
                                      ArchiveStream* stream) {
      CallState call(*context, gate_);
      return call.Finish(method(engine_, call, *context, *stream));
    };
    AddMethod(new grpc::internal::RpcServiceMethod(
        path, RpcMethod::BIDI_STREAMING,
        new grpc::internal::BidiStreamingHandler<HearthService, ByteBuffer, ByteBuffer>(serve,
                                                                                        this)));
  }

  absl::Status Execute(CallState& call, ByteBuffer& encoding, ByteBuffer& reply) {
    HEARTH_ASSIGN_OR_RETURN(const Rights rights, call.Enter(engine_));
    reply = ProgramRequest(engine_, call, rights, encoding).Execute();
    return absl::OkStatus();
  }

  absl::Status Stream(CallState& call, ProgramStream& stream) {
    HEARTH_RETURN_IF_ERROR(call.Enter(engine_).status());
    return StreamSession(engine_, call, stream, extra_threads_).Serve();
  }

  template <typename Request>
  absl::Status Answer(CallState& call, ByteBuffer& encoding, ByteBuffer& reply) {
    HEARTH_ASSIGN_OR_RETURN(const Rights rights, call.Enter(engine_));
    Request request;
    Charge charge(brief_bytes_);
    HEARTH_RETURN_IF_ERROR(Decode(encoding, engine_.limits(), charge, request).status);
    if constexpr (std::is_same_v<Request, v1::CancelRequest>) {
      if (request.job() != 0) HEARTH_RETURN_IF_ERROR(CheckWrites(rights, "cancel a job"));
    }
    HEARTH_ASSIGN_OR_RETURN(const auto response, engine_.Answer(call.tenant(), request));
    return Serialize(response, reply);
  }

  template <typename Request>
  absl::Status EnterWithoutNamespace(CallState& call, ByteBuffer& encoding) {
    HEARTH_RETURN_IF_ERROR(call.EnterWithoutNamespace());
    Request request;
    Charge charge(brief_bytes_);
    return Decode(encoding, engine_.limits(), charge, request).status;
  }

  absl::Status Activity(CallState& call, ByteBuffer& encoding, ByteBuffer& reply) {
    HEARTH_RETURN_IF_ERROR(EnterWithoutNamespace<v1::ActivityRequest>(call, encoding));
    const auto visible = [&](const std::string& space) { return call.credential().MayRead(space); };
    return Serialize(engine_.Activity(visible), reply);
  }

  Engine& engine_;
  const Gate& gate_;
  Budget extra_threads_;
  Budget brief_calls_{kBriefCalls};
  Budget brief_bytes_{64 << 20};
};

}  // namespace

std::unique_ptr<grpc::Service> NewHearthService(Engine& engine, const Gate& gate) {
  return std::make_unique<HearthService>(engine, gate);
}

}  // namespace hearth::server
