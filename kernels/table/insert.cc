// Insert, for a map or a table of ids.
//
// Each row finds its key's slot, or fills an empty one and is taken to have won. If every row has
// filled one, that is all. The others are late: their key was there before, or another row was
// quicker. They bid for the slot in its mark, the filler gives way to a better bid, and the best
// bidder takes the slot. So the winner depends on position alone.
#include "kernels/table/multimap.h"
#include "kernels/table/passes.h"
#include "kernels/table/probe.h"
#include "kernels/table/upkeep.h"
#include "kernels/table/words.h"

namespace hearth::kernels::table {
namespace {

struct Insertion {
  enum Phase : uint32_t {
    kCount,
    kGrow,
    kCommit,
    kPlace,
    kLower,
    kBid,
    kYield,
    kTake,
    kNumber,
    kReadIds,
    kTidy,
  };

  Upkeep upkeep;
  // No fewer than the new keys.
  Index absent;
  // The rows of earlier rounds, and how many of those and of this one's were late.
  Index done;
  Index late_before;
  Index late;
};

// In a mark: the value that the slot has must go, even where a later row does not replace one.
constexpr uint32_t kBeaten = 1U << 31;

// The rows that are settled together, in order of precedence.
class Contest {
 public:
  HEARTH_FN Contest(Team team, Frame frame)
      : keep_(static_cast<Keep>(frame.immediate(0))),
        most_(keep_ == Keep::kFirst ? Min(frame.rows(), RowsInRound(team)) : frame.rows()),
        first_(frame.state<Insertion>().done),
        size_(Min<Index>(most_, frame.rows() - first_)) {}

  HEARTH_FN Keep keep() const { return keep_; }
  HEARTH_FN uint32_t size() const { return size_; }
  HEARTH_FN uint32_t Row(uint32_t i) const {
    return keep_ == Keep::kLast ? size_ - 1 - i : first_ + i;
  }
  HEARTH_FN uint32_t BidOf(uint32_t i) const { return size_ - i; }

  HEARTH_FN Work work(Team team) const { return {team, most_ * sizeof(uint32_t)}; }
  // The slot of each.
  HEARTH_FN Span<uint32_t> places(Team team, Frame frame) const {
    return work(team).Array<uint32_t>(frame, 0, size_);
  }

 private:
  Keep keep_;
  uint32_t most_;
  uint32_t first_;
  uint32_t size_;
};

// A table of ids takes values only when it is restored.
HEARTH_FN bool GivesIds(Frame frame) {
  return frame.instruction().operands[1].shape == Shape::kAbsent;
}

// The values of the batch, as they are stored. Ids come later.
class NewValues {
 public:
  HEARTH_FN explicit NewValues(Frame frame)
      : values_(frame, 1), codec_(FormOf(frame).value_type), given_(!GivesIds(frame)) {}

  HEARTH_FN uint64_t operator[](uint32_t row) const { return codec_.Encode(Bits(row)); }
  HEARTH_FN uint64_t Bits(uint32_t row) const { return given_ ? values_[row] : 0; }
  HEARTH_FN const ValueCodec& codec() const { return codec_; }

 private:
  WordsIn values_;
  ValueCodec codec_;
  bool given_;
};

// In a Once.
HEARTH_FN void EndContest(Frame frame, const Contest& contest) {
  auto& state = frame.state<Insertion>();
  state.done += contest.size();
  state.late_before += state.late;
  frame.progress().phase = state.done == frame.rows() ? Insertion::kTidy : Insertion::kPlace;
}

// In a Once, when the winners are known.
HEARTH_FN void EndBidding(Frame frame, const Contest& contest) {
  if (GivesIds(frame)) {
    frame.progress().phase = Insertion::kNumber;
  } else {
    EndContest(frame, contest);
  }
}

// Spares a table growing for keys that it has.
HEARTH_OUTLINED_FN Step CountAbsent(Team team, Frame frame) {
  const Slots slots(frame);
  const WordsIn keys(frame, 0);
  const bool empty = frame.header<Header>().keys == 0;
  return SummingPass<Lookups>(
      team, frame, empty ? 0 : frame.rows(),
      [&](Lookups burst, Index& absent) {
        LookUp(
            slots, burst, [&](uint32_t row) { return keys[row]; },
            [&](uint32_t, uint32_t place, uint64_t) { absent += place == kNowhere ? 1 : 0; });
      },
      [&](Index absent) {
        frame.state<Insertion>().absent = empty ? frame.rows() : absent;
        frame.progress().phase = Insertion::kGrow;
      });
}

HEARTH_OUTLINED_FN Step PlaceRows(Team team, Frame frame) {
  auto& state = frame.state<Insertion>();
  Progress& progress = frame.progress();
  const Contest contest(team, frame);
  const Slots slots(frame);
  const WordsIn keys(frame, 0);
  const NewValues values(frame);
  const Span<uint32_t> places = contest.places(team, frame);
  const Span<uint8_t> won = frame.output<uint8_t>(0);
  // Threads may disagree on this, and it changes no result.
  const bool many_late =
      4 * (state.late_before + AtomicLoad(progress.carry)) > state.done + progress.cursor;
  return SummingPass<Placings>(
      team, frame, contest.size(),
      [&](Placings burst, Index& late) {
        const bool looks_first = many_late || late >= Placings::kItems;
        Place(
            slots, burst, looks_first,
            [&](uint32_t i) -> Slot { return {keys[contest.Row(i)], values.Bits(contest.Row(i))}; },
            [&](uint64_t bits) { return values.codec().Encode(bits); },
            [&](uint32_t i, uint32_t place, bool filled) {
              places[i] = place;
              won[contest.Row(i)] = filled ? 1 : 0;
              if (filled) return;
              ++late;
              if (contest.keep() != Keep::kLeast) {
                Bid(slots.mark(place), contest.BidOf(i), looks_first);
              }
            });
      },
      [&](Index late) {
        frame.header<Header>().keys += contest.size() - late;
        state.late = late;
        progress.phase = contest.keep() == Keep::kLeast ? Insertion::kLower : Insertion::kYield;
        if (late == 0) EndBidding(frame, contest);
      });
}

// One of the passes that follow if any row was late.
HEARTH_OUTLINED_FN Step Settle(Team team, Frame frame) {
  const uint32_t phase = frame.progress().phase;
  const Contest contest(team, frame);
  const Slots slots(frame);
  const NewValues values(frame);
  const ValueCodec& codec = values.codec();
  const Span<const uint32_t> places = contest.places(team, frame);
  const Span<uint8_t> won = frame.output<uint8_t>(0);
  const auto settle = [&](uint32_t i) {
    const uint32_t row = contest.Row(i);
    // Fillers yield, and the other passes are for the rest.
    if ((won[row] != 0) != (phase == Insertion::kYield)) return;
    uint64_t& value = slots[places[i]].value;
    uint32_t& mark = slots.mark(places[i]);
    const uint32_t bid = contest.BidOf(i);
    if (phase == Insertion::kLower) {
      const uint64_t own = values[row];
      if (codec.Rank(own) < codec.Rank(AtomicLoad(value))) {
        AtomicMin(value, own);
        Bid(mark, kBeaten);
      }
      return;
    }
    const uint32_t best = AtomicLoad(mark);
    if (phase == Insertion::kBid) {
      const uint32_t own = (best & kBeaten) | bid;
      if (best < own && codec.Rank(values[row]) == codec.Rank(value)) AtomicMax(mark, own);
    } else if (phase == Insertion::kYield) {
      if (best != 0) mark = best > bid ? best | kBeaten : 0;
      if (best > bid) won[row] = 0;
    } else if ((best & ~kBeaten) == bid) {
      AtomicStore(mark, 0);
      if (best < kBeaten && contest.keep() != Keep::kLast) return;
      value = values[row];
      won[row] = 1;
    }
  };
  const bool none_filled = frame.state<Insertion>().late == contest.size();
  return MapPass(team, frame, phase == Insertion::kYield && none_filled ? 0 : contest.size(),
                 settle, [&] {
                   ++frame.progress().phase;
                   if (phase == Insertion::kTake) EndBidding(frame, contest);
                 });
}

HEARTH_OUTLINED_FN Step GiveIds(Team team, Frame frame) {
  auto& header = frame.header<Header>();
  const Contest contest(team, frame);
  const Slots slots(frame);
  const Span<const uint32_t> places = contest.places(team, frame);
  if (frame.progress().phase == Insertion::kNumber) {
    const Span<const uint8_t> won = frame.output<uint8_t>(0);
    const uint64_t first_id = header.next_id;
    HEARTH_TRY(CompactPass(
        team, frame, contest.size(), [&](Index i) { return won[contest.Row(i)] != 0; },
        [&](Index i, Index position) { slots[places[i]].value = first_id + position; },
        [&](Index count) {
          header.next_id += count;
          frame.progress().phase = Insertion::kReadIds;
        }));
  }
  const Span<uint64_t> ids = frame.output<uint64_t>(1);
  return MapPass(
      team, frame, contest.size(), [&](Index i) { ids[contest.Row(i)] = slots[places[i]].value; },
      [&] { EndContest(frame, contest); });
}

}  // namespace

HEARTH_FN Step InsertStep(Team team, Frame frame) {
  HEARTH_TRY(CheckRows(team, frame));
  const Index rows = frame.rows();
  if (rows == 0) return Step::kDone;
  HEARTH_TRY(ReserveOutput(team, frame, 0, rows));
  if (FormOf(frame).kind == Kind::kMultimap) return AppendValues(team, frame);

  auto& state = frame.state<Insertion>();
  const auto& header = frame.header<Header>();
  Progress& progress = frame.progress();
  if (progress.phase == Insertion::kCount) {
    if (GivesIds(frame)) HEARTH_TRY(ReserveOutput(team, frame, 1, rows));
    HEARTH_TRY(Contest(team, frame).work(team).Reserve(team, frame));
    if (header.keys + rows > header.room) HEARTH_TRY(CountAbsent(team, frame));
  }
  if (progress.phase == Insertion::kGrow) {
    HEARTH_TRY(MakeRoom(team, frame, state.upkeep, header.keys + state.absent));
    return Step::kMore;  // A cancel that has waited is seen before the commit.
  }
  if (progress.phase <= Insertion::kCommit) {
    team.Once([&] {
      progress.committed = true;
      progress.phase = Insertion::kPlace;
      frame.SetLength(0, rows);
      if (GivesIds(frame)) frame.SetLength(1, rows);
    });
  }
  if (progress.phase == Insertion::kPlace) HEARTH_TRY(PlaceRows(team, frame));
  while (progress.phase >= Insertion::kLower && progress.phase <= Insertion::kTake) {
    HEARTH_TRY(Settle(team, frame));
  }
  if (progress.phase == Insertion::kNumber || progress.phase == Insertion::kReadIds) {
    HEARTH_TRY(GiveIds(team, frame));
  }
  return progress.phase == Insertion::kTidy ? Tidy(team, frame, state.upkeep) : Step::kMore;
}

}  // namespace hearth::kernels::table
