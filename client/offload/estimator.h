// Makes the program by which the preloaded library estimates a call's work.
#pragma once

#include <vector>

#include "client/offload/hook.h"
#include "client/offload/lift/lift.h"

namespace hearth::offload {

// The work is the nest's steps, each times the counts of the loops round it, with every outer
// counter at the middle of its range. A condition that depends on data is taken to hold. Counts
// that would need over kMostTerms give no terms, and so a work of 0.
std::vector<Term> BuildEstimate(const LiftedFunction& function);

}  // namespace hearth::offload
