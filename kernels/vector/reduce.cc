// A warp folds a piece, with no barrier and no other's result, and then a batch of pieces' folds.
// Batches are folded from the left. A piece's size, and so the tree, depends only on the length.
#include "kernels/vector/reduce.h"

#include "kernels/combinators/packet.h"
#include "kernels/combinators/warm.h"
#include "kernels/combinators/warp.h"
#include "kernels/vector/monoids.h"
#include "kernels/vector/short.h"

namespace hearth::kernels::vector {
namespace {

constexpr uint32_t kBatchPieces = 256;
constexpr uint32_t kMostBatches = kMostTileSums / kBatchPieces;
// Each lane reads a Quad from each of a piece's rows.
constexpr uint32_t kLeastRows = 2;
constexpr uint32_t kMostRows = 128;
constexpr uint32_t kRowsInFlight = 8;
// Pieces stay small until there are about enough for every warp of a GPU.
constexpr Index kAmplePieces = 2048;

// Folds a lane's packet of each row.
template <uint32_t kAtOnce, typename Monoid, typename Values, typename Word = Monoid::Word>
HEARTH_FN Word FoldRows(Monoid monoid, const Values* own, uint32_t rows) {
  Word sum = monoid.identity();
  HEARTH_UNROLL_BY(1)
  for (uint32_t row = 0; row < rows; row += kAtOnce) {
    Values packets[kAtOnce];
    HEARTH_UNROLL
    for (uint32_t k = 0; k < kAtOnce; ++k) packets[k] = own[(row + k) * kLanes];
    HEARTH_UNROLL
    for (const Values& packet : packets) {
      HEARTH_UNROLL
      for (const Word word : packet.values) sum = monoid(sum, monoid.In(word));
    }
  }
  return sum;
}

template <typename Monoid, typename Word = Monoid::Word>
HEARTH_FN Word FoldPiece(Monoid monoid, Span<const Word> in, Index first, uint32_t rows) {
  constexpr uint32_t kWidth = sizeof(Quad) / sizeof(Word);
  constexpr uint32_t kRow = kLanes * kWidth;
  using Values = Packet<Word, kWidth>;
  // Only the column's last piece can have a few rows left over, unless it is not aligned.
  const uint32_t at_once = rows < kRowsInFlight ? kLeastRows : kRowsInFlight;
  const auto there = static_cast<uint32_t>(Min(in.size() - first, Index{rows} * kRow));
  const uint32_t plain_rows = IsAlignedFor<Values>(in.data()) ? there / kRow & -at_once : 0;
  return FoldLanes(
      [&](uint32_t lane) {
        const Word* own = &InDeviceMemory(in.data() + first) + size_t{lane} * kWidth;
        const auto* packets = reinterpret_cast<const Values*>(own);
        Word sum = at_once == kLeastRows ? FoldRows<kLeastRows>(monoid, packets, plain_rows)
                                         : FoldRows<kRowsInFlight>(monoid, packets, plain_rows);
        HEARTH_UNROLL_BY(2)
        for (uint32_t row = plain_rows * kRow + lane * kWidth; row < there; row += kRow) {
          Word words[kWidth];
          HEARTH_UNROLL
          for (uint32_t k = 0; k < kWidth; ++k) words[k] = in[first + Min(row + k, there - 1)];
          HEARTH_UNROLL
          for (uint32_t k = 0; k < kWidth; ++k) {
            sum = monoid(sum, row + k < there ? monoid.In(words[k]) : monoid.identity());
          }
        }
        return sum;
      },
      monoid);
}

template <typename Monoid, typename Word = Monoid::Word>
HEARTH_OUTLINED_FN Step ReduceWith(Team team, Frame frame, Monoid monoid, Span<const Word> in) {
  constexpr Index kRow = kLanes * sizeof(Quad) / sizeof(Word);
  const auto rows = static_cast<uint32_t>(
      Min(Max(BitCeil(DivideUp(in.size(), kRow * kAmplePieces)), kLeastRows), kMostRows));
  const Index pieces = (in.size() + rows * kRow - 1) >> (BitWidth(rows * kRow) - 1);
  const bool hasty = Team::kBlockThreads > 1 && !team.tuning().tiny;
  Progress& progress = frame.progress();
  const Index begin = progress.cursor;
  const Index end = Min(pieces, begin + (hasty ? kMostTileSums : kBatchPieces));

  Word* batch_sums = team.arena<Word>();
  Word* sums =
      team.is_grid() ? reinterpret_cast<Word*>(team.grid().piece_sums) : batch_sums + kMostBatches;
  const auto count = static_cast<uint32_t>(end - begin);
  ForEachWarp(team, count, [&](Index piece) {
    const Word sum = FoldPiece(monoid, in, (begin + piece) * rows * kRow, rows);
    if (IsFirstLane(team)) sums[piece] = sum;
  });
  if (team.IsLastToFinish()) {
    const Team block = team.Block();
    const uint32_t batches = (count + kBatchPieces - 1) / kBatchPieces;
    if (team.is_grid()) WarmCache(sums, count * sizeof(Word));
    ForEachWarp(block, batches, [&](Index batch) {
      const Word sum = FoldLanes(
          [&](uint32_t lane) {
            Word own = monoid.identity();
            const uint32_t first = static_cast<uint32_t>(batch) * kBatchPieces + lane;
            HEARTH_UNROLL
            for (uint32_t k = 0; k < kBatchPieces; k += kLanes) {
              own = monoid(own, first + k < count ? sums[first + k] : monoid.identity());
            }
            return own;
          },
          monoid);
      if (IsFirstLane(block)) batch_sums[batch] = sum;
    });
    if (batches > 1) block.SyncBlock();
    if (block.thread() == 0) {
      Word total = begin == 0 ? monoid.identity() : static_cast<Word>(progress.carry);
      HEARTH_UNROLL_BY(8)
      for (uint32_t batch = 0; batch < batches; ++batch) total = monoid(total, batch_sums[batch]);
      progress.carry = total;
      progress.cursor = end;
      frame.SetValue(0, monoid.Out(total));
    }
  }
  if (end == pieces) return Step::kDone;
  team.Sync();
  return Step::kMore;
}

}  // namespace

// The same tree, where there is no more than a piece for each lane.
HEARTH_INLINED_FN void ReduceShort(Team block, const ShortCall& call, uint32_t rows) {
  WithMonoid(
      call.types[0], static_cast<Folding>(call.immediate), [&]<typename Monoid>(Monoid monoid) {
        using Word = Monoid::Word;
        constexpr uint32_t kPiece = kLeastRows * kLanes * sizeof(Quad) / sizeof(Word);
        static_assert(kShortRows <= kLanes * kPiece);
        const uint32_t pieces = (rows + kPiece - 1) / kPiece;
        Word* sums = block.arena<Word>();
        for (uint32_t piece = Warp(); piece < pieces;
             piece += Max(Team::kBlockThreads / kLanes, 1)) {
          sums[piece] =
              FoldPiece(monoid, call.words(0, rows).as<Word>(), piece * kPiece, kLeastRows);
        }
        block.SyncBlock();
        if (Warp() != 0) return;
        const Word total = FoldLanes(
            [&](uint32_t lane) { return lane < pieces ? sums[lane] : monoid.identity(); }, monoid);
        InDeviceMemory(static_cast<Word*>(call.outputs[0])) = monoid.Out(total);
      });
}

HEARTH_FN Step ReduceColumn(Team team, Frame frame, Words in, Folding folding) {
  HEARTH_TRY(ReserveOutput(team, frame, 0, 1));
  HEARTH_TRY(Suit(team, in.size()));
  return WithMonoid(in.type(), folding, [&]<typename Monoid>(Monoid monoid) {
    return ReduceWith(team, frame, monoid, in.as<typename Monoid::Word>());
  });
}

}  // namespace hearth::kernels::vector
