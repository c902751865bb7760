// Updates and lookups of one row each that follow each other in a job, whoever sent them, are done
// together: all the new cells at once, and then all the lookups. Versions never change, so each
// instruction gets the result that it would alone.
#pragma once

#include "kernels/machine/frame.h"

namespace hearth::kernels::esfa {

// For the first step of an update or a lookup. If it returns true, that instruction is done, with
// Progress::fused more. It stops short of any that would fail, settle or need memory.
HEARTH_OUTLINED_FN bool RunFused(Team block, Frame frame);

// Whether RunFused is worth a call.
HEARTH_FN inline bool MayFuse(Team team, Frame frame) {
  if (team.is_grid() || frame.rows() != 1) return false;
  const Instruction* own = &frame.instruction();
  return frame.job().next + 1 != frame.job().count &&
         (own[1].opcode == Opcode::kEsfaUpdate || own[1].opcode == Opcode::kEsfaLookup);
}

}  // namespace hearth::kernels::esfa
