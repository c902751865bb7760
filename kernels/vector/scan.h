// The passes that run on StreamScan.
#pragma once

#include "kernels/vector/pass.h"

namespace hearth::kernels::vector {

struct ScanWork {
  HEARTH_FN ScanWork(Words values, void* to) : in(values), out(to) {}

  Words in;   // Not U8.
  void* out;  // It may be the input.
  const uint8_t* heads = nullptr;
  Folding folding = Folding::kSum;
  uint8_t manner = 0;
};

HEARTH_OUTLINED_FN Step ScanColumn(Team team, Frame frame, ScanWork work);

// Writes the values whose flags are true to output 0, and sets its length.
HEARTH_OUTLINED_FN Step CompactColumn(Team team, Frame frame, Words values, const uint8_t* flags);

}  // namespace hearth::kernels::vector
