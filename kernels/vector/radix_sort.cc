// Each byte takes a count of each piece's ways, a scan of the counts, and a scatter. Keys are in
// the order of unsigned words from the first scatter to the last.
#include "kernels/vector/radix_sort.h"

#include "kernels/combinators/split.h"
#include "kernels/vector/order.h"
#include "kernels/vector/scan.h"

namespace hearth::kernels::vector {
namespace {

// A piece is one block's work for one step.
constexpr Index kMostPieceBytes = Index{2} << 20;

struct SortState {
  // The bits in which some key differs from the first, as the first count gathers them.
  uint64_t differing;
  // Once that is done, a bit in each byte that is still to be sorted by.
  uint64_t bytes_left;
  uint32_t scatters;
};

// However the rows are cut for a team, there are no more pieces than this.
HEARTH_FN Index MostPieces(Index rows, Index row_bytes) {
  if (rows <= kSplitTile) return 0;
  return Min(DivideUp(rows, kSplitTile),
             2 * DivideUp(rows * row_bytes, kMostPieceBytes) + kMaxBlocks);
}

HEARTH_FN Index RowBytes(const SortWork& work) {
  return work.keys.bytes() + (work.values.size() == 0 ? 0 : work.values.bytes());
}

// Whole tiles, so that each block has as many pieces.
HEARTH_FN Index PieceRows(Team team, const SortWork& work) {
  const Index rows = work.keys.size();
  const Index turns = DivideUp(rows * RowBytes(work), kMostPieceBytes * team.blocks());
  const Index pieces = team.tuning().tiny ? Max(turns * team.blocks(), 5) : turns * team.blocks();
  return DivideUp(rows, Min(pieces, MostPieces(rows, RowBytes(work))) * kSplitTile) * kSplitTile;
}

// At least the lowest, so that the keys are copied.
HEARTH_FN uint64_t BytesOfBits(uint64_t bits) {
  bits |= bits >> 4;
  bits |= bits >> 2;
  bits |= bits >> 1;
  return Max(bits & 0x0101'0101'0101'0101, 1);
}

template <typename Word>
struct Digit {
  static constexpr bool kIsQuick = true;
  HEARTH_FN uint32_t operator()(Word key) const {
    return static_cast<uint32_t>(key >> shift) % kMostWays;
  }
  uint32_t shift;
};

// Where one byte's split reads and writes. They alternate, so that the last writes the result.
template <typename Word>
struct Leg {
  HEARTH_FN Leg(const SortWork& work, void* sorted_keys, void* sorted_values, uint64_t bytes_left,
                bool first)
      : digit{bytes_left == 0 ? 0U : BitWidth(bytes_left & -bytes_left) - 1U},
        cargo{Order<Word>(work.keys.type(), work.descending), first, BitCount(bytes_left) == 1} {
    const bool to_sorted = BitCount(bytes_left) % 2 == 1;
    const Index n = work.keys.size();
    const void* source = to_sorted ? work.spare_keys.data : sorted_keys;
    from = {static_cast<const Word*>(first ? work.keys.data() : source), n};
    to = {static_cast<Word*>(to_sorted ? sorted_keys : work.spare_keys.data), n};
    const void* value_source = to_sorted ? work.spare_values.data : sorted_values;
    cargo.bytes = work.values.size() == 0 ? 0 : work.values.bytes();
    cargo.from = static_cast<const std::byte*>(first ? work.values.data() : value_source);
    cargo.to = static_cast<std::byte*>(to_sorted ? sorted_values : work.spare_values.data);
  }

  Digit<Word> digit;
  Cargo<Order<Word>> cargo;
  Span<const Word> from;
  Span<Word> to;
};

// One block splits `rows` from `first` on. With no `starts` they are the only ones, and one tile.
template <typename Word>
HEARTH_OUTLINED_FN void ScatterPiece(Team block, const Leg<Word>& leg, Index first, Index rows,
                                     const Index* starts, Index stride) {
  Cargo<Order<Word>> cargo = leg.cargo;
  cargo.from += first * cargo.bytes;
  cargo.is_whole = starts == nullptr;
  ScatterWays(
      block, leg.from.Slice(first, rows), leg.to, kMostWays, leg.digit,
      [&](uint32_t way) { return starts == nullptr ? 0 : starts[way * stride]; }, cargo);
}

// Merges the bits that a block's threads have found into the state.
template <typename Word>
HEARTH_FN void NoteDiffering(Team team, SortState& state, Word own) {
#ifdef __CUDACC__
  own = FoldLanes([&](uint32_t) { return own; }, [](Word a, Word b) { return a | b; });
#endif
  if (IsFirstLane(team) && own != 0) AtomicOr(state.differing, own);
}

template <typename Word>
HEARTH_OUTLINED_FN void CountPiece(Team block, SortState& state, const Leg<Word>& leg, Index first,
                                   Index rows, Index* counts, Index stride) {
  const Span<const Word> in = leg.from.Slice(first, rows);
  const Digit<Word> digit = leg.digit;
  const auto store = [&](uint32_t way, uint32_t count) { counts[way * stride] = count; };
  constexpr uint32_t kInFlight = 128 / sizeof(Word);
  if (!leg.cargo.encodes)
    return CountWays<kInFlight>(block, in, Span<Word>(), kMostWays, digit, store);
  const Order<Word> order = leg.cargo.codec;
  const Word reference = order.Encode(leg.from[0]);
  Word differing = 0;
  const auto way_of = [&](Word bits) {
    const Word key = order.Encode(bits);
    differing |= key ^ reference;
    return digit(key);
  };
  CountWays<kInFlight>(block, in, Span<Word>(), kMostWays, way_of, store);
  NoteDiffering(block, state, differing);
}

// One tile needs no counts, and one block.
template <typename Word>
HEARTH_FN Step SortOneTile(Team team, Frame frame, const SortWork& work, void* keys, void* values) {
  auto& state = frame.state<SortState>();
  const Span<const Word> in = work.keys.as<Word>();
  if (team.block() == 0 && in.size() != 0) {
    const Team block = team.Block();
    const Order<Word> order(work.keys.type(), work.descending);
    Word differing = 0;
    Move<8>(
        block, 0, in.size(), [&](Index i) { return in[i]; },
        [&](Index, Word bits) { differing |= order.Encode(bits) ^ order.Encode(in[0]); });
    NoteDiffering(block, state, differing);
    block.SyncBlock();
    const uint64_t bytes = BytesOfBits(AtomicLoad(state.differing));
    for (uint64_t left = bytes; left != 0; left &= left - 1) {
      ScatterPiece(block, Leg<Word>(work, keys, values, left, left == bytes), 0, in.size(), nullptr,
                   0);
    }
  }
  team.Once([&] { frame.progress().phase = kSortedPhase; });
  return Step::kDone;
}

template <typename Word>
HEARTH_FN Step SortWords(Team team, Frame frame, uint32_t first_phase, const SortWork& work,
                         void* keys, void* values) {
  const Index n = work.keys.size();
  if (n <= kSplitTile) return SortOneTile<Word>(team, frame, work, keys, values);
  if (!team.is_grid()) return Step::kNeedsGrid;
  auto& state = frame.state<SortState>();
  Progress& progress = frame.progress();
  const Index piece_rows = PieceRows(team, work);
  const Index pieces = DivideUp(n, piece_rows);
  const Span<Index> counts = work.counts.as<Index>().First(pieces * kMostWays);
  if (progress.phase == first_phase + 1) {
    ScanWork scan(Words(counts.data(), counts.size(), Type::kU64), counts.data());
    scan.manner = kExclusive;
    HEARTH_TRY(ScanColumn(team, frame, scan));
  }

  const bool counting = progress.phase == first_phase;
  const Leg<Word> leg(work, keys, values, state.bytes_left, state.scatters == 0);
  const Index end = Min(pieces, progress.cursor + team.blocks());
  if (const Index piece = progress.cursor + team.block(); piece < end) {
    const Index first = piece * piece_rows;
    const Index rows = Min(piece_rows, n - first);
    if (counting) {
      CountPiece(team.Block(), state, leg, first, rows, &counts[piece], pieces);
    } else {
      ScatterPiece(team.Block(), leg, first, rows, &counts[piece], pieces);
    }
  }
  team.Once([&] {
    Advance(frame, end, pieces);
    if (end != pieces) return;
    if (!counting) {
      ++state.scatters;
      state.bytes_left &= state.bytes_left - 1;
      progress.phase = state.bytes_left == 0 ? kSortedPhase : first_phase;
    } else if (state.bytes_left == 0) {
      state.bytes_left = BytesOfBits(state.differing);
      // The first count was by the lowest byte, which may turn out to need no split.
      if (state.bytes_left % 2 == 0) progress.phase = first_phase;
    }
  });
  return progress.phase == kSortedPhase ? Step::kDone : Step::kMore;
}

}  // namespace

HEARTH_FN SortWork::SortWork(Workspace& work, Words key_column, Words value_column,
                             bool is_descending)
    : keys(key_column),
      values(value_column),
      descending(is_descending),
      spare_keys(work.Take(keys.size(), keys.type())),
      spare_values(work.Take(values.size(), values.type())),
      counts(work.Take(MostPieces(keys.size(), RowBytes(*this)) * kMostWays, Type::kU64)) {}

HEARTH_FN Step RadixSort(Team team, Frame frame, uint32_t first_phase, const SortWork& work,
                         void* sorted_keys, void* sorted_values) {
  return work.keys.bytes() == sizeof(uint32_t)
             ? SortWords<uint32_t>(team, frame, first_phase, work, sorted_keys, sorted_values)
             : SortWords<uint64_t>(team, frame, first_phase, work, sorted_keys, sorted_values);
}

}  // namespace hearth::kernels::vector
