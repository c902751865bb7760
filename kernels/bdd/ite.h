// If-then-else on many rows, by a flow or, if that would be large, a sweep.
#pragma once

#include "kernels/bdd/flow.h"
#include "kernels/bdd/sweep.h"

namespace hearth::kernels::bdd {

// All zeros when an instruction begins, and after a collection.
struct Ites {
  TaskLog log;
  Flow flow;
  Sweep sweep;
  // The rows at hand go by a sweep.
  bool sweeps;
};

// A sweep's buckets take memory for each variable, used or not: whether that is little beside what
// this many requests take.
HEARTH_FN inline bool AffordsBuckets(Frame frame, Index requests) {
  constexpr Index kFewWords = Index{1} << 19;
  return Buckets::Words(VariableCount(frame)) <= Max(kFewWords, 8 * requests);
}

// Whether a sweep would be the quicker way to answer this many requests: it pays for barriers at
// each level, and a flow for misses of the cache at each request.
HEARTH_FN inline bool SuitsSweep(Team team, Frame frame, Index requests) {
  // A CPU's barrier is cheap beside its atomics, of which a flow has several for each request.
  const Index per_level =
      Team::kBlockThreads == 1 ? team.tuning().block_items / 8 : team.tuning().step_items / 64;
  return requests > per_level * Min(VariableCount(frame), 256) + team.tuning().block_items &&
         AffordsBuckets(frame, requests);
}

// For a rule whose tasks are each a node over their cofactors' answers.
struct MakesNodes {
  HEARTH_FN static Edge Join(const UniqueTable& table, Task& /*task*/, Level level, Edge low,
                             Edge high) {
    return table.Make(level, low, high);
  }
};

// Done when the tasks of such a rule, which are all expanded, have answers.
HEARTH_OUTLINED_FN Step MakeNodes(Team team, Frame frame, Ites& ites);

// Of the flow at hand. While its log is growing it cannot be abandoned, and this is 0.
HEARTH_FN inline uint32_t TasksSoFar(const Ites& ites) {
  return ites.log.next_span != 0 ? 0 : ites.flow.end_task - ites.flow.first_task;
}

// These two are for a Once.

HEARTH_FN inline void AbandonFlow(Ites& ites) {
  ites.log.Forget();
  ites.log.tallies_cleared = false;
  ites.flow = {};
}

HEARTH_FN inline void EndFlow(Frame frame, Ites& ites) {
  frame.header<Header>().recent_requests = TasksSoFar(ites);
  if (ites.log.list.size - ites.log.floor > ites.log.span / 2) ites.log.Forget();
}

// Done when the flow's tasks have answers, or it has been given up for a sweep.
HEARTH_OUTLINED_FN Step AnswerTasks(Team team, Frame frame, Ites& ites);

// Sets result(i) to the answer to request(i), and calls `then` in a Once. Until then the results
// are garbage, and the work may be abandoned at any step. `lean` asks for the least use of memory.
template <typename MakeRequest, typename Result, typename Then>
HEARTH_FN Step ItePass(Team team, Frame frame, Ites& ites, bool lean, Index rows,
                       MakeRequest request, Result result, Then then) {
  Header& header = frame.header<Header>();
  if (!ites.sweeps && ites.flow.stage == Flow::Stage::kSeed &&
      ((lean && AffordsBuckets(frame, rows)) ||
       SuitsSweep(team, frame, Max<Index>(rows, header.recent_requests)))) {
    team.Once([&] { ites.sweeps = true; });
  }
  if (!ites.sweeps) {
    HEARTH_TRY(SeedFlow(
        team, frame, ites.log, ites.flow, rows, header.recent_requests,
        [&](Index i) { return Simplify(request(i)); }, result));
    HEARTH_TRY(AnswerTasks(team, frame, ites));
  }
  if (ites.sweeps) {
    return SweepPass(team, frame, ites.sweep, rows, request, result, [&] {
      ites.sweeps = false;
      then();
    });
  }
  return GatherFlow(team, frame, ites.flow, rows, result, [&] {
    EndFlow(frame, ites);
    then();
  });
}

}  // namespace hearth::kernels::bdd
