// Operations on short columns take less time than the machine does to decode and dispatch them. So
// one block looks at all that follow each other in a job at once, and then does them in a tight
// loop. Each gets the bits that it would alone.
#pragma once

#include "kernels/vector/words.h"

namespace hearth::kernels::vector {

inline constexpr uint32_t kShortRows = 4096;

// An instruction that cannot fail or need memory. No column is U8, but for a compact's flags.
struct alignas(Quad) ShortCall {
  HEARTH_FN Words words(int which, uint32_t rows) const {
    return {operands[which], rows, types[which]};
  }

  // Without a second operand, it is the first again.
  const void* operands[2];
  void* outputs[2];
  // Where the operands' lengths will be.
  uint16_t length_places[2];
  // 0 if it is not fit to be done this way.
  uint16_t most_rows;
  bool repeats[2];
  Type types[2];
  Opcode opcode;
  uint8_t immediate;
  uint8_t manner;
  bool is_paired;
};

// One block calls these, for from 1 to kShortRows rows. No barrier follows.
HEARTH_INLINED_FN void ComputeShort(Team block, const ShortCall& call, uint32_t rows);
HEARTH_INLINED_FN void ReduceShort(Team block, const ShortCall& call, uint32_t rows);
HEARTH_INLINED_FN void ScanShort(Team block, const ShortCall& call, uint32_t rows);
HEARTH_INLINED_FN void SortShort(Team block, const ShortCall& call, uint32_t rows);
// Returns how many it has kept.
HEARTH_INLINED_FN uint32_t CompactShort(Team block, const ShortCall& call, uint32_t rows);

HEARTH_OUTLINED_FN bool RunShortCalls(Team team, Frame frame);

// For the start of a step of one of those. If it returns true, that instruction is done, with
// Progress::fused more.
HEARTH_FN inline bool RunShort(Team team, Frame frame) {
  return frame.rows() <= kShortRows && RunShortCalls(team, frame);
}

}  // namespace hearth::kernels::vector
