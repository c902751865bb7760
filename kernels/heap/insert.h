// Adding rows to a queue, for Insert and for a Peek that puts entries back. It sorts nothing: an
// entry goes to the end of the buffer if it is under the root's bound, and else of the leaves.
#pragma once

#include "kernels/heap/format.h"

namespace hearth::kernels::heap {

// How far InsertRows has come. It starts as zeros, in the instruction's state.
struct Insertion {
  Index rows_done;
  // Items count the entries that this step has sent to the buffer, and to the leaves.
  uint32_t near;
  uint32_t far;
};

// Takes a step towards moving the front to the leaves. The refill that follows is paid for by the
// inserts that crowded the front.
template <typename Item>
HEARTH_OUTLINED_FN Step Dissolve(Team team, Frame frame) {
  const Heap<Item> heap(frame);
  Header& header = heap.header();
  HEARTH_TRY(FitMove(team, frame, header.front()));
  const bool of_buffer = header.buffered != 0;
  Index& held = of_buffer ? header.buffered : header.root;
  const Index count = Min(held, StreamChunk(team));
  const Span<Item> from = (of_buffer ? heap.buffer() : heap.root()).Slice(held - count, count);
  const Span<Item> to = heap.leaves().Slice(header.leaves, count);
  Move(
      team, 0, count, [&](Index i) -> Item { return from[i]; },
      [&](Index i, Item item) { to[i] = item; });
  team.Once([&] {
    frame.progress().committed = true;
    frame.progress().cursor = header.front() - count;
    held -= count;
    header.sorted = 0;
    header.leaves += count;
  });
  return Step::kMore;
}

// Takes a step towards adding the rows, for which the regions have room at this `peak`. It commits,
// and calls `then` in the last step's Once.
template <typename Format, typename RowAt, typename Then>
HEARTH_FN Step InsertRows(Team team, Frame frame, Index rows, RowAt row_at, Index peak,
                          Insertion& insertion, Then then) {
  using Item = typename Format::Item;
  const Heap<Item> heap(frame);
  Header& header = heap.header();
  const Index first = insertion.rows_done;
  const Index left = rows - first;
  const bool crowded = header.front() + left > Sizes(team).Room(peak);
  const bool dissolving = frame.progress().cursor != 0;
  if (dissolving || (crowded && header.front() != 0)) return Dissolve<Item>(team, frame);

  const Index weight = DivideUp(PayloadElements(frame), sizeof(Quad));
  HEARTH_TRY(FitMove(team, frame, left * weight));
  const Index count = Min(left, DivideUp(StreamChunk(team), weight));
  const bool bounded = header.leaves != 0 && header.root != 0;
  const bool all_near = header.leaves == 0 && !crowded;
  const Format format(frame);
  const Span<Item> buffer = heap.buffer();
  const Span<Item> leaves = heap.leaves();
  const Index buffered = header.buffered;
  const Index in_leaves = header.leaves;
  using Items = Burst<4>;
  ForEachBurst<Items>(team, 0, static_cast<uint32_t>(count), [&](Items burst) {
    Item items[Items::kItems];
    burst.Each([&](uint32_t k) {
      items[k] = Item{};
      if (burst.Has(k)) items[k] = format.Admit(row_at(first + burst[k]), burst[k]);
    });
    if (!bounded) {
      const Span<Item> to =
          all_near ? buffer.Slice(buffered, count) : leaves.Slice(in_leaves, count);
      return burst.Each([&](uint32_t k) {
        if (burst.Has(k)) to[burst[k]] = items[k];
      });
    }
    const Item bound = heap.root()[0];
    uint64_t nears = 0;
    uint32_t held = 0;
    burst.Each([&](uint32_t k) {
      if (!burst.Has(k)) return;
      nears |= uint64_t{format.order()(items[k], bound)} << k;
      ++held;
    });
    Index near = buffered + ClaimTogether(insertion.near, BitCount(nears));
    Index far = in_leaves + ClaimTogether(insertion.far, held - BitCount(nears));
    burst.Each([&](uint32_t k) {
      if (burst.Has(k)) ((nears >> k & 1) != 0 ? buffer[near++] : leaves[far++]) = items[k];
    });
  });
  team.Once([&] {
    const Index near = bounded ? AtomicLoad(insertion.near) : (all_near ? count : 0);
    header.buffered = buffered + near;
    header.leaves = in_leaves + count - near;
    header.peak = peak;
    format.EndAdmitting(count);
    insertion = {.rows_done = first + count, .near = 0, .far = 0};
    frame.progress().committed = true;
    if (count == left) then();
  });
  return count == left ? Step::kDone : Step::kMore;
}

}  // namespace hearth::kernels::heap
