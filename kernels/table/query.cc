// The instructions that only read a table: Find, Size and List.
#include "kernels/table/multimap.h"
#include "kernels/table/passes.h"
#include "kernels/table/probe.h"
#include "kernels/table/words.h"

namespace hearth::kernels::table {

HEARTH_FN Step FindStep(Team team, Frame frame) {
  HEARTH_TRY(CheckRows(team, frame));
  const Form form = FormOf(frame);
  if (form.kind == Kind::kMultimap) return FindValues(team, frame);
  const Index rows = frame.rows();
  HEARTH_TRY(ReserveOutput(team, frame, 0, rows));
  HEARTH_TRY(ReserveOutput(team, frame, 1, rows));
  const Slots slots(frame);
  const WordsIn keys(frame, 0);
  const ValueCodec codec(form.value_type);
  const WordsOut values(frame, 0, form.value_type);
  const Span<uint8_t> found = frame.output<uint8_t>(1);
  return BurstPass<Lookups>(
      team, frame, rows,
      [&](Lookups burst) {
        LookUp(
            slots, burst, [&](uint32_t row) { return keys[row]; },
            [&](uint32_t row, uint32_t place, uint64_t value) {
              values.Set(row, place == kNowhere ? 0 : codec.Decode(value));
              found[row] = place == kNowhere ? 0 : 1;
            });
      },
      [&] {
        frame.SetLength(0, rows);
        frame.SetLength(1, rows);
      });
}

HEARTH_FN Step SizeStep(Team team, Frame frame) {
  team.Once([&] {
    const auto& header = frame.header<Header>();
    frame.SetValue<uint64_t>(0, header.keys);
    frame.SetValue<uint64_t>(1,
                             FormOf(frame).kind == Kind::kMultimap ? header.values : header.keys);
  });
  return Step::kDone;
}

HEARTH_FN Step ListStep(Team team, Frame frame) {
  enum Phase : uint32_t { kGather, kSort, kMeasure, kAddUp, kWrite };
  Progress& progress = frame.progress();
  const auto& header = frame.header<Header>();
  const Form form = FormOf(frame);
  const bool has_lists = form.kind == Kind::kMultimap;
  const Index count = header.keys;
  const Index total = has_lists ? header.values : count;
  if (count == 0) return Step::kDone;
  const Work work(team, 2 * count * sizeof(Slot));
  HEARTH_TRY(ReserveOutput(team, frame, 0, total));
  HEARTH_TRY(ReserveOutput(team, frame, 1, total));
  HEARTH_TRY(work.Reserve(team, frame));

  const Span<Slot> entries = work.Array<Slot>(frame, 0, count);
  if (progress.phase == kGather) {
    const Slots slots(frame);
    HEARTH_TRY(CompactPass(
        team, frame, slots.count(), [&](Index place) { return slots[place].key != 0; },
        [&](Index place, Index i) { entries[i] = {slots.KeyAt(place), slots[place].value}; },
        [&](Index) { ++progress.phase; }));
  }
  if (progress.phase == kSort) {
    HEARTH_TRY(SortEntries(team, frame, entries, work.Array<Slot>(frame, 1, count)));
  }

  const WordsOut keys(frame, 0, form.key_type);
  const WordsOut values(frame, 1, form.value_type);
  const auto finish = [&] {
    frame.SetLength(0, total);
    frame.SetLength(1, total);
  };
  if (!has_lists) {
    const ValueCodec codec(form.value_type);
    return MapPass(
        team, frame, count,
        [&](Index i) {
          keys.Set(i, entries[i].key);
          values.Set(i, codec.Decode(entries[i].value));
        },
        finish);
  }

  const Span<Index> starts = work.Array<Index>(frame, 2, count);
  if (progress.phase == kMeasure) {
    HEARTH_TRY(MapPass(
        team, frame, count, [&](Index i) { starts[i] = List(entries[i].value).count(); },
        [&] { ++progress.phase; }));
  }
  if (progress.phase == kAddUp) {
    HEARTH_TRY(SizesToStarts(team, frame, starts, frame.state<Index>()));
  }
  const Span<const uint64_t> pool = PoolOf(frame);
  return PartsPass(
      team, frame, starts, total,
      [&](Index i, Index j) {
        keys.Set(starts[i] + j, entries[i].key);
        values.Set(starts[i] + j, pool[List(entries[i].value).offset() + j]);
      },
      finish);
}

}  // namespace hearth::kernels::table
