#include "client/offload/routine.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/offload/entry_jumps.h"
#include "client/offload/estimator.h"
#include "client/offload/lift/decoder.h"
#include "client/status_macros.h"

namespace hearth::offload {
namespace {

constexpr uint64_t kLongestJumpBytes = 7;

absl::Status NotLifted(absl::string_view reason) { return absl::FailedPreconditionError(reason); }

absl::Status CheckPatchable(ObjectFile& object, const FunctionPlace& place) {
  // The linker is running already, and the rest have no loop that is worth the time to find it.
  if (object.is_of_c_library()) return NotLifted("it is part of the C library");
  if (object.has_text_relocations()) return NotLifted("its object has text relocations");
  if (place.bytes < kPatchBytes) return NotLifted("it is too short to patch");
  if (const FunctionPlace* around = object.FunctionAround(place.address + kPatchBytes - 1);
      around == nullptr || around->address != place.address) {
    return NotLifted("another function begins within its first bytes");
  }
  if (absl::StrContains(place.name, ".cold")) return NotLifted("it is a part of another function");
  if (object.entry_jumps().LandInPatch(place)) {
    return NotLifted("other code jumps into its first bytes");
  }
  return absl::OkStatus();
}

// The name of what the instruction there calls or jumps to, directly or by way of the linkage
// table.
std::string CalleeAt(ObjectFile& object, uint64_t address) {
  // A call, an endbr64 and a jump.
  for (int hops = 0; hops < 3; ++hops) {
    const std::vector<uint8_t> bytes = object.Code({"", address, kLongestJumpBytes});
    const std::optional<lift::Instruction> step = lift::Code{bytes, address}.Decode(address);
    if (!step) break;
    if (hops != 0 && step->mnemonic() == ZYDIS_MNEMONIC_ENDBR64) {
      address = step->end();
      continue;
    }
    if (!step->is_call() && step->mnemonic() != ZYDIS_MNEMONIC_JMP) break;
    const ZydisDecodedOperand& operand = step->operands[0];
    if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY && operand.mem.base == ZYDIS_REGISTER_RIP) {
      return object.ImportAt(step->end() + operand.mem.disp.value);
    }
    address = step->target().value_or(0);
    const FunctionPlace* callee = object.FunctionAround(address);
    if (callee != nullptr && callee->address == address &&
        !absl::StrContains(callee->name, "+0x")) {
      return callee->name;
    }
  }
  return "";
}

std::string Describe(ObjectFile& object, const Refusal& refusal) {
  const std::string callee = CalleeAt(object, refusal.address);
  return absl::StrCat("at 0x", absl::Hex(refusal.address), refusal.instruction.empty() ? "" : ", ",
                      refusal.instruction, callee.empty() ? "" : " <" + callee + ">", ": ",
                      refusal.cause);
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Routine>> Routine::Lift(ObjectFile& object,
                                                             const FunctionPlace& place) {
  std::vector<uint8_t> code = object.Code(place);
  if (code.empty()) return NotLifted("it is not in a segment of read-only code");
  std::variant<LiftedFunction, Refusal> outcome = offload::Lift(code, place.address);
  if (const auto* refusal = std::get_if<Refusal>(&outcome)) {
    return NotLifted(Describe(object, *refusal));
  }
  auto& lifted = std::get<LiftedFunction>(outcome);
  if (std::ranges::count(lifted.steps, nest::Operation::kLoop, &nest::Step::operation) == 0) {
    return NotLifted("it has no loop");
  }
  HEARTH_CLIENT_TRY(CheckPatchable(object, place));
  HEARTH_CLIENT_LET(definition, nest::Definition::Check(lifted.steps));
  HEARTH_CLIENT_LET(moved, Relocate(code, place.address, place.address));
  HEARTH_CLIENT_LET(timed, Relocate(code, place.address, place.address, place.address));
  std::vector<Term> estimate = BuildEstimate(lifted);
  const bool uses_floats = std::ranges::any_of(lifted.steps, nest::IsFloat, &nest::Step::type);
  return std::make_shared<const Routine>(Routine{place, std::move(code), std::move(lifted),
                                                 std::move(definition), std::move(estimate),
                                                 moved.size(), timed.size(), uses_floats});
}

absl::StatusOr<std::shared_ptr<const Routine>> Routine::Lift(ObjectFile& object,
                                                             const PlannedFunction& planned) {
  if (object.identity() != planned.object_id) {
    return NotLifted(object.build_id().bytes.empty()
                         ? "its object has no build id, and has changed since it was profiled"
                         : "its object's build id is not the one that was profiled");
  }
  const FunctionPlace* place = object.FunctionAround(planned.address);
  if (place == nullptr || place->address != planned.address ||
      Sha256(object.Code(*place)) != planned.code_sha256) {
    return NotLifted("its code is not that which was profiled");
  }
  return Lift(object, *place);
}

}  // namespace hearth::offload
