// A batch of requests, in as many sweeps as memory allows: one, unless that runs out.
#pragma once

#include "kernels/bdd/collect.h"
#include "kernels/bdd/sweep.h"

namespace hearth::kernels::bdd {

struct Batch {
  Sweep sweep;
  Recovery recovery;
  // Rows that have their answers.
  uint32_t done;
  // Rows in the sweep at hand, or 0 between sweeps; and the most that one may have, or 0 for all.
  uint32_t part;
  uint32_t most_rows;
  // Since the last sweep that succeeded, there has been a second try with nothing left to halve.
  bool retried;
};

// In a Once, for RecoveringStep: abandons the sweep, and halves the next.
HEARTH_FN inline bool RetryBatch(Batch& batch) {
  const bool halves = batch.part > 1;
  const bool again = halves || !batch.retried;
  if (halves) batch.most_rows = batch.part / 2;
  batch.retried = !halves;
  batch.part = 0;
  batch.sweep = {};
  return again;
}

// Sets results[i] to the answer to request(i), and calls `then` in a Once. It runs inside a
// RecoveringStep, whose live values include the first `batch.done` results.
template <typename MakeRequest, typename Then>
HEARTH_FN Step BatchPass(Team team, Frame frame, Batch& batch, Span<Edge> results,
                         MakeRequest request, Then then) {
  if (batch.part == 0) {
    team.Once([&] {
      const auto left = static_cast<uint32_t>(results.size() - batch.done);
      batch.part = batch.most_rows == 0 ? left : Min(left, batch.most_rows);
      if (CollectionIsDue(team, frame.header<Header>())) {
        RequestCollection(frame, batch.recovery.collection, /*trims=*/false);
      }
    });
    if (batch.recovery.collection.stage != Collection::Stage::kIdle) return Step::kMore;
  }
  const Index first = batch.done;
  const bool last = first + batch.part == results.size();
  HEARTH_TRY(SweepPass(
      team, frame, batch.sweep, results.Slice(first, batch.part),
      [&](Index i) { return request(first + i); },
      [&] {
        batch.done = last ? 0 : batch.done + batch.part;
        batch.part = 0;
        batch.retried = false;
        if (!last) return;
        batch.most_rows = 0;
        then();
      }));
  return last ? Step::kDone : Step::kMore;
}

}  // namespace hearth::kernels::bdd
