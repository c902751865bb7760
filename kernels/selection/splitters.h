// Choosing the ranges of an interval's children, from a sample of its keys.
//
// The choice depends only on the interval and the order of its keys, which stable splits make the
// same on every team.
#pragma once

#include "kernels/combinators/sort.h"
#include "kernels/combinators/split.h"
#include "kernels/selection/layout.h"

namespace hearth::kernels::selection {

static_assert(kSortedCells <= kSortTile, "One block sorts an interval, or a sample");

// Splitters that guarantee progress, whatever is sampled. One halves the range of keys, so the tree
// is no deeper than a key has bits. Two set a key that is present apart from all others.
inline constexpr uint32_t kForcedSplitters = 3;

HEARTH_FN inline uint32_t MostChildren(Team team) { return team.tuning().tiny ? 8 : kMostWays; }

// Enough that nearly all of them can be sorted next, if so many are allowed.
HEARTH_FN inline uint32_t ChildrenFor(Team team, Index cells) {
  return static_cast<uint32_t>(
      Min(kForcedSplitters + DivideUp(cells, SortedCells(team) / 2), MostChildren(team)));
}

// A place in one of `strata` equal parts of the cells. Hashed, so that no period hides keys.
HEARTH_FN inline Index SampledPlace(Index cells, uint32_t strata, uint32_t stratum) {
  uint64_t hash = cells * strata + stratum;
  for (int turn = 0; turn < 3; ++turn) hash = (hash ^ (hash >> 32)) * 0xd6e8'feb8'6659'fd93;
  return stratum * cells / strata + (hash >> 16) % (cells / strata);
}

// One block makes `children` open intervals, with the ranges of keys but no ranks. `keys` are the
// parent's, more than SortedCells, and `room` is as long.
template <typename Word>
HEARTH_FN void ChooseRanges(Team team, const Interval& parent, Span<const Word> keys,
                            Span<Word> room, Span<Interval> children) {
  // Every `spacing`th key of the sorted sample is a splitter, so that many copies force one.
  const uint32_t spacing = SortedCells(team) / MostChildren(team);
  const auto ways = static_cast<uint32_t>(children.size());
  const Span<Word> sample = room.First(ways * spacing - 1);
  const uint32_t copies = kForcedSplitters * spacing - 1;
  const uint32_t strata = ways * spacing - 1 - copies;
  const auto middle = static_cast<Word>(parent.least + (parent.greatest - parent.least) / 2 + 1);
  for (uint32_t i = team.thread(); i < sample.size(); i += Team::kBlockThreads) {
    sample[i] =
        i < spacing ? middle : keys[SampledPlace(keys.size(), strata, Max(i, copies) - copies)];
  }
  team.SyncBlock();
  SortTile(team, sample, sample);

  // A splitter that repeats moves up by one, which leaves its key a child of its own.
  const auto least = [&](uint32_t way) -> uint64_t {
    if (way == 0) return parent.least;
    const uint64_t key = sample[way * spacing - 1];
    const bool repeats = way > 1 && key == sample[(way - 1) * spacing - 1];
    return repeats && key != parent.greatest ? key + 1 : key;
  };
  for (uint32_t way = team.thread(); way < ways; way += Team::kBlockThreads) {
    Interval child{};
    child.least = least(way);
    child.greatest = way + 1 == ways ? parent.greatest : least(way + 1) - 1;
    children[way] = child;
  }
}

}  // namespace hearth::kernels::selection
