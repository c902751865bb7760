// A warp folds a piece, with no barrier and no other's result, and then a batch of pieces' folds.
// Batches are folded from the left. A piece's size, and so the tree, depends only on the length.
#include "kernels/vector/reduce.h"

#include "kernels/combinators/packet.h"
#include "kernels/combinators/warp.h"
#include "kernels/vector/monoids.h"

namespace hearth::kernels::vector {
namespace {

constexpr uint32_t kBatchPieces = 256;
constexpr uint32_t kMostBatches = kMostTileSums / kBatchPieces;
// Each lane reads a Quad from each of a piece's rows.
constexpr uint32_t kLeastRows = 2;
constexpr uint32_t kMostRows = 32;
constexpr uint32_t kRowsInFlight = 8;
// Pieces stay small until there are about enough for every warp of a GPU.
constexpr Index kAmplePieces = 2048;

template <typename Monoid, typename Word = Monoid::Word>
HEARTH_FN Word FoldPiece(Monoid monoid, Span<const Word> in, Index first, uint32_t rows) {
  constexpr uint32_t kWidth = sizeof(Quad) / sizeof(Word);
  constexpr uint32_t kRow = kLanes * kWidth;
  using Values = Packet<Word, kWidth>;
  const bool plain = IsAlignedFor<Values>(in.data()) && first + Index{rows} * kRow <= in.size();
  return FoldLanes(
      [&](uint32_t lane) {
        Word sum = monoid.identity();
        const Index own = first + Index{lane} * kWidth;
        if (!plain) {
          HEARTH_UNROLL_BY(4)
          for (uint32_t k = 0; k < rows * kWidth; ++k) {
            const Index i = own + k / kWidth * kRow + k % kWidth;
            sum = monoid(sum, i < in.size() ? monoid.In(in[i]) : monoid.identity());
          }
          return sum;
        }
        const auto* rest = reinterpret_cast<const Values*>(&in[own]);
        HEARTH_UNROLL_BY(1)
        for (uint32_t row = 0; row < rows; row += kRowsInFlight, rest += kRowsInFlight * kLanes) {
          Values packets[kRowsInFlight];
          HEARTH_UNROLL
          for (uint32_t k = 0; k < kRowsInFlight; ++k) {
            HEARTH_UNROLL
            for (Word& word : packets[k].values) word = monoid.Out(monoid.identity());
            if (k < rows) packets[k] = rest[k * kLanes];
          }
          HEARTH_UNROLL
          for (const Values& packet : packets) {
            HEARTH_UNROLL
            for (const Word word : packet.values) sum = monoid(sum, monoid.In(word));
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
      Min(Max(BitCeil(in.size() / (kRow * kAmplePieces)), kLeastRows), kMostRows));
  const Index pieces = (in.size() + rows * kRow - 1) >> (BitWidth(rows * kRow) - 1);
  const bool hasty = Team::kBlockThreads > 1 && !team.tuning().tiny;
  Progress& progress = frame.progress();
  const Index begin = progress.cursor;
  const Index end = Min(pieces, begin + (hasty ? kMostTileSums : kBatchPieces));

  Word* batch_sums = team.arena<Word>();
  Quad* sums = team.is_grid() ? team.grid().tile_sums : team.arena<Quad>() + kMostBatches;
  ForEachWarp(team, end - begin, [&](Index piece) {
    const Word sum = FoldPiece(monoid, in, (begin + piece) * rows * kRow, rows);
    if (IsFirstLane(team)) sums[piece] = {sum, 0};
  });
  team.Sync();
  const Index batches = DivideUp(end - begin, kBatchPieces);
  if (team.is_grid()) batch_sums = team.partials<Word>();
  ForEachWarp(team, batches, [&](Index batch) {
    const Word sum = FoldLanes(
        [&](uint32_t lane) {
          Word own = monoid.identity();
          const auto last = static_cast<uint32_t>(Min(end - begin, (batch + 1) * kBatchPieces));
          HEARTH_UNROLL_BY(8)
          for (auto i = static_cast<uint32_t>(batch) * kBatchPieces + lane; i < last; i += kLanes) {
            own = monoid(own, static_cast<Word>(sums[i].low));
          }
          return own;
        },
        monoid);
    if (IsFirstLane(team)) batch_sums[batch] = sum;
  });
  team.Once([&] {
    Word total = begin == 0 ? monoid.identity() : static_cast<Word>(progress.carry);
    HEARTH_UNROLL_BY(8)
    for (Index batch = 0; batch < batches; ++batch) total = monoid(total, batch_sums[batch]);
    progress.carry = total;
    progress.cursor = end;
    frame.SetValue(0, monoid.Out(total));
  });
  return end == pieces ? Step::kDone : Step::kMore;
}

}  // namespace

HEARTH_FN Step ReduceColumn(Team team, Frame frame, Words in, Folding folding) {
  HEARTH_TRY(ReserveOutput(team, frame, 0, 1));
  HEARTH_TRY(Suit(team, in.size()));
  return WithMonoid(in.type(), folding, [&]<typename Monoid>(Monoid monoid) {
    return ReduceWith(team, frame, monoid, in.as<typename Monoid::Word>());
  });
}

}  // namespace hearth::kernels::vector
