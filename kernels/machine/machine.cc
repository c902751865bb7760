#include "kernels/machine/machine.h"

#include "kernels/combinators/burst.h"
#include "kernels/machine/execute.h"
#include "kernels/machine/scheduler.h"

namespace hearth::kernels {
namespace {

// Copies a job back to the host, and frees its slot.
HEARTH_FN void Reply(Team block, const Launch& launch, uint32_t which) {
  Slot& slot = InDeviceMemory(launch.machine).slots[which];
  const Span<const Quad> image(launch.machine->images[which].quads, slot.quads);
  const Span<Quad> reply(launch.mailbox->replies[which].quads, slot.quads);
  ForEach(block, image.size(), [&](Index i) { reply[i] = image[i]; });
  block.Once([&] {
    slot.state = SlotState::kFree;
    SignalHost(launch.mailbox->reply_counts[which].value, ++slot.replies);
  });
}

// In a Once: shows the host how far an unfinished job has got.
HEARTH_FN void ReportProgress(const Report& report, Slot& slot, SlotReport& shown) {
  ReportToHost(shown.report.done, report.done);
  ReportToHost(shown.report.total, report.total);
  ReportToHost(shown.report.nodes, report.nodes);
  if (slot.reported_reply == slot.replies + 1) return;
  slot.reported_reply = slot.replies + 1;
  SignalHost(shown.reply, slot.reported_reply);
}

// Runs a job until it is finished, needs memory or another team, or has had its time.
HEARTH_OUTLINED_FN void RunSlice(Team team, const Launch& launch, uint32_t which) {
  Slot& slot = InDeviceMemory(launch.machine).slots[which];
  const Span<Quad> image(launch.machine->images[which].quads, slot.quads);
  Job& job = InDeviceMemory(reinterpret_cast<Job*>(image.data()));
  if (slot.state == SlotState::kArrived) {
    const Span<const Quad> request(launch.mailbox->requests[which].quads, slot.quads);
    // Not a Move, which repeats its last read: two of one address would cross the bus in turn.
    ForEachBurst<Burst<4>>(team, 0, slot.quads, [&](Burst<4> burst) {
      Quad quads[Burst<4>::kItems] = {};
      burst.Each([&](uint32_t k) {
        if (burst.Has(k)) quads[k] = LoadFromHost(request[burst[k]]);
      });
      burst.Each([&](uint32_t k) {
        if (burst.Has(k)) image[burst[k]] = quads[k];
      });
    });
  }
  if (!team.is_grid()) {
    team.SyncBlock();
    WarmCache(&job, slot.quads * sizeof(Quad));
  }
  // A job on the grid has begun, and a barrier has just passed.
  if (!team.is_grid() || slot.cancelled) {
    team.Once([&] {
      if (slot.cancelled) job.cancelled = true;
      if (!job.started) BeginInstruction(job, 0);
      job.started = true;
    });
  }

  uint64_t since = team.now();
  const uint64_t deadline = since + (team.is_grid() ? InDeviceMemory(launch.machine).turn.most_nanos
                                                    : launch.schedule.block_slice_nanos);
  Step step = Step::kMore;
  uint64_t step_nanos = 0;
  // Others wait for the slice to end, so it takes no step that is likely to overrun it.
  do {
    const uint64_t began = team.now();
    step = JobStep(team, job, since);
    step_nanos = team.now() - began;
  } while (step == Step::kMore && team.now() + step_nanos < deadline);

  if (step != Step::kDone) {
    team.Once([&] {
      if (job.next != job.count) Frame(job).instruction().nanos += NanosSince(since);
      const bool on_grid = step == Step::kMore ? team.is_grid() : step == Step::kNeedsGrid;
      slot.state = on_grid ? SlotState::kOnGrid : SlotState::kOnBlock;
      ReportProgress(job.progress.report, slot, launch.mailbox->reports[which]);
    });
    if (step != Step::kNeedsMemory) return;
  }
  if (team.block() == 0) Reply(team.Block(), launch, which);
}

HEARTH_FN void RunSmallJobs(Team team, const Launch& launch) {
  const Round& round = InDeviceMemory(launch.machine).round;
  ForEachTile(team, round.small_count,
              [&](Index i) { RunSlice(team.Block(), launch, round.small_slots[i]); });
}

}  // namespace

HEARTH_FN void RunMachine(Team grid, const Launch& launch) {
  Machine& machine = InDeviceMemory(launch.machine);
  const Round& round = machine.round;
  const Team block = grid.Block();
  const uint64_t launched = ClockNanos();
  Times times{launched, launched, launched};
  for (;;) {
    while (grid.block() == 0) {
      block.Once([&] { Scheduler(launch).Plan(times); });
      if (!round.alone) break;
      RunSmallJobs(block, launch);
    }
    // Publishes the round. The turn is chosen as soon as no small job can turn out large.
    const auto begin_turn = [&] { BeginTurn(machine, launch.schedule, ClockNanos()); };
    grid.Once([&] {
      if (round.has_large && round.small_count == 0) begin_turn();
    });
    const bool last = round.last;
    RunSmallJobs(grid, launch);
    if (round.has_large) {
      if (round.small_count != 0) grid.Once(begin_turn);
      RunSlice(grid, launch, machine.turn.slot);
    }
    // Gives the round and the slots back to the scheduler.
    grid.Once([&] {
      if (round.has_large) EndTurn(machine, ClockNanos());
    });
    if (last) break;
  }
  // A job that came too late is still in the ring, and its host thread launches the kernel again.
  if (grid.block() == 0 && grid.thread() == 0) {
    SignalHost(launch.mailbox->parked_launch, launch.serial);
  }
}

}  // namespace hearth::kernels
