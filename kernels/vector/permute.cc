// Moving values to other rows: gather, scatter and expand.
#include "kernels/vector/scan.h"

namespace hearth::kernels::vector {
namespace {

// The indices of operand 0, each below `limit`, which is not 0. One that was not reads as 0.
HEARTH_FN RowWords LoadIndices(Frame frame, const Words& indices, Index first, Rows burst,
                               Index limit) {
  RowWords places = indices.Load(first, burst);
  burst.Each([&](uint32_t k) { places[k] = indices.Extend(places[k]); });
  RejectIf(frame, Error::kOutOfRange, 0, first, burst,
           [&](uint32_t k) { return places[k] >= limit; });
  burst.Each([&](uint32_t k) { places[k] = places[k] < limit ? places[k] : 0; });
  return places;
}

}  // namespace

HEARTH_FN Step GatherStep(Team team, Frame frame) {
  const Words indices(frame, 0);
  const Words source(frame, 1);
  if (frame.rows() != 0 && source.size() == 0) return Refuse(team, frame, Error::kOutOfRange, 0, 0);
  HEARTH_TRY(SizeOutput(team, frame, 0, frame.rows()));
  return FillPass<kLastPass>(
      team, frame, OutputOf(frame, 0, frame.rows(), source.type()),
      [&](Index first, Rows burst) {
        const RowWords places = LoadIndices(frame, indices, first, burst, source.size());
        return source.Gather(burst, [&](uint32_t k) { return places[k]; });
      },
      kScatteredWeight);
}

HEARTH_FN Step ScatterStep(Team team, Frame frame) {
  const Words indices(frame, 0);
  const Words values(frame, 1);
  const Words base(frame, 2);
  if (frame.rows() != 0 && base.size() == 0) return Refuse(team, frame, Error::kOutOfRange, 0, 0);
  HEARTH_TRY(SizeOutput(team, frame, 0, base.size()));
  Workspace work(frame);
  // For each place, the last row that has it, counting from 1.
  const Sink winners = work.Take(base.size(), Type::kU64);
  HEARTH_TRY(work.Reserve(team));
  const auto vote = [&](Index first, Rows burst) {
    const RowWords places = LoadIndices(frame, indices, first, burst, base.size());
    burst.Each([&](uint32_t k) {
      if (burst.Has(k)) AtomicMax(winners.as<Index>()[places[k]], first + burst[k] + 1);
    });
  };
  const auto place = [&](Index first, Rows burst) {
    const RowWords rows = winners.words().Load(first, burst);
    RowWords words = base.Load(first, burst);
    if (frame.rows() == 0) return words;
    const RowWords put = values.Gather(burst, [&](uint32_t k) { return Max(rows[k], 1) - 1; });
    burst.Each([&](uint32_t k) { words[k] = rows[k] == 0 ? words[k] : put[k]; });
    return words;
  };
  const uint32_t& phase = frame.progress().phase;
  if (phase == 0) HEARTH_TRY(ZeroPass(team, frame, winners));
  if (phase == 1) HEARTH_TRY(RowPass(team, frame, frame.rows(), vote, kScatteredWeight));
  return FillPass<kLastPass>(team, frame, OutputOf(frame, 0, base.size(), base.type()), place,
                             kScatteredWeight);
}

HEARTH_FN Step ExpandStep(Team team, Frame frame) {
  // With both the counts and their number below this, their sum cannot overflow.
  constexpr Index kLimit = Index{1} << 32;
  const Index rows = frame.rows();
  if (rows >= kLimit) return Refuse(team, frame, Error::kOutOfRange, 0, kLimit - 1);
  Workspace work(frame);
  const Sink sums = work.Take(rows, Type::kU64);
  HEARTH_TRY(work.Reserve(team));
  const uint32_t& phase = frame.progress().phase;
  if (phase == 0) HEARTH_TRY(BoundedCopyPass(team, frame, 0, kLimit, sums));
  if (phase == 1) HEARTH_TRY(ScanColumn(team, frame, ScanWork(sums.words(), sums.data)));

  const Span<const Index> ends = sums.as<Index>();
  const Index total = rows == 0 ? 0 : ends[rows - 1];
  HEARTH_TRY(SizeOutput(team, frame, 0, total));
  HEARTH_TRY(SizeOutput(team, frame, 1, total));
  const Words values(frame, 1);
  const Sink out = OutputOf(frame, 0, total, values.type());
  const Sink copies = OutputOf(frame, 1, total, Type::kU32);
  const auto copy = [&](Index first, Rows burst) {
    RowWords sources = PartitionPoints(
        burst, rows, [&](uint32_t k, Index row) { return ends[row] <= first + burst[k]; });
    out.Store(first, burst, values.Gather(burst, [&](uint32_t k) { return sources[k]; }));
    burst.Each([&](uint32_t k) {
      sources[k] = first + burst[k] - (sources[k] == 0 ? 0 : ends[sources[k] - 1]);
    });
    copies.Store(first, burst, sources);
  };
  return RowPass<kLastPass>(team, frame, total, copy, kSearchWeight);
}

}  // namespace hearth::kernels::vector
