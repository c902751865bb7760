#include "bench/bare_grpc.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <chrono>
#include <memory>

#include "absl/strings/str_format.h"
#include "bench/check.h"
#include "echo.grpc.pb.h"
#include "hearth/v1/service.grpc.pb.h"

namespace hearth::bench {
namespace {

// Longer than any run.
constexpr std::chrono::milliseconds kLeaseTime = std::chrono::hours(24);

class EchoServer final : public EchoService::Service {
  grpc::Status Echo(grpc::ServerContext* /*context*/,
                    grpc::ServerReaderWriter<Blob, Blob>* stream) override {
    for (Blob blob; stream->Read(&blob) && stream->Write(blob);) {
    }
    return grpc::Status::OK;
  }
};

// With the settings by which the client library saves time, so that it gains nothing from them.
std::shared_ptr<grpc::Channel> Dial(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

template <typename Request, typename Reply>
struct BlockingStream {
  const Reply& Exchange() {
    if (!stream->Write(request) || !stream->Read(&reply)) Fail("a bare gRPC stream broke");
    return reply;
  }

  grpc::ClientContext context;
  std::unique_ptr<grpc::ClientReaderWriter<Request, Reply>> stream;
  Request request;
  Reply reply;
};

template <typename T>
std::string Bytes(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

void Pack(v1::ElementType type, const std::string& bytes, v1::Column& column) {
  column.mutable_packed()->set_type(type);
  column.mutable_packed()->set_data(bytes);
}

uint64_t OpenLease(v1::HearthService::Stub& stub) {
  grpc::ClientContext context;
  v1::OpenLeaseRequest request;
  request.set_duration_millis(kLeaseTime.count());
  v1::OpenLeaseResponse response;
  const grpc::Status status = stub.OpenLease(&context, request, &response);
  if (!status.ok()) Fail("cannot open a lease: ", status.error_message());
  return response.lease();
}

constexpr const char* kCellName = "cell";

void AddMakingOfCell(v1::Program& program) {
  program.add_instructions()->mutable_array_create();
  v1::ArrayUpdate& update = *program.add_instructions()->mutable_array_update();
  update.mutable_array()->mutable_result();
  update.mutable_versions()->mutable_result()->set_column(1);
  update.mutable_indices()->mutable_unsigned_list()->add_values(kCellIndex);
  update.mutable_values()->mutable_unsigned_list()->add_values(kCellValue);
  v1::Bind& bind = *program.add_instructions()->mutable_bind();
  bind.set_name(kCellName);
  bind.mutable_structure()->mutable_result();
  bind.mutable_member()->mutable_result()->set_instruction(1);
}

}  // namespace

RawLookup OpenRawLookup(const std::string& address) {
  const auto stub = v1::HearthService::NewStub(Dial(address));
  const auto call = std::make_shared<BlockingStream<v1::Program, v1::Results>>();
  call->stream = stub->Stream(&call->context);
  call->request.set_lease(OpenLease(*stub));
  AddMakingOfCell(call->request);
  const v1::Failure& failure = call->Exchange().failure();
  if (failure.code() != 0 && failure.reason() != v1::REASON_NAME_CONFLICT) Fail(failure.message());
  call->request.clear_instructions();
  v1::Instruction& instruction = *call->request.add_instructions();
  const auto run = [call]() -> const v1::Result& {
    const v1::Results& reply = call->Exchange();
    if (reply.has_failure()) Fail(reply.failure().message());
    return reply.results(0);
  };

  instruction.mutable_open()->set_name(kCellName);
  const v1::Result& opened = run();
  const uint64_t array = opened.columns(0).unsigned_list().values(0);
  const std::string version = Bytes(opened.columns(1).unsigned_list().values(0));

  instruction.set_delivery(v1::DELIVERY_PACKED);
  v1::ArrayLookup& lookup = *instruction.mutable_array_lookup();
  lookup.mutable_array()->set_handle(array);
  Pack(v1::ELEMENT_TYPE_U64, version, *lookup.mutable_versions());
  Pack(v1::ELEMENT_TYPE_U32, Bytes(kCellIndex), *lookup.mutable_indices());
  return {[run] { Check(run().columns(0).packed().data() == Bytes(kCellValue), "a raw lookup"); },
          call->request.ByteSizeLong()};
}

RoundTrip OpenEcho(const std::string& address, size_t bytes) {
  constexpr size_t kFramingBytes = 2;
  const auto call = std::make_shared<BlockingStream<Blob, Blob>>();
  call->stream = EchoService::NewStub(Dial(address))->Echo(&call->context);
  call->request.set_data(std::string(bytes - kFramingBytes, 'e'));
  return [call] { Check(call->Exchange().data() == call->request.data(), "an echo"); };
}

void ServeEcho() {
  EchoServer service;
  int port = 0;
  grpc::ServerBuilder builder;
  builder.RegisterService(&service);
  builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port);
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (server == nullptr) Fail("the echo server did not start");
  absl::PrintF("127.0.0.1:%d\n", port);
  server->Wait();
}

}  // namespace hearth::bench
