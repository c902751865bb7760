#include "server/same_host/quick_program.h"

#include <algorithm>

namespace hearth::server {
namespace {

constexpr int kMostQuickInstructions = 32;
constexpr uint64_t kMostQuickEntries = 256;

// A vector or a buffer may be of any length. A result is of an instruction that is quick itself.
template <typename... Columns>
bool AreInProgram(const Columns&... columns) {
  return ((!columns.has_vector() && !columns.has_buffer()) && ...);
}

bool IsQuickOperation(const v1::Instruction& instruction) {
  switch (instruction.operation_case()) {
    case v1::Instruction::kArrayLookup: {
      const v1::ArrayLookup& op = instruction.array_lookup();
      return AreInProgram(op.versions(), op.indices());
    }
    case v1::Instruction::kArrayUpdate: {
      const v1::ArrayUpdate& op = instruction.array_update();
      return AreInProgram(op.versions(), op.indices(), op.values(), op.follows());
    }
    case v1::Instruction::kArrayRemove: {
      const v1::ArrayRemove& op = instruction.array_remove();
      return AreInProgram(op.versions(), op.indices(), op.follows());
    }
    case v1::Instruction::kArrayWrite: {
      const v1::ArrayWrite& op = instruction.array_write();
      return AreInProgram(op.version(), op.indices(), op.values(), op.present());
    }
    case v1::Instruction::kArrayDelete:
      return AreInProgram(instruction.array_delete().versions());
    case v1::Instruction::kArrayDuplicate:
      return AreInProgram(instruction.array_duplicate().versions());
    case v1::Instruction::kArraySize:
      return AreInProgram(instruction.array_size().versions());
    case v1::Instruction::kArrayFirst:
      return AreInProgram(instruction.array_first().versions());
    case v1::Instruction::kArrayLast:
      return AreInProgram(instruction.array_last().versions());
    case v1::Instruction::kArrayNext:
      return AreInProgram(instruction.array_next().versions(), instruction.array_next().indices());
    case v1::Instruction::kArrayPrevious: {
      const v1::ArrayPrevious& op = instruction.array_previous();
      return AreInProgram(op.versions(), op.indices());
    }
    case v1::Instruction::kQueueInsert:
      return AreInProgram(instruction.queue_insert().keys(), instruction.queue_insert().payloads());
    case v1::Instruction::kQueueDeleteMin: {
      const v1::QueueDeleteMin& op = instruction.queue_delete_min();
      return op.count() <= kMostQuickEntries && op.wait_micros() == 0 && AreInProgram(op.up_to());
    }
    case v1::Instruction::kQueueAcknowledge: {
      const v1::QueueAcknowledge& op = instruction.queue_acknowledge();
      return AreInProgram(op.keys(), op.payloads());
    }
    case v1::Instruction::kQueuePeek:
      return instruction.queue_peek().count() <= kMostQuickEntries;
    case v1::Instruction::kArrayEmpty:
    case v1::Instruction::kQueueSize:
      return true;
    default:
      return false;
  }
}

}  // namespace

bool IsQuick(const v1::Program& program) {
  return !program.atomic() && program.instructions_size() <= kMostQuickInstructions &&
         std::ranges::all_of(program.instructions(), [](const v1::Instruction& instruction) {
           return instruction.delivery() != v1::DELIVERY_RESIDENT && !instruction.has_into() &&
                  IsQuickOperation(instruction);
         });
}

}  // namespace hearth::server
