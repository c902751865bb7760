#include "server/rpc/program_stream.h"

#include <grpc/byte_buffer.h>
#include <grpc/byte_buffer_reader.h>
#include <grpc/grpc.h>
#include <grpcpp/support/method_handler.h>

#include <thread>

#include "absl/container/inlined_vector.h"
#include "server/device/waiter.h"
#include "server/engine/budget.h"

namespace hearth::server {
namespace {

// A client that sends its next program within this time is polled for as long.
constexpr auto kPrompt = std::chrono::microseconds(200);

// Polling takes a core, so at most a quarter of them do.
Budget& Pollers() {
  static auto* const pollers = new Budget(std::thread::hardware_concurrency() / 4);
  return *pollers;
}

// Takes over a buffer of gRPC's core, without copying its bytes.
grpc::ByteBuffer Adopt(grpc_byte_buffer* buffer) {
  absl::InlinedVector<grpc::Slice, 2> slices;
  grpc_byte_buffer_reader reader;
  if (grpc_byte_buffer_reader_init(&reader, buffer) != 0) {
    for (grpc_slice slice; grpc_byte_buffer_reader_next(&reader, &slice) != 0;) {
      slices.emplace_back(slice, grpc::Slice::STEAL_REF);
    }
    grpc_byte_buffer_reader_destroy(&reader);
  }
  grpc_byte_buffer_destroy(buffer);
  return {slices.data(), slices.size()};
}

}  // namespace

// gRPC's own handler does the work, but keeps to itself the call that polling needs.
class ProgramStream::Handler final : public grpc::internal::MethodHandler {
 public:
  explicit Handler(Serve serve) : serve_(std::move(serve)) {}

  void RunHandler(const HandlerParameter& parameter) override {
    grpc::internal::TemplatedBidiStreamingHandler<Blocking, /*WriteNeeded=*/false>(
        [&](grpc::ServerContext* context, Blocking* blocking) {
          ProgramStream stream(*blocking, *parameter.call);
          return serve_(*context, stream);
        })
        .RunHandler(parameter);
  }

 private:
  Serve serve_;
};

grpc::internal::MethodHandler* ProgramStream::NewHandler(Serve serve) {
  return new Handler(std::move(serve));
}

bool ProgramStream::Read(grpc::ByteBuffer& message) {
  const Clock::time_point start = Clock::now();
  const bool read = prompt_ ? PollThenRead(message) : blocking_.Read(&message);
  prompt_ = Clock::now() - start < kPrompt;
  return read;
}

bool ProgramStream::PollThenRead(grpc::ByteBuffer& message) {
  grpc_byte_buffer* buffer = nullptr;
  grpc_op receive{.op = GRPC_OP_RECV_MESSAGE};
  receive.data.recv_message.recv_message = &buffer;
  if (grpc_call_start_batch(call_.call(), &receive, 1, &receive, nullptr) != GRPC_CALL_OK) {
    return false;
  }
  const auto pluck = [&](gpr_timespec until) {
    return grpc_completion_queue_pluck(call_.cq()->cq(), &receive, until, nullptr);
  };
  grpc_event event{.type = GRPC_QUEUE_TIMEOUT};
  if (Charge poller(Pollers()); poller.Add(1)) {
    const Clock::time_point end = Clock::now() + kPrompt;
    while (event.type == GRPC_QUEUE_TIMEOUT && Clock::now() < end) {
      event = pluck(gpr_inf_past(GPR_CLOCK_MONOTONIC));
    }
  }
  // As a blocking read does, this ends with the next message or with the call.
  while (event.type == GRPC_QUEUE_TIMEOUT) event = pluck(gpr_inf_future(GPR_CLOCK_MONOTONIC));
  if (buffer == nullptr) return false;
  message = Adopt(buffer);
  return event.success != 0;
}

void ProgramStream::Write(const grpc::ByteBuffer& message) {
  const std::lock_guard lock(write_mutex_);
  blocking_.Write(message);
}

}  // namespace hearth::server
