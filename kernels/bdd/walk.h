// Many walks at once, each from a function down to a constant.
#pragma once

#include "kernels/bdd/layout.h"

namespace hearth::kernels::bdd {

struct Walk {
  Edge at;
  // For the caller's use.
  uint64_t rank;
};

struct Walking {
  bool begun;
  bool ended;
  // Items set this if their walk is not over.
  uint32_t unfinished;
};

// Walk i is start(i), and goes on by step(i, node, walk) until it is at a constant, with which
// arrive(i, edge) is called at least once. The items' weight is that of one move.
template <typename Start, typename Move, typename Arrive>
HEARTH_FN Step WalkPass(Team team, Frame frame, Walking& walking, Items items, Start start,
                        Move step, Arrive arrive) {
  // Each move waits for the last, so this bounds a step.
  const Index most_moves =
      Min<Index>(DivideUp(team.tuning().tiny ? 4 : 128, items.weight), VariableCount(frame));
  // Walks that all end in one pass need not be kept.
  const bool kept = most_moves < VariableCount(frame);
  if (kept) HEARTH_TRY(Reserve<Walk>(team, frame, kWalkRegion, items.count));
  const Span<Walk> walks = frame.region<Walk>(kWalkRegion);
  const Span<const Node> nodes = frame.region<const Node>(kNodeRegion);
  const uint64_t started = team.now();
  while (!walking.ended) {
    const bool begun = walking.begun;
    const auto go_on = [&](Index i) {
      Walk walk = begun ? walks[i] : start(i);
      for (uint32_t move = 0; move < most_moves && !walk.at.constant(); ++move) {
        step(i, nodes[walk.at.node()], walk);
      }
      if (kept) walks[i] = walk;
      if (walk.at.constant()) {
        arrive(i, walk.at);
      } else if (AtomicLoad(walking.unfinished) == 0) {
        AtomicStore(walking.unfinished, 1);
      }
    };
    HEARTH_TRY(MapPass(team, frame, {items.count, 1 + most_moves * items.weight / 4}, go_on,
                       [&] { walking = {.begun = true, .ended = walking.unfinished == 0}; }));
    if (StepIsOver(team, started)) return Step::kMore;
  }
  return Step::kDone;
}

// Fills output 0 with `count` assignments of `width` values, value(i) each, and calls `then` in a
// Once.
template <typename Value, typename Then>
HEARTH_FN Step FillAssignmentsPass(Team team, Frame frame, Index count, Index width, Value value,
                                   Then then) {
  // No device has this much memory, and the product of the two cannot wrap below it.
  constexpr Index kMostValues = Index{1} << 44;
  if (Max(count, Min(count, kMostValues) * width) >= kMostValues) {
    return Fail(team, frame, Error::kTooLarge);
  }
  HEARTH_TRY(ReserveOutput(team, frame, 0, count * width));
  const Span<uint8_t> values = frame.output<uint8_t>(0);
  return StreamPass(team, frame, count * width, [&](Index i) { values[i] = value(i); }, then);
}

}  // namespace hearth::kernels::bdd
