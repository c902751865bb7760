// From a call's bytes to a checked request, and from a reply to bytes.
#pragma once

#include <google/protobuf/arena.h>
#include <grpcpp/support/byte_buffer.h>

#include <array>

#include "server/engine/engine.h"
#include "server/rpc/call_state.h"
#include "server/rpc/wire_check.h"

namespace hearth::server {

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
  ProgramRequest(Engine& engine, CallState& call, Rights rights, grpc::ByteBuffer& encoding);

  const v1::Program& program() const { return program_; }

  // `turn` is null for a program that is alone in its call.
  grpc::ByteBuffer Execute(Turn* turn = nullptr);

 private:
  bool Poll() override;
  bool HasEnded() override;
  bool StandAside() override { return turn_ == nullptr || turn_->StandAside(); }

  Engine& engine_;
  CallState& call_;
  Rights rights_;
  Clock::time_point arrived_ = Clock::now();
  Turn* turn_ = nullptr;
  Charge charge_;
  std::array<char, 4096> first_block_;
  google::protobuf::Arena arena_;
  v1::Program& program_;
  WireReport report_;
};

}  // namespace hearth::server
