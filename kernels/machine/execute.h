// Decodes and executes the instructions of one job, a step at a time.
#pragma once

#include "kernels/combinators/map.h"
#include "kernels/machine/frame.h"

namespace hearth::kernels {

// Resolves the operands that are earlier results, and finds the length of the batch.
HEARTH_FN inline void Decode(Instruction& instruction) {
  bool sized = false;
  Index rows = 1;
  for (int which = 0; which < kMaxOperands; ++which) {
    Operand& operand = instruction.operands[which];
    if (operand.shape == Shape::kAbsent) break;
    if (operand.source != nullptr) {
      operand.data = operand.source->data;
      operand.length = operand.source->length;
    }
    if (operand.shape == Shape::kWhole) continue;
    if (operand.shape == Shape::kRows && !sized) {
      rows = operand.length;
      sized = true;
    }
    if (operand.length != (operand.shape == Shape::kRows ? rows : 1)) {
      instruction.error = Error::kUnequalLengths;
      instruction.faulty_operand = static_cast<uint8_t>(which);
      break;
    }
  }
  instruction.rows = rows;
  instruction.first_row = 0;
}

// In a Once: moves to the first instruction from `next` on that decodes, if any.
HEARTH_FN inline void BeginInstruction(Job& job, uint32_t next) {
  job.need = {};
  job.next = next;
  while (job.next < job.count) {
    Instruction& instruction = Frame(job).instruction();
    Decode(instruction);
    if (instruction.error == Error::kNone) return;
    job.next = instruction.run_end;
  }
}

// Prepares the memory that the host has granted.
HEARTH_OUTLINED_FN inline Step GrantStep(Team team, Grant& grant) {
  const Index kept = grant.kept / sizeof(Quad);
  const Index total = grant.filled / sizeof(Quad);
  const Index first = grant.from == grant.to ? kept : 0;
  if (!team.is_grid()) HEARTH_TRY(Fit(team, (total - first) / 8));
  const Index begin = Max(first, grant.cursor);
  const Index end = Min(total, begin + Index{team.tuning().step_items} * 8);
  const Span<Quad> to(grant.to, total);
  const Span<const Quad> from(grant.from, kept);
  const Quad fill{grant.fill, grant.fill};
  ForEach(team, end - begin, [&](Index offset) {
    const Index i = begin + offset;
    to[i] = i < kept ? from[i] : fill;
  });
  team.Once([&] {
    grant.cursor = end;
    if (end == total) grant.to = nullptr;
  });
  return end == total ? Step::kDone : Step::kMore;
}

HEARTH_FN inline Step Dispatch(Team team, Frame frame) {
  switch (frame.instruction().opcode) {
#define HEARTH_CASE(opcode, structure, step) \
  case Opcode::opcode:                       \
    return structure::step(team, frame);
    HEARTH_OPCODES(HEARTH_CASE)
#undef HEARTH_CASE
  }
  Fault();
}

// One step of a job, which is done when its last instruction is. `since` is when the current
// instruction's time was last added up.
HEARTH_FN inline Step JobStep(Team team, Job& job, uint64_t& since) {
  if (job.grant.to != nullptr) HEARTH_TRY(GrantStep(team, job.grant));
  if (job.next == job.count) return Step::kDone;

  const Frame frame(job);
  const Step step = job.cancelled && !job.progress.committed ? Fail(team, frame, Error::kCancelled)
                                                             : Dispatch(team, frame);
  if (step != Step::kDone && step != Step::kFailed) return step;
  constexpr Index kProgressQuads = sizeof(Progress) / sizeof(Quad);
  const Span<Quad> progress(reinterpret_cast<Quad*>(&job.progress), kProgressQuads);
  const uint32_t next =
      step == Step::kDone ? job.next + 1 + job.progress.fused : frame.instruction().run_end;
  // Clearing is a long job for one thread. Others may have read the progress until this barrier.
  team.SyncBlock();
  if (!team.is_grid()) ForEach(team, kProgressQuads, [&](Index i) { progress[i] = {}; });
  const uint64_t now = team.now();
  team.Once([&] {
    for (Index i = 0; team.is_grid() && i < kProgressQuads; ++i) progress[i] = {};
    frame.instruction().nanos += now - since;
    BeginInstruction(job, next);
  });
  since = now;
  return job.next == job.count ? Step::kDone : Step::kMore;
}

}  // namespace hearth::kernels
