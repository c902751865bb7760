// Scans and reductions, of a whole column or of its segments.
#include "kernels/vector/segments.h"

#include "kernels/vector/monoids.h"
#include "kernels/vector/reduce.h"
#include "kernels/vector/scan.h"
#include "kernels/vector/short.h"

namespace hearth::kernels::vector {
namespace {

HEARTH_FN Segmenting SegmentingOf(Frame frame) {
  return static_cast<Segmenting>(frame.immediate(1));
}

HEARTH_FN Bounds BoundsOf(Frame frame) {
  return {frame, SegmentingOf(frame) == Segmenting::kRows ? frame.immediate(2) : 0};
}

// Scans operand 0 as a scan's or a reduction's immediates say. It takes the phases up to
// Bounds::kPhases, and `flags` if the segments are not given as heads.
HEARTH_OUTLINED_FN Step ScanSegments(Team team, Frame frame, void* out, Sink flags) {
  ScanWork work(Words(frame, 0), out);
  work.folding = static_cast<Folding>(frame.immediate(0));
  work.manner = static_cast<uint8_t>(frame.immediate(3));
  if (SegmentingOf(frame) == Segmenting::kHeads) {
    work.heads = frame.operand<uint8_t>(1).values().data();
  } else if (SegmentingOf(frame) != Segmenting::kNone) {
    HEARTH_TRY(BoundsOf(frame).FlagHeads(team, frame, 0, flags));
    work.heads = flags.as<uint8_t>().data();
  }
  return ScanColumn(team, frame, work);
}

HEARTH_FN bool HasBounds(Frame frame) { return SegmentingOf(frame) > Segmenting::kHeads; }

// `in` has rows of `row_length`. Reads that go down a column share their sectors in the cache.
HEARTH_OUTLINED_FN Step Transpose(Team team, Frame frame, Words in, Index row_length, Sink out) {
  const Index rows = in.size() / row_length;
  return FillPass(
      team, frame, out,
      [&](Index first, Rows burst) {
        return in.Gather(burst, [&](uint32_t k) {
          const Index place = first + burst[k];
          return place % rows * row_length + place / rows;
        });
      },
      kScatteredWeight);
}

}  // namespace

HEARTH_FN Step CheckOffsets(Team team, Frame frame, int which) {
  const Words offsets(frame, which);
  const Index total = frame.rows();
  if (offsets.size() == 0) return Refuse(team, frame, Error::kBadOffset, which, 0);
  return RowPass(team, frame, offsets.size(), [&](Index first, Rows burst) {
    const RowWords own = offsets.Load(first, burst);
    const RowWords earlier =
        offsets.Gather(burst, [&](uint32_t k) { return Max(first + burst[k], 1) - 1; });
    RejectIf(frame, Error::kBadOffset, which, first, burst, [&](uint32_t k) {
      const Index row = first + burst[k];
      return offsets.Extend(own[k]) > (row == 0 ? 0 : total) ||
             own[k] < (row + 1 == offsets.size() ? total : earlier[k]);
    });
  });
}

HEARTH_FN Step Bounds::FlagHeads(Team team, Frame frame, uint32_t first_phase, Sink heads) const {
  const uint32_t& phase = frame.progress().phase;
  if (phase == first_phase) {
    if (row_length_ == 0) {
      HEARTH_TRY(CheckOffsets(team, frame, 1));
    } else {
      if (total_ % row_length_ != 0) return Refuse(team, frame, Error::kPartialRow, 0, 0);
      team.Once([&] { ++frame.progress().phase; });
    }
  }
  if (phase == first_phase + 1) HEARTH_TRY(ZeroPass(team, frame, heads));
  if (phase != first_phase + 2) return Step::kDone;
  return Pass(team, frame, count(), kScatteredWeight, [&](Index begin, Index end) {
    ForEach(team, end - begin, [&](Index i) {
      const Index head = (*this)[begin + i];
      if (head != (*this)[begin + i + 1]) heads.as<uint8_t>()[head] = 1;
    });
  });
}

HEARTH_FN Step ScanStep(Team team, Frame frame) {
  if (RunShort(team, frame)) return Step::kDone;
  HEARTH_TRY(SizeOutput(team, frame, 0, frame.rows()));
  Workspace work(frame);
  const Sink flags = work.Take(HasBounds(frame) ? frame.rows() : 0, Type::kU8);
  HEARTH_TRY(work.Reserve(team));
  return ScanSegments(team, frame, frame.instruction().outputs[0].data, flags);
}

// A segment's fold is the last of its inclusive scan.
HEARTH_FN Step ReduceStep(Team team, Frame frame) {
  if (RunShort(team, frame)) return Step::kDone;
  const Words in(frame, 0);
  const auto folding = static_cast<Folding>(frame.immediate(0));
  if (SegmentingOf(frame) == Segmenting::kNone) return ReduceColumn(team, frame, in, folding);

  Workspace work(frame);
  const Sink scanned = work.Take(in.size(), in.type());
  const Sink flags = work.Take(in.size(), Type::kU8);
  HEARTH_TRY(work.Reserve(team));
  const uint32_t& phase = frame.progress().phase;
  if (phase <= (HasBounds(frame) ? Bounds::kPhases : 0)) {
    HEARTH_TRY(ScanSegments(team, frame, scanned.data, flags));
  }
  if (!HasBounds(frame)) {
    const Column<uint8_t> heads = frame.operand<uint8_t>(1);
    const auto ends = [&](Index row) { return row + 1 == in.size() ? 1 : heads[row + 1]; };
    if (phase == 1) HEARTH_TRY(FormulaPass(team, frame, flags, ends));
    return CompactColumn(team, frame, scanned.words(), flags.as<uint8_t>().data());
  }
  const Bounds bounds = BoundsOf(frame);
  const uint64_t empty = WithMonoid(
      in.type(), folding, [](auto monoid) -> uint64_t { return monoid.Out(monoid.identity()); });
  HEARTH_TRY(SizeOutput(team, frame, 0, bounds.count()));
  return FormulaPass<kLastPass>(
      team, frame, OutputOf(frame, 0, bounds.count(), in.type()),
      [&](Index segment) {
        const Index end = bounds[segment + 1];
        return end == bounds[segment] ? empty : scanned.words()[end - 1];
      },
      kScatteredWeight);
}

// Scans the rows and transposes, twice.
HEARTH_FN Step AreaStep(Team team, Frame frame) {
  const Words in(frame, 0);
  HEARTH_TRY(SizeOutput(team, frame, 0, in.size()));
  if (in.size() == 0) return Step::kDone;
  const Sink out = OutputOf(frame, 0, in.size(), in.type());
  Workspace work(frame);
  const Sink scanned = work.Take(in.size(), in.type());
  const Sink heads = work.Take(in.size(), Type::kU8);
  HEARTH_TRY(work.Reserve(team));

  constexpr uint32_t kPhasesEach = Bounds::kPhases + 2;
  const uint32_t& phase = frame.progress().phase;
  const bool across = phase < kPhasesEach;
  const uint32_t first_phase = across ? 0 : kPhasesEach;
  const Index row_length = across ? frame.immediate(0) : in.size() / frame.immediate(0);
  HEARTH_TRY(Bounds(frame, row_length).FlagHeads(team, frame, first_phase, heads));
  ScanWork scan(across ? in : out.words(), scanned.data);
  scan.heads = heads.as<uint8_t>().data();
  if (phase == first_phase + Bounds::kPhases) HEARTH_TRY(ScanColumn(team, frame, scan));
  HEARTH_TRY(Transpose(team, frame, scanned.words(), row_length, out));
  return across ? Step::kMore : Step::kDone;
}

}  // namespace hearth::kernels::vector
