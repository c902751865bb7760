// A recursion over diagrams, for a whole batch at once, with no barrier between levels.
//
// Going down, each request is a task in a log, and appends its two cofactors unless it is a
// duplicate. The tasks are then sorted by level, deepest first, and each joins its cofactors'
// answers as soon as they are there. That takes a few barriers in all, and suits all but the
// largest batches, for which a sweep makes better use of the cache.
//
// A rule says what is computed:
//   Split                            as the one in request.h, or for four operands
//   Children(split)                  returns a Cofactors
//   Join(table, task, level, l, h)   returns the answer, and makes one node at most
#pragma once

#include "kernels/bdd/task_log.h"
#include "kernels/bdd/unique_table.h"
#include "kernels/combinators/cascade.h"

namespace hearth::kernels::bdd {

// A simplified request, with the rest of its task's key.
struct Asked : Simplified {
  Asked() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): most rules have no fourth operand.
  HEARTH_FN Asked(const Simplified& simple, Edge fourth_operand = Edge::False())
      : Simplified(simple), fourth(fourth_operand) {}

  Edge fourth;
};

struct Cofactors {
  Asked low;
  Asked high;
  // Only `low` is given, and stands for both.
  bool same;
};

// All zeros between flows.
struct Flow {
  enum class Stage : uint8_t { kSeed, kExpand, kScan, kSchedule, kReserve, kJoin, kGather };
  Stage stage;
  bool table_cleared;
  // Its tasks are these in the log.
  uint32_t first_task;
  uint32_t end_task;
  // An edge to this node or a later one is a promise of a task's answer.
  NodeId first_promise;
  // Those that are no duplicates are these in the schedule, and have answers up to `joined`.
  uint32_t first_turn;
  uint32_t end_turn;
  uint32_t joined;
};

// The levels that one step of joining may cross. Each waits for the last, so this bounds the step.
inline constexpr Level kLevelsPerStep = 256;

// kTallyRegion: the tasks expanded at each level, which are zeros between flows; and where each
// level ends in the schedule, for an outer flow and for an inner one.
HEARTH_FN inline Span<uint32_t> Tallies(Frame frame) {
  return frame.region<uint32_t>(kTallyRegion).First(WholeQuads(VariableCount(frame)));
}
HEARTH_FN inline Span<uint32_t> LevelEnds(Frame frame, const Flow& flow) {
  const Index words = WholeQuads(VariableCount(frame));
  return frame.region<uint32_t>(kTallyRegion)
      .Slice(flow.first_turn == 0 ? words : 2 * words, words);
}

namespace flow_internal {

// Appends a request as this task, unless it is answered.
HEARTH_FN inline Edge Ask(const Tasks& tasks, NodeId first_promise, const Asked& simple,
                          uint32_t task) {
  if (simple.answered) return simple.request.f;
  StoreWhole(tasks[task].key, {simple.request, simple.fourth});
  return Edge::To(first_promise + task) ^ simple.negate;
}

// For Drain.
template <typename Rule>
struct Expander {
  struct Item {
    Task::Key key;
    uint32_t leader;
    Level level;
    Cofactors children;
  };

  HEARTH_FN Listed Poll(uint32_t task, Item& item) const {
    item.key = LoadWhole(tasks[task].key);
    if (resumed && LoadWhole(tasks[task].links).state != Task::State::kNew)
      return Listed::kFinished;
    return item.key.f.constant() ? Listed::kNotYet : Listed::kReady;
  }

  HEARTH_FN uint32_t Decide(uint32_t task, Item& item) const {
    // The nodes are on their way while the table is probed.
    const auto operands = Rule::Split::Read(nodes, item.key);
    item.leader = tasks.Leader(task, item.key);
    if (item.leader != task) return 0;
    const typename Rule::Split split(operands, item.key);
    item.level = split.level;
    item.children = rule.Children(split);
    return (item.children.low.answered ? 0 : 1) +
           (item.children.same || item.children.high.answered ? 0 : 1);
  }

  HEARTH_FN void Finish(uint32_t task, const Item& item, uint32_t first) const {
    if (item.leader != task) {
      StoreWhole(tasks[task].links, {.low = {item.leader}, .state = Task::State::kDuplicate});
      return;
    }
    const Cofactors& children = item.children;
    const Edge low = Ask(tasks, first_promise, children.low, first);
    const Edge high = children.same ? low
                                    : Ask(tasks, first_promise, children.high,
                                          first + (children.low.answered ? 0 : 1));
    StoreWhole(
        tasks[task].links,
        {low, high, {kUnanswered}, static_cast<uint16_t>(item.level), Task::State::kExpanded});
    Tally(tallies[item.level]);
  }

  Rule rule;
  Tasks tasks;
  Span<const Node> nodes;
  Span<uint32_t> tallies;
  NodeId first_promise;
  bool resumed;
};

// An edge, or a promise that is being waited for.
class Awaited {
 public:
  HEARTH_FN Awaited(Edge edge, NodeId first_promise)
      : known_(edge.node() < first_promise),
        edge_(known_ ? edge : Edge::To(edge.node() - first_promise) ^ edge.negated()) {}

  HEARTH_FN bool known() const { return known_; }
  HEARTH_FN Edge edge() const { return edge_; }

  // A look has two halves, so that two can wait for memory together. A duplicate takes two looks.
  HEARTH_FN Task::Links Look(Span<Task> tasks) const {
    return known_ ? Task::Links{} : LoadWhole(tasks[edge_.node()].links);
  }
  HEARTH_FN bool See(const Task::Links& links) {
    if (known_) return false;
    const bool duplicate = links.state == Task::State::kDuplicate;
    known_ = !duplicate && links.answer.bits != kUnanswered;
    if (duplicate || known_)
      edge_ = (known_ ? links.answer : Edge::To(links.low.bits)) ^ edge_.negated();
    return duplicate;
  }

 private:
  bool known_;
  // Until it is known, its node is a task.
  Edge edge_;
};

// For Cascade.
template <typename Rule>
struct Joiner {
  struct Item {
    uint32_t task;
    Level level;
    Awaited low;
    Awaited high;
  };

  HEARTH_FN Item Load(uint32_t turn) const {
    const uint32_t task = schedule[turn];
    const Task::Links links = LoadWhole(tasks[task].links);
    return {task, links.level, {links.low, first_promise}, {links.high, first_promise}};
  }

  HEARTH_FN bool Ready(Item& item) const {
    for (bool again = true; again;) {
      const Task::Links low = item.low.Look(tasks);
      const Task::Links high = item.high.Look(tasks);
      again = item.low.See(low);
      again = item.high.See(high) || again;
    }
    return item.low.known() && item.high.known();
  }

  HEARTH_FN void Finish(const Item& item) const {
    Task& task = tasks[item.task];
    AtomicStore(task.links.answer.bits,
                rule.Join(table, task, item.level, item.low.edge(), item.high.edge()).bits);
  }

  HEARTH_FN uint32_t GroupEnd(uint32_t turn) const {
    return ends[tasks[schedule[turn]].links.level];
  }

  Rule rule;
  Span<Task> tasks;
  UniqueTable table;
  Span<const uint32_t> schedule;
  Span<const uint32_t> ends;
  NodeId first_promise;
};

HEARTH_OUTLINED_FN Step ClearTallies(Team team, Frame frame, TaskLog& log);

}  // namespace flow_internal

// Begins a flow for seed(i), which is simplified, and keeps a promise of each answer in result(i).
template <typename Seed, typename Result>
HEARTH_FN Step SeedFlow(Team team, Frame frame, TaskLog& log, Flow& flow, Index rows, Index guess,
                        Seed seed, Result result) {
  if (flow.stage != Flow::Stage::kSeed) return Step::kDone;
  if (!log.tallies_cleared) HEARTH_TRY(flow_internal::ClearTallies(team, frame, log));
  HEARTH_TRY(ReserveTasks(team, frame, log, rows, guess));
  const NodeId first_promise = 1 + frame.header<Header>().nodes;
  if (Index{first_promise} + log.capacity > kMaxIds) return Fail(team, frame, Error::kTooLarge);
  const Tasks tasks(frame, log);
  return MapPass(
      team, frame, rows,
      [&](Index i) {
        const Asked simple = seed(i);
        const uint32_t task = simple.answered ? 0 : Claim(log.list.appended);
        result(i) = flow_internal::Ask(tasks, first_promise, simple, task);
      },
      [&] {
        log.list.Settle();
        flow.first_task = flow.end_task = log.list.done;
        flow.first_promise = first_promise;
        flow.first_turn = flow.end_turn = flow.joined = log.floor;
        flow.stage = log.list.size == log.list.done ? Flow::Stage::kGather : Flow::Stage::kExpand;
      });
}

// Takes the flow one step down. Done when every task is expanded.
template <typename Rule>
HEARTH_FN Step ExpandFlow(Team team, Frame frame, TaskLog& log, Flow& flow, Index guess,
                          const Rule& rule) {
  if (flow.stage != Flow::Stage::kExpand) return Step::kDone;
  const Worklist& list = log.list;
  const Tuning& tuning = team.tuning();
  // With less room than this, steps would be too short.
  HEARTH_TRY(ReserveTasks(team, frame, log, Max(log.span / 8, 2), guess));
  if (!team.is_grid() && list.size - flow.first_task > tuning.block_items) return Step::kNeedsGrid;
  const uint32_t most = team.is_grid() ? tuning.step_items : tuning.block_items;
  const flow_internal::Expander<Rule> expander{
      rule,           {frame, log},       frame.region<const Node>(kNodeRegion),
      Tallies(frame), flow.first_promise, list.begin != list.done};
  Drain(team, log.list, list.done + Min((log.capacity - list.size) / 2, most), expander, [&] {
    flow.end_task = list.size;
    if (list.size - flow.first_task > tuning.block_items) frame.progress().keeps_grid = true;
    if (list.done == list.size) flow.stage = Flow::Stage::kScan;
  });
  return flow.stage == Flow::Stage::kExpand ? Step::kMore : Step::kDone;
}

// Done when the tasks are sorted, and there is room for a node from each.
HEARTH_OUTLINED_FN Step ScheduleFlow(Team team, Frame frame, TaskLog& log, Flow& flow);

// The level of the task that has this turn.
HEARTH_FN inline Level LevelOfTurn(Frame frame, uint32_t turn) {
  return frame.region<Task>(kTaskRegion)[frame.region<uint32_t>(kScheduleRegion)[turn]].links.level;
}

// Joins some tasks. Done when all before turn `end` have answers, and `then` has run in a Once.
template <typename Rule, typename Then>
HEARTH_FN Step JoinFlow(Team team, Frame frame, Flow& flow, uint32_t end, const Rule& rule,
                        Then then) {
  const uint32_t begin = flow.joined;
  if (!team.is_grid() && end - begin > team.tuning().block_items) return Step::kNeedsGrid;
  const Span<const uint32_t> ends = LevelEnds(frame, flow);
  uint32_t stop = Min<Index>(end, Index{begin} + team.tuning().step_items);
  if (VariableCount(frame) > kLevelsPerStep) {
    const Level level = LevelOfTurn(frame, begin);
    stop = Min(stop, ends[level - Min(level, kLevelsPerStep)]);
  }
  Cascade(team, begin, stop,
          flow_internal::Joiner<Rule>{rule, frame.region<Task>(kTaskRegion), UniqueTable(frame),
                                      frame.region<const uint32_t>(kScheduleRegion), ends,
                                      flow.first_promise});
  team.Once([&] {
    flow.joined = stop;
    if (stop == end) then();
  });
  return stop == end ? Step::kDone : Step::kMore;
}

// Replaces the promises in result(i) by their answers, ends the flow, and calls `then` in a Once.
template <typename Result, typename Then>
HEARTH_FN Step GatherFlow(Team team, Frame frame, Flow& flow, Index rows, Result result,
                          Then then) {
  const Span<Task> tasks = frame.region<Task>(kTaskRegion);
  const NodeId first_promise = flow.first_promise;
  return MapPass(
      team, frame, rows,
      [&](Index i) {
        flow_internal::Awaited awaited(result(i), first_promise);
        while (awaited.See(awaited.Look(tasks))) {
        }
        result(i) = awaited.edge();
      },
      [&] {
        then();
        flow = {};
      });
}

}  // namespace hearth::kernels::bdd
