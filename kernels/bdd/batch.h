// A batch of rows, in as many parts as memory allows: one, unless that runs out.
#pragma once

#include "kernels/bdd/ite.h"
#include "kernels/bdd/recovery.h"

namespace hearth::kernels::bdd {

struct Batch {
  Ites ites;
  Recovery recovery;
  // Rows that have their answers.
  uint32_t done;
  // Rows in the part at hand, or 0 between parts; and the most that one may have, or 0 for all.
  uint32_t part;
  uint32_t most_rows;
  // The instruction has run out of room.
  bool lean;
  // Since the last part that succeeded, there has been a second try with nothing left to halve.
  bool retried;
};

// In a Once, for RecoveringStep: abandons the part, and halves the next.
HEARTH_FN inline bool RetryBatch(Batch& batch) {
  const bool halves = batch.part > 1;
  const bool again = halves || !batch.retried;
  if (halves) batch.most_rows = batch.part / 2;
  batch.retried = !halves;
  batch.lean = true;
  batch.part = 0;
  batch.ites = {};
  return again;
}

// In a Once: chooses the next part of a batch. BatchPass does this if its caller has not.
HEARTH_FN inline void BeginPart(Team team, Frame frame, Batch& batch, Index rows) {
  const auto left = static_cast<uint32_t>(rows - batch.done);
  batch.part = batch.most_rows == 0 ? left : Min(left, batch.most_rows);
  RequestUpkeepIfDue(team, frame, batch.recovery);
  if (batch.recovery.pending()) batch.ites = {};
}

// Calls part(first, count, end_part) until it has called end_part in a Once for all the rows, of
// which there is at least one, and then calls `then` in that Once. It runs inside a RecoveringStep,
// whose live values include the results of the first `batch.done` rows.
template <typename Part, typename Then>
HEARTH_FN Step BatchPass(Team team, Frame frame, Batch& batch, Index rows, Part part, Then then) {
  if (batch.part == 0) {
    team.Once([&] { BeginPart(team, frame, batch, rows); });
    if (batch.recovery.pending()) return Step::kMore;
  }
  const bool last = batch.done + batch.part == rows;
  HEARTH_TRY(part(Index{batch.done}, Index{batch.part}, [&] {
    batch.done = last ? 0 : batch.done + batch.part;
    batch.part = 0;
    batch.retried = false;
    if (!last) return;
    batch.most_rows = 0;
    then();
  }));
  return last ? Step::kDone : Step::kMore;
}

// A BatchPass that sets results[i] to the answer to request(i).
template <typename MakeRequest, typename Then>
HEARTH_FN Step IteBatchPass(Team team, Frame frame, Batch& batch, Span<Edge> results,
                            MakeRequest request, Then then) {
  const auto part = [&](Index first, Index count, auto end_part) {
    return ItePass(
        team, frame, batch.ites, batch.lean, count, [&](Index i) { return request(first + i); },
        [&](Index i) -> Edge& { return results[first + i]; }, end_part);
  };
  return BatchPass(team, frame, batch, results.size(), part, then);
}

}  // namespace hearth::kernels::bdd
