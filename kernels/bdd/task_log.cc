#include "kernels/bdd/task_log.h"

namespace hearth::kernels::bdd {
namespace {

// A lone block clears the first span in a moment, and the grid the second.
constexpr Index kBlockSpan = Index{1} << 12;
constexpr Index kGridSpan = Index{1} << 15;
// Up to here memory is cheaper than asking for it: the span quadruples, and follows a guess.
constexpr Index kCheapSpan = Index{1} << 21;

HEARTH_FN Index NextSpan(Team team, Frame frame, const TaskLog& log, Index more, Index guess) {
  const Index needed = BitCeil(Max<Index>(log.list.size - log.floor + more, 2));
  const bool outgrown = log.capacity != log.floor;
  if (team.tuning().tiny) return Max(needed, log.span * (outgrown ? 2 : 1));
  const Index factor = !outgrown ? 1 : log.span < kCheapSpan ? 4 : 2;
  const Index least = outgrown || frame.progress().keeps_grid ? kGridSpan : kBlockSpan;
  return Max(Max(needed, factor * log.span), Max(least, Min(BitCeil(2 * guess), kCheapSpan)));
}

}  // namespace

HEARTH_FN Step GrowLog(Team team, Frame frame, TaskLog& log, Index more, Index guess) {
  const Index span = log.next_span != 0 ? log.next_span : NextSpan(team, frame, log, more, guess);
  const Index capacity = log.floor + span;
  if (frame.header<Header>().nodes + capacity > kMaxIds) return Fail(team, frame, Error::kTooLarge);
  constexpr Index kTaskQuads = sizeof(Task) / sizeof(Quad);
  const Index quads = capacity * kTaskQuads + span / 2;
  if (log.next_span == 0) {
    team.Once([&] {
      log.next_span = span;
      if (span >= kGridSpan) frame.progress().keeps_grid = true;
    });
  }
  HEARTH_TRY(Reserve<Quad>(team, frame, kTaskRegion, quads));
  const auto end = [&] {
    log.capacity = capacity;
    log.span = span;
    log.next_span = 0;
    log.cleared = false;
  };
  const uint32_t kept = log.list.size - log.floor;
  if (!log.cleared) {
    const Index first = log.capacity * kTaskQuads;
    HEARTH_TRY(
        ClearPass(team, frame, frame.region<Quad>(kTaskRegion).Slice(first, quads - first), [&] {
          log.cleared = true;
          if (kept == 0) end();
        }));
    if (kept == 0) return Step::kDone;
  }
  const uint32_t floor = log.floor;
  const Tasks tasks(frame, floor, span);
  return MapPass(
      team, frame, kept,
      [&](Index i) {
        const Task& task = tasks[floor + i];
        if (task.links.state == Task::State::kExpanded) tasks.Leader(floor + i, task.key);
      },
      end);
}

}  // namespace hearth::kernels::bdd
