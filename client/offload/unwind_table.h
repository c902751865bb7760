// Finds a stripped object's functions in its .eh_frame, which stripping keeps.
#pragma once

#include <elf.h>

#include <cstdint>
#include <span>
#include <vector>

struct Elf;

namespace hearth::offload {

struct UnwindRange {
  uint64_t address;
  uint64_t bytes;
};

// It leaves out whatever it cannot read.
std::vector<UnwindRange> UnwindRanges(Elf* elf, std::span<const Elf64_Phdr> segments);

}  // namespace hearth::offload
