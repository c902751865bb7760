// Map, for items that only move a value. Each thread keeps several reads in flight, which it takes
// to reach the speed of memory.
#pragma once

#include "kernels/combinators/burst.h"

namespace hearth::kernels {

// The most such items for one step of this team.
HEARTH_FN inline Index StreamChunk(Team team) {
  constexpr Index kPerOrdinaryItem = 16;
  const Tuning& tuning = team.tuning();
  if (tuning.tiny) return tuning.step_items;
  return kPerOrdinaryItem * (team.is_grid() ? tuning.step_items : tuning.block_items);
}

// Calls store(i, load(i)) for each i in [begin, end), which has under 2^31. `load` may be called
// again, and reads nothing that `store` writes. No barrier follows.
template <uint32_t kInFlight = 4, typename Load, typename Store>
HEARTH_FN void Move(Team team, Index begin, Index end, Load load, Store store) {
  using Values = Burst<kInFlight>;
  ForEachBurst<Values>(team, 0, static_cast<uint32_t>(end - begin), [&](Values burst) {
    decltype(load(begin)) values[Values::kItems];
    burst.Each([&](uint32_t k) { values[k] = load(begin + burst[k]); });
    burst.Each([&](uint32_t k) {
      if (burst.Has(k)) store(begin + burst[k], values[k]);
    });
  });
}

}  // namespace hearth::kernels
