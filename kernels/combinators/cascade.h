// Map over items that come in groups, and need the results of items in earlier groups.
//
// On the GPU no barrier comes between the groups: an item polls for what it needs. Every warp takes
// its items in order, so the first unfinished item is always held by a running thread, and needs
// nothing more. The CPU has a barrier after each group, for the reason given in drain.h.
#pragma once

#include "kernels/combinators/map.h"

namespace hearth::kernels {

// Finishes the items in [begin, end). No barrier follows. The visitor has:
//   Load(i)        returns what a thread keeps of the item
//   Ready(item)    says whether all that the item needs is there
//   Finish(item)
//   GroupEnd(i)    where the group of item i ends
template <typename Visitor>
HEARTH_FN void Cascade(Team team, uint32_t begin, uint32_t end, const Visitor& visitor) {
#ifdef __CUDACC__
  const uint32_t lane = team.thread() % 32;
  for (uint32_t first = begin + (team.thread() / 32 * team.blocks() + team.block()) * 32;
       first < end; first += team.blocks() * Team::kBlockThreads) {
    bool open = first + lane < end;
    auto item = visitor.Load(Min(first + lane, end - 1));
    SpinUntil([&] {
      const bool ready = open && visitor.Ready(item);
      __syncwarp();
      if (ready) visitor.Finish(item);
      open = open && !ready;
      return !__any_sync(kWholeWarp, open);
    });
  }
#else
  const auto visit = [&](uint32_t i) {
    auto item = visitor.Load(i);
    if (!visitor.Ready(item)) Fault();
    visitor.Finish(item);
  };
  const auto group_end = [&](uint32_t i) { return i == end ? end : Min(end, visitor.GroupEnd(i)); };
  const uint32_t narrow = team.tuning().block_items / 8;
  while (begin != end) {
    const uint32_t wide_end = group_end(begin);
    // The groups after it that are not worth a barrier are for one thread.
    uint32_t narrow_end = wide_end;
    while (narrow_end != end && group_end(narrow_end) - narrow_end <= narrow) {
      narrow_end = group_end(narrow_end);
    }
    ForEach(team, wide_end - begin, [&](Index i) { visit(begin + i); });
    team.Once([&] {
      for (uint32_t i = wide_end; i < narrow_end; ++i) visit(i);
    });
    begin = narrow_end;
  }
#endif
}

}  // namespace hearth::kernels
