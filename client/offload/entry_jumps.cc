#include "client/offload/entry_jumps.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "client/offload/lift/decoder.h"

namespace hearth::offload {
namespace {

// From the start of these bytes, if they are those of a direct jump.
std::optional<int64_t> JumpDistance(std::span<const uint8_t> bytes) {
  if (bytes.size() < 2) return std::nullopt;
  if (bytes[0] == 0xeb || (bytes[0] & 0xf0) == 0x70) return 2 + static_cast<int8_t>(bytes[1]);
  const bool is_conditional = bytes[0] == 0x0f && (bytes[1] & 0xf0) == 0x80;
  const size_t length = is_conditional ? 6 : 5;
  if ((!is_conditional && bytes[0] != 0xe9) || bytes.size() < length) return std::nullopt;
  int32_t distance = 0;
  std::memcpy(&distance, &bytes[length - sizeof distance], sizeof distance);
  return static_cast<int64_t>(length) + distance;
}

bool MayJumpTo(const lift::Code& code, uint64_t source, uint64_t target) {
  std::optional<lift::Instruction> instruction = code.Decode(code.address);
  while (instruction && instruction->end() <= source) instruction = code.Decode(instruction->end());
  return !instruction || instruction->target() == target;
}

}  // namespace

EntryJumps::EntryJumps(ObjectFile& object) : object_(object) {
  const std::vector<FunctionPlace>& functions = object.functions();
  for (const FunctionPlace& segment : object.CodeSegments()) {
    const std::vector<uint8_t> code = object.Code(segment);
    std::vector<bool> is_patched(code.size() + kPatchBytes);
    for (const FunctionPlace& function : functions) {
      const uint64_t entry = function.address - segment.address;
      for (uint64_t i = 1; entry < code.size() && i < kPatchBytes; ++i)
        is_patched[entry + i] = true;
    }
    for (uint64_t at = 0; at < code.size(); ++at) {
      const std::optional<int64_t> distance = JumpDistance(std::span(code).subspan(at));
      if (!distance) continue;
      const uint64_t target = at + *distance;
      // One that leaves the segment is kept for what another may hold.
      if (target < code.size() ? is_patched[target]
                               : object.FunctionAround(segment.address + target) != nullptr) {
        suspects_.emplace(segment.address + target, segment.address + at);
      }
    }
  }
}

bool EntryJumps::LandInPatch(const FunctionPlace& function) const {
  const auto is_real = [&](const auto& suspect) {
    const auto [target, source] = suspect;
    if (source - function.address < function.bytes) return false;
    const FunctionPlace* other = object_.FunctionAround(source);
    return other == nullptr || MayJumpTo({object_.Code(*other), other->address}, source, target);
  };
  return std::any_of(suspects_.upper_bound(function.address),
                     suspects_.lower_bound(function.address + kPatchBytes), is_real);
}

}  // namespace hearth::offload
