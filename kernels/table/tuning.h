// How the instructions on tables divide their work. No result depends on these.
#pragma once

#include "kernels/combinators/burst.h"

namespace hearth::kernels::table {

// The probes that each thread of a GPU has in flight.
using Lookups = Burst<4>;
using Placings = Burst<4>;

// Where the GPU can, one compare-and-swap writes both the key and its value.
inline constexpr bool kSwapsWholeSlots = true;

// Where no row can undo an earlier one, a batch goes in rounds, which bounds its scratch.
HEARTH_FN inline Index RowsInRound(Team team) {
  return team.tuning().tiny ? 250 : team.tuning().step_items;
}

// A table keeps scratch of up to this size, so that a small batch need not ask the host.
HEARTH_FN inline Index KeptWorkBytes(Team team) { return team.tuning().tiny ? 256 : 64 * 1024; }

// A table has room for at least this many keys, if for any.
HEARTH_FN inline Index LeastRoom(Team team) { return team.tuning().tiny ? 1 : 64; }

// Short of memory, a table still grows by one part in this many, since each growth moves every key.
inline constexpr Index kLeastGrowthShare = 8;

// One with room for no more keys than this is not worth shrinking.
HEARTH_FN inline Index KeptRoom(Team team) { return team.tuning().tiny ? 4 : 32 * 1024; }

}  // namespace hearth::kernels::table
