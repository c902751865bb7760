// The layout of a job: instructions on one structure, with all that is needed to pause and resume
// them. The host writes it, the machine copies it in and works on it, and copies it back when it is
// finished or needs memory. Pointers in it are device addresses.
//
//   Job | Instruction[count] | small operands and outputs
#pragma once

#include <cstdint>

#include "kernels/machine/opcodes.h"
#include "kernels/team/target.h"

namespace hearth::kernels {

// A structure's memory is a few regions, which the host allocates and may move between steps, so
// nothing stores an address in one. Regions below kFirstScratch keep their contents, and gain zeros
// when they grow: a structure of zeros is empty. Scratch regions keep their contents for one
// instruction, and start with garbage.
inline constexpr int kHeaderRegion = 0;
inline constexpr int kFirstScratch = 8;
inline constexpr int kRegions = 16;
inline constexpr Index kHeaderBytes = 256;

inline constexpr int kMaxOperands = 5;
inline constexpr int kMaxOutputs = 4;
inline constexpr int kMaxImmediates = 4;

struct Region {
  void* data;
  Index bytes;
};

enum class Error : uint8_t {
  kNone,
  kUnequalLengths,
  kStaleHandle,
  kNotANumber,
  kOutOfRange,
  kOutOfMemory,
  kTooLarge,  // The structure would pass its fixed limit.
  kCancelled,
  kRepeated,   // The row's variable is also in another row.
  kUnlisted,   // The variable given as the row is needed, and is not in the column.
  kNotFinite,  // A weight.
  kNoModel,    // The row's function is false.
  kOrderChanged,
  kOverflow,  // A sum of the operand's values.
  kDivisionByZero,
  kOutOfOrder,  // The row comes before the one above it.
  kBadOffset,   // Offsets must start at 0, never fall, and end at their column's length.
  kPartialRow,  // The operand's length is no multiple of that of a row or a system.
  kUnmet,       // What the step of a nest that is given as the row requires.
};

// Of a column's elements. The numbers are the protocol's.
enum class Type : uint8_t { kU8 = 1, kU32, kU64, kI32, kI64, kF32, kF64 };

struct Output {
  void* data;
  Index capacity;
  Index length;
};

enum class Shape : uint8_t {
  kAbsent,
  kRows,    // A value for each row of the batch.
  kRepeat,  // One value for all rows.
  kWhole,   // Of any length.
};

struct Operand {
  const void* data;
  Index length;
  // If set, an earlier instruction's output, which gives the two above.
  const Output* source;
  Shape shape;
  Type type;
  // It lies in a client's memory, and may change at any moment. Only an instruction that is written
  // for that gets such an operand.
  bool exposed;
};

struct Instruction {
  Opcode opcode;
  // A job may hold runs from several programs. A failure skips to this instruction.
  uint16_t run_end;
  // Whose member handles the instruction accepts and makes.
  uint32_t owner;
  Operand operands[kMaxOperands];
  Output outputs[kMaxOutputs];
  uint64_t immediates[kMaxImmediates];

  // The machine writes the rest.
  Index rows;
  // Of a fused instruction: the rows of those before it.
  Index first_row;
  uint64_t nanos;
  Index faulty_row;
  uint8_t faulty_operand;
  Error error;
};

// What a paused instruction waits for: `size` bytes in a region, or elements in an output.
struct Need {
  // A raw region grows with no zeros, as scratch does.
  enum class Kind : uint8_t { kRegion, kRawRegion, kOutput };
  Kind kind;
  uint8_t which;
  bool denied;
  Index size;
};

// Memory that the host has given, and that the machine prepares before the next step: `kept` bytes
// come from `from`, and the rest up to `filled` is set to `fill`. All are multiples of 16.
struct Grant {
  Quad* to;
  const Quad* from;
  Index kept;
  Index filled;
  uint64_t fill;
  Index cursor;
};

// What a long instruction tells those who watch it.
struct Report {
  uint64_t done;
  uint64_t total;
  uint64_t nodes;
};

// What an instruction has done so far. All zeros when it starts.
struct Progress {
  uint32_t phase;
  // From here on the instruction ignores a cancel, and finishes.
  bool committed;
  // Small passes stay on the grid, since large ones come between them.
  bool keeps_grid;
  bool tried_fusing;
  // How many of the next instructions it does as well, with their `rows` and outputs. They are
  // never decoded, and their time counts as its own. If it fails, they have not run.
  uint32_t fused;
  // The first row refused, as Frame::Reject packs it.
  uint64_t rejection;
  // These two belong to the pass that is running.
  Index cursor;
  Index carry;
  Report report;
  Quad state[28];
};

// What the host knows of a structure, and tells each job.
struct Parameters {
  // Scrambles member handles, so that those of other structures and boots mean nothing here.
  uint64_t handle_key;
  // A manager's number of variables, or what the structure's layout says.
  uint64_t shape;
};

struct alignas(16) Job {
  Region regions[kRegions];
  Parameters parameters;
  Grant grant;
  Need need;
  Progress progress;
  uint32_t count;
  // The instruction to run. It equals `count` when the job is finished.
  uint32_t next;
  bool started;
  bool cancelled;
};

}  // namespace hearth::kernels
