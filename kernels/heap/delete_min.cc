// DeleteMin, Peek and Size. The least entries come from merging the head with the buffer. When that
// uses up the root, a block replaces it with the last node and sifts that down. A large count sorts
// the nodes first, if there is scratch for it, which makes all of them the head.
#include "kernels/heap/insert.h"
#include "kernels/heap/reorder.h"

namespace hearth::kernels::heap {
namespace {

// The nodes are sorted to save sifting one in this many of their entries. It is about how much
// faster the grid sorts an entry than a block sifts one out, and a CPU's grid is small.
constexpr Index kSortAdvantage = Team::kBlockThreads == 1 ? 8 : 256;
constexpr Index kTinySortAdvantage = 4;

// Memory goes back when the nodes fill less than one part in this many, and half of it stays, so
// that a queue whose size swings does not keep asking the host.
constexpr Index kTrimRatio = 4;

enum TakePhase : uint32_t { kSort, kReverse, kTake };

struct Extraction {
  Index count;
  Index written;
  // Whether the entries written have left the queue. A peek that needs more than the head and the
  // buffer deletes them, and then inserts them again.
  bool removed;
  Insertion insertion;
};

// How many of the queue's least entries lie in the head, and how many in the buffer.
struct Shares {
  Index head;
  Index buffer;
};

// As many as are wanted, unless the head runs out while other nodes may hold the next entry.
template <typename Word>
HEARTH_FN Shares FindLeast(const Heap<Word>& heap, Index wanted) {
  const Run<Word> head = heap.head();
  const Run<Word> buffer = heap.buffered();
  const Index count = Min(wanted, head.size() + buffer.size());
  const Index fewest = count - Min(count, buffer.size());
  const Index from_head = fewest + PartitionPoint(Min(count, head.size()) - fewest, [&](Index i) {
                            return !(buffer[count - 1 - fewest - i] < head[fewest + i]);
                          });
  if (heap.is_sorted() || from_head < head.size()) return {from_head, count - from_head};
  const Entry<Word> bound = head[from_head - 1];
  return {from_head,
          PartitionPoint(count - from_head, [&](Index i) { return !(bound < buffer[i]); })};
}

// In a Once. It may leave the root of an unsorted heap empty, for ReplaceRoot.
template <typename Word>
HEARTH_FN void Remove(const Heap<Word>& heap, Shares shares) {
  Header& header = heap.header();
  header.buffered -= shares.buffer;
  header.taken += shares.head;
  header.drained += shares.head;
  if (header.taken >= heap.k() && heap.is_sorted()) {
    header.nodes -= header.taken / heap.k();
    header.taken %= heap.k();
  }
}

template <typename Word>
HEARTH_FN void ReplaceRoot(Team block, const Heap<Word>& heap) {
  Header& header = heap.header();
  const Span<Entry<Word>> root = heap.slots().First(heap.k());
  const Span<Entry<Word>> last = heap.node(header.nodes);
  ForEach(block, root.size(), [&](Index i) { root[i] = last[i]; });
  block.Once([&] {
    --header.nodes;
    header.taken = 0;
  });
  SiftDown(block, heap, 1);
}

// Writes to the outputs as much of the rest as the head and the buffer can give.
template <typename Word>
HEARTH_FN Step TakePass(Team team, Frame frame, const Heap<Word>& heap, bool peek) {
  auto& extraction = frame.state<Extraction>();
  const Index first = extraction.written;
  const Shares shares = FindLeast(heap, extraction.count - first);
  const Index count = shares.head + shares.buffer;
  const Run<Word> head = heap.head();
  const Run<Word> buffer = heap.buffered();
  const KeyCodec<Word> codec(KeyTypeOf(frame));
  const Span<Word> keys = frame.output<Word>(0).Slice(first, count);
  const Span<Word> payloads = frame.output<Word>(1).Slice(first, count);
  const auto write = [&](Index position, Entry<Word> entry) {
    keys[position] = codec.Decode(entry.key);
    payloads[position] = entry.payload;
  };
  return MapPass(
      team, frame, count,
      [&](Index item) {
        if (item < shares.head) {
          const Entry<Word> own = head[item];
          write(item + PartitionPoint(shares.buffer, [&](Index j) { return buffer[j] < own; }),
                own);
        } else {
          const Index i = item - shares.head;
          const Entry<Word> own = buffer[i];
          write(i + PartitionPoint(shares.head, [&](Index j) { return !(own < head[j]); }), own);
        }
      },
      [&] {
        extraction.written += count;
        extraction.removed = !peek || count != extraction.count;
        if (extraction.removed) Remove(heap, shares);
      });
}

// A run of deletes counts as one, so that draining a queue in large batches sorts it early on.
template <typename Word>
HEARTH_FN bool IsWorthSorting(Team team, const Heap<Word>& heap, Index count) {
  if (heap.is_sorted() || !heap.IsLargeBatch(count)) return false;
  const Index advantage = team.tuning().tiny ? Index{kTinySortAdvantage} : Index{kSortAdvantage};
  return (heap.header().drained + count) * advantage >= heap.in_nodes();
}

template <typename Word>
HEARTH_FN Step ReserveAndCommit(Team team, Frame frame, const Heap<Word>& heap) {
  const Index count = Min(frame.immediate(0), heap.size());
  HEARTH_TRY(ReserveOutput(team, frame, 0, count));
  HEARTH_TRY(ReserveOutput(team, frame, 1, count));
  bool sorts = false;
  if (IsWorthSorting(team, heap, count)) {
    const Step reserved = Reserve<Entry<Word>>(team, frame, kSortRegion, heap.in_nodes());
    if (reserved == Step::kNeedsMemory) return reserved;
    sorts = reserved == Step::kDone;
  }
  team.Once([&] {
    frame.Recover();  // Sifting needs no scratch.
    frame.SetLength(0, count);
    frame.SetLength(1, count);
    frame.state<Extraction>().count = count;
    frame.progress().phase = sorts ? kSort : kTake;
    frame.progress().committed = true;
  });
  return Step::kDone;
}

template <typename Word>
HEARTH_FN Step SortNodes(Team team, Frame frame, const Heap<Word>& heap) {
  Progress& progress = frame.progress();
  if (progress.phase == kSort) {
    HEARTH_TRY(SortPass(team, frame, heap.slots().Slice(heap.header().taken, heap.in_nodes()),
                        frame.region<Entry<Word>>(kSortRegion), Less{},
                        [&] { progress.phase = kReverse; }));
  }
  return ReversePass(team, frame, heap, [&] { progress.phase = kTake; });
}

template <typename Word>
HEARTH_FN void TrimNodes(Team team, Frame frame, const Heap<Word>& heap) {
  // A root may outlast the size that needs one.
  const Index room = Max(heap.NodeRoom(heap.size()), heap.header().nodes * heap.k());
  if (heap.slots().size() <= kTrimRatio * Max(room, heap.k())) return;
  team.Once([&] { frame.Trim(kNodesRegion, room * (kTrimRatio / 2) * sizeof(Entry<Word>)); });
}

template <typename Word>
HEARTH_FN Step Extract(Team team, Frame frame, bool peek) {
  const Heap<Word> heap(team, frame);
  if (!frame.progress().committed) HEARTH_TRY(ReserveAndCommit(team, frame, heap));
  if (frame.progress().phase != kTake) HEARTH_TRY(SortNodes(team, frame, heap));

  const auto& extraction = frame.state<Extraction>();
  const auto root_is_empty = [&] { return heap.header().taken == heap.k(); };
  if (extraction.written < extraction.count && !root_is_empty()) {
    HEARTH_TRY(TakePass(team, frame, heap, peek));
  }
  if (root_is_empty()) {
    if (team.is_grid()) return Step::kNeedsBlock;
    ReplaceRoot(team, heap);
  }
  if (extraction.written < extraction.count) return Step::kMore;
  if (!peek) TrimNodes(team, frame, heap);
  return Step::kDone;
}

HEARTH_FN Step ExtractLeast(Team team, Frame frame, bool peek) {
  return IsCompact(KeyTypeOf(frame)) ? Extract<uint32_t>(team, frame, peek)
                                     : Extract<uint64_t>(team, frame, peek);
}

HEARTH_FN Operand AsOperand(const Output& output) {
  return {.data = output.data, .length = output.length, .source = nullptr, .shape = Shape::kRows};
}

}  // namespace

HEARTH_FN Step DeleteMinStep(Team team, Frame frame) {
  return ExtractLeast(team, frame, /*peek=*/false);
}

HEARTH_FN Step PeekStep(Team team, Frame frame) {
  HEARTH_TRY(ExtractLeast(team, frame, /*peek=*/true));
  auto& extraction = frame.state<Extraction>();
  if (!extraction.removed) return Step::kDone;
  const Output* outputs = frame.instruction().outputs;
  return InsertRows(team, frame, AsOperand(outputs[0]), AsOperand(outputs[1]), extraction.count,
                    extraction.insertion);
}

HEARTH_FN Step SizeStep(Team team, Frame frame) {
  // The size is in the header, and is the same for either width of entry.
  team.Once([&] { frame.SetValue<uint64_t>(0, Heap<uint64_t>(team, frame).size()); });
  return Step::kDone;
}

}  // namespace hearth::kernels::heap
