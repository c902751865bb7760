// Compact, in no order: reads a range at the speed of memory, and gathers the items that pass a
// test. A warp lists what it finds in the arena, and so needs one atomic for many.
#pragma once

#include "kernels/combinators/move.h"
#include "kernels/combinators/vote.h"

namespace hearth::kernels {

// Calls emit(i, position, load(i)) for each i in [begin, end) for which keep(i, load(i)), with
// positions that it claims from `counter`. The range has under 2^31 items. It overwrites 64 KiB of
// the arena, and no barrier follows.
template <typename Load, typename Keep, typename Emit>
HEARTH_FN void Pick(Team team, Index begin, Index end, uint32_t& counter, Load load, Keep keep,
                    Emit emit) {
  using T = decltype(load(begin));
  using Items = Burst<128 / sizeof(T)>;
  constexpr uint32_t kLanes = Items::kStride;
  constexpr uint32_t kListed = 64 * 1024 / sizeof(uint32_t) / (kCudaBlockThreads / 32);
  uint32_t* list = team.arena<uint32_t>() + team.thread() / kLanes * kListed;
  const uint32_t lane = team.thread() % kLanes;
  uint32_t listed = 0;
  const auto flush = [&] {
    SyncWarp();
    const uint32_t first = ClaimTogether(counter, lane == kLanes - 1 ? listed : 0);
    for (uint32_t at = lane; at < listed; at += 4 * kLanes) {
      T values[4];
      HEARTH_UNROLL
      for (uint32_t k = 0; k < 4; ++k)
        values[k] = load(begin + list[Min(at + k * kLanes, listed - 1)]);
      HEARTH_UNROLL
      for (uint32_t k = 0; k < 4; ++k) {
        const uint32_t own = at + k * kLanes;
        if (own < listed) emit(begin + list[own], first + own, values[k]);
      }
    }
    listed = 0;
    SyncWarp();
  };
  ForEachBurst<Items>(team, 0, static_cast<uint32_t>(end - begin), [&](Items burst) {
    if (listed > kListed - Items::kItems * kLanes) flush();
    T values[Items::kItems];
    burst.Each([&](uint32_t k) { values[k] = load(begin + burst[k]); });
    burst.Each([&](uint32_t k) {
      const bool kept = burst.Has(k) && keep(begin + burst[k], values[k]);
      const uint32_t votes = VoteInWarp(kept);
      if (kept) list[listed + BitCount(votes & ((1U << lane) - 1))] = burst[k];
      listed += BitCount(votes);
    });
  });
  if (listed != 0) flush();
}

}  // namespace hearth::kernels
