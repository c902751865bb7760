// The questions that a selection answers. Each row goes down the tree to its leaf, and is answered
// there or wants the leaf narrowed. A round narrows all those wanted, and the rows go down again.
#include <bit>

#include "kernels/combinators/map_search.h"
#include "kernels/machine/exposed.h"
#include "kernels/machine/pass.h"
#include "kernels/selection/narrow.h"

namespace hearth::kernels::selection {
namespace {

enum class Question : uint8_t { kImprove, kSelect, kQuantile, kRank, kBounds };

struct QueryState {
  enum class Phase : uint8_t { kBegin, kAnswer, kNarrow, kDone };
  Phase phase;
  bool has_narrowed;
  Round round;
};

struct Ranks {
  Index begin;
  Index size;
};

// Answers rows. It widens keys to 64 bits, so that one copy of its code serves every type.
class Answerer {
 public:
  HEARTH_FN Answerer(Team team, Frame frame, Searcher search, bool narrows)
      : team_(team),
        frame_(frame),
        search_(search),
        intervals_(frame.region<Interval>(kIntervalRegion)),
        cells_(frame.header<Header>().cells),
        type_(KeyTypeOf(frame)),
        narrows_(narrows) {}

  HEARTH_FN void Answer(Question question, Index row) const {
    uint64_t sought = 0;
    if (const Error error = Read(question, row, sought); error != Error::kNone) {
      frame_.Reject(error, 0, row);
      return;
    }
    const bool by_key = question == Question::kRank || question == Question::kBounds;
    const Index which = Leaf(sought, by_key);
    const Interval& leaf = intervals_[which];
    if (narrows_ && leaf.knowledge == Knowledge::kOpen) {
      Want(team_, frame_, frame_.state<QueryState>().round, which);
      return;
    }
    const uint64_t key = by_key ? sought : Key(kArrangementRegion, sought);
    if (question == Question::kSelect || question == Question::kQuantile) {
      WriteKey(row, key);
      return;
    }
    const Ranks ranks = RanksOf(leaf, key);
    frame_.output<Index>(0)[row] = ranks.begin;
    frame_.output<Index>(1)[row] =
        question == Question::kRank ? ranks.size : ranks.begin + ranks.size - 1;
  }

 private:
  // The rank or the key that a row asks about.
  HEARTH_FN Error Read(Question question, Index row, uint64_t& sought) const {
    if (question == Question::kRank) {
      return IsCompact(type_) ? ReadKey<uint32_t>(row, sought) : ReadKey<uint64_t>(row, sought);
    }
    if (question == Question::kQuantile) return ReadFraction(row, sought);
    sought = frame_.instruction().operands[0].shape == Shape::kAbsent
                 ? row
                 : ExposedColumn<Index>(frame_, 0).Read(row);
    if (sought >= cells_) return Error::kOutOfRange;
    if (question == Question::kBounds) sought = Key(kColumnRegion, sought);
    return Error::kNone;
  }

  template <typename Word>
  HEARTH_FN Error ReadKey(Index row, uint64_t& key) const {
    const Word bits = frame_.operand<Word>(0)[row];
    key = KeyCodec<Word>(type_).Encode(bits);
    return IsFloat(type_) && KeyCodec<Word>::IsNan(bits) ? Error::kNotANumber : Error::kNone;
  }

  HEARTH_FN Error ReadFraction(Index row, Index& rank) const {
    const uint64_t bits = frame_.operand<uint64_t>(0)[row];
    if (KeyCodec<uint64_t>::IsNan(bits)) return Error::kNotANumber;
    const auto fraction = std::bit_cast<double>(bits);
    if (fraction < 0 || fraction > 1 || cells_ == 0) return Error::kOutOfRange;
    rank = static_cast<Index>(fraction * static_cast<double>(cells_ - 1));
    return Error::kNone;
  }

  HEARTH_FN uint64_t Key(int region, Index i) const {
    return IsCompact(type_) ? frame_.region<uint32_t>(region)[i]
                            : frame_.region<uint64_t>(region)[i];
  }

  HEARTH_FN void WriteKey(Index row, uint64_t key) const {
    if (IsCompact(type_)) {
      frame_.output<uint32_t>(0)[row] =
          KeyCodec<uint32_t>(type_).Decode(static_cast<uint32_t>(key));
    } else {
      frame_.output<uint64_t>(0)[row] = KeyCodec<uint64_t>(type_).Decode(key);
    }
  }

  // Of the children that begin alike, all but the last are empty.
  HEARTH_FN Index Leaf(uint64_t sought, bool by_key) const {
    Index which = kRoot;
    while (intervals_[which].knowledge == Knowledge::kSplit) {
      const Index first = intervals_[which].first_child;
      which = first + search_(intervals_[which].children - 1, [&](Index i) {
                const Interval& child = intervals_[first + 1 + i];
                return (by_key ? child.least : child.begin) <= sought;
              });
    }
    return which;
  }

  // The ranks that a key of the leaf's range might hold.
  HEARTH_FN Ranks RanksOf(const Interval& leaf, uint64_t key) const {
    if (leaf.knowledge != Knowledge::kSorted) return {leaf.begin, leaf.size};
    const auto at = [&](Index i) { return Key(kArrangementRegion, leaf.begin + i); };
    const Index lesser = search_(leaf.size, [&](Index i) { return at(i) < key; });
    return {leaf.begin + lesser,
            search_(leaf.size - lesser, [&](Index i) { return at(lesser + i) == key; })};
  }

  Team team_;
  Frame frame_;
  Searcher search_;
  Span<const Interval> intervals_;
  Index cells_;
  KeyType type_;
  bool narrows_;
};

// In a Once. The host starts a job with the scratch that the last one kept, and mapping much of it
// would take far longer than a query that only looks its answers up.
HEARTH_FN void DropLargeScratch(Frame frame) {
  constexpr Index kMostKeptBytes = 256 * 1024;
  for (int region = kFirstScratch; region < kRegions; ++region) {
    if (frame.job().regions[region].bytes > kMostKeptBytes) frame.Trim(region, 0);
  }
}

HEARTH_OUTLINED_FN Step QueryStep(Team team, Frame frame, Question question, Index rows) {
  using Phase = QueryState::Phase;
  // A row is a chain of some tens of reads.
  constexpr Index kRowWeight = 4;
  QueryState& state = frame.state<QueryState>();
  const int outputs = question == Question::kSelect || question == Question::kQuantile ? 1 : 2;
  const auto begin_round = [&](bool has_narrowed) {
    team.Once([&] {
      ++frame.header<Header>().round;
      state.phase = Phase::kAnswer;
      state.has_narrowed = has_narrowed;
      state.round = Round{};
    });
  };
  if (state.phase == Phase::kNarrow) {
    HEARTH_TRY(Narrow(team, frame, state.round));
    begin_round(true);
    return Step::kMore;
  }
  if (state.phase == Phase::kBegin) {
    for (int i = 0; i < outputs; ++i) HEARTH_TRY(ReserveOutput(team, frame, i, rows));
    begin_round(false);
  }

  const bool narrows =
      question == Question::kImprove ? !state.has_narrowed : question != Question::kBounds;
  HEARTH_TRY(ChunkedPass(
      team, frame, {rows, kRowWeight}, 1,
      [&](Index begin, Index end) {
        ForEachSearch(
            team, end - begin,
            [&](Index i, Searcher search) {
              Answerer(team, frame, search, narrows).Answer(question, begin + i);
            },
            IsExposed(frame, 0));
      },
      [&] {
        const bool answered = state.round.sorts == 0 && state.round.splits == 0;
        state.phase = answered ? Phase::kDone : Phase::kNarrow;
        if (!answered) return;
        for (int i = 0; i < outputs; ++i) frame.SetLength(i, rows);
        DropLargeScratch(frame);
      }));
  return state.phase == Phase::kDone ? Step::kDone : Step::kMore;
}

}  // namespace

HEARTH_FN Step ImproveStep(Team team, Frame frame) {
  return QueryStep(team, frame, Question::kImprove, frame.rows());
}

HEARTH_FN Step SelectStep(Team team, Frame frame) {
  const Question question = frame.immediate(0) != 0 ? Question::kQuantile : Question::kSelect;
  return QueryStep(team, frame, question, frame.rows());
}

HEARTH_FN Step RankStep(Team team, Frame frame) {
  return QueryStep(team, frame, Question::kRank, frame.rows());
}

HEARTH_FN Step BoundsStep(Team team, Frame frame) {
  const bool every_cell = frame.instruction().operands[0].shape == Shape::kAbsent;
  return QueryStep(team, frame, Question::kBounds,
                   every_cell ? frame.header<Header>().cells : frame.rows());
}

}  // namespace hearth::kernels::selection
