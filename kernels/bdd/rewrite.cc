// Quantification, cofactors, composition and renaming: an outer flow, which stops at each level
// that has posted requests, for an inner batch to answer them.
#include "kernels/bdd/batch.h"
#include "kernels/bdd/rewrite_rules.h"

namespace hearth::kernels::bdd::rewrite {
namespace {

enum Phase : uint32_t { kCheck, kCheckValues, kCheckVariables, kCompute, kIssue };

// All zeros between parts.
struct Outer {
  Binding binding;
  Flow flow;
  // The turns that are being joined end here, and those of their last level begin here.
  uint32_t segment_end;
  uint32_t level_begin;
  // Items set the first. The second is its copy, from a barrier.
  uint32_t posted;
  bool nested;
};

struct State {
  Batch batch;
  Outer outer;
};

HEARTH_FN int VariablesOperand(Frame frame) {
  return frame.instruction().opcode == Opcode::kBddAndExists ? 2 : 1;
}

// Checks the column that gives something for each variable, if there is one.
HEARTH_FN Step CheckValues(Team team, Frame frame) {
  const Opcode opcode = frame.instruction().opcode;
  const bool has_values = opcode == Opcode::kBddCofactor || opcode == Opcode::kBddCompose ||
                          opcode == Opcode::kBddRename;
  const auto check = [&](Index row) {
    uint32_t value = 0;
    if (opcode == Opcode::kBddCompose) {
      if (members::HandleTable(frame).Find(frame.operand<uint64_t>(2)[row], value)) return;
      frame.Reject(Error::kStaleHandle, 2, row);
    } else if (opcode == Opcode::kBddRename
                   ? frame.operand<uint32_t>(2)[row] >= VariableCount(frame)
                   : frame.operand<uint8_t>(2)[row] > 1) {
      frame.Reject(Error::kOutOfRange, 2, row);
    }
  };
  return MapPass(team, frame, has_values ? LengthOf(frame, 2) : 0, check,
                 [&] { frame.progress().phase = frame.rows() == 0 ? kCheckVariables : kCompute; });
}

// In a Once: chooses the turns to join next, up to the first level that may post.
template <typename Rule>
HEARTH_FN void BeginSegment(Frame frame, Outer& outer, const Rule& rule) {
  Flow& flow = outer.flow;
  outer.posted = 0;
  outer.nested = false;
  if (flow.joined == flow.end_turn) {
    flow.stage = Flow::Stage::kGather;
    return;
  }
  const Span<uint32_t> ends = LevelEnds(frame, flow);
  Level level = LevelOfTurn(frame, flow.joined);
  const Level last = level - Min(level, kLevelsPerStep);
  outer.level_begin = flow.joined;
  while (level != last && (ends[level] == outer.level_begin || !rule.Posts(level))) {
    outer.level_begin = ends[level--];
  }
  outer.segment_end = ends[level];
  flow.stage =
      HasRoom(frame, outer.segment_end - flow.joined) ? Flow::Stage::kJoin : Flow::Stage::kReserve;
}

// Answers the requests that the segment's last level has posted.
template <typename Then>
HEARTH_FN Step AnswerPosts(Team team, Frame frame, State& state, Then then) {
  const Outer& outer = state.outer;
  const uint32_t begin = outer.level_begin;
  const auto task = [&](Index i) -> Task& {
    return frame.region<Task>(kTaskRegion)[frame.region<uint32_t>(kScheduleRegion)[begin + i]];
  };
  return ItePass(
      team, frame, state.batch.ites, state.batch.lean, outer.segment_end - begin,
      [&](Index i) -> Request { return task(i).key; },
      [&](Index i) -> Edge& { return task(i).links.answer; }, then);
}

template <typename Rule>
HEARTH_FN Step JoinSegments(Team team, Frame frame, State& state, const Rule& rule) {
  Outer& outer = state.outer;
  Flow& flow = outer.flow;
  TaskLog& log = state.batch.ites.log;
  if (flow.stage == Flow::Stage::kJoin && outer.segment_end == 0) {
    team.Once([&] {
      // The inner batches' tasks go after the outer's, and are never taken for them.
      log.floor = flow.end_task;
      log.span = 0;
      log.Forget();
      BeginSegment(frame, outer, rule);
    });
  }
  const uint64_t started = team.now();
  while (flow.stage != Flow::Stage::kGather) {
    if (flow.stage == Flow::Stage::kReserve) {
      HEARTH_TRY(ReserveNodes(team, frame, flow.table_cleared, outer.segment_end - flow.joined,
                              [&] { flow.stage = Flow::Stage::kJoin; }));
    } else if (outer.nested) {
      HEARTH_TRY(AnswerPosts(team, frame, state, [&] { BeginSegment(frame, outer, rule); }));
    } else {
      HEARTH_TRY(JoinFlow(team, frame, flow, outer.segment_end, rule, [&] {
        outer.nested = outer.posted != 0;
        if (!outer.nested) BeginSegment(frame, outer, rule);
      }));
    }
    if (StepIsOver(team, started)) return Step::kMore;
  }
  return Step::kDone;
}

// Done when a part's rows, from `first` on, have answers that are waiting to be gathered.
template <typename Rule>
HEARTH_OUTLINED_FN Step RewritePart(Team team, Frame frame, Index first, Index count) {
  auto& state = frame.state<State>();
  Outer& outer = state.outer;
  TaskLog& log = state.batch.ites.log;
  const Rule rule(frame, outer.binding, outer.posted);
  const Span<Edge> results = frame.region<Edge>(kValueRegion).Slice(first, count);
  const uint32_t guess = frame.header<Header>().recent_rewrites;
  HEARTH_TRY(SeedFlow(
      team, frame, log, outer.flow, count, guess,
      [&](Index i) { return rule.Seed(frame, first + i); },
      [&](Index i) -> Edge& { return results[i]; }));
  HEARTH_TRY(ExpandFlow(team, frame, log, outer.flow, guess, rule));
  HEARTH_TRY(ScheduleFlow(team, frame, log, outer.flow));
  return JoinSegments(team, frame, state, rule);
}

HEARTH_FN Step ComputeRows(Team team, Frame frame, bool quantifies) {
  auto& state = frame.state<State>();
  const Index rows = frame.rows();
  HEARTH_TRY(members::ReserveHandles(team, frame, rows));
  HEARTH_TRY(Reserve<Edge>(team, frame, kValueRegion, rows));
  const auto part = [&](Index first, Index count, auto end_part) {
    Outer& outer = state.outer;
    HEARTH_TRY(BindVariables(team, frame, outer.binding, VariablesOperand(frame)));
    HEARTH_TRY(quantifies ? RewritePart<Quantification>(team, frame, first, count)
                          : RewritePart<Substitution>(team, frame, first, count));
    const Span<Edge> results = frame.region<Edge>(kValueRegion).Slice(first, count);
    return GatherFlow(
        team, frame, outer.flow, count, [&](Index i) -> Edge& { return results[i]; },
        [&] {
          frame.header<Header>().recent_rewrites = outer.flow.end_task;
          outer = {};
          state.batch.ites = {};
          end_part();
        });
  };
  return BatchPass(team, frame, state.batch, rows, part, [&] { frame.progress().phase = kIssue; });
}

HEARTH_OUTLINED_FN Step Rewrite(Team team, Frame frame, bool quantifies) {
  uint32_t& phase = frame.progress().phase;
  auto& state = frame.state<State>();
  if (phase == kCheck) {
    HEARTH_TRY(members::CheckHandlesPass(team, frame, VariablesOperand(frame),
                                         [&] { phase = kCheckValues; }));
  }
  if (phase == kCheckValues) HEARTH_TRY(CheckValues(team, frame));
  if (phase == kCheckVariables) {
    return BindVariables(team, frame, state.outer.binding, VariablesOperand(frame));
  }
  const Span<Edge> values = frame.region<Edge>(kValueRegion);
  if (phase == kCompute) {
    HEARTH_TRY(RecoveringStep(
        team, frame, state.batch.recovery, {values.First(state.batch.done)},
        [&] { return ComputeRows(team, frame, quantifies); },
        [&] {
          state.outer = {};
          return RetryBatch(state.batch);
        }));
  }
  return members::IssuePass(team, frame, frame.rows(), [&](Index row) { return values[row].bits; });
}

}  // namespace

HEARTH_FN Step ExistsStep(Team team, Frame frame) { return Rewrite(team, frame, true); }
HEARTH_FN Step ForallStep(Team team, Frame frame) { return Rewrite(team, frame, true); }
HEARTH_FN Step AndExistsStep(Team team, Frame frame) { return Rewrite(team, frame, true); }
HEARTH_FN Step CofactorStep(Team team, Frame frame) { return Rewrite(team, frame, false); }
HEARTH_FN Step ComposeStep(Team team, Frame frame) { return Rewrite(team, frame, false); }
HEARTH_FN Step RenameStep(Team team, Frame frame) { return Rewrite(team, frame, false); }

}  // namespace hearth::kernels::bdd::rewrite
