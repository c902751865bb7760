// One program from a ring, from its post to its answer. One thread at a time uses it.
#pragma once

#include <google/protobuf/arena.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "hearth/v1/program.pb.h"
#include "server/engine/budget.h"
#include "server/engine/origin.h"
#include "server/rpc/wire_check.h"

namespace hearth::server {

class Fiber;
class RingClient;

class RingRequest final : private Caller {
 public:
  // It holds the slot, whose request has `bytes` bytes.
  RingRequest(std::shared_ptr<RingClient> client, uint32_t slot, uint32_t bytes,
              Clock::time_point arrived);

  // Reads the request if it is short, and says whether it may run on a fiber.
  bool ReadIfQuick();
  // Answers the slot. `fiber` is the one that calls, or null for a thread of the ring's Backlog.
  void Run(Fiber* fiber);
  bool stands_aside() const { return stands_aside_; }

 private:
  // `copy` has room for just the request.
  void Read(std::span<uint8_t> copy);

  bool Poll() override;
  bool shares_thread() const override { return fiber_ != nullptr; }
  void Yield() override;
  void YieldUntil(const std::atomic<bool>& ready) override;
  bool HasEnded() override;
  bool StandAside() override;

  const std::shared_ptr<RingClient> client_;
  const uint32_t slot_;
  const uint32_t bytes_;
  const Clock::time_point arrived_;
  Fiber* fiber_ = nullptr;
  // Those that it began with.
  Rights rights_ = Rights::kRead;
  bool stands_aside_ = false;
  Charge charge_;
  // Absent until the request is read.
  std::optional<WireReport> report_;
  // Holds a program of a few dozen instructions.
  alignas(uint64_t) std::array<char, 8192> first_block_;
  google::protobuf::Arena arena_;
  v1::Program& program_;
};

}  // namespace hearth::server
