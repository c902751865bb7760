// From the machine code of one x86-64 leaf function to a loop nest that does the same.
//
// The nest gives all that a caller can see: memory, rax, rdx, xmm0 and xmm1. It leaves alone the
// function's frame and stack arguments, and the flags of MXCSR. Whoever runs it keeps the other
// registers, and first checks that MXCSR rounds to nearest, keeps subnormals and masks every
// exception. A call for which it fails must run the original code.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "nest/step.h"

namespace hearth::offload {

// Where a parameter's bits come from at the call.
struct Parameter {
  enum class Source : uint8_t {
    // The register `number`, as instructions encode it: rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi,
    // r8...
    kGeneral,
    // The halves of xmm `number`.
    kVectorLow,
    kVectorHigh,
    kLoadBias,
    // The base of fs.
    kThreadPointer,
    // `number` bytes at the value of step `address`, or 0 if step `when` is 0. Both are made of
    // constants and earlier parameters. The call is declined if a store may touch those bytes.
    kMemory,
  };

  Source source{};
  uint8_t number = 0;
  nest::StepId address = nest::kNoStep;
  nest::StepId when = nest::kNoStep;

  bool operator==(const Parameter&) const = default;
};

enum class ResultPlace : uint8_t { kRax, kRdx, kXmm0Low, kXmm0High, kXmm1Low, kXmm1High };

struct LiftedFunction {
  // They pass nest::Definition::Check. Each load and store has an array of its own, and its offset
  // is its address.
  std::vector<nest::Step> steps;
  std::vector<Parameter> parameters;
  // By the result's number. Each gives all 64 bits. What is not here keeps its value.
  std::vector<ResultPlace> results;
  // The function keeps values in so many bytes below rsp. A call that accesses those is declined.
  uint32_t frame_bytes = 0;
  // For people: its loops and accesses, a line each, indented by depth.
  std::vector<std::string> outline;
};

struct Refusal {
  uint64_t address = 0;
  // Empty if the bytes there are no instruction.
  std::string instruction;
  std::string cause;
};

// `code` is the whole function, and `address` that of its entry in its object, without the load
// bias (which is 0 for an executable that is not position-independent). Any bytes will do.
std::variant<LiftedFunction, Refusal> Lift(std::span<const uint8_t> code, uint64_t address);

// The machine at a function's first instruction: rsp points to the return address.
struct EntryState {
  std::array<uint64_t, 16> general{};
  // Of each xmm register, the low half and then the high.
  std::array<std::array<uint64_t, 2>, 16> vector{};
  uint64_t load_bias = 0;
  uint64_t thread_pointer = 0;
};

// Copies `bytes` at `address` to `into`, or returns false if they cannot be read.
using MemoryReader = absl::FunctionRef<bool(uint64_t address, uint32_t bytes, void* into)>;

// Fills `values`, which has a place for each parameter. False if a read fails. It allocates
// nothing.
bool ReadParameters(const LiftedFunction& function, const EntryState& entry, MemoryReader read,
                    std::span<uint64_t> values);

// How many bytes of a function's entry the jump that redirects it overwrites.
inline constexpr uint32_t kPatchBytes = 5;

// Code for `new_address` that does what the function at `address` did before its entry was patched.
// Both are addresses in the running program, less than 2 GiB from each other and from what the
// function refers to. Its size does not depend on them. With an `exit` it jumps there instead of
// returning, unless it has gone back to the original code to make a call.
absl::StatusOr<std::vector<uint8_t>> Relocate(std::span<const uint8_t> code, uint64_t address,
                                              uint64_t new_address,
                                              std::optional<uint64_t> exit = std::nullopt);

}  // namespace hearth::offload
