// The instructions that read a whole queue, and need no order: Size and List.
#include "kernels/heap/format.h"

namespace hearth::kernels::heap {
namespace {

template <typename Format>
HEARTH_FN Step List(Team team, Frame frame) {
  const Heap<typename Format::Item> heap(frame);
  const Header& header = heap.header();
  HEARTH_TRY(ReserveEntries(team, frame, header.size()));
  const Format format(frame);
  return MapPass(
      team, frame, {header.size(), DivideUp(PayloadElements(frame), 4 * sizeof(Quad))},
      [&](Index i) {
        const Index in_front = i - header.leaves;
        format.Write(frame.instruction().outputs, i,
                     i < header.leaves        ? heap.leaves()[i]
                     : in_front < header.root ? heap.root()[in_front]
                                              : heap.buffer()[in_front - header.root]);
      },
      [&] { SetEntries(frame, header.size()); });
}

}  // namespace

HEARTH_FN Step SizeStep(Team team, Frame frame) {
  team.Once([&] {
    const auto& header = frame.header<Header>();
    frame.SetValue<uint64_t>(0, header.size());
    frame.SetValue<uint64_t>(1, header.claimed);
  });
  return Step::kDone;
}

HEARTH_FN Step ListStep(Team team, Frame frame) {
  return WithFormat(frame,
                    [&](auto tag) { return List<typename decltype(tag)::Type>(team, frame); });
}

}  // namespace hearth::kernels::heap
