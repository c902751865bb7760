// A sparse matrix times a vector.
//
// The entries and the ends of the rows, in the order that a loop would meet them, are cut into
// equal spans, so no length of row unbalances them. A warp walks a span: it multiplies a batch of
// entries into the arena, and each lane adds up one row's part of that. What a span has of the row
// that it leaves unfinished is added in a last pass. The sums' tree depends on the offsets alone.
#include "kernels/combinators/map_search.h"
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
constexpr Index kNoRow = ~Index{0};

// The sum of terms[begin, end), by a whole warp.
template <typename Sum, typename Word>
HEARTH_FN Word SumTogether(Sum sum, const Word* terms, uint32_t begin, uint32_t end) {
  return FoldLanes(
      [&](uint32_t lane) {
        Word own = 0;
        HEARTH_UNROLL_BY(2)
        for (uint32_t i = begin + lane; i < end; i += kLanes) own = sum(own, terms[i]);
        return own;
      },
      sum);
}

// The sum of terms[begin, end), for each lane's own bounds. The warp shares the long ones.
template <typename Sum, typename Word>
HEARTH_FN Word SumRun(Sum sum, const Word* terms, uint32_t begin, uint32_t end) {
  const bool is_long = end - begin > kLanes;
  Word total = 0;
  HEARTH_UNROLL_BY(4)
  for (uint32_t i = is_long ? end : begin; i < end; ++i) total = sum(total, terms[i]);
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

  // Finishes the rows that end in [from, to) of the walk. Returns the sum of the unfinished one's
  // entries there, and sets the first finished row if it has entries before.
  HEARTH_FN Word Walk(Team team, Index from, Index to, Index& continued) const {
    Index row = RowsBefore(from, 0, y_.size());
    const Index end_row = RowsBefore(to, row, Min(y_.size(), row + (to - from)));
    Index first = from - row;
    const Index end = to - end_row;
    continued = row < end_row && Offset(row) < first ? row : kNoRow;
    Word* products = team.arena<Word>() + team.thread() / kLanes * kBatchEntries;
    Word carry = 0;
    do {
      const auto count = static_cast<uint32_t>(Min(end - first, kBatchEntries));
      if (count != 0) Multiply(first, count, products);
      const auto ahead = static_cast<uint32_t>(Min(end - first - count, kBatchEntries));
      PrefetchTogether(values_.data() + first + count, ahead, kLanes);
      PrefetchTogether(
          static_cast<const std::byte*>(columns_.data()) + (first + count) * columns_.bytes(),
          ahead * columns_.bytes(), kLanes);
      AddRows(first, count, products, row, end_row, carry);
      first += count;
    } while (first < end);
    return carry;
  }

  HEARTH_FN Index Offset(Index row) const { return offsets_[row]; }

 private:
  // How many rows end before this place in the walk, which is known to be from `low` to `high`.
  HEARTH_FN Index RowsBefore(Index place, Index low, Index high) const {
    return low + SearchTogether(high - low,
                                [&](Index i) { return Offset(low + i + 1) + low + i < place; });
  }

  // An index that is too large is UINT32_MAX.
  template <typename Stored>
  HEARTH_FN uint32_t ColumnAt(Index entry) const {
    return static_cast<uint32_t>(Min<uint64_t>(columns_.as<Stored>()[entry], UINT32_MAX));
  }

  HEARTH_FN void Multiply(Index first, uint32_t count, Word* products) const {
    using Entries = Burst<kLaneEntries>;
    const auto multiply = [&](Entries burst) {
      uint32_t columns[Entries::kItems];
      Word values[Entries::kItems];
      WithWidth(columns_.bytes(), [&]<typename Stored>(Stored) {
        burst.Each([&](uint32_t k) { columns[k] = ColumnAt<Stored>(first + burst[k]); });
      });
      burst.Each([&](uint32_t k) { values[k] = values_[first + burst[k]]; });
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
        products[Team::kBlockThreads > 1 ? Lane() + k * kLanes : burst[k]] = Sum::Times(values[k], factors[k]);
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
    const auto within = [&](Index offset) {
      return static_cast<uint32_t>(Min(Max(offset, first) - first, count));
    };
    for (;;) {
      const Index own = row + Lane();
      const Index begin = Offset(Min(own, y_.size()));
      const Index end = Offset(Min(own + 1, y_.size()));
      const bool ends = own < end_row && end <= first + count;
      const Word part = SumRun(sum, products, within(begin), within(end));
      const Word total = own == row ? sum(carry, part) : part;
      if (ends) y_[own] = sum.Out(total);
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

template <typename Sum>
HEARTH_OUTLINED_FN Step MultiplyWith(Team team, Frame frame, Sum sum, Index rows) {
  using Word = Sum::Word;
  const Index places = rows + frame.rows();
  const Index span = Min(Max(BitCeil(places / kAmpleSpans), kBatchEntries), kLongestSpan);
  const Index spans = DivideUp(places, span);
  Workspace work(frame);
  const Span<Word> carries = work.Take(spans, Words(frame, 1).type()).as<Word>();
  const Span<Index> continued = work.Take(spans, Type::kU64).as<Index>();
  HEARTH_TRY(work.Reserve(team));
  const Product<Sum> product(frame, rows);

  if (frame.progress().phase == 1) {
    HEARTH_TRY(Pass(team, frame, spans, span / 2, [&](Index begin, Index end) {
      ForEachWarp(team, end - begin, [&](Index i) {
        const Index from = (begin + i) * span;
        Index row = kNoRow;
        const Word carry = product.Walk(team, from, Min(places, from + span), row);
        if (!IsFirstLane(team)) return;
        carries[begin + i] = carry;
        continued[begin + i] = row;
      });
    }));
  }
  const Span<Word> y = frame.output<Word>(0);
  return Pass(team, frame, spans, kScatteredWeight, [&](Index begin, Index end) {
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
  const Index rows = Words(frame, 2).size() - 1;
  HEARTH_TRY(SizeOutput(team, frame, 0, rows));
  return WithSum(Words(frame, 1).type(),
                 [&](auto sum) { return MultiplyWith(team, frame, sum, rows); });
}

}  // namespace hearth::kernels::vector
