// Counting a loop's rounds.
#pragma once

#include "absl/status/statusor.h"
#include "client/offload/lift/values.h"

namespace hearth::offload::lift {

// The value, with a loop's counter replaced.
Value InRound(Values& values, Value value, Value counter, Value round);

// How much a round adds to the value, if nothing wraps round. Null if that varies.
Value SlopeOf(Values& values, Value value, Value counter);

// The first round in which `goes_on` is false, if nothing wraps round. It is only a guess, which
// the nest must check.
absl::StatusOr<Value> GuessLastRound(Values& values, Value counter, Value goes_on, bool is_guarded);

}  // namespace hearth::offload::lift
