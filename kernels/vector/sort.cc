// Sort, and split, which is a sort by way.
#include "kernels/vector/radix_sort.h"

namespace hearth::kernels::vector {

HEARTH_FN Step SortStep(Team team, Frame frame) {
  const Words keys(frame, 0);
  const bool paired = HasOperand(frame, 1);
  HEARTH_TRY(SizeOutput(team, frame, 0, keys.size()));
  if (paired) HEARTH_TRY(SizeOutput(team, frame, 1, keys.size()));
  Workspace work(frame);
  const SortWork sort(work, keys, paired ? Words(frame, 1) : Words(nullptr, 0, keys.type()),
                      frame.immediate(0) != 0);
  HEARTH_TRY(work.Reserve(team));
  const Output* outputs = frame.instruction().outputs;
  return RadixSort(team, frame, 0, sort, outputs[0].data, outputs[1].data);
}

HEARTH_FN Step SplitStep(Team team, Frame frame) {
  const Index n = frame.rows();
  const Index way_count = frame.immediate(0);
  HEARTH_TRY(SizeOutput(team, frame, 0, n));
  HEARTH_TRY(SizeOutput(team, frame, 1, way_count + 1));
  Workspace work(frame);
  const Sink ways = work.Take(n, Type::kU32);
  const Sink sorted = work.Take(n, Type::kU32);
  const SortWork sort(work, ways.words(), Words(frame, 1), /*is_descending=*/false);
  HEARTH_TRY(work.Reserve(team));

  const uint32_t& phase = frame.progress().phase;
  if (phase == 0) HEARTH_TRY(BoundedCopyPass(team, frame, 0, way_count, ways));
  if (phase < kSortedPhase) {
    HEARTH_TRY(RadixSort(team, frame, 1, sort, sorted.data, frame.instruction().outputs[0].data));
  }
  return FillPass(
      team, frame, OutputOf(frame, 1, way_count + 1, Type::kU64),
      [&](Index first, Rows burst) {
        return PartitionPoints(burst, n, [&](uint32_t k, Index row) {
          return sorted.as<uint32_t>()[row] < first + burst[k];
        });
      },
      kSearchWeight);
}

}  // namespace hearth::kernels::vector
