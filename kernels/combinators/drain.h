// Works through a list whose items append more, up to two each.
//
// On the GPU no barrier comes between an item and those that it appends. Each warp owns every
// so-many-th run of 32 places, and polls them until they are written, so a chain of items costs a
// few reads of the L2 cache for each link. The CPU goes in waves, since a thread that polls may be
// holding the core of the one that it waits for.
#pragma once

#include "kernels/combinators/map.h"

namespace hearth::kernels {

struct Worklist {
  // Items change these two, on the GPU with one atomic.
  alignas(8) uint32_t finished;
  uint32_t appended;
  // The complement of the first place that a warp left unfinished, or 0.
  uint32_t left_at;

  // The rest change only in a Once. Every item before `begin` is finished, and some after may be.
  uint32_t begin;
  // None at or after this is.
  uint32_t reach;
  // Copies of the first two.
  uint32_t done;
  uint32_t size;

  // In a Once, after items have been appended by other means than Drain.
  HEARTH_FN void Settle() {
    done = finished;
    size = appended;
  }
};

enum class Listed : uint8_t { kNotYet, kReady, kFinished };

namespace drain_internal {

#ifdef __CUDACC__
// A chain can be any length, so a step ends by the clock.
inline constexpr uint64_t kStepNanos = 400'000;

template <typename Visitor>
HEARTH_FN void DrainByPolling(Team team, Worklist& list, uint32_t limit, const Visitor& visitor) {
  // The warp that finishes the last item sets each block's signal to `over`.
  const uint64_t over = team.is_grid() ? team.now() : 1;
  uint64_t& signal = team.is_grid() ? team.signal(team.block()) : *team.arena<uint64_t>();
  if (!team.is_grid()) {
    if (team.thread() == 0) signal = 0;
    team.SyncBlock();
  }
  const uint64_t deadline = ClockNanos() + (team.tuning().tiny ? 5'000 : kStepNanos);
  const uint32_t lane = team.thread() % 32;
  const uint32_t earlier = (1U << lane) - 1;
  uint32_t first = list.begin + (team.thread() / 32 * team.blocks() + team.block()) * 32;
  bool open = first + lane < limit;
  for (uint32_t round = 1; first < limit; ++round) {
    typename Visitor::Item item{};
    const uint64_t signalled = AtomicLoad(signal);
    const Listed listed = open ? visitor.Poll(first + lane, item) : Listed::kFinished;
    const bool ready = listed == Listed::kReady;
    open = listed == Listed::kNotYet;
    if (const uint32_t readies = __ballot_sync(kWholeWarp, ready); readies != 0) {
      const uint32_t appends = ready ? visitor.Decide(first + lane, item) : 0;
      const uint32_t ones = __ballot_sync(kWholeWarp, appends >= 1);
      const uint32_t twos = __ballot_sync(kWholeWarp, appends == 2);
      const uint64_t change = uint64_t(__popc(ones) + __popc(twos)) << 32 | __popc(readies);
      uint64_t counts = 0;
      if (lane == 0) counts = AtomicAdd(reinterpret_cast<uint64_t&>(list.finished), change);
      counts = __shfl_sync(kWholeWarp, counts, 0);
      if (ready) {
        visitor.Finish(first + lane, item,
                       (counts >> 32) + __popc(ones & earlier) + __popc(twos & earlier));
      }
      counts += change;
      if (static_cast<uint32_t>(counts) == Min<uint32_t>(counts >> 32, limit)) {
        for (uint32_t block = lane; block < team.blocks(); block += 32) {
          AtomicStore(team.is_grid() ? team.signal(block) : signal, over);
        }
        return;
      }
    }
    if (!__any_sync(kWholeWarp, open)) {
      first += team.blocks() * Team::kBlockThreads;
      open = first + lane < limit;
    }
    if (__any_sync(kWholeWarp, signalled == over)) return;
    if (round % 4 == 0 && __any_sync(kWholeWarp, ClockNanos() > deadline)) {
      if (lane == 0) AtomicMax(list.left_at, ~first);
      return;
    }
  }
}
#else
template <typename Visitor>
void DrainInWaves(Team team, Worklist& list, uint32_t limit, const Visitor& visitor) {
  const auto visit = [&](uint32_t place) {
    typename Visitor::Item item{};
    visitor.Poll(place, item);
    const uint32_t appends = visitor.Decide(place, item);
    visitor.Finish(place, item, ClaimTogether(list.appended, appends));
  };
  const uint32_t narrow = team.tuning().block_items / 8;
  for (uint32_t end = 0; (end = Min(list.size, limit)) != list.done;) {
    const uint32_t begin = list.done;
    ForEach(team, end - begin, [&](Index i) { visit(begin + i); });
    team.Once([&] {
      // Waves that are not worth a barrier are this thread's alone.
      for (list.finished = end;
           list.finished < Min(list.appended, limit) && list.appended - list.finished <= narrow;) {
        visit(list.finished++);
      }
      list.Settle();
    });
  }
}
#endif

}  // namespace drain_internal

// Finishes some of the items before `limit`, and then calls `then` in a Once.
// `limit` is above `list.done`. An earlier call's may still hold, if it is higher. The visitor has:
//   Item                        what a thread keeps between the three calls
//   Poll(place, item)           says whether the place has been written, or even finished
//   Decide(place, item)         returns how many items it will append
//   Finish(place, item, first)  writes them from `first` on, and marks its own place finished
template <typename Visitor, typename Then>
HEARTH_FN void Drain(Team team, Worklist& list, uint32_t limit, const Visitor& visitor, Then then) {
  limit = Max(limit, list.reach);
#ifdef __CUDACC__
  drain_internal::DrainByPolling(team, list, limit, visitor);
#else
  drain_internal::DrainInWaves(team, list, limit, visitor);
#endif
  team.Once([&] {
    list.Settle();
    const bool whole = list.done == Min(list.size, limit);
    list.begin = whole ? list.done : ~list.left_at;
    list.reach = whole ? 0 : limit;
    list.left_at = 0;
    then();
  });
}

}  // namespace hearth::kernels
