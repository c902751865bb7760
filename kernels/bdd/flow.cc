#include "kernels/bdd/flow.h"

namespace hearth::kernels::bdd {
namespace {

// Turns the tallies into where each level begins in the schedule. The levels are too few for more
// than one block.
HEARTH_FN void ScanTallies(Team team, Frame frame, Flow& flow) {
  if (team.block() == 0) {
    const Team block = team.Block();
    const uint32_t last = VariableCount(frame) - 1;
    const Span<uint32_t> tallies = Tallies(frame);
    const Span<uint32_t> ends = LevelEnds(frame, flow);
    const uint32_t first = flow.first_turn;
    const uint32_t total = Scan(
        block, last + 1, 0U, [&](Index i) { return tallies[last - i]; }, Plus{},
        [&](Index i, uint32_t before, uint32_t /*own*/) {
          ends[last - i] = first + before;
          tallies[last - i] = 0;
        });
    // No thread reads this before the Once.
    if (block.thread() == 0) flow.end_turn = first + total;
  }
  team.Once([&] { flow.stage = Flow::Stage::kSchedule; });
}

}  // namespace

HEARTH_FN Step flow_internal::ClearTallies(Team team, Frame frame, TaskLog& log) {
  HEARTH_TRY(Reserve<uint32_t>(team, frame, kTallyRegion, 3 * WholeQuads(VariableCount(frame))));
  return ClearPass(team, frame, Tallies(frame), [&] { log.tallies_cleared = true; });
}

HEARTH_FN Step ScheduleFlow(Team team, Frame frame, TaskLog& log, Flow& flow) {
  if (flow.stage == Flow::Stage::kScan) ScanTallies(team, frame, flow);
  if (flow.stage != Flow::Stage::kSchedule) return Step::kDone;
  const uint32_t turns = flow.end_turn - flow.first_turn;
  HEARTH_TRY(Reserve<uint32_t>(team, frame, kScheduleRegion, log.capacity));
  HEARTH_TRY(ReserveTable(team, frame, flow.table_cleared, turns));
  HEARTH_TRY(ReserveIds(team, frame, Index{frame.header<Header>().nodes} + turns));
  const Tasks tasks(frame, log);
  const Span<uint32_t> schedule = frame.region<uint32_t>(kScheduleRegion);
  const Span<uint32_t> ends = LevelEnds(frame, flow);
  const uint32_t first = flow.first_task;
  return MapPass(
      team, frame, flow.end_task - first,
      [&](Index i) {
        const Task::Links links = tasks[first + i].links;
        if (links.state == Task::State::kExpanded) schedule[Claim(ends[links.level])] = first + i;
      },
      [&] { flow.stage = turns == 0 ? Flow::Stage::kGather : Flow::Stage::kJoin; });
}

}  // namespace hearth::kernels::bdd
