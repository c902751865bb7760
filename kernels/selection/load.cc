// Fills a new selection, and gives it one interval.
#include "kernels/combinators/move.h"
#include "kernels/machine/pass.h"
#include "kernels/selection/layout.h"

namespace hearth::kernels::selection {
namespace {

template <typename Word>
HEARTH_FN Step LoadColumn(Team team, Frame frame) {
  // Room for a first query's intervals, which spares it asking in each round.
  constexpr Index kFirstIntervals = 1024;
  // Keys that cost as much to move as one ordinary item.
  const Index group = team.tuning().tiny ? 2 : 32;
  const Index cells = frame.rows();
  HEARTH_TRY(ReserveRaw<Word>(team, frame, kColumnRegion, cells));
  HEARTH_TRY(ReserveRaw<Word>(team, frame, kArrangementRegion, cells));
  HEARTH_TRY(ReserveIntervals(team, frame, Min(kFirstIntervals, 1 + cells / SortedCells(team))));

  const Span<const Word> keys = frame.operand<Word>(0).values();
  const Span<Word> column = frame.region<Word>(kColumnRegion);
  const KeyCodec<Word> codec(KeyTypeOf(frame));
  const bool floats = IsFloat(KeyTypeOf(frame));
  const auto store = [&](Index row, Word bits) {
    if (floats && codec.IsNan(bits)) frame.Reject(Error::kNotANumber, 0, row);
    column[row] = codec.Encode(bits);
  };
  return ChunkedPass(
      team, frame, DivideUp(cells, group), 1,
      [&](Index begin, Index end) {
        Move<8>(
            team, begin * group, Min(cells, end * group), [&](Index row) { return keys[row]; },
            store);
      },
      [&] {
        Header& header = frame.header<Header>();
        header.cells = cells;
        header.intervals = 1;
        Interval& root = frame.region<Interval>(kIntervalRegion)[kRoot];
        root.greatest = ~Word{0};
        root.size = cells;
        root.knowledge = cells == 0 ? Knowledge::kUniform : Knowledge::kOpen;
      });
}

}  // namespace

HEARTH_FN Step LoadStep(Team team, Frame frame) {
  return IsCompact(KeyTypeOf(frame)) ? LoadColumn<uint32_t>(team, frame)
                                     : LoadColumn<uint64_t>(team, frame);
}

}  // namespace hearth::kernels::selection
