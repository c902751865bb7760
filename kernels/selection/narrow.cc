#include "kernels/selection/narrow.h"

#include "kernels/machine/pass.h"
#include "kernels/selection/splitters.h"

namespace hearth::kernels::selection {
namespace {

constexpr int kPlanRegion = kFirstScratch;
// For each piece, the number of its plan.
constexpr int kPieceRegion = kFirstScratch + 1;
// For each plan, each way and each piece, a count; after the scan, the sum of those before.
constexpr int kCountRegion = kFirstScratch + 2;
// Copies of the keys being split. The root needs none: it is split from the column.
constexpr int kSpareRegion = kFirstScratch + 3;

// One interval's split, and where its parts lie in the regions.
struct SplitPlan {
  Index interval;
  Index first_spare;
  Index first_piece;
  Index first_count;
  Index first_child;
  Index pieces;
  uint32_t ways;
};

// Calls f(i) on all the threads of one block, for each item.
template <typename F, typename Then>
HEARTH_FN Step BlockPass(Team team, Frame frame, Items items, F f, Then then) {
  return ChunkedPass(
      team, frame, items, team.blocks(),
      [&](Index begin, Index end) {
        ForEachTile(team, end - begin, [&](Index i) { f(begin + i); });
      },
      then);
}

// Long pieces spread the cost of starting one, and short ones keep every block at work.
HEARTH_FN Index PieceCells(Team team, const Round& round) {
  constexpr Index kMostTiles = 8;
  constexpr Index kEnoughPieces = 2048;
  if (team.tuning().tiny) return 24;
  return kSplitTile * Min(kMostTiles, DivideUp(round.cells_to_split, kEnoughPieces * kSplitTile));
}

HEARTH_FN void PlanSplit(Team team, Frame frame, Round& round, Index which) {
  const Index intervals = frame.header<Header>().intervals;
  SplitPlan plan{};
  plan.interval = frame.region<Index>(kWantedRegion)[intervals - 1 - which];
  const Index cells = frame.region<Interval>(kIntervalRegion)[plan.interval].size;
  plan.ways = ChildrenFor(team, cells);
  plan.pieces = DivideUp(cells, PieceCells(team, round));
  if (plan.interval != kRoot) plan.first_spare = AtomicAdd(round.spare_cells, cells);
  plan.first_piece = AtomicAdd(round.pieces, plan.pieces);
  plan.first_count = AtomicAdd(round.counts, plan.pieces * plan.ways);
  plan.first_child = intervals + AtomicAdd(round.children, plan.ways);
  frame.region<SplitPlan>(kPlanRegion)[which] = plan;
}

template <typename Word>
HEARTH_FN Span<Word> Arranged(Frame frame, const Interval& interval) {
  return frame.region<Word>(kArrangementRegion).Slice(interval.begin, interval.size);
}

// Where an open interval's keys are.
template <typename Word>
HEARTH_FN Span<Word> OpenKeys(Frame frame, Index which) {
  const Interval& interval = frame.region<Interval>(kIntervalRegion)[which];
  return frame.region<Word>(which == kRoot ? kColumnRegion : kArrangementRegion)
      .Slice(interval.begin, interval.size);
}

template <typename Word>
HEARTH_OUTLINED_FN void SortInterval(Team team, Frame frame, Index which) {
  Interval& interval = frame.region<Interval>(kIntervalRegion)[which];
  SortTile(team, OpenKeys<Word>(frame, which), Arranged<Word>(frame, interval));
  if (team.thread() == 0) interval.knowledge = Knowledge::kSorted;
}

// One block's part in a split. Until Scatter, it writes nothing that the selection uses.
template <typename Word>
class IntervalSplit {
 public:
  HEARTH_FN IntervalSplit(Team team, Frame frame, Index which)
      : team_(team),
        frame_(frame),
        plan_(frame.region<SplitPlan>(kPlanRegion)[which]),
        parent_(&frame.region<Interval>(kIntervalRegion)[plan_.interval]),
        children_(frame.region<Interval>(kIntervalRegion).Slice(plan_.first_child, plan_.ways)),
        counts_(
            frame.region<Index>(kCountRegion).Slice(plan_.first_count, plan_.ways * plan_.pieces)) {
  }

  HEARTH_FN void Sample(Index which) const {
    const Span<Index> plans = frame_.region<Index>(kPieceRegion);
    for (Index i = team_.thread(); i < plan_.pieces; i += Team::kBlockThreads) {
      plans[plan_.first_piece + i] = which;
    }
    ChooseRanges<Word>(team_, *parent_, Keys(), of_root() ? Arrangement() : Spare(), children_);
  }

  HEARTH_FN void Count(Index round_piece, Index piece_cells) const {
    const Index piece = round_piece - plan_.first_piece;
    const Span<Word> copy = of_root() ? Span<Word>() : Cut(Spare(), piece, piece_cells);
    CountWays(team_, Cut(Keys(), piece, piece_cells), copy, plan_.ways, Tree(),
              [&](uint32_t way, uint32_t count) { counts_[way * plan_.pieces + piece] = count; });
  }

  HEARTH_FN void Scatter(Index round_piece, Index piece_cells) const {
    const Index piece = round_piece - plan_.first_piece;
    if (piece == 0) Link();
    ScatterWays(team_, Cut(of_root() ? Keys() : Spare(), piece, piece_cells), Arrangement(),
                plan_.ways, Tree(), [&](uint32_t way) { return Start(way, piece); });
  }

 private:
  HEARTH_FN bool of_root() const { return plan_.interval == kRoot; }
  HEARTH_FN Span<Word> Keys() const { return OpenKeys<Word>(frame_, plan_.interval); }
  HEARTH_FN Span<Word> Arrangement() const { return Arranged<Word>(frame_, *parent_); }
  HEARTH_FN Span<Word> Spare() const {
    return frame_.region<Word>(kSpareRegion).Slice(plan_.first_spare, parent_->size);
  }
  HEARTH_FN static Span<Word> Cut(Span<Word> keys, Index piece, Index piece_cells) {
    return keys.Slice(piece * piece_cells, Min(piece_cells, keys.size() - piece * piece_cells));
  }

  HEARTH_FN Splitters<Word> Tree() const {
    return Splitters<Word>(team_, plan_.ways, [&](uint32_t way) { return children_[way].least; });
  }

  // Among the parent's ranks.
  HEARTH_FN Index Start(uint32_t way, Index piece) const {
    return counts_[way * plan_.pieces + piece] - counts_[0];
  }

  // Gives the children their ranks, and the parent its children.
  HEARTH_FN void Link() const {
    for (uint32_t way = team_.thread(); way < plan_.ways; way += Team::kBlockThreads) {
      Interval& child = children_[way];
      child.begin = parent_->begin + Start(way, 0);
      child.size = (way + 1 == plan_.ways ? parent_->size : Start(way + 1, 0)) - Start(way, 0);
      if (child.size == 0 || child.least == child.greatest) child.knowledge = Knowledge::kUniform;
    }
    if (team_.thread() != 0) return;
    parent_->first_child = plan_.first_child;
    parent_->children = plan_.ways;
    parent_->knowledge = Knowledge::kSplit;
  }

  Team team_;
  Frame frame_;
  SplitPlan plan_;
  Interval* parent_;
  Span<Interval> children_;
  Span<Index> counts_;
};

// These are outlined, so that their inner loops do not share registers.

template <typename Word>
HEARTH_OUTLINED_FN void SampleInterval(Team team, Frame frame, Index which) {
  IntervalSplit<Word>(team, frame, which).Sample(which);
}

template <typename Word>
HEARTH_OUTLINED_FN void CountPiece(Team team, Frame frame, Index piece, Index piece_cells) {
  const Index which = frame.region<Index>(kPieceRegion)[piece];
  IntervalSplit<Word>(team, frame, which).Count(piece, piece_cells);
}

template <typename Word>
HEARTH_OUTLINED_FN void ScatterPiece(Team team, Frame frame, Index piece, Index piece_cells) {
  const Index which = frame.region<Index>(kPieceRegion)[piece];
  IntervalSplit<Word>(team, frame, which).Scatter(piece, piece_cells);
}

HEARTH_FN Step ReserveForSplits(Team team, Frame frame, const Round& round, Index key_bytes) {
  HEARTH_TRY(Reserve<uint8_t>(team, frame, kSpareRegion, round.spare_cells * key_bytes));
  HEARTH_TRY(Reserve<Index>(team, frame, kPieceRegion, round.pieces));
  HEARTH_TRY(Reserve<Index>(team, frame, kCountRegion, round.counts));
  return ReserveIntervals(team, frame, frame.header<Header>().intervals + round.children);
}

}  // namespace

HEARTH_FN Step Narrow(Team team, Frame frame, Round& round) {
  using Phase = Round::Phase;
  // Keys of a piece that cost as much as one ordinary item.
  constexpr Index kKeysPerItem = 8;
  Progress& progress = frame.progress();
  const bool compact = IsCompact(KeyTypeOf(frame));
  const Index sort_weight = SortedCells(team) / 2;
  const Index piece_cells = PieceCells(team, round);
  switch (round.phase) {
    case Phase::kSort:
      HEARTH_TRY(BlockPass(
          team, frame, {round.sorts, sort_weight},
          [&](Index i) {
            const Index which = frame.region<Index>(kWantedRegion)[i];
            compact ? SortInterval<uint32_t>(team, frame, which)
                    : SortInterval<uint64_t>(team, frame, which);
          },
          [&] { round.phase = round.splits == 0 ? Phase::kDone : Phase::kPlan; }));
      return round.splits == 0 ? Step::kDone : Step::kMore;
    case Phase::kPlan:
      HEARTH_TRY(Reserve<SplitPlan>(team, frame, kPlanRegion, round.splits));
      HEARTH_TRY(MapPass(
          team, frame, round.splits, [&](Index i) { PlanSplit(team, frame, round, i); },
          [&] {
            progress.keeps_grid = true;
            round.phase = Phase::kSample;
          }));
      [[fallthrough]];
    case Phase::kSample:
      HEARTH_TRY(ReserveForSplits(team, frame, round, compact ? 4 : 8));
      HEARTH_TRY(BlockPass(
          team, frame, {round.splits, sort_weight},
          [&](Index i) {
            compact ? SampleInterval<uint32_t>(team, frame, i)
                    : SampleInterval<uint64_t>(team, frame, i);
          },
          [&] { round.phase = Phase::kCount; }));
      return Step::kMore;
    case Phase::kCount:
      HEARTH_TRY(BlockPass(
          team, frame, {round.pieces, piece_cells / kKeysPerItem},
          [&](Index i) {
            compact ? CountPiece<uint32_t>(team, frame, i, piece_cells)
                    : CountPiece<uint64_t>(team, frame, i, piece_cells);
          },
          [&] { round.phase = Phase::kScan; }));
      return Step::kMore;
    case Phase::kScan: {
      const Span<Index> counts = frame.region<Index>(kCountRegion);
      HEARTH_TRY(ScanPass(
          team, frame, round.counts, [&](Index i) { return counts[i]; },
          [&](Index i, Index before, Index /*count*/) { counts[i] = before; },
          [&](Index /*cells*/) {
            // Half scattered, an interval would have lost keys.
            progress.committed = true;
            round.phase = Phase::kScatter;
          }));
      return Step::kMore;
    }
    case Phase::kScatter:
      return BlockPass(
          team, frame, {round.pieces, piece_cells / kKeysPerItem},
          [&](Index i) {
            compact ? ScatterPiece<uint32_t>(team, frame, i, piece_cells)
                    : ScatterPiece<uint64_t>(team, frame, i, piece_cells);
          },
          [&] {
            frame.header<Header>().intervals += round.children;
            progress.committed = false;
            round.phase = Phase::kDone;
          });
    case Phase::kDone:
      break;
  }
  return Step::kDone;
}

}  // namespace hearth::kernels::selection
