// The passes and the scratch that the instructions on tables share.
#pragma once

#include "kernels/combinators/search.h"
#include "kernels/machine/pass.h"
#include "kernels/table/layout.h"
#include "kernels/table/tuning.h"

namespace hearth::kernels::table {

// Scratch of a size that stays the same throughout an instruction.
class Work {
 public:
  HEARTH_FN Work(Team team, Index bytes)
      : bytes_(bytes), region_(bytes <= KeptWorkBytes(team) ? kKeptWorkRegion : kFirstScratch) {}

  HEARTH_FN Step Reserve(Team team, Frame frame) const {
    return ReserveRaw<uint8_t>(team, frame, region_, bytes_);
  }

  // It is cut into arrays of `length` elements, and this is one of them.
  template <typename T>
  HEARTH_FN Span<T> Array(Frame frame, Index which, Index length) const {
    return frame.region<T>(region_).Slice(which * length, length);
  }

 private:
  Index bytes_;
  int region_;
};

// BurstPass with f(burst, sum), which adds to its thread's sum, and then(total). The total of the
// steps so far is in Progress::carry.
template <typename B, typename F, typename Then>
HEARTH_FN Step SummingPass(Team team, Frame frame, Index count, F f, Then then) {
  Index& total = frame.progress().carry;
  return ChunkedPass(
      team, frame, count, 1,
      [&](Index begin, Index end) {
        Index sum = 0;
        ForEachBurst<B>(team, begin, end, [&](B burst) { f(burst, sum); });
        sum = BlockScan(team, sum, Index{0}, Plus{}).total;
        if (team.thread() == 0 && sum != 0) AtomicAdd(total, sum);
      },
      [&] {
        const Index sum = total;
        total = 0;
        then(sum);
      });
}

// `total` items are cut into parts at `starts`, of which the first is 0. Calls f(part, j) for the
// j-th item of each part, so a long part is shared by all threads.
template <typename F, typename Then>
HEARTH_FN Step PartsPass(Team team, Frame frame, Span<const Index> starts, Index total, F f,
                         Then then) {
  return MapPass(
      team, frame, total,
      [&](Index i) {
        const Index part =
            PartitionPoint(starts.size(), [&](Index other) { return starts[other] <= i; }) - 1;
        f(part, i - starts[part]);
      },
      then);
}

// These two are passes that end by moving to the next phase.

// Sorts by key, stably.
HEARTH_OUTLINED_FN Step SortEntries(Team team, Frame frame, Span<Slot> entries, Span<Slot> spare);
// Makes each of the sizes the sum of those before it.
HEARTH_OUTLINED_FN Step SizesToStarts(Team team, Frame frame, Span<Index> sizes, Index& total);

HEARTH_FN inline Step CheckRows(Team team, Frame frame) {
  return frame.rows() <= kMostRows ? Step::kDone : Fail(team, frame, Error::kTooLarge);
}

}  // namespace hearth::kernels::table
