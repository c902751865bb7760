// Discard filters each part of the queue where it lies, a chunk at a time through the spare root.
// If the root's greatest entry goes, so does every leaf, and so the bound stays true.
#include "kernels/heap/capacity.h"

namespace hearth::kernels::heap {
namespace {

enum class Part : uint32_t { kLeaves, kRoot, kBuffer };

struct Filtering {
  Part part;
  Index read;
  Index kept;
  Index discarded;
};

template <typename Format>
HEARTH_FN Step Discard(Team team, Frame frame) {
  using Item = typename Format::Item;
  HEARTH_TRY(CheckKey(team, frame));
  const Heap<Item> heap(frame);
  Header& header = heap.header();
  const Sizes sizes(team);
  const bool has_spare = header.peak > sizes.small_buffer();
  if (!has_spare) HEARTH_TRY(Reserve<Item>(team, frame, kFirstScratch, header.peak));
  const Span<Item> staged = has_spare ? heap.spare() : frame.region<Item>(kFirstScratch);

  auto& filtering = frame.state<Filtering>();
  const Part part = filtering.part;
  Index& held =
      part == Part::kLeaves ? header.leaves : (part == Part::kRoot ? header.root : header.buffered);
  const Span<Item> items =
      part == Part::kLeaves ? heap.leaves() : (part == Part::kRoot ? heap.root() : heap.buffer());
  HEARTH_TRY(Fit(team, held));
  const Index first = filtering.read;
  const Index count = Min(Min(held - first, staged.size()), team.tuning().step_items);
  const Format format(frame);
  const auto limit = format.Key(frame.instruction().operands[0].data);
  const Index kept = Scan(
      team, count, Index{0},
      [&](Index i) -> Index { return items[first + i].key <= limit ? 1 : 0; }, Plus{},
      [&](Index i, Index before, Index keeps) {
        if (keeps != 0) {
          staged[before] = items[first + i];
        } else {
          format.Release(items[first + i], i - before);
        }
      });
  ForEach(team, kept, [&](Index i) { items[filtering.kept + i] = staged[i]; });

  const bool ends_part = first + count == held;
  const bool last = ends_part && part == Part::kBuffer;
  team.Once([&] {
    frame.progress().committed = true;
    format.EndReleasing(count - kept);
    filtering.read += count;
    filtering.kept += kept;
    filtering.discarded += count - kept;
    if (!ends_part) return;
    if (part == Part::kBuffer && filtering.kept != held) header.sorted = 0;
    held = filtering.kept;
    filtering.read = filtering.kept = 0;
    filtering.part = part == Part::kLeaves ? Part::kRoot : Part::kBuffer;
    if (!last) return;
    frame.SetValue<uint64_t>(0, filtering.discarded);
    TrimQueue(team, frame);
  });
  return last ? Step::kDone : Step::kMore;
}

}  // namespace

HEARTH_FN Step DiscardStep(Team team, Frame frame) {
  return WithFormat(frame,
                    [&](auto tag) { return Discard<typename decltype(tag)::Type>(team, frame); });
}

}  // namespace hearth::kernels::heap
