// The instructions on member handles that are the same for every structure.
#include "kernels/members/handle_table.h"

namespace hearth::kernels::members {
namespace {

enum Phase : uint32_t { kCheck, kChange, kSweep };

}  // namespace

HEARTH_FN Step CopyStep(Team team, Frame frame) {
  if (frame.progress().phase == kCheck) {
    HEARTH_TRY(CheckHandlesPass(team, frame, 1, [&] { frame.progress().phase = kChange; }));
  }
  HEARTH_TRY(ReserveHandles(team, frame, frame.rows()));
  const HandleTable handles(frame);
  const Column<uint64_t> originals = frame.operand<uint64_t>(0);
  return IssuePass(team, frame, frame.rows(), static_cast<uint32_t>(frame.immediate(0)),
                   [&](Index row) { return handles[originals[row]]; });
}

HEARTH_FN Step ReleaseStep(Team team, Frame frame) {
  Progress& progress = frame.progress();
  if (progress.phase == kCheck) {
    const int checked_operands = frame.immediate(0) == 0 ? 1 : 0;
    HEARTH_TRY(CheckHandlesPass(team, frame, checked_operands, [&] {
      progress.phase = kChange;
      progress.committed = true;
    }));
  }
  const HandleTable handles(frame);
  const Column<uint64_t> released = frame.operand<uint64_t>(0);
  return MapPass(
      team, frame, frame.rows(), [&](Index row) { handles.Release(released[row]); }, [] {});
}

// It needs no memory, since it is how a client that has filled memory gets some back.
HEARTH_FN Step RetainStep(Team team, Frame frame) {
  Progress& progress = frame.progress();
  if (progress.phase == kCheck) {
    HEARTH_TRY(CheckHandlesPass(team, frame, 1, [&] {
      progress.phase = kChange;
      progress.committed = true;
    }));
  }
  const HandleTable handles(frame);
  if (progress.phase == kChange) {
    const Column<uint64_t> kept = frame.operand<uint64_t>(0);
    HEARTH_TRY(MapPass(
        team, frame, frame.rows(), [&](Index row) { handles.Spare(kept[row]); },
        [&] { progress.phase = kSweep; }));
  }
  return MapPass(
      team, frame, handles.entries().size(),
      [&](Index slot) { handles.ReleaseUnlessSpared(static_cast<uint32_t>(slot)); }, [] {});
}

HEARTH_FN Step ReleaseOwnerStep(Team team, Frame frame) {
  const HandleTable handles(frame);
  const uint32_t owner = frame.instruction().owner;
  return MapPass(
      team, frame, handles.entries().size(),
      [&](Index slot) {
        if (handles.entries()[slot].owner == owner)
          handles.ReleaseSlot(static_cast<uint32_t>(slot));
      },
      [] {});
}

}  // namespace hearth::kernels::members
