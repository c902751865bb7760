// Sort, and split, which is a sort by way.
#include "kernels/vector/radix_sort.h"
#include "kernels/vector/short.h"

namespace hearth::kernels::vector {

HEARTH_FN Step SortStep(Team team, Frame frame) {
  if (RunShort(team, frame)) return Step::kDone;
  const Words keys(frame, 0);
  const bool paired = HasOperand(frame, 1);
  HEARTH_TRY(SizeOutput(team, frame, 0, keys.size()));
  if (paired) HEARTH_TRY(SizeOutput(team, frame, 1, keys.size()));
  const Output* outputs = frame.instruction().outputs;
  return RadixSort(team, frame,
                   {.keys = keys,
                    .values = paired ? Words(frame, 1) : Words(nullptr, 0, keys.type()),
                    .descending = frame.immediate(0) != 0,
                    .sorted_keys = outputs[0].data,
                    .sorted_values = outputs[1].data,
                    .workspace_used = 0,
                    .first_phase = 0});
}

HEARTH_FN Step SplitStep(Team team, Frame frame) {
  const Index n = frame.rows();
  const Index way_count = frame.immediate(0);
  HEARTH_TRY(SizeOutput(team, frame, 0, n));
  HEARTH_TRY(SizeOutput(team, frame, 1, way_count + 1));
  Workspace work(frame);
  const Sink ways = work.Take(n, Type::kU32);
  const Sink sorted = work.Take(n, Type::kU32);
  HEARTH_TRY(work.Reserve(team));

  const uint32_t& phase = frame.progress().phase;
  if (phase == 0) HEARTH_TRY(BoundedCopyPass(team, frame, 0, way_count, ways));
  if (phase < kSortedPhase) {
    HEARTH_TRY(RadixSort(team, frame,
                         {.keys = ways.words(),
                          .values = Words(frame, 1),
                          .descending = false,
                          .sorted_keys = sorted.data,
                          .sorted_values = frame.instruction().outputs[0].data,
                          .workspace_used = work.used(),
                          .first_phase = 1}));
    team.Once([&] { frame.progress().phase = kSortedPhase; });
  }
  return FillPass<kLastPass>(
      team, frame, OutputOf(frame, 1, way_count + 1, Type::kU64),
      [&](Index first, Rows burst) {
        return PartitionPoints(burst, n, [&](uint32_t k, Index row) {
          return sorted.as<uint32_t>()[row] < first + burst[k];
        });
      },
      kSearchWeight);
}

}  // namespace hearth::kernels::vector
