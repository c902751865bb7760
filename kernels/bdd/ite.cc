#include "kernels/bdd/ite.h"

namespace hearth::kernels::bdd {
namespace {

struct IteRule : MakesNodes {
  using Split = bdd::Split;

  HEARTH_FN static Cofactors Children(const Split& split) {
    return {Simplify(split.low), Simplify(split.high), false};
  }
};

}  // namespace

HEARTH_FN Step MakeNodes(Team team, Frame frame, Ites& ites) {
  Flow& flow = ites.flow;
  HEARTH_TRY(ScheduleFlow(team, frame, ites.log, flow));
  if (flow.stage != Flow::Stage::kJoin) return Step::kDone;
  return JoinFlow(team, frame, flow, flow.end_turn, MakesNodes{},
                  [&] { flow.stage = Flow::Stage::kGather; });
}

HEARTH_FN Step AnswerTasks(Team team, Frame frame, Ites& ites) {
  if (ites.flow.stage == Flow::Stage::kExpand && SuitsSweep(team, frame, TasksSoFar(ites) / 2)) {
    team.Once([&] {
      AbandonFlow(ites);
      ites.sweeps = true;
    });
    return Step::kDone;
  }
  const uint32_t guess = frame.header<Header>().recent_requests;
  HEARTH_TRY(ExpandFlow(team, frame, ites.log, ites.flow, guess, IteRule{}));
  return MakeNodes(team, frame, ites);
}

}  // namespace hearth::kernels::bdd
