#include "kernels/bdd/ite.h"

namespace hearth::kernels::bdd {
namespace {

struct IteRule {
  HEARTH_FN static Cofactors Children(const Split& split) {
    return {Simplify(split.low), Simplify(split.high), false};
  }
  HEARTH_FN static Edge Join(const UniqueTable& table, Task& /*task*/, Level level, Edge low,
                             Edge high) {
    return table.Make(level, low, high);
  }
};

}  // namespace

HEARTH_FN Step AnswerTasks(Team team, Frame frame, Ites& ites) {
  Flow& flow = ites.flow;
  if (flow.stage == Flow::Stage::kExpand && ites.log.next_span == 0 &&
      SuitsSweep(team, frame, (flow.end_task - flow.first_task) / 2)) {
    team.Once([&] {
      ites.log.Forget();
      ites.log.tallies_cleared = false;
      flow = {};
      ites.sweeps = true;
    });
    return Step::kDone;
  }
  const uint32_t guess = frame.header<Header>().recent_requests;
  HEARTH_TRY(ExpandFlow(team, frame, ites.log, flow, guess, IteRule{}));
  HEARTH_TRY(ScheduleFlow(team, frame, ites.log, flow));
  if (flow.stage != Flow::Stage::kJoin) return Step::kDone;
  return JoinFlow(team, frame, flow, flow.end_turn, IteRule{},
                  [&] { flow.stage = Flow::Stage::kGather; });
}

}  // namespace hearth::kernels::bdd
