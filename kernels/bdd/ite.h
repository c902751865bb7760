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

// Whether a sweep would be the quicker way to answer this many requests: it pays for barriers at
// each level, and a flow for misses of the cache at each request.
HEARTH_FN inline bool SuitsSweep(Team team, Frame frame, Index requests) {
  // A CPU's barrier is cheap beside its atomics, of which a flow has several for each request.
  const Index per_level =
      Team::kBlockThreads == 1 ? team.tuning().block_items / 8 : team.tuning().step_items / 64;
  return requests > per_level * Min(VariableCount(frame), 256) + team.tuning().block_items;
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
      (lean || SuitsSweep(team, frame, Max<Index>(rows, header.recent_requests)))) {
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
    header.recent_requests = ites.flow.end_task - ites.flow.first_task;
    if (ites.log.list.size - ites.log.floor > ites.log.span / 2) ites.log.Forget();
    then();
  });
}

}  // namespace hearth::kernels::bdd
