// Puts a queue's front in order for a delete: sorts what inserts have left in the buffer, and
// refills the root when all is gone. No value that a client can see changes.
#pragma once

#include "kernels/combinators/merge_in_place.h"
#include "kernels/heap/format.h"

namespace hearth::kernels::heap {

enum class Ordering : uint32_t { kNone, kSortBuffer, kMergeBuffer, kRefill, kSortRoot };

// It starts as zeros, in the instruction's state.
template <typename Item>
struct FrontState {
  RefillState<Item> refill;
  Ordering stage;
};

namespace front_internal {

template <typename Item, typename Order>
HEARTH_FN Step SortSmallBuffer(Team team, Frame frame, Order order) {
  const Heap<Item> heap(frame);
  Header& header = heap.header();
  const Span<Item> added = heap.buffer().Slice(header.sorted, header.buffered - header.sorted);
  ForEachTile(team, 1, [&](Index) {
    if (added.size() > 1) SortTile(team.Block(), added, added, order);
    MergeInPlace(team.Block(), heap.buffer().First(header.sorted), added, order);
  });
  team.Once([&] { header.sorted = header.buffered; });
  return Step::kDone;
}

// Sorts the buffer or the root. A buffer that the delete could take whole is left for it, so that
// those entries go from the insert to the delete without entering the root.
template <typename Item, typename Order>
HEARTH_OUTLINED_FN Step SortPart(Team team, Frame frame, Ordering& stage, Index count,
                                 Order order) {
  const Heap<Item> heap(frame);
  Header& header = heap.header();
  const bool of_buffer = stage == Ordering::kSortBuffer;
  const uint64_t started = team.now();
  Step step = Step::kMore;
  do {
    step =
        SortPass(team, frame,
                 of_buffer ? heap.buffer().First(header.buffered) : heap.root().First(header.root),
                 heap.spare(), order, [&] {
                   header.sorted = header.buffered;
                   const bool stays = header.buffered <= count + Sizes(team).small_buffer() / 2;
                   stage = stays ? Ordering::kNone : Ordering::kMergeBuffer;
                 });
  } while (step == Step::kMore && !StepIsOver(team, started));
  return step;
}

template <typename Item, typename Order>
HEARTH_OUTLINED_FN Step MergeBuffer(Team team, Frame frame, Ordering& stage, Order order) {
  const Heap<Item> heap(frame);
  Header& header = heap.header();
  return MergePass(team, frame, heap.root().First(header.root),
                   heap.buffer().First(header.buffered), heap.spare().First(header.front()), order,
                   [&] {
                     header.root += header.buffered;
                     header.buffered = header.sorted = 0;
                     header.side ^= 1;
                     stage = Ordering::kNone;
                   });
}

template <typename Item, typename Order>
HEARTH_OUTLINED_FN Step RefillRoot(Team team, Frame frame, FrontState<Item>& state, Index count,
                                   Order less) {
  const Heap<Item> heap(frame);
  Header& header = heap.header();
  HEARTH_TRY(FitMove(team, frame, header.leaves));
  const Sizes sizes(team);
  const Index room = sizes.Room(header.peak);
  const Index share = DivideUp(header.leaves, 2 * kLeavesPerRoom);
  const Index wanted = Min(room / 2, Max(Max(share, sizes.least_refill()), 4 * count));
  const Span<Index> gaps(reinterpret_cast<Index*>(heap.buffer().data()), room);
  Refill(team, state.refill,
         {heap.leaves().First(header.leaves), heap.root().First(room), heap.spare(), gaps}, wanted,
         less, [&](Index taken) {
           header.leaves -= taken;
           header.root = taken;
           state.stage = Ordering::kSortRoot;
         });
  return Step::kDone;
}

}  // namespace front_internal

// Done when the buffer is sorted, and the front is empty only if the queue is. The delete wants
// `count` more entries. Any work of more than one step commits the instruction.
template <typename Format>
HEARTH_FN Step OrderFront(Team team, Frame frame, FrontState<typename Format::Item>& state,
                          Index count) {
  using Item = typename Format::Item;
  const auto& header = frame.header<Header>();
  const auto less = Format(frame).order();
  const Descending<typename Format::Order> order{less};
  if (state.stage == Ordering::kNone) {
    const bool sorted = header.sorted == header.buffered;
    if (sorted && (header.front() != 0 || header.leaves == 0)) return Step::kDone;
    if (!sorted && header.buffered <= Sizes(team).small_buffer()) {
      return front_internal::SortSmallBuffer<Item>(team, frame, order);
    }
    team.Once([&] {
      state.stage = sorted ? Ordering::kRefill : Ordering::kSortBuffer;
      frame.progress().committed = true;
    });
  }
  Step step = Step::kDone;
  if (state.stage == Ordering::kRefill) {
    step = front_internal::RefillRoot(team, frame, state, count, less);
  } else if (state.stage == Ordering::kMergeBuffer) {
    step = front_internal::MergeBuffer<Item>(team, frame, state.stage, order);
  } else {
    step = front_internal::SortPart<Item>(team, frame, state.stage, count, order);
  }
  return step == Step::kDone ? Step::kMore : step;
}

}  // namespace hearth::kernels::heap
