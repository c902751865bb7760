// What registers hold at a loop's head in each round: a closed form of the counter where there is
// one, or else a variable.
#pragma once

#include <vector>

#include "client/offload/lift/rewriter.h"
#include "client/offload/lift/trace.h"

namespace hearth::offload::lift {

struct Recurrence {
  // A kHead, what it is in the first round, and what it is in the next.
  Value head;
  Value first;
  Value next;
};

struct Round {
  Value counter;
  // This loop and those round it.
  LoopMask loops;
  Value goes_on;
  std::vector<Effect> effects;
};

struct Solution {
  // For every head.
  Replacements replacements;
  // Those that stay, with a kVariable for a head. `next` has yet to be rewritten.
  std::vector<Recurrence> variables;
};

// Where a register only saves a load, this adds that load to the round again, with requirements
// that no store comes between the two.
Solution SolveRecurrences(Values& values, const std::vector<Recurrence>& recurrences, Round& round);

}  // namespace hearth::offload::lift
