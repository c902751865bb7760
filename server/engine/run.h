// A run: consecutive instructions of one program on one structure, in the form that the host keeps
// while they wait for the device and after they return.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "kernels/machine/job.h"
#include "server/engine/reply_room.h"
#include "server/engine/value.h"

namespace hearth::server {

class Draft;
struct Claim;

// A column up to this size travels inside the job, which spares it a trip of its own.
inline constexpr uint64_t kInlineBytes = 16 * 1024;
// An output that cannot pass this size gets its memory beforehand. A larger one of unknown length
// asks for just what it needs, since its bound may be far too high.
inline constexpr uint64_t kPreparedBytes = 1 << 20;

struct CallOperand {
  const char* name;
  const Value* value;
  kernels::Shape shape;
  uint32_t row_bytes = 0;
};

struct CallOutput {
  Value* value;
  // Elements for which it has room: in the value's block if it has one, else in the job's image.
  uint64_t capacity;
  uint64_t reply_bytes_each;
  // It was given its block before its length was known.
  bool prepared = false;
  // As in OutputSpec.
  bool internal = false;
  // These two are of an operation on columns, which takes its room in the reply after it has run.
  bool resident = false;
  uint64_t later_bytes_each = 0;
};

// One instruction for the machine.
struct Call {
  kernels::Opcode opcode;
  uint32_t owner;
  absl::InlinedVector<CallOperand, kernels::kMaxOperands> operands;
  absl::InlinedVector<CallOutput, kernels::kMaxOutputs> outputs;
  std::array<uint64_t, kernels::kMaxImmediates> immediates;
  // Its place in the program.
  uint32_t instruction;
  // The claim that a delete makes, or that an insert ends. Such an insert is first in its run.
  std::shared_ptr<Claim> claim;
  // Whether a record of its effect has its result too, for a retry; and in what form.
  bool result_is_logged = false;
  bool result_is_packed = false;
  bool result_is_discarded = false;

  // The machine's copy, as it came back. Its pointers mean nothing any more.
  kernels::Instruction outcome;
  // Why the host last refused it memory.
  absl::Status refusal;
};

struct Run {
  std::vector<Call> calls;
  ReplyRoom* reply_room = nullptr;
  // What it adds to a job's image.
  uint64_t image_bytes = 0;
  // How many programs its calls are of.
  uint32_t requests = 1;
  // It may take long, so it goes to the device alone, and can be cancelled there.
  bool lengthy = false;
  // Its sender holds the structure's lock, so it does not join the line.
  bool locked = false;
  // If not OK, why its structure kept it from the device when its turn came.
  absl::Status refusal;
  // The same for just its last calls, which have been removed.
  struct RefusedRest {
    uint32_t instruction;
    absl::Status why;
  };
  std::optional<RefusedRest> refused_rest;
  // Where its changes to a queue go, if the daemon has a journal.
  Draft* draft = nullptr;
};

// What a column takes in a job's image.
inline uint64_t ImageBytes(uint64_t bytes) {
  return kernels::DivideUp(bytes, sizeof(kernels::Quad)) * sizeof(kernels::Quad);
}

// A call that releases those of `handles` that are live and the owner's, or with none all the
// owner's; and what it adds to a job's image.
inline Call ReleaseCall(uint32_t owner, const Value* handles) {
  Call call{};
  call.opcode =
      handles == nullptr ? kernels::Opcode::kOwnerRelease : kernels::Opcode::kMemberRelease;
  call.owner = owner;
  call.immediates = {1};
  if (handles != nullptr) call.operands.push_back({"handles", handles, kernels::Shape::kRows});
  return call;
}

inline uint64_t ReleaseImageBytes(const Value* handles) {
  const bool inlined = handles != nullptr && !handles->on_device();
  return sizeof(kernels::Instruction) + (inlined ? ImageBytes(handles->bytes()) : 0);
}

// Room for runs in a job's image. The slack aligns the first column.
inline constexpr uint64_t kImageRoom =
    kernels::kSlotBytes - sizeof(kernels::Job) - sizeof(kernels::Quad);
// A run is sent when it has this little room left, which is enough for a small instruction.
inline constexpr uint64_t kLeastRoom = 8 * 1024;

// Whether a column can join an image of this size. It leaves enough that outputs of one value
// always can.
inline bool FitsInline(uint64_t bytes, uint64_t image_bytes) {
  constexpr uint64_t kRoomForValues = kernels::kMaxOutputs * sizeof(kernels::Quad);
  return bytes <= kInlineBytes && image_bytes + ImageBytes(bytes) + kRoomForValues <= kImageRoom;
}

}  // namespace hearth::server
