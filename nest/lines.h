// A sweep's commands before their values have slots.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/nest/code.h"

namespace hearth::nest {

using kernels::nest::Code;
using kernels::nest::Command;

// A value that the sweep computes. All are written once, but for those that stand for variables.
using Register = uint32_t;
inline constexpr Register kNoRegister = UINT32_MAX;

struct Line {
  // Its places are kNumber, kZero or kNowhere, for the operands that are no registers.
  Command command;
  Register a = kNoRegister;
  Register b = kNoRegister;
  Register c = kNoRegister;
  Register to = kNoRegister;
};

// A memory, where the device has it.
struct Window {
  std::byte* data;
  uint64_t bytes;
};

struct Listing {
  std::vector<Line> lines;
  // Of each register: it may have more than 32 bits.
  std::vector<bool> wide;
};

constexpr Code CodeOf(kernels::nest::Formula formula) { return static_cast<Code>(formula); }

// Drops needless lines, and gives the rest their places. Returns how many slots they take, or
// nothing if that would be over kMostSlots.
std::optional<uint32_t> PlaceRegisters(Listing& listing);

}  // namespace hearth::nest
