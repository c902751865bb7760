// Insert. A block takes a small batch through the buffer, which becomes a leaf when it is full. The
// grid makes a large batch into leaves directly, and then orders their ancestors from the bottom
// up. Neither needs scratch, or does work in proportion to the queue, but for undoing a reversal.
#include "kernels/heap/insert.h"

#include "kernels/heap/reorder.h"

namespace hearth::kernels::heap {
namespace {

enum Phase : uint32_t { kCheck, kChecked };

template <typename Word>
struct Batch {
  Column<Word> keys;
  Column<Word> payloads;
  KeyCodec<Word> codec;
  Index rows;
};

// One block fills `slots` with the rows from `first` on, in order. A barrier of the block follows.
template <typename Word, typename Order>
HEARTH_FN void LoadSorted(Team block, const Batch<Word>& batch, Index first,
                          Span<Entry<Word>> slots, Order order) {
  ForEach(block, slots.size(), [&](Index i) {
    slots[i] = {.payload = batch.payloads[first + i],
                .key = batch.codec.Encode(batch.keys[first + i])};
  });
  block.SyncBlock();
  if (slots.size() > 1) SortTile(block, slots, slots, order);
}

// In a Once: counts nodes that have been written after the last.
HEARTH_FN void AddNodes(Header& header, Index count) {
  header.nodes += count;
  header.drained = 0;
}

// Adds as many rows as fit in the buffer, and moves it to the heap if that fills it.
template <typename Word>
HEARTH_FN void FillBuffer(Team block, const Heap<Word>& heap, const Batch<Word>& batch,
                          Insertion& insertion) {
  Header& header = heap.header();
  const Index k = heap.k();
  const Index held = header.buffered;
  const Index added = Min(batch.rows - insertion.rows_done, k - held);
  const Span<Entry<Word>> buffer = heap.buffer();
  LoadSorted(block, batch, insertion.rows_done, buffer.Slice(held, added), Descending{});
  MergeInPlace(block, buffer.First(held), buffer.Slice(held, added), Descending{});

  const bool full = held + added == k;
  if (full) {
    const Span<Entry<Word>> leaf = heap.node(header.nodes + 1);
    ForEach(block, k, [&](Index i) { leaf[i] = buffer[k - 1 - i]; });
  }
  block.Once([&] {
    insertion.rows_done += added;
    header.buffered = full ? 0 : held + added;
    if (full) AddNodes(header, 1);
  });
  if (full) SiftUp(block, heap);
}

// Calls f(block, i) with a block for each of `count` nodes from `first` on. Each call costs about
// as much as `merges` merges of two nodes.
template <typename F, typename Then>
HEARTH_FN Step NodePass(Team team, Frame frame, Index k, Index first, Index count, Index merges,
                        F f, Then then) {
  return ChunkedPass(
      team, frame, Items(count, 2 * k * merges), 1,
      [&](Index begin, Index end) {
        ForEachTile(team, end - begin, [&](Index i) { f(team.Block(), first + begin + i); });
      },
      then);
}

// Makes a new node of each k rows.
template <typename Word>
HEARTH_FN Step AppendPass(Team team, Frame frame, const Heap<Word>& heap, const Batch<Word>& batch,
                          Insertion& insertion) {
  constexpr Index kMergesInASort = 4;
  const Index k = heap.k();
  const Index first = heap.header().nodes + 1;
  const Index count = batch.rows / k;
  return NodePass(
      team, frame, k, first, count, kMergesInASort,
      [&](Team block, Index i) { LoadSorted(block, batch, (i - first) * k, heap.node(i), Less{}); },
      [&] {
        AddNodes(heap.header(), count);
        insertion = {.rows_done = count * k, .first_new = first, .height = 1};
      });
}

// Sifts down the new nodes' ancestors of one height, whose subtrees are disjoint. In a heap of n
// nodes, those of height h are (n >> (h + 1), n >> h].
template <typename Word>
HEARTH_FN Step HeapifyPass(Team team, Frame frame, const Heap<Word>& heap, Insertion& insertion) {
  const Index height = insertion.height;
  const Index last = heap.header().nodes >> height;
  const Index first = Max(insertion.first_new >> height, last / 2 + 1);
  return NodePass(
      team, frame, heap.k(), first, last + 1 - first, 2 * height,
      [&](Team block, Index i) { SiftDown(block, heap, i); },
      [&] { insertion.height = last == 1 ? 0 : height + 1; });
}

template <typename Word>
HEARTH_FN Step InsertBatch(Team team, Frame frame, const Operand& keys, const Operand& payloads,
                           Index rows, Insertion& insertion) {
  const Heap<Word> heap(team, frame);
  const Batch<Word> batch{Column<Word>(keys), Column<Word>(payloads),
                          KeyCodec<Word>(KeyTypeOf(frame)), rows};
  const Index rows_left = rows - insertion.rows_done;
  if (heap.header().reversed && heap.header().buffered + rows_left >= heap.k()) {
    HEARTH_TRY(ReversePass(team, frame, heap, [] {}));
  } else if (heap.IsLargeBatch(rows_left)) {
    HEARTH_TRY(AppendPass(team, frame, heap, batch, insertion));
  } else if (insertion.height != 0) {
    HEARTH_TRY(HeapifyPass(team, frame, heap, insertion));
  } else if (rows_left != 0) {
    if (team.is_grid()) return Step::kNeedsBlock;
    FillBuffer(team, heap, batch, insertion);
  }
  return insertion.rows_done == rows && insertion.height == 0 ? Step::kDone : Step::kMore;
}

template <typename Word>
HEARTH_FN Step CheckAndCommit(Team team, Frame frame) {
  Progress& progress = frame.progress();
  if (IsFloat(KeyTypeOf(frame)) && progress.phase == kCheck) {
    const Column<Word> keys = frame.operand<Word>(0);
    HEARTH_TRY(MapPass(
        team, frame, frame.rows(),
        [&](Index row) {
          if (KeyCodec<Word>::IsNan(keys[row])) frame.Reject(Error::kNotANumber, 0, row);
        },
        [&] { progress.phase = kChecked; }));
  }
  const Heap<Word> heap(team, frame);
  const Index size = heap.size() + frame.rows();
  HEARTH_TRY(Reserve<Entry<Word>>(team, frame, kNodesRegion, heap.NodeRoom(size)));
  HEARTH_TRY(Reserve<Entry<Word>>(team, frame, kBufferRegion, heap.BufferRoom(size)));
  team.Once([&] {
    progress.committed = true;
    frame.SetValue<uint64_t>(0, size);
  });
  return Step::kDone;
}

}  // namespace

HEARTH_FN Step InsertRows(Team team, Frame frame, const Operand& keys, const Operand& payloads,
                          Index rows, Insertion& insertion) {
  return IsCompact(KeyTypeOf(frame))
             ? InsertBatch<uint32_t>(team, frame, keys, payloads, rows, insertion)
             : InsertBatch<uint64_t>(team, frame, keys, payloads, rows, insertion);
}

HEARTH_FN Step InsertStep(Team team, Frame frame) {
  if (!frame.progress().committed) {
    HEARTH_TRY(IsCompact(KeyTypeOf(frame)) ? CheckAndCommit<uint32_t>(team, frame)
                                           : CheckAndCommit<uint64_t>(team, frame));
  }
  const Operand* operands = frame.instruction().operands;
  return InsertRows(team, frame, operands[0], operands[1], frame.rows(), frame.state<Insertion>());
}

}  // namespace hearth::kernels::heap
