// Moving the first instructions of a function out of the way of a jump.
#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/offload/lift/decoder.h"
#include "client/offload/lift/lift.h"

namespace hearth::offload {
namespace {

using lift::Instruction;

constexpr uint8_t kNearJump = 0xe9;

// The bytes of an instruction that has moved, and where among them a distance to `target` goes.
struct Moved {
  std::vector<uint8_t> bytes;
  std::optional<uint64_t> target;
  size_t distance_at = 0;
  bool jumps = false;
};

Moved JumpTo(uint64_t target) { return {{kNearJump, 0, 0, 0, 0}, target, 1, true}; }
// It does not follow its target to the copy.
Moved LeaveFor(uint64_t target) { return {{kNearJump, 0, 0, 0, 0}, target, 1, false}; }

absl::Status Immovable(const lift::Code& code, uint64_t at, std::string cause) {
  const Refusal refusal = code.RefusalAt(at, std::move(cause));
  return absl::FailedPreconditionError(
      absl::StrCat("the entry cannot be patched: ", refusal.cause, " (", refusal.instruction, ")"));
}

// Absent for what would not do the same elsewhere. A call would leave a frame that nothing unwinds.
std::optional<Moved> Move(const lift::Code& code, const Instruction& instruction) {
  if (instruction.is_call()) return std::nullopt;
  if (const std::optional<uint64_t> target = instruction.target()) {
    if (instruction.mnemonic() == ZYDIS_MNEMONIC_JMP) return JumpTo(*target);
    if (!instruction.is_conditional_jump()) return std::nullopt;
    return Moved{{0x0f, static_cast<uint8_t>(0x80 | instruction.condition_code()), 0, 0, 0, 0},
                 target,
                 2,
                 true};
  }
  const std::span bytes =
      code.bytes.subspan(instruction.address - code.address, instruction.decoded.length);
  Moved moved{{bytes.begin(), bytes.end()}};
  if ((instruction.decoded.attributes & ZYDIS_ATTRIB_IS_RELATIVE) != 0) {
    if (instruction.decoded.address_width != 64) return std::nullopt;
    moved.target = instruction.end() + instruction.decoded.raw.disp.value;
    moved.distance_at = instruction.decoded.raw.disp.offset;
  }
  return moved;
}

}  // namespace

absl::StatusOr<std::vector<uint8_t>> Relocate(std::span<const uint8_t> bytes, uint64_t address,
                                              uint64_t new_address, std::optional<uint64_t> exit) {
  const lift::Code code{bytes, address};
  if (bytes.size() < kPatchBytes) return Immovable(code, address, "the function is too short");
  std::vector<Instruction> instructions;
  for (uint64_t at = address; code.Contains(at); at = instructions.back().end()) {
    const std::optional<Instruction> instruction = code.Decode(at);
    if (!instruction) return Immovable(code, at, "some of its bytes are no instruction");
    instructions.push_back(*instruction);
  }
  // If anything jumps to the bytes that are overwritten, all of the function moves.
  const bool whole = std::ranges::any_of(instructions, [&](const Instruction& instruction) {
    return !instruction.is_call() && instruction.target() &&
           *instruction.target() - address < kPatchBytes;
  });

  std::vector<Moved> pieces;
  std::map<uint64_t, uint64_t> new_places;
  uint64_t end = address;
  uint64_t new_end = new_address;
  for (const Instruction& instruction : instructions) {
    const bool may_stay = !whole && end - address >= kPatchBytes;
    if (may_stay && !exit) break;
    std::optional<Moved> moved = Move(code, instruction);
    if (exit && instruction.is_return()) moved = LeaveFor(*exit);
    if (!moved && may_stay) moved = LeaveFor(instruction.address);
    if (!moved) return Immovable(code, instruction.address, "an instruction cannot be moved");
    // Code outside the function might jump back into the original.
    if (whole && moved->jumps && !code.Contains(*moved->target)) {
      return Immovable(code, instruction.address, "it both loops at its entry and jumps elsewhere");
    }
    new_places[instruction.address] = new_end;
    end = instruction.end();
    new_end += moved->bytes.size();
    pieces.push_back(*std::move(moved));
  }
  pieces.push_back(JumpTo(end));

  std::vector<uint8_t> copy;
  for (Moved& piece : pieces) {
    if (piece.target) {
      uint64_t target = *piece.target;
      if (piece.jumps && target - address < end - address) {
        if (!new_places.contains(target))
          return Immovable(code, target, "it jumps into an instruction");
        target = new_places[target];
      }
      const auto distance =
          static_cast<int64_t>(target - (new_address + copy.size() + piece.bytes.size()));
      if (distance != static_cast<int32_t>(distance))
        return absl::OutOfRangeError("the new address is too far away");
      for (int byte = 0; byte < 4; ++byte)
        piece.bytes[piece.distance_at + byte] = static_cast<uint8_t>(distance >> 8 * byte);
    }
    copy.insert(copy.end(), piece.bytes.begin(), piece.bytes.end());
  }
  return copy;
}

}  // namespace hearth::offload
