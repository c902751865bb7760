// DeleteMin and Peek. The least entries come from merging the ends of the root and the buffer, and
// a count that is more than they hold takes several refills.
#include "kernels/combinators/map_search.h"
#include "kernels/heap/capacity.h"
#include "kernels/heap/front.h"
#include "kernels/heap/gang.h"
#include "kernels/heap/insert.h"

namespace hearth::kernels::heap {
namespace {

template <typename Item>
struct Extraction {
  FrontState<Item> front;
  Index count;
  Index written;
  bool counted;
  // A peek that takes more than one step deletes its entries, and then inserts them again.
  bool puts_back;
  Insertion insertion;
};

// Sorted entries, which lie in descending order, indexed from the least.
template <typename Item>
struct Run {
  HEARTH_FN Item operator[](Index i) const { return slots[slots.size() - 1 - i]; }
  HEARTH_FN Index size() const { return slots.size(); }

  Span<Item> slots;
};

// Finds how many entries a delete with a limit takes.
template <typename Format>
HEARTH_OUTLINED_FN Step CountUpTo(Team team, Frame frame, Index most) {
  using Item = typename Format::Item;
  auto& extraction = frame.state<Extraction<Item>>();
  HEARTH_TRY(CheckKey(team, frame));
  HEARTH_TRY(OrderFront<Format>(team, frame, extraction.front, 0));
  const Heap<Item> heap(frame);
  const Header& header = heap.header();
  const auto limit = Format(frame).Key(frame.instruction().operands[0].data);
  const auto within = [&](Span<Item> sorted) {
    return sorted.size() -
           SearchTogether(sorted.size(), [&](Index i) { return sorted[i].key > limit; });
  };
  const Index in_front =
      within(heap.root().First(header.root)) + within(heap.buffer().First(header.buffered));
  // The leaves are read only if the delete will use up the front, and so refill it anyway.
  const Index unread = in_front < Min(most, header.front()) || in_front >= most ? 0 : header.leaves;
  const Span<Item> leaves = heap.leaves();
  constexpr Index kLeavesPerItem = 8;
  return ChunkedPass(
      team, frame, DivideUp(unread, kLeavesPerItem), 1,
      [&](Index begin, Index end) {
        const Index first = begin * kLeavesPerItem;
        Index own = 0;
        Move(
            team, first, Min(unread, end * kLeavesPerItem), [&](Index i) { return leaves[i].key; },
            [&](Index, auto key) { own += key <= limit ? 1 : 0; });
        const Index in_block = BlockScan(team, own, Index{0}, Plus{}).total;
        if (team.thread() == 0 && in_block != 0) AtomicAdd(extraction.count, in_block);
      },
      [&] {
        extraction.count = Min(most, in_front + AtomicLoad(extraction.count));
        extraction.counted = true;
      });
}

// In a Once, when the last entry has been written.
HEARTH_FN void Finish(Team team, Frame frame, Index count, bool peek) {
  if (Gang(frame).is_alone()) SetEntries(frame, count);
  if (peek) return;
  auto& header = frame.header<Header>();
  if (frame.output<uint8_t>(2).size() != 0) {
    frame.SetValue<uint8_t>(2, count + header.size() + header.claimed == 0 ? 1 : 0);
  }
  if (frame.immediate(1) != 0) header.claimed += count;
  TrimQueue(team, frame);
}

// Writes to the outputs as much of the rest of `total` as one step can take from the front.
template <typename Format>
HEARTH_FN Step Take(Team team, Frame frame, Index total, bool peek) {
  using Item = typename Format::Item;
  auto& extraction = frame.state<Extraction<Item>>();
  const Heap<Item> heap(frame);
  Header& header = heap.header();
  const Index first = extraction.written;
  const Index weight = DivideUp(PayloadElements(frame), sizeof(Quad));
  const Index ready = Min(total - first, header.front());
  HEARTH_TRY(FitMove(team, frame, (total - first) * weight));
  const Index count = Min(ready, DivideUp(StreamChunk(team), 2 * weight));

  // Among equals the buffer's go first, so the root's greatest stays as long as any other does.
  const Format format(frame);
  const auto less = format.order();
  const Run<Item> root{heap.root().First(header.root)};
  const Run<Item> buffer{heap.buffer().First(header.buffered)};
  const Index fewest = count - Min(count, buffer.size());
  const Index from_root = fewest + SearchTogether(Min(count, root.size()) - fewest, [&](Index i) {
                            return less(root[fewest + i], buffer[count - 1 - fewest - i]);
                          });
  const Index from_buffer = count - from_root;
  const bool last = first + count == total;
  const bool removes = !peek || count != total;
  const Gang gang(frame);
  const auto write = [&](Index i, Index place, Item own) {
    const Gang::Seat seat = gang[first + place];
    format.Write(seat.instruction.outputs, seat.row, own);
    if (removes) format.Release(own, i);
  };
  if (from_buffer == 0) {
    Move(
        team, 0, count, [&](Index i) { return root[i]; },
        [&](Index i, Item own) { write(i, i, own); });
  } else {
    ForEach(team, count, [&](Index i) {
      const bool in_root = i < from_root;
      const Item own = in_root ? root[i] : buffer[i - from_root];
      const Index others = PartitionPoint(in_root ? from_buffer : from_root, [&](Index j) {
        return in_root ? !less(own, buffer[j]) : less(root[j], own);
      });
      write(i, (in_root ? i : i - from_root) + others, own);
    });
  }
  team.Once([&] {
    if (removes) {
      header.root = root.size() - from_root;
      header.buffered = header.sorted = buffer.size() - from_buffer;
      format.EndReleasing(count);
    }
    extraction.count = total;
    extraction.counted = true;
    extraction.written = first + count;
    extraction.puts_back = peek && removes && last;
    frame.progress().committed = true;
    if (last) Finish(team, frame, total, peek);
  });
  return last ? Step::kDone : Step::kMore;
}

template <typename Format>
HEARTH_OUTLINED_FN Step PutBack(Team team, Frame frame) {
  auto& extraction = frame.state<Extraction<typename Format::Item>>();
  const Output* outputs = frame.instruction().outputs;
  return InsertRows<Format>(
      team, frame, extraction.count,
      [&](Index i) { return Row{outputs[0].data, outputs[1].data, i, i}; },
      frame.header<Header>().peak, extraction.insertion, [] {});
}

template <typename Format>
HEARTH_OUTLINED_FN Step Extract(Team team, Frame frame, bool peek) {
  auto& extraction = frame.state<Extraction<typename Format::Item>>();
  if (extraction.puts_back) return PutBack<Format>(team, frame);
  const Gang gang(frame);
  const Index most =
      gang.is_alone() ? Min(frame.immediate(0), frame.header<Header>().size()) : gang.rows();
  if (!extraction.counted && frame.instruction().operands[0].shape != Shape::kAbsent) {
    HEARTH_TRY(CountUpTo<Format>(team, frame, most));
  }
  // A refill moves entries and removes none, so the size holds until the first are taken.
  const Index total = extraction.counted ? extraction.count : most;
  if (gang.is_alone()) HEARTH_TRY(ReserveEntries(team, frame, total));
  if (total == 0) {
    team.Once([&] { Finish(team, frame, 0, peek); });
    return Step::kDone;
  }
  HEARTH_TRY(OrderFront<Format>(team, frame, extraction.front, total - extraction.written));
  HEARTH_TRY(Take<Format>(team, frame, total, peek));
  return extraction.puts_back ? Step::kMore : Step::kDone;
}

HEARTH_OUTLINED_FN void GatherDeletes(Team team, Frame frame) {
  const Index size = frame.header<Header>().size();
  const Index elements = PayloadElements(frame);
  FormGang(
      team, frame,
      [&](const Instruction& own) -> Index {
        const Index count = Min(own.immediates[0], size);
        const bool plain = own.operands[0].shape == Shape::kAbsent && own.immediates[1] == 0 &&
                           own.outputs[2].capacity == 0;
        const bool has_room =
            count <= own.outputs[0].capacity && count * elements <= own.outputs[1].capacity;
        if (plain && has_room) return count;
        return Gang::kUnfit;
      },
      [&](Instruction& own, Index before, Index count) {
        own.first_row = Min(before, size);
        own.rows = Min(before + count, size) - own.first_row;
        own.outputs[0].length = own.rows;
        own.outputs[1].length = own.rows * elements;
      });
}

HEARTH_FN Step ExtractLeast(Team team, Frame frame, bool peek) {
  return WithFormat(
      frame, [&](auto tag) { return Extract<typename decltype(tag)::Type>(team, frame, peek); });
}

}  // namespace

HEARTH_FN Step DeleteMinStep(Team team, Frame frame) {
  if (frame.job().next + 1 != frame.job().count) GatherDeletes(team, frame);
  return ExtractLeast(team, frame, /*peek=*/false);
}

HEARTH_FN Step PeekStep(Team team, Frame frame) { return ExtractLeast(team, frame, /*peek=*/true); }

}  // namespace hearth::kernels::heap
