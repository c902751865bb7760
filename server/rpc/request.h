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
  CallState(grpc::ServerContext& context, Engine& engine, Budget& calls);

  // Why the call cannot be served, if so: its namespace, or too many calls.
  const absl::Status& status() const { return status_; }
  Tenant& tenant() const { return *tenant_; }
  Clock::time_point deadline() const { return deadline_; }
  // Unless `afresh`, it asks gRPC only now and then, since that is slow.
  bool Ended(Clock::time_point now, bool afresh = false);

 private:
  grpc::ServerContext& context_;
  Charge charge_;
  absl::Status status_;
  std::shared_ptr<Tenant> tenant_;
  Clock::time_point deadline_ = Clock::time_point::max();
  std::mutex mutex_;
  Clock::time_point asked_;
  bool ended_ = false;
};

// Checks and parses a request, and charges for it. It empties `encoding`.
WireReport Decode(grpc::ByteBuffer& encoding, const Limits& limits, Charge& charge,
                  google::protobuf::Message& request);

// A program's dealings with the others of its stream.
class Turn {
 public:
  // Returns when the program may begin. False if the waiter stopped first.
  virtual bool Await(Waiter& waiter) = 0;
  // The program has taken longer than a hand-over between threads.
  virtual void NoteSlow() = 0;
  // As in Caller.
  virtual bool StandAside() = 0;

 protected:
  ~Turn() = default;
};

// One program of a call, from its arrival to its reply.
class ProgramRequest final : private Caller {
 public:
  ProgramRequest(Engine& engine, CallState& call, grpc::ByteBuffer& encoding);

  const v1::Program& program() const { return program_; }

  // `turn` is null for a program that is alone in its call.
  grpc::ByteBuffer Execute(Turn* turn = nullptr);

 private:
  bool Poll() override;
  bool HasEnded() override { return call_.Ended(Clock::now(), /*afresh=*/true); }
  bool StandAside() override { return turn_ == nullptr || turn_->StandAside(); }

  Engine& engine_;
  CallState& call_;
  Clock::time_point arrived_ = Clock::now();
  Turn* turn_ = nullptr;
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
