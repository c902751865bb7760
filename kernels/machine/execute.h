// Decodes and executes the instructions of one job, a step at a time.
#pragma once

#include "kernels/combinators/map.h"
#include "kernels/combinators/warm.h"
#include "kernels/machine/frame.h"

namespace hearth::kernels {

// Resolves the operands that are earlier results, and finds the length of the batch. False if the
// lengths disagree.
HEARTH_FN inline bool Decode(Instruction& instruction) {
  // All the reads come before any write, so that a GPU has them in flight together.
  Shape shapes[kMaxOperands];
  Output columns[kMaxOperands];
  const Output* sources[kMaxOperands];
  HEARTH_UNROLL
  for (int which = 0; which < kMaxOperands; ++which) {
    const Operand& operand = instruction.operands[which];
    shapes[which] = operand.shape;
    sources[which] = operand.source;
    columns[which].length = operand.length;
  }
  HEARTH_UNROLL
  for (int which = 0; which < kMaxOperands; ++which) {
    columns[which].data = nullptr;
    if (sources[which] != nullptr) columns[which] = InDeviceMemory(sources[which]);
  }

  bool sized = false;
  Index rows = 1;
  HEARTH_UNROLL
  for (int which = 0; which < kMaxOperands; ++which) {
    const Shape shape = shapes[which];
    const Index length = columns[which].length;
    if (shape == Shape::kAbsent) break;
    if (sources[which] != nullptr) {
      instruction.operands[which].data = columns[which].data;
      instruction.operands[which].length = length;
    }
    if (shape == Shape::kRows && !sized) {
      rows = length;
      sized = true;
    }
    if (shape != Shape::kWhole && length != (shape == Shape::kRows ? rows : 1)) {
      instruction.rows = rows;
      instruction.error = Error::kUnequalLengths;
      instruction.faulty_operand = static_cast<uint8_t>(which);
      return false;
    }
  }
  instruction.rows = rows;
  instruction.first_row = 0;
  return true;
}

// In a Once: moves to the first instruction from `next` on that decodes, if any.
HEARTH_FN inline void BeginInstruction(Job& job, uint32_t next) {
  const uint32_t count = job.count;
  auto* instructions = reinterpret_cast<Instruction*>(&job + 1);
  while (next < count && !Decode(instructions[next])) next = instructions[next].run_end;
  job.need = {};
  job.next = next;
}

// `then` may be from another block's timer, which need not quite agree.
HEARTH_FN inline uint64_t NanosSince(uint64_t then) { return Max(ClockNanos(), then) - then; }

// Most jobs on the grid have no more instructions than this covers.
HEARTH_FN inline void WarmJob(const Job& job) {
  WarmCache(&job, sizeof(Job) + 16 * sizeof(Instruction));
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
  if (team.is_grid()) WarmJob(job);
  if (job.grant.to != nullptr) HEARTH_TRY(GrantStep(team, job.grant));
  if (job.next == job.count) return Step::kDone;

  const Frame frame(job);
  const Step step = job.cancelled && !job.progress.committed ? Fail(team, frame, Error::kCancelled)
                                                             : Dispatch(team, frame);
  if (step != Step::kDone && step != Step::kFailed) return step;
  team.OnceOnBlock([&](Team block) {
    if (team.is_grid()) WarmJob(job);
    // Clearing is a long job for one thread, so on a GPU another warp does all that is not read.
    static_assert(offsetof(Progress, rejection) < 2 * sizeof(Quad));
    constexpr uint32_t kQuads = sizeof(Progress) / sizeof(Quad);
    Quad* quads = reinterpret_cast<Quad*>(&job.progress);
    if (block.thread() == 0) {
      if (step == Step::kDone) frame.AdoptRejection();
      const bool failed = step == Step::kFailed || job.progress.rejection != 0;
      const uint32_t next =
          failed ? frame.instruction().run_end : job.next + 1 + job.progress.fused;
      quads[0] = quads[1] = {};
      BeginInstruction(job, next);
    }
    const uint32_t from_last = Team::kBlockThreads - 1 - block.thread();
    for (uint32_t i = 2 + from_last; i < kQuads; i += Team::kBlockThreads) quads[i] = {};
    if (from_last == 0) frame.instruction().nanos += NanosSince(since);
  });
  since = team.now();
  return job.next == job.count ? Step::kDone : Step::kMore;
}

}  // namespace hearth::kernels
