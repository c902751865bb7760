// Singles of any leases on one structure, which go to the device as one run. One thread uses it.
//
// A single either succeeds here or is left as if it had never come, for its sender to bring as an
// ordinary program. So only that path refuses, reports a failure, logs a change or waits for long.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "server/engine/lease.h"
#include "server/engine/rights.h"
#include "server/engine/run.h"
#include "server/engine/single.h"

namespace hearth::server {

class Engine;

class SingleBatch {
 public:
  // Two fit in one job.
  static constexpr size_t kMostSingles = 64;

  explicit SingleBatch(Engine& engine) : engine_(engine), members_(kMostSingles) {}

  size_t size() const { return size_; }

  // `access` is what the single's handle stands for in its lease. False if the single is left.
  bool Add(const Single& single, Rights rights, std::shared_ptr<Lease> lease,
           std::shared_ptr<Access> access);
  // If the waiter stops before the structure is free, all are left.
  void Execute(Clock::time_point arrived, Waiter& waiter);
  // Of each in the order added, or nothing for one that is left.
  const std::optional<SingleReply>& reply(size_t which) const { return members_[which].reply; }
  // Only after this may those that were left come again.
  void Clear();

 private:
  struct Member {
    v1::Instruction::OperationCase operation;
    uint64_t sequence;
    std::shared_ptr<Lease> lease;
    std::shared_ptr<Access> access;
    // Null unless it has a sequence number.
    std::shared_ptr<ReplyLog::Entry> entry;
    std::array<Value, 3> operands;
    std::array<Value, 2> outputs;
    std::optional<SingleReply> reply;
  };

  bool ReadOperands(const Single& single, const Structure& structure, Member& member) const;
  void AddCall(uint32_t which);
  // Gives a reply to each that succeeds.
  void RunOnDevice(Tenant& tenant, Clock::time_point arrived, Waiter& waiter);

  Engine& engine_;
  // The first `size_` are in use. The rest keep their room.
  std::vector<Member> members_;
  size_t size_ = 0;
  Run run_;
};

}  // namespace hearth::server
