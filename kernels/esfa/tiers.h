// Reads an array's two tiers, from the items of a pass. A view is good until the header changes.
#pragma once

#include "kernels/combinators/map_search.h"
#include "kernels/esfa/layout.h"

namespace hearth::kernels::esfa {

// The headings that follow `endpoints` endpoints in a region, and the room after them.
HEARTH_FN inline Span<Heading> DirectoryIn(Frame frame, int region, Index endpoints) {
  const Span<Heading> all = frame.region<Heading>(region);
  const Index first = endpoints * (sizeof(Endpoint) / sizeof(Heading));
  return all.Slice(first, all.size() - first);
}

class Tiers {
 public:
  HEARTH_FN explicit Tiers(Frame frame)
      : settled_(frame.header<Header>().settled),
        endpoints_(frame.region<Endpoint>(region()).First(settled_.endpoints)),
        directory_(DirectoryIn(frame, region(), settled_.endpoints)),
        cells_(frame.region<Cell>(kCellRegion)) {}

  HEARTH_FN Span<const Endpoint> endpoints() const { return endpoints_; }
  HEARTH_FN Span<const Heading> directory() const { return directory_.First(settled_.indices); }
  HEARTH_FN Cell& cell(CellId id) const { return cells_[id - 1]; }

  // kNoCell for a settled version.
  HEARTH_FN CellId CellOf(Version version) const {
    return static_cast<CellId>(version - Min(version, settled_.last_version));
  }

  // The nearest settled version, of this one and its ancestors.
  HEARTH_FN Version BaseOf(Version version) const {
    return version <= settled_.last_version ? version : cell(CellOf(version)).base;
  }

  // The nearest cell, of this version and its ancestors, whose index ends with the same `digits`
  // digits as `index`.
  HEARTH_FN CellId NearestCell(Version version, uint32_t index, uint32_t digits) const {
    CellId id = CellOf(version);
    for (uint32_t level = 0; level < digits && id != kNoCell; ++level) {
      // Read before the test, so that the two waits on memory overlap.
      const CellId next = cell(id).path[level].nearest[Digit(index, level)];
      if (cell(id).index == index) break;
      id = next;
    }
    return id;
  }

  // How many headings have a lower index. They are distinct, so the search is no wider than the
  // gaps among them: a dense array needs none.
  HEARTH_FN uint32_t HeadingsBelow(Index index, Searcher search = {}) const {
    if (index <= settled_.lowest_index) return 0;
    if (index > settled_.highest_index) return settled_.indices;
    const Index last = settled_.indices - 1;
    const Index least = last - Min(last, settled_.highest_index - index);
    const Index most = Min(last, index - settled_.lowest_index);
    return static_cast<uint32_t>(
        least + search(most - least, [&](Index i) { return directory_[least + i].index < index; }));
  }

  // How many endpoints are at or before (index, code).
  HEARTH_FN Index Place(uint32_t index, Version code, Searcher search = {}) const {
    return PlaceIn(RunOf(index, search), code, search);
  }

  // What the endpoints before position `end` leave at `index`. None of them has a higher index.
  HEARTH_FN Content ContentBefore(Index end, uint32_t index) const {
    if (end == 0) return {};
    const Endpoint last = endpoints_[end - 1];
    if (last.index() != index) return {};
    return last.content();
  }

  HEARTH_FN Content Read(Version version, uint32_t index, Searcher search = {}) const {
    // These two come first, so that they wait on memory while the trie is walked.
    const Run run = RunOf(index, search);
    const Version code = BaseOf(version);
    const CellId id = NearestCell(version, index, kLevels);
    if (id != kNoCell) return cell(id).content;
    return ContentBefore(PlaceIn(run, code, search), index);
  }

 private:
  // The endpoints of one index, or where they would be.
  struct Run {
    uint32_t begin;
    uint32_t end;
  };

  HEARTH_FN int region() const {
    return settled_.away_region == 0 ? kSettledRegion : static_cast<int>(settled_.away_region);
  }

  HEARTH_FN Run RunOf(uint32_t index, Searcher search) const {
    const uint32_t below = HeadingsBelow(index, search);
    if (below == settled_.indices) return {settled_.endpoints, settled_.endpoints};
    const Heading heading = directory_[below];
    const uint32_t next = directory_[below + 1].first_endpoint;
    return {heading.first_endpoint, heading.index == index ? next : heading.first_endpoint};
  }

  HEARTH_FN Index PlaceIn(Run run, Version code, Searcher search) const {
    return run.begin + search(run.end - run.begin,
                              [&](Index i) { return endpoints_[run.begin + i].code() <= code; });
  }

  Settled settled_;
  Span<const Endpoint> endpoints_;
  Span<const Heading> directory_;
  Span<Cell> cells_;
};

// What a call of Tiers::Read costs, in ordinary items of a pass.
inline constexpr Index kReadWeight = 4;
// And an item that makes a few reads or atomics at random places.
inline constexpr Index kScatterWeight = 2;

}  // namespace hearth::kernels::esfa
