// What the broker leaves in the program for each patched function.
//
// The entry jumps to the Thunk's code. The entry stub finds the Hook from its return address, and
// either returns there, to the function's moved code, or returns to the function's caller.
#pragma once

#include <array>
#include <cstdint>

namespace hearth::offload {

// One step of the straight-line program that estimates a call's work. The last gives the estimate.
struct Term {
  enum Kind : uint8_t {
    kConstant,
    // The word `number` of wire::Registers.
    kRegister,
    kLoadBias,
    kThreadPointer,
    // `number` bytes at `a` if `b` holds and they can be read, or else 0.
    kLoad,
    // kernels::nest::Formula `number`.
    kFormula,
    kSelect,
    // a * b, where b is signed and counts as 0 if it is negative, and a + b * number. Both stop at
    // kMostEstimatedWork.
    kRounds,
    kAccumulate,
  };

  Kind kind{};
  // Earlier terms.
  uint16_t a = 0;
  uint16_t b = 0;
  uint16_t c = 0;
  uint64_t number = 0;
};

// At over two nanoseconds each, more would make a declined call too dear.
inline constexpr uint32_t kMostTerms = 320;

// Its terms follow it.
struct Hook {
  uint32_t function = 0;
  uint32_t terms = 0;
  uint64_t load_bias = 0;
};

struct [[gnu::packed]] Thunk {
  uint64_t hook = 0;
  uint64_t entry_stub = 0;
  // lea -kRedZoneBytes(%rsp), %rsp; call *entry_stub(%rip)
  std::array<uint8_t, 11> code{0x48, 0x8d, 0x64, 0x24, 0x80, 0xff, 0x15, 0xed, 0xff, 0xff, 0xff};
};

// A function that is timed jumps to this one's code instead of returning. Its return address is
// left alone, since an exception may have to pass through it.
struct [[gnu::packed]] ExitThunk {
  uint64_t exit_stub = 0;
  // call *exit_stub(%rip); ret
  std::array<uint8_t, 7> code{0xff, 0x15, 0xf2, 0xff, 0xff, 0xff, 0xc3};
};

}  // namespace hearth::offload
