// Machine code, run by this processor and, once lifted, by the plain model of nests.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "client/offload/lift/lift.h"

namespace hearth::offload::lift {

using Bytes = std::vector<uint8_t>;

enum Argument : uint8_t { kThird = 2, kSecond = 6, kFirst = 7 };

// Memory that may be written and run.
class CodePage {
 public:
  static constexpr size_t kBytes = 16384;

  CodePage();
  CodePage(const CodePage&) = delete;
  CodePage& operator=(const CodePage&) = delete;
  ~CodePage();

  uint64_t address() const { return reinterpret_cast<uint64_t>(bytes_); }
  void Put(std::span<const uint8_t> code, size_t offset = 0);

 private:
  uint8_t* bytes_;
};

// Each of these gives the code the registers that a caller need not keep, and then updates rax,
// rdx, xmm0 and xmm1. If the nest fails, memory is left as it was.
void RunNatively(uint64_t address, EntryState& state);
bool RunLifted(const LiftedFunction& function, EntryState& state);

}  // namespace hearth::offload::lift
