// Erase, which leaves no trace in the slots.
//
// Rows bid for their keys' slots, and the first for each wins. A cluster is a run of slots in use.
// The winner that comes first in a cluster closes all its gaps, so one thread changes each.
#include "kernels/table/passes.h"
#include "kernels/table/probe.h"
#include "kernels/table/upkeep.h"
#include "kernels/table/words.h"

namespace hearth::kernels::table {
namespace {

struct Erasure {
  enum Phase : uint32_t { kCommit, kBid, kJudge, kClose, kTidy };

  Upkeep upkeep;
  // The rows of earlier rounds.
  Index done;
};

HEARTH_FN bool IsFirstMarked(const Slots& slots, uint32_t place) {
  if (slots.IsApart(place)) return true;
  for (place = slots.Before(place); slots[place].key != 0; place = slots.Before(place)) {
    if (slots.mark(place) != 0) return false;
  }
  return true;
}

// From `place` to the end of its cluster: drops the marked keys, and moves the rest towards home.
HEARTH_FN void CloseGaps(const Slots& slots, uint32_t place) {
  for (; slots[place].key != 0; place = slots.After(place)) {
    const Slot slot = slots[place];
    slots[place] = {0, 0};
    if (slots.mark(place) != 0) {
      slots.mark(place) = 0;
      continue;
    }
    uint32_t to = slots.Home(slot.key);
    while (slots[to].key != 0) to = slots.After(to);
    slots[to] = slot;
  }
}

}  // namespace

HEARTH_FN Step EraseStep(Team team, Frame frame) {
  HEARTH_TRY(CheckRows(team, frame));
  auto& state = frame.state<Erasure>();
  auto& header = frame.header<Header>();
  Progress& progress = frame.progress();
  const Index rows = frame.rows();
  const Index most = Min(rows, RowsInRound(team));
  const Work work(team, most * sizeof(uint32_t));
  HEARTH_TRY(ReserveOutput(team, frame, 0, rows));
  HEARTH_TRY(work.Reserve(team, frame));

  const Slots slots(frame);
  const auto first = static_cast<uint32_t>(state.done);
  const auto size = static_cast<uint32_t>(Min(most, rows - first));
  const Span<uint32_t> places = work.Array<uint32_t>(frame, 0, size);
  switch (progress.phase) {
    case Erasure::kCommit:
      team.Once([&] {
        progress.committed = true;
        progress.phase = Erasure::kBid;
        frame.SetLength(0, rows);
      });
      [[fallthrough]];
    case Erasure::kBid: {
      const WordsIn keys(frame, 0);
      HEARTH_TRY(BurstPass<Lookups>(
          team, frame, size,
          [&](Lookups burst) {
            LookUp(
                slots, burst, [&](uint32_t i) { return keys[first + i]; },
                [&](uint32_t i, uint32_t place, uint64_t) {
                  places[i] = place;
                  if (place != kNowhere) Bid(slots.mark(place), size - i);
                });
          },
          [&] { progress.phase = Erasure::kJudge; }));
      [[fallthrough]];
    }
    case Erasure::kJudge: {
      const Span<uint8_t> erased = frame.output<uint8_t>(0);
      const bool has_lists = FormOf(frame).kind == Kind::kMultimap;
      // The sum has the values in its high half, and the keys in its low.
      HEARTH_TRY(SummingPass<Burst<1>>(
          team, frame, size,
          [&](Burst<1> burst, Index& sum) {
            burst.Each([&](uint32_t k) {
              if (!burst.Has(k)) return;
              const uint32_t i = burst[k];
              const uint32_t place = places[i];
              const bool wins = place != kNowhere && slots.mark(place) == size - i;
              erased[first + i] = wins ? 1 : 0;
              if (wins) sum += (has_lists ? List(slots[place].value).count() << 32 : 0) + 1;
              if (!wins || !IsFirstMarked(slots, place)) places[i] = kNowhere;
            });
          },
          [&](Index sum) {
            header.keys -= static_cast<uint32_t>(sum);
            header.values -= sum >> 32;
            progress.phase = Erasure::kClose;
          }));
      [[fallthrough]];
    }
    case Erasure::kClose:
      HEARTH_TRY(MapPass(
          team, frame, size,
          [&](Index i) {
            if (places[i] != kNowhere) CloseGaps(slots, places[i]);
          },
          [&] {
            state.done += size;
            progress.phase = state.done == rows ? Erasure::kTidy : Erasure::kBid;
          }));
      if (progress.phase != Erasure::kTidy) return Step::kMore;
      [[fallthrough]];
    default:
      return Tidy(team, frame, state.upkeep);
  }
}

}  // namespace hearth::kernels::table
