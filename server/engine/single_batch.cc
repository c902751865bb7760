#include "server/engine/single_batch.h"

#include <algorithm>
#include <utility>

#include "server/engine/engine.h"
#include "server/engine/instructions.h"
#include "server/engine/journal.h"
#include "server/engine/queue.h"

namespace hearth::server {
namespace {

// A single is not told of its deadline, so that must be well past the longest wait for a structure.
constexpr uint64_t kLeastTimeoutMicros = 100'000;
// The instruction, and a Quad for each operand and output.
constexpr uint64_t kSingleImageBytes = sizeof(kernels::Instruction) + 5 * sizeof(kernels::Quad);
static_assert(2 * SingleBatch::kMostSingles * kSingleImageBytes <= kImageRoom);

}  // namespace

bool SingleBatch::ReadOperands(const Single& single, const Structure& structure,
                               Member& member) const {
  const auto copy = [&](size_t which, v1::ElementType type) {
    return single.operands[which].CopyTo(type, member.operands[which]);
  };
  const bool looks_up = single.operation == v1::Instruction::kArrayLookup;
  if (looks_up || single.operation == v1::Instruction::kArrayUpdate) {
    return structure.kind() == v1::STRUCTURE_KIND_ARRAY && copy(0, kU64) && copy(1, kU32) &&
           (looks_up || copy(2, kU64));
  }
  if (structure.kind() != v1::STRUCTURE_KIND_QUEUE || engine_.journal() != nullptr) return false;
  const auto& queue = static_cast<const Queue&>(structure);
  if (queue.payload_bytes() != 0) return false;
  if (single.operation == v1::Instruction::kQueueDeleteMin) return true;
  const Scalar payload = single.operands[1].present ? single.operands[1] : Scalar{.present = true};
  return copy(0, queue.element_type()) && payload.CopyTo(queue.payload_type(), member.operands[1]);
}

bool SingleBatch::Add(const Single& single, Rights rights, std::shared_ptr<Lease> lease,
                      std::shared_ptr<Access> access) {
  Member& member = members_[size_];
  if ((rights != Rights::kWrite && single.operation != v1::Instruction::kArrayLookup) ||
      (single.timeout_micros != 0 && single.timeout_micros < kLeastTimeoutMicros) ||
      lease->ended() || !ReadOperands(single, *access->structure(), member)) {
    return false;
  }
  lease->replies().Acknowledge(single.received_through, single.awaited);
  if (single.sequence != 0) {
    member.entry = lease->replies().AdmitIfNew(single.sequence);
    if (member.entry == nullptr) return false;
  }
  member.operation = single.operation;
  member.sequence = single.sequence;
  member.lease = std::move(lease);
  member.access = std::move(access);
  ++size_;
  return true;
}

// These calls are those of instructions/array.cc and instructions/queue.cc.
void SingleBatch::AddCall(uint32_t which) {
  static const Value kFollowsNone = Value::OfNumber(uint32_t{0});
  Member& member = members_[which];
  Call& call = run_.calls.emplace_back();
  call.owner = member.access->owner();
  call.instruction = which;
  const auto set = [&](kernels::Opcode opcode, size_t operands,
                       std::initializer_list<v1::ElementType> outputs) {
    call.opcode = opcode;
    for (size_t i = 0; i < operands; ++i) {
      call.operands.push_back({"", &member.operands[i], kernels::Shape::kRows});
    }
    for (const v1::ElementType type : outputs) {
      Value& output = member.outputs[call.outputs.size()];
      output.type = type;
      call.outputs.push_back({.value = &output, .capacity = 1});
    }
  };
  switch (member.operation) {
    case v1::Instruction::kArrayLookup:
      return set(kernels::Opcode::kEsfaLookup, 2, {kU64, kU8});
    case v1::Instruction::kArrayUpdate:
      set(kernels::Opcode::kEsfaUpdate, 3, {kU64});
      call.operands.push_back({"", &kFollowsNone, kernels::Shape::kRepeat});
      // Its handle holds the access. A pin would outlast a release that has come meanwhile.
      return member.access->NoteHandlesIssued();
    case v1::Instruction::kQueueInsert:
      return set(kernels::Opcode::kHeapInsert, 2, {kU64});
    default: {
      const auto& queue = static_cast<const Queue&>(*member.access->structure());
      call.immediates[0] = 1;
      return set(kernels::Opcode::kHeapDeleteMin, 0, {queue.element_type(), queue.payload_type()});
    }
  }
}

void SingleBatch::RunOnDevice(Tenant& tenant, Clock::time_point arrived, Waiter& waiter) {
  // Deletes go last, so that they fuse, and so do the inserts.
  for (const bool deletes : {false, true}) {
    for (uint32_t which = 0; which < size_; ++which) {
      if (deletes == (members_[which].operation == v1::Instruction::kQueueDeleteMin))
        AddCall(which);
    }
  }
  ReplyRoom no_room(tenant.host_memory(), 0);
  run_.reply_room = &no_room;
  run_.image_bytes = size_ * kSingleImageBytes;
  run_.requests = size_;
  MachineStructure& structure = members_.front().access->machine_structure();
  if (!structure.Execute(run_, waiter)) return;
  if (const uint64_t seen = structure.last_record(); seen != 0) {
    engine_.journal()->AwaitDurable(seen, waiter);
  }

  const Clock::duration taken = Clock::now() - arrived;
  WorkDone work;
  for (const Call& call : run_.calls) {
    // The machine has skipped the rest.
    if (call.outcome.error != kernels::Error::kNone) break;
    Member& member = members_[call.instruction];
    member.reply.emplace(std::span(member.outputs).first(call.outputs.size()));
    const size_t kind = *InstructionKind(member.operation);
    const uint64_t rows = member.outputs.front().length;
    engine_.metrics().RecordInstruction(kind, rows, call.outcome.nanos);
    ++work.programs;
    ++work.instructions;
    work.rows += rows;
    work.nanos += call.outcome.nanos;
    if (taken >= engine_.slow_request()) LogSlowRequest(tenant, 0, taken, 1, {kind, kind});
  }
  tenant.Count(work);
}

void SingleBatch::Execute(Clock::time_point arrived, Waiter& waiter) {
  const std::span members = std::span(members_).first(size_);
  Tenant& tenant = members.front().lease->tenant();
  const uint64_t numbered =
      std::ranges::count_if(members, [](const Member& member) { return member.entry != nullptr; });
  Charge replies(tenant.host_memory());
  if (replies.Add(numbered * SingleReply::kMostBytes)) {
    engine_.IfServing([&] { RunOnDevice(tenant, arrived, waiter); });
  }
  for (const Member& member : members) {
    if (member.entry == nullptr || !member.reply) continue;
    const std::string_view bytes = member.reply->bytes();
    member.lease->replies().Finish(
        member.sequence, *member.entry,
        std::make_shared<Reply>(Reply{std::string(bytes), replies.Split(bytes.size())}));
  }
}

void SingleBatch::Clear() {
  for (Member& member : std::span(members_).first(size_)) {
    if (member.entry != nullptr && !member.reply) member.lease->replies().Withdraw(*member.entry);
    member.reply.reset();
    member.entry.reset();
    member.access.reset();
    member.lease.reset();
  }
  size_ = 0;
  run_.calls.clear();
}

}  // namespace hearth::server
