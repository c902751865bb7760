#include "kernels/vector/short.h"

#include "kernels/combinators/packet.h"
#include "kernels/combinators/stream_scan.h"
#include "kernels/vector/formulas.h"
#include "kernels/vector/tile_sort.h"

namespace hearth::kernels::vector {
namespace {

constexpr uint32_t kMostShortCalls = 128;

// At the end of the arena, which the operations leave alone.
struct ShortCalls {
  ShortCall calls[kMostShortCalls];
  // For each call, those of its results and then of its own two operands.
  uint16_t lengths[3 * kMostShortCalls];
  uint16_t rows[kMostShortCalls];
  // Whether the step had had its time when each ended.
  bool late[kMostShortCalls];
};
static_assert(sizeof(tile_split::Arena<uint64_t>) + sizeof(ShortCalls) <= kArenaBytes);
static_assert(kStreamScanBytes + kCudaBlockThreads * sizeof(Quad) + sizeof(ShortCalls) <=
              kArenaBytes);
static_assert(kShortRows <= kBlockSortRows && kShortRows <= kTileChunks * Chunk<uint64_t>::kWidth);

HEARTH_FN uint16_t ShortLength(Index length) {
  return static_cast<uint16_t>(Min(length, kShortRows + 1));
}

HEARTH_FN bool CanBeShort(const Instruction& instruction, const ShortCall& call) {
  if (call.types[0] == Type::kU8) return false;
  switch (call.opcode) {
    case Opcode::kVectorCompute:
      return IsReal(call.types[0]) || !IsDivision(static_cast<Formula>(call.immediate));
    case Opcode::kVectorReduce:
    case Opcode::kVectorScan:
      return static_cast<Segmenting>(instruction.immediates[1]) == Segmenting::kNone &&
             !call.repeats[0];
    case Opcode::kVectorCompact:
    case Opcode::kVectorSort:
      return !call.repeats[0] && !call.repeats[1];
    default:
      return false;
  }
}

HEARTH_FN void Examine(const Instruction* first, uint32_t place, uint32_t most_rows,
                       ShortCalls& window) {
  const Instruction& own = InDeviceMemory(first + place);
  ShortCall call = {};
  call.opcode = own.opcode;
  call.immediate = static_cast<uint8_t>(own.immediates[0]);
  call.manner = static_cast<uint8_t>(own.immediates[3]);
  call.is_paired = own.operands[1].shape != Shape::kAbsent;
  bool aligned = IsAlignedFor<Quad>(own.outputs[0].data);
  HEARTH_UNROLL
  for (uint32_t which = 0; which < 2; ++which) {
    const Operand& operand = own.operands[call.is_paired ? which : 0];
    const Output* source = operand.source;
    call.operands[which] = source == nullptr ? operand.data : InDeviceMemory(source).data;
    call.outputs[which] = own.outputs[which].data;
    call.repeats[which] = operand.shape == Shape::kRepeat;
    call.types[which] = operand.type;
    aligned &= call.repeats[which] || IsAlignedFor<Quad>(call.operands[which]);
    if (source != nullptr && source >= first->outputs) {
      const auto bytes = static_cast<uint32_t>(reinterpret_cast<const char*>(source) -
                                               reinterpret_cast<const char*>(first));
      call.length_places[which] = static_cast<uint16_t>(bytes / sizeof(Instruction) * 3);
    } else {
      call.length_places[which] = static_cast<uint16_t>(place * 3 + 1 + which);
      window.lengths[call.length_places[which]] =
          ShortLength(source == nullptr ? operand.length : InDeviceMemory(source).length);
    }
  }
  Index room = own.outputs[0].capacity;
  if (call.opcode == Opcode::kVectorReduce && room != 0) room = most_rows;
  if (call.opcode == Opcode::kVectorSort && call.is_paired) {
    room = Min(room, own.outputs[1].capacity);
  }
  if (CanBeShort(own, call) && (aligned || call.opcode != Opcode::kVectorCompute)) {
    call.most_rows = static_cast<uint16_t>(Min(room, most_rows));
  }
  window.calls[place] = call;
}

// 0 if the call is left to the machine, which also reports lengths that disagree.
HEARTH_FN uint32_t RowsOf(const ShortCall& call, const ShortCalls& window) {
  const uint32_t first = window.lengths[call.length_places[0]];
  const uint32_t second = window.lengths[call.length_places[1]];
  const uint32_t rows = call.repeats[0] ? second : first;
  const bool agree =
      (first == (call.repeats[0] ? 1 : rows)) & (second == (call.repeats[1] ? 1 : rows));
  return agree & (rows <= call.most_rows) ? rows : 0;
}

// Returns the length of its results.
HEARTH_INLINED_FN uint32_t RunShortCall(Team block, const ShortCall& call, uint32_t rows) {
  if (call.opcode == Opcode::kVectorCompute) {
    ComputeShort(block, call, rows);
  } else if (call.opcode == Opcode::kVectorReduce) {
    ReduceShort(block, call, rows);
    return 1;
  } else if (call.opcode == Opcode::kVectorScan) {
    ScanShort(block, call, rows);
  } else if (call.opcode == Opcode::kVectorSort) {
    SortShort(block, call, rows);
  } else {
    return CompactShort(block, call, rows);
  }
  return rows;
}

}  // namespace

HEARTH_FN bool RunShortCalls(Team team, Frame frame) {
  const Team block = team.Block();
  const bool tiny = team.tuning().tiny;
  Instruction* first = &frame.instruction();
  ShortCalls& window = *(reinterpret_cast<ShortCalls*>(block.arena<char>() + kArenaBytes) - 1);
  // The other blocks need only to come to the same answer.
  const uint32_t count =
      team.block() != 0 ? 1 : Min(frame.job().count - frame.job().next, tiny ? 5 : kMostShortCalls);
  for (uint32_t place = block.thread(); place < count; place += Team::kBlockThreads) {
    Examine(first, place, tiny ? team.tuning().step_items : kShortRows, window);
  }
  block.SyncBlock();
  const bool fits = RowsOf(window.calls[0], window) != 0;
  if (!fits || team.block() != 0) {
    block.SyncBlock();  // Frees the arena.
    return fits;
  }

  uint32_t done = 0;
  while (done < count) {
    const ShortCall& call = window.calls[done];
    const uint32_t rows = RowsOf(call, window);
    if (rows == 0) break;
    const uint32_t length = RunShortCall(block, call, rows);
    if (block.thread() == 0) {
      window.lengths[3 * done] = static_cast<uint16_t>(length);
      window.rows[done] = static_cast<uint16_t>(rows);
      window.late[done] = ClockNanos() > team.now() + kStepNanos;
    }
    block.SyncBlock();
    if (window.late[done++]) break;
  }
  for (uint32_t place = block.thread(); place < done; place += Team::kBlockThreads) {
    const ShortCall& call = window.calls[place];
    Instruction& own = InDeviceMemory(first + place);
    if (place != 0) own.rows = window.rows[place];
    own.outputs[0].length = window.lengths[3 * place];
    if (call.opcode == Opcode::kVectorSort && call.is_paired) {
      own.outputs[1].length = window.lengths[3 * place];
    }
  }
  if (block.thread() == 0) frame.progress().fused = done - 1;
  return true;
}

}  // namespace hearth::kernels::vector
