// A sparse matrix times a vector.
//
// The entries and the ends of the rows, in the order that a loop would meet them, are cut into
// equal spans, so no length of row unbalances them. A warp walks a span: it multiplies a batch of
// entries into the arena, and each lane adds up one row's part of that. What a span has of the row
// that it leaves unfinished is added in a last pass. The sums' tree depends on the offsets alone.
#include "kernels/combinators/map_search.h"
#include "kernels/combinators/packet.h"
#include "kernels/combinators/warm.h"
#include "kernels/combinators/warp.h"
#include "kernels/vector/monoids.h"
#include "kernels/vector/segments.h"

namespace hearth::kernels::vector {
namespace {

constexpr uint32_t kLaneEntries = 16;
constexpr uint32_t kBatchEntries = kLaneEntries * kLanes;
constexpr Index kLongestSpan = 4096;
// Spans stay short until each warp of a GPU has several.
constexpr Index kAmpleSpans = 8192;
// The rows whose offsets are fetched while a batch is multiplied.
constexpr uint32_t kRowsAhead = 128;
constexpr Index kNoRow = ~Index{0};

// The sum of every kStride-th of terms[begin, end), from the left. On a GPU each read queues behind
// other warps' gathers, so several go at once.
template <uint32_t kStride, typename Sum, typename Word>
HEARTH_FN Word SumInOrder(Sum sum, const Word* terms, uint32_t begin, uint32_t end) {
  constexpr uint32_t kAtOnce = Team::kBlockThreads > 1 ? 8 : 1;
  Word total = 0;
  HEARTH_UNROLL_BY(1)
  for (uint32_t first = begin; first < end; first += kAtOnce * kStride) {
    Word some[kAtOnce];
    HEARTH_UNROLL
    for (uint32_t k = 0; k < kAtOnce; ++k) some[k] = terms[Min(first + k * kStride, end - 1)];
    HEARTH_UNROLL
    for (uint32_t k = 0; k < kAtOnce; ++k)
      total = sum(total, first + k * kStride < end ? some[k] : 0);
  }
  return total;
}

// The sum of terms[begin, end), by a whole warp.
template <typename Sum, typename Word>
HEARTH_FN Word SumTogether(Sum sum, const Word* terms, uint32_t begin, uint32_t end) {
  return FoldLanes([&](uint32_t lane) { return SumInOrder<kLanes>(sum, terms, begin + lane, end); },
                   sum);
}

// The sum of terms[begin, end), for each lane's own bounds. The warp shares the long ones.
template <typename Sum, typename Word>
HEARTH_FN Word SumRun(Sum sum, const Word* terms, uint32_t begin, uint32_t end) {
  const bool is_long = end - begin > kLanes;
  Word total = SumInOrder<1>(sum, terms, is_long ? end : begin, end);
#ifdef __CUDACC__
  for (uint32_t waiting = __ballot_sync(kWholeWarp, is_long); waiting != 0;
       waiting &= waiting - 1) {
    const uint32_t lane = __ffs(waiting) - 1;
    const Word shared = SumTogether(sum, terms, FromLane(begin, lane), FromLane(end, lane));
    if (lane == Lane()) total = shared;
  }
  return total;
#else
  return is_long ? SumTogether(sum, terms, begin, end) : total;
#endif
}

template <typename Sum>
class Product {
 public:
  using Word = Sum::Word;

  HEARTH_FN Product(Frame frame, Index rows)
      : frame_(frame),
        columns_(frame, 0),
        values_(Words(frame, 1).as<Word>()),
        offsets_(frame, 2),
        x_(Words(frame, 3).as<Word>()),
        y_(frame.output<Word>(0).First(rows)),
        column_limit_(static_cast<uint32_t>(
            Min(x_.size(), columns_.type() == Type::kI32 ? Index{1} << 31 : UINT32_MAX))) {}

  // Finishes [row, end_row), which end in [from, to) of the walk. Returns the sum of the unfinished
  // one's entries there, and sets the first finished row if it has entries before.
  HEARTH_FN Word Walk(Team team, Index from, Index to, Index row, Index end_row,
                      Index& continued) const {
    Index first = from - row;
    const Index end = to - end_row;
    continued = row < end_row && Offset(row) < first ? row : kNoRow;
    // Without the exchange, a GPU reads its thread's number again for each use, in the same queue.
    Word* products = team.arena<Word>() + FromLane(Warp(), 0) * kBatchEntries;
    Word carry = 0;
    do {
      const auto count = static_cast<uint32_t>(Min(end - first, kBatchEntries));
      if (const Index own = row + Lane() * kRowsAhead / kLanes; own < end_row)
        WarmSector(&HalfOfOffset(own));
      if (count != 0) Multiply(first, count, products);
      AddRows(first, count, products, row, end_row, carry);
      first += count;
    } while (first < end);
    return carry;
  }

  HEARTH_FN Index Offset(Index row) const { return offsets_[row]; }

 private:
  HEARTH_FN const uint32_t& HalfOfOffset(Index row) const {
    const uint32_t halves = offsets_.bytes() / sizeof(uint32_t);
    return Span(static_cast<const uint32_t*>(offsets_.data()),
                offsets_.size() * halves)[row * halves];
  }

  HEARTH_FN void Multiply(Index first, uint32_t count, Word* products) const {
    using Entries = Burst<kLaneEntries>;
    const auto multiply = [&](Entries burst) {
      uint32_t columns[Entries::kItems];
      Word values[Entries::kItems];
      if (burst.is_whole() && columns_.bytes() == sizeof(uint32_t)) {
        const Span<const uint32_t> own_columns =
            columns_.as<uint32_t>().From(first + burst.first());
        const Span<const Word> own_values = values_.From(first + burst.first());
        burst.Each([&](uint32_t k) { columns[k] = LoadOnce(own_columns[k * Entries::kStride]); });
        burst.Each([&](uint32_t k) { values[k] = LoadOnce(own_values[k * Entries::kStride]); });
        KeepApart();
      } else {
        const auto load = [&]<typename Stored>(Span<const Stored> stored) {
          burst.Each([&](uint32_t k) {
            const uint64_t column = LoadOnce(stored[first + burst[k]]);
            columns[k] = static_cast<uint32_t>(Min(column, UINT32_MAX));
          });
        };
        columns_.bytes() == 4 ? load(columns_.as<uint32_t>()) : load(columns_.as<uint64_t>());
        burst.Each([&](uint32_t k) { values[k] = LoadOnce(values_[first + burst[k]]); });
      }
      uint32_t greatest = 0;
      burst.Each([&](uint32_t k) { greatest = Max(greatest, columns[k]); });
      if (greatest >= column_limit_) {
        uint32_t bad = UINT32_MAX;
        burst.Each([&](uint32_t k) {
          if (columns[k] >= column_limit_) bad = Min(bad, burst[k]);
          columns[k] = 0;
        });
        frame_.Reject(Error::kOutOfRange, 0, first + bad);
      }
      Word factors[Entries::kItems];
      burst.Each([&](uint32_t k) { factors[k] = x_[columns[k]]; });
      // With no test for an entry that is not there, into which the reads above would sink.
      burst.Each([&](uint32_t k) {
        products[Team::kBlockThreads > 1 ? Lane() + k * kLanes : burst[k]] =
            Sum::Times(values[k], factors[k]);
      });
    };
#ifdef __CUDACC__
    __syncwarp();
    multiply(Entries(Lane(), count));
    __syncwarp();
#else
    for (uint32_t i = 0; i < count; i += Entries::kItems) multiply(Entries(i, count));
#endif
  }

  // Finishes the rows from `row` on that end within a batch, and moves `row` and `carry` on.
  HEARTH_FN void AddRows(Index first, uint32_t count, const Word* products, Index& row,
                         Index end_row, Word& carry) const {
    const Sum sum;
    for (uint32_t used = 0;;) {
      const Index own = row + Lane();
      // A row that ends in the span does so nearby, so the low half of its offset tells where.
      const uint32_t reach = HalfOfOffset(Min(own + 1, end_row)) - static_cast<uint32_t>(first);
      const bool ends = own < end_row && reach <= count;
      const uint32_t end = ends ? reach : count;
#ifdef __CUDACC__
      const uint32_t earlier_end = FromEarlierLane(end, 1);
      const uint32_t begin = Lane() == 0 ? used : earlier_end;
      used = FromLane(end, kLanes - 1);
#else
      const uint32_t begin = used;
      used = end;
#endif
      const Word part = SumRun(sum, products, begin, end);
      const Word total = own == row ? sum(carry, part) : part;
      if (ends) StoreOnce(y_[own], sum.Out(total));
#ifdef __CUDACC__
      const uint32_t ended = __popc(__ballot_sync(kWholeWarp, ends));
      const bool more = ended == kLanes;
      const Word open = FromLane(total, ended);
#else
      const uint32_t ended = ends ? 1 : 0;
      const bool more = ends;
      const Word open = total;
#endif
      row += ended;
      carry = more ? 0 : open;
      if (!more) return;
    }
  }

  Frame frame_;
  Words columns_;
  Span<const Word> values_;
  Words offsets_;
  Span<const Word> x_;
  Span<Word> y_;
  uint32_t column_limit_;
};

HEARTH_OUTLINED_FN Step FindFirstRows(Team team, Frame frame, Index span, Span<Index> first_rows) {
  const Words offsets(frame, 2);
  return Pass(team, frame, first_rows.size(), kSearchWeight, [&](Index begin, Index end) {
    ForEachSearch(team, end - begin, [&](Index i, Searcher search) {
      const Index place = (begin + i) * span;
      first_rows[begin + i] =
          search(offsets.size() - 1, [&](Index row) { return offsets[row + 1] + row < place; });
    });
  });
}

template <typename Sum>
HEARTH_OUTLINED_FN Step MultiplyWith(Team team, Frame frame, Sum sum, Index rows) {
  using Word = Sum::Word;
  const Index places = rows + frame.rows();
  const Index span = Min(Max(BitCeil(places / kAmpleSpans), kBatchEntries), kLongestSpan);
  const Index spans = DivideUp(places, span);
  Workspace work(frame);
  const Span<Word> carries = work.Take(spans, Words(frame, 1).type()).as<Word>();
  const Span<Index> continued = work.Take(spans, Type::kU64).as<Index>();
  // How many rows end before each span.
  const Span<Index> first_rows = work.Take(spans + 1, Type::kU64).as<Index>();
  HEARTH_TRY(work.Reserve(team));
  const Product<Sum> product(frame, rows);

  const uint32_t& phase = frame.progress().phase;
  if (phase == 1) HEARTH_TRY(FindFirstRows(team, frame, span, first_rows));
  if (phase == 2) {
    HEARTH_TRY(Pass(team, frame, spans, span / 2, [&](Index begin, Index end) {
      ClaimByWarps(team, begin, end, frame.state<Index>(), [&](Index i) {
        Index row = kNoRow;
        const Word carry = product.Walk(team, i * span, Min(places, (i + 1) * span), first_rows[i],
                                        first_rows[i + 1], row);
        if (!IsFirstLane(team)) return;
        carries[i] = carry;
        continued[i] = row;
      });
    }));
  }
  const Span<Word> y = frame.output<Word>(0);
  return Pass<kLastPass>(team, frame, spans, kScatteredWeight, [&](Index begin, Index end) {
    // Whole warps take part in SumRun.
    ForEach(team, DivideUp(end - begin, kLanes) * kLanes, [&](Index i) {
      const Index own = begin + i;
      const Index row = own < end ? continued[own] : kNoRow;
      const Index first = row == kNoRow ? own : (product.Offset(row) + row) / span;
      const Word earlier =
          SumRun(sum, carries.data(), static_cast<uint32_t>(first), static_cast<uint32_t>(own));
      if (row != kNoRow) y[row] = sum.Out(sum(earlier, y[row]));
    });
  });
}

}  // namespace

HEARTH_FN Step SpmvStep(Team team, Frame frame) {
  if (frame.progress().phase == 0) HEARTH_TRY(CheckOffsets(team, frame, 2));
  if (frame.rows() != 0 && Words(frame, 3).size() == 0) {
    return Refuse(team, frame, Error::kOutOfRange, 0, 0);
  }
  // Columns are held in 32 bits.
  if (Words(frame, 3).size() > UINT32_MAX) return Fail(team, frame, Error::kTooLarge);
  const Index rows = Words(frame, 2).size() - 1;
  HEARTH_TRY(SizeOutput(team, frame, 0, rows));
  return WithSum(Words(frame, 1).type(),
                 [&](auto sum) { return MultiplyWith(team, frame, sum, rows); });
}

}  // namespace hearth::kernels::vector
