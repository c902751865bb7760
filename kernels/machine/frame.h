// What an instruction sees of its job, and how a step of it ends.
//
// An instruction is a function `Step F(Team, Frame)` that does a bounded amount of work and
// is called again until it is done. Any call may be on a block or on the grid, and regions may move
// between calls. It checks and reserves first, and changes nothing visible until it commits.
// A barrier follows its last step, and a row that is rejected by then still fails it.
#pragma once

#include "kernels/machine/job.h"
#include "kernels/team/team.h"

namespace hearth::kernels {

enum class [[nodiscard]] Step : uint8_t {
  kDone,
  kMore,
  kFailed,
  kNeedsMemory,
  kNeedsGrid,
  kNeedsBlock,
};

// Ends this step unless `part` is done. The next step comes back to it.
#define HEARTH_TRY(...)                                                    \
  do {                                                                     \
    const ::hearth::kernels::Step hearth_step = (__VA_ARGS__);             \
    if (hearth_step != ::hearth::kernels::Step::kDone) return hearth_step; \
  } while (false)

// An operand, by row.
template <typename T>
class Column {
 public:
  HEARTH_FN explicit Column(const Operand& operand)
      : values_(static_cast<const T*>(operand.data), operand.length),
        row_mask_(operand.shape == Shape::kRepeat ? 0 : ~Index{0}) {}

  HEARTH_FN T operator[](Index row) const { return values_[row & row_mask_]; }
  HEARTH_FN Span<const T> values() const { return values_; }

 private:
  Span<const T> values_;
  Index row_mask_;
};

class Frame {
 public:
  HEARTH_FN explicit Frame(Job& job)
      : job_(&job), instruction_(reinterpret_cast<Instruction*>(&job + 1) + job.next) {}

  HEARTH_FN Job& job() const { return InDeviceMemory(job_); }
  HEARTH_FN Instruction& instruction() const { return InDeviceMemory(instruction_); }
  HEARTH_FN Progress& progress() const { return job().progress; }
  HEARTH_FN const Parameters& parameters() const { return job().parameters; }

  // The length of the batch: that of every operand of Shape::kRows, or 1 if there is none.
  HEARTH_FN Index rows() const { return instruction().rows; }
  HEARTH_FN uint64_t immediate(int which) const { return instruction().immediates[which]; }

  template <typename T>
  HEARTH_FN Column<T> operand(int which) const {
    return Column<T>(instruction().operands[which]);
  }

  // All the room that an output has. Outputs of one value always have room for it.
  template <typename T>
  HEARTH_FN Span<T> output(int which) const {
    const Output& out = instruction().outputs[which];
    return {static_cast<T*>(out.data), out.capacity};
  }

  template <typename T>
  HEARTH_FN Span<T> region(int which) const {
    const Region& memory = job().regions[which];
    return {static_cast<T*>(memory.data), memory.bytes / sizeof(T)};
  }

  // The structure's scalars.
  template <typename T>
  HEARTH_FN T& header() const {
    static_assert(sizeof(T) <= kHeaderBytes);
    return InDeviceMemory(static_cast<T*>(job().regions[kHeaderRegion].data));
  }

  // The instruction's scalars, which start as zeros.
  template <typename T>
  HEARTH_FN T& state() const {
    static_assert(sizeof(T) <= sizeof(Progress::state));
    return *reinterpret_cast<T*>(job().progress.state);
  }

  // From an item of a pass: refuses a row, which fails the instruction when the step ends. The
  // first row wins, so that the error is the same on every run.
  HEARTH_FN void Reject(Error error, int which_operand, Index row) const {
    AtomicMax(progress().rejection,
              ~(row << 16 | static_cast<Index>(which_operand) << 8 | static_cast<Index>(error)));
  }

  // The rest are for use in a Once.

  HEARTH_FN void SetLength(int which, Index length) const {
    instruction().outputs[which].length = length;
  }

  template <typename T>
  HEARTH_FN void SetValue(int which, T value) const {
    output<T>(which)[0] = value;
    SetLength(which, 1);
  }

  // Lets the host take back what a region has past `bytes`.
  HEARTH_FN void Trim(int which, Index bytes) const {
    Region& memory = job().regions[which];
    memory.bytes = Min(memory.bytes, DivideUp(bytes, sizeof(Quad)) * sizeof(Quad));
  }

  // Makes the first rejected row, if any, the instruction's error.
  HEARTH_FN void AdoptRejection() const {
    if (progress().rejection == 0) return;
    const uint64_t first = ~progress().rejection;
    instruction().error = static_cast<Error>(first & 0xff);
    instruction().faulty_operand = static_cast<uint8_t>(first >> 8);
    instruction().faulty_row = first >> 16;
  }

  // Takes back an error that the instruction has found a way round.
  HEARTH_FN void Recover() const {
    instruction().error = Error::kNone;
    progress().rejection = 0;
  }

 private:
  Job* job_;
  Instruction* instruction_;
};

HEARTH_OUTLINED_FN inline Step Fail(Team team, Frame frame, Error error) {
  team.Once([&] { frame.instruction().error = error; });
  return Step::kFailed;
}

// Asks the host for memory, or fails with Error::kOutOfMemory if it has just refused.
HEARTH_OUTLINED_FN inline Step Await(Team team, Frame frame, Need::Kind kind, int which,
                                     Index size) {
  Need& need = frame.job().need;
  const bool denied = need.denied;
  team.Once([&] { need = {kind, static_cast<uint8_t>(which), false, size}; });
  return denied ? Fail(team, frame, Error::kOutOfMemory) : Step::kNeedsMemory;
}

// Done when a region holds `count` elements. The host adds room to spare when it can.
template <typename T>
HEARTH_FN Step Reserve(Team team, Frame frame, int region, Index count) {
  if (count * sizeof(T) <= frame.job().regions[region].bytes) return Step::kDone;
  return Await(team, frame, Need::Kind::kRegion, region, count * sizeof(T));
}

// The same, for a region whose every element is written before it is read. What it gains is
// garbage.
template <typename T>
HEARTH_FN Step ReserveRaw(Team team, Frame frame, int region, Index count) {
  if (count * sizeof(T) <= frame.job().regions[region].bytes) return Step::kDone;
  return Await(team, frame, Need::Kind::kRawRegion, region, count * sizeof(T));
}

// Done when an output, to which nothing has been written, has room for `count` elements.
HEARTH_FN inline Step ReserveOutput(Team team, Frame frame, int output, Index count) {
  if (count <= frame.instruction().outputs[output].capacity) return Step::kDone;
  return Await(team, frame, Need::Kind::kOutput, output, count);
}

// Done when the team suits this many items. The gap between the two bounds keeps work of middling
// size where it is. Two calls for different sizes must have a Once that moves on between them.
HEARTH_FN inline Step Fit(Team team, Index items) {
  const Index limit = team.tuning().block_items;
  if (team.is_grid()) return items <= limit / 8 ? Step::kNeedsBlock : Step::kDone;
  return items > limit ? Step::kNeedsGrid : Step::kDone;
}

// The same, for an instruction that may have asked to keep the grid. On a GPU, changing teams costs
// more than a few small passes on the grid do.
HEARTH_FN inline Step Fit(Team team, Frame frame, Index items) {
  if (Team::kBlockThreads > 1 && team.is_grid() && frame.progress().keeps_grid) return Step::kDone;
  return Fit(team, items);
}

inline constexpr uint64_t kStepNanos = 50'000;

// For a step that loops over brief passes, to spare each the way through the dispatch: whether it
// should return now, having begun at `started`.
HEARTH_FN inline bool StepIsOver(Team team, uint64_t started) {
  return team.tuning().tiny || team.now() - started > kStepNanos;
}

#define HEARTH_DECLARE_STEP(opcode, structure, step)    \
  namespace structure {                                 \
  HEARTH_OUTLINED_FN Step step(Team team, Frame frame); \
  }
HEARTH_OPCODES(HEARTH_DECLARE_STEP)
#undef HEARTH_DECLARE_STEP

}  // namespace hearth::kernels
