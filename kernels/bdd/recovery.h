// How an instruction lives with collections and reorderings, and with running out of room.
#pragma once

#include "kernels/bdd/collect.h"
#include "kernels/bdd/reorder.h"

namespace hearth::kernels::bdd {

struct Recovery {
  // Whether the next step is a collection's or a reordering's. Of the scratch, only
  // kValueRegion holds good after them.
  HEARTH_FN bool pending() const {
    return collection.stage != Collection::Stage::kIdle ||
           reordering.stage != Reordering::Stage::kIdle;
  }

  Collection collection;
  Reordering reordering;
  // The instruction only reads, so it leaves the order alone.
  bool keeps_order;
  // The error with which the instruction ends, once its garbage is gone.
  Error failure;
};

// The live nodes at which a manager that sifts by itself does so next.
HEARTH_FN inline Index SiftThreshold(Team team, const Header& header) {
  return Max<Index>(team.tuning().tiny ? 16 : 4096, Index{2} * header.reordered_nodes);
}

// In a Once, between requests: asks for a collection if there are enough new nodes to pay for one,
// and for sifting after it if the survivors call for that.
HEARTH_FN inline void RequestUpkeepIfDue(Team team, Frame frame, Recovery& recovery) {
  const Header& header = frame.header<Header>();
  // Fewer nodes than this take less memory than is worth a collection's barriers.
  const Index least = team.tuning().tiny ? 32 : 1 << 22;
  const Index threshold = SiftThreshold(team, header);
  const Index due = header.sifts_itself ? Max(threshold, Index{3} * header.survivors / 2)
                                        : Max(least, Index{3} * header.survivors);
  if (header.nodes - header.wasted <= due) return;
  RequestCollection(frame, recovery.collection, /*trims=*/false);
  if (header.sifts_itself) RequestSifting(recovery.reordering, threshold, /*converges=*/false);
}

// One step of an instruction that can run out of room. If it does, `retry` is called in a Once, to
// abandon the work in hand and say whether to try again. Either way the scratch and the garbage are
// given back first, so that a failure leaves the memory to others.
template <typename Body, typename Retry>
HEARTH_FN Step RecoveringStep(Team team, Frame frame, Recovery& recovery, const LiveValues& values,
                              Body body, Retry retry) {
  if (recovery.pending()) {
    LiveValues kept{};
    if (recovery.failure == Error::kNone) kept = values;
    HEARTH_TRY(Reorder(team, frame, recovery.reordering, recovery.collection, kept));
    return Step::kMore;  // A cancel that came meanwhile takes effect now.
  }
  if (recovery.failure != Error::kNone) {
    team.Once([&] { members::TrimHandles(frame); });
    return Fail(team, frame, recovery.failure);
  }
  const Step step = body();
  if (step != Step::kFailed || !RanOutOfRoom(frame)) return step;
  team.Once([&] {
    const Error error = frame.instruction().error;
    AbandonScratch(frame, kSetRegion);
    RequestCollection(frame, recovery.collection, /*trims=*/true);
    Header& header = frame.header<Header>();
    header.recent_requests = header.recent_rewrites = 0;
    if (!retry()) {
      recovery.failure = error;
    } else if (header.sifts_itself && !recovery.keeps_order) {
      RequestSifting(recovery.reordering, Index{header.reordered_nodes} * 9 / 8 + 1, false);
    }
  });
  return Step::kMore;
}

// The state of an instruction that simply starts again, once, if it runs out of room.
template <typename Work>
struct Restartable {
  Recovery recovery;
  bool retried;
  Work work;
};

// One step of such an instruction: body(work), where the work and the phase begin as zeros.
template <typename Work, typename Body>
HEARTH_FN Step RestartableStep(Team team, Frame frame, Body body) {
  auto& state = frame.state<Restartable<Work>>();
  return RecoveringStep(
      team, frame, state.recovery, {}, [&] { return body(state.work); },
      [&] {
        const bool again = !state.retried;
        state.retried = state.recovery.keeps_order = true;
        state.work = {};
        frame.progress().phase = 0;
        return again;
      });
}

}  // namespace hearth::kernels::bdd
