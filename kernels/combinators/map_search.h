// Map, for items whose time goes into a search of a long sorted array. Many items hide each other's
// waits on memory. A few do not, so then a warp takes each item and probes 32 places at once.
#pragma once

#include "kernels/combinators/map.h"
#include "kernels/combinators/search.h"

namespace hearth::kernels {

// PartitionPoint, by one thread or, if `wide`, by a warp whose lanes all call it alike.
struct Searcher {
  static constexpr uint32_t kLanes = 32;

  template <typename Before>
  HEARTH_FN Index operator()(Index n, Before before) const {
    if (!wide) return PartitionPoint(n, before);
    Index low = 0;
    Index high = n;
    while (low < high) {
      const Index gap = DivideUp(high - low, kLanes);
      low += gap * CountLanes([&](uint32_t lane) {
               const Index probe = low + (lane + 1) * gap - 1;
               return probe < high && before(probe);
             });
      high = Min(high, low + gap - 1);
    }
    return low;
  }

  bool wide = false;

 private:
  template <typename Test>
  HEARTH_FN static uint32_t CountLanes(Test test) {
#ifdef __CUDACC__
    return __popc(__ballot_sync(~0U, test(threadIdx.x % kLanes)));
#else
    uint32_t count = 0;
    for (uint32_t lane = 0; lane < kLanes; ++lane) count += test(lane) ? 1 : 0;
    return count;
#endif
  }
};

// PartitionPoint, where all the lanes of a warp make the same search.
template <typename Before>
HEARTH_FN Index SearchTogether(Index n, Before before) {
  return Searcher{Team::kBlockThreads > 1}(n, before);
}

// Calls f(i, searcher) for each i in [0, n). All the lanes of a warp may make the same call, so f
// reads nothing that it writes, and does nothing that matters if repeated. No barrier follows.
// They must all see the same values, so if f reads any that may change, one lane makes each call.
template <typename F>
HEARTH_FN void ForEachSearch(Team team, Index n, F f, bool reads_may_change = false) {
  const bool few = !reads_may_change && n <= team.blocks() * (kCudaBlockThreads / Searcher::kLanes);
#ifdef __CUDACC__
  // ForEach gives a warp 32 items in a row, from a multiple of 32.
  const Index copies = few ? Searcher::kLanes : 1;
  ForEach(team, n * copies, [&](Index i) { f(few ? i / Searcher::kLanes : i, Searcher{few}); });
#else
  // Probing widely gains a CPU nothing, but lets tests check the arithmetic.
  ForEach(team, n, [&](Index i) { f(i, Searcher{few && team.tuning().tiny}); });
#endif
}

}  // namespace hearth::kernels
