// From a call's bytes to a checked request, and from a reply to bytes.
#pragma once

#include <google/protobuf/arena.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/byte_buffer.h>

#include <array>
#include <memory>
#include <mutex>
#include <string>

#include "server/engine/engine.h"
#include "server/rpc/wire_check.h"

namespace hearth::server {

// A call in progress. Any of its threads may use it.
class CallState {
 public:
  CallState(grpc::ServerContext& context, Budget& calls);

  // Why the call cannot be served, if so: its namespace, or too many calls.
  const absl::Status& status() const { return status_; }
  const std::string& space() const { return space_; }
  Clock::time_point deadline() const { return deadline_; }
  // Asks gRPC only now and then, since that is slow.
  bool Ended(Clock::time_point now);

 private:
  grpc::ServerContext& context_;
  Charge charge_;
  absl::Status status_;
  std::string space_ = "default";
  Clock::time_point deadline_ = Clock::time_point::max();
  std::mutex mutex_;
  Clock::time_point asked_;
  bool ended_ = false;
};

// Checks and parses a request, and charges for it. It empties `encoding`.
WireReport Decode(grpc::ByteBuffer& encoding, const Limits& limits, Charge& charge,
                  google::protobuf::Message& request);

// One program of a call, from its arrival to its reply.
class ProgramRequest final : private Waiter {
 public:
  ProgramRequest(Engine& engine, CallState& call, grpc::ByteBuffer& encoding);

  const v1::Program& program() const { return program_; }

  // `on_slow`, if set, is called once if the program takes longer than a hand-over between threads.
  grpc::ByteBuffer Execute(std::function<bool(Waiter&)> await_turn = {},
                           std::function<void()> on_slow = {});

 private:
  bool Poll() override;

  Engine& engine_;
  CallState& call_;
  Clock::time_point arrived_ = Clock::now();
  std::function<void()> on_slow_;
  Charge charge_;
  std::array<char, 4096> first_block_;
  google::protobuf::Arena arena_;
  v1::Program& program_;
  WireReport report_;
};

inline grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.raw_code()), std::string(status.message())};
}

}  // namespace hearth::server
