// Changes the order of the variables by swaps of neighbouring levels: to one that is given, or by
// sifting. It follows a collection.
//
// The nodes are unusable until it ends, so it commits the instruction meanwhile. On a cancel, or if
// it runs out of room, it ends early, with the order that it has got to, which may split a group.
#pragma once

#include "kernels/bdd/sifter.h"

namespace hearth::kernels::bdd {

struct Reordering {
  enum class Stage : uint8_t {
    kIdle,
    kConsider,
    kDescribe,
    kWeigh,
    kLineUp,
    kChoose,
    kMeasure,
    kPlan,
    kSwap,
    kTidy,
    kSettle,
    kRecord,
    kRelabel,
  };
  enum class Goal : uint8_t { kOnePass, kConvergence, kGivenOrder };

  Stage stage;
  Goal goal;
  // Why it ended early, or kNone.
  Error failure;
  // Items set this if a level changes.
  uint32_t changed;
  // It does nothing if fewer nodes than this are live.
  uint32_t threshold;
  // Of the sequence, and the position in it of the swap at hand.
  uint32_t length;
  uint32_t position;
  // Towards a given order: the positions before this are sorted, but for the one that is rising.
  uint32_t sorted;
  // In sifting: the pass, from 1; the nodes at its start; and its units and swaps so far.
  uint32_t pass, nodes_before, units, swaps;
  // Items gather the widest layer that is left, and then the nodes above it.
  uint64_t widest;
  uint32_t above;
  Sifter sifter;
  Swapper swapper;
};

// These two are for a Once that also requests a collection.

HEARTH_FN inline void RequestSifting(Reordering& reordering, Index threshold, bool converges) {
  reordering = {.stage = Reordering::Stage::kConsider,
                .goal = converges ? Reordering::Goal::kConvergence : Reordering::Goal::kOnePass,
                .threshold = static_cast<uint32_t>(Min<Index>(threshold, UINT32_MAX))};
}

// The order is that of the instruction's VariableSet, which is its operand 0.
HEARTH_FN inline void RequestGivenOrder(Reordering& reordering) {
  reordering = {.stage = Reordering::Stage::kConsider, .goal = Reordering::Goal::kGivenOrder};
}

// Done when neither a collection nor a reordering is requested or running. It never fails.
HEARTH_OUTLINED_FN Step Reorder(Team team, Frame frame, Reordering& reordering,
                                Collection& collection, const LiveValues& values);

}  // namespace hearth::kernels::bdd
