#include "client/offload/routine.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "client/offload/estimator.h"
#include "client/status_macros.h"

namespace hearth::offload {
namespace {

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
  return absl::OkStatus();
}

// Timing a function replaces its return address.
bool ReadsReturnAddress(const LiftedFunction& lifted) {
  constexpr uint64_t kStack = 0x7ff5'a5a5'a5a8;
  EntryState entry;
  entry.general.fill(1);
  entry.general[4] = kStack;
  std::vector<uint64_t> values(lifted.parameters.size());
  const auto read = [](uint64_t address, uint32_t bytes, void* into) {
    std::memset(into, 1, bytes);
    return address + bytes <= kStack || address >= kStack + sizeof(uint64_t);
  };
  return !ReadParameters(lifted, entry, read, values);
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Routine>> Routine::Lift(ObjectFile& object,
                                                             const FunctionPlace& place) {
  std::vector<uint8_t> code = object.Code(place);
  if (code.empty()) return NotLifted("it is not in a segment of read-only code");
  std::variant<LiftedFunction, Refusal> outcome = offload::Lift(code, place.address);
  if (const auto* refusal = std::get_if<Refusal>(&outcome)) {
    return NotLifted(absl::StrCat("at 0x", absl::Hex(refusal->address),
                                  refusal->instruction.empty() ? "" : ", ", refusal->instruction,
                                  ": ", refusal->cause));
  }
  auto& lifted = std::get<LiftedFunction>(outcome);
  if (std::ranges::count(lifted.steps, nest::Operation::kLoop, &nest::Step::operation) == 0) {
    return NotLifted("it has no loop");
  }
  if (ReadsReturnAddress(lifted)) return NotLifted("it reads its own return address");
  HEARTH_CLIENT_TRY(CheckPatchable(object, place));
  HEARTH_CLIENT_LET(definition, nest::Definition::Check(lifted.steps));
  HEARTH_CLIENT_LET(moved, Relocate(code, place.address, place.address));
  std::vector<Term> estimate = BuildEstimate(lifted);
  const bool uses_floats = std::ranges::any_of(lifted.steps, nest::IsFloat, &nest::Step::type);
  return std::make_shared<const Routine>(Routine{place, std::move(code), std::move(lifted),
                                                 std::move(definition), std::move(estimate),
                                                 moved.size(), uses_floats});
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
