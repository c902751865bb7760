// Reads an array's two tiers, from the items of a pass. A view is good until the header changes.
#pragma once

#include "kernels/combinators/map_search.h"
#include "kernels/esfa/layout.h"

namespace hearth::kernels::esfa {

class Tiers {
 public:
  HEARTH_FN explicit Tiers(Frame frame)
      : endpoints_(frame.region<Endpoint>(kEndpointRegion).First(frame.header<Header>().endpoints)),
        cells_(frame.region<Cell>(kCellRegion)),
        last_settled_(frame.header<Header>().last_settled) {}

  HEARTH_FN Span<const Endpoint> endpoints() const { return endpoints_; }
  HEARTH_FN Cell& cell(CellId id) const { return cells_[id - 1]; }

  // kNoCell for a settled version.
  HEARTH_FN CellId CellOf(Version version) const {
    return static_cast<CellId>(version - Min(version, last_settled_));
  }

  // The nearest settled version, of this one and its ancestors.
  HEARTH_FN Version BaseOf(Version version) const {
    return version <= last_settled_ ? version : cell(CellOf(version)).base;
  }

  // The nearest cell, of this version and its ancestors, whose index ends with the same `digits`
  // digits as `index`.
  HEARTH_FN CellId NearestCell(Version version, uint32_t index, uint32_t digits) const {
    CellId id = CellOf(version);
    for (uint32_t level = 0; level < digits && id != kNoCell; ++level) {
      // Read before the test, so that the two waits on memory overlap.
      const CellId next = cell(id).path[level].nearest[Digit(index, level)];
      if (cell(id).write.index == index) break;
      id = next;
    }
    return id;
  }

  HEARTH_FN Content Read(Version version, uint32_t index, Searcher search = {}) const {
    const Version code = BaseOf(version);
    const CellId id = NearestCell(version, index, kLevels);
    if (id != kNoCell) return {cell(id).write.value, true};
    const Index after =
        search(endpoints_.size(), [&](Index i) { return endpoints_[i].IsAtOrBefore(index, code); });
    return ContentBefore(after, index);
  }

  // What the endpoints before position `end` leave at `index`. None of them has a higher index.
  HEARTH_FN Content ContentBefore(Index end, uint32_t index) const {
    if (end == 0) return {};
    const Endpoint last = endpoints_[end - 1];
    return last.index() == index ? last.content() : Content{};
  }

 private:
  Span<const Endpoint> endpoints_;
  Span<Cell> cells_;
  Version last_settled_;
};

// What a call of Tiers::Read costs, in ordinary items of a pass.
inline constexpr Index kReadWeight = 8;

}  // namespace hearth::kernels::esfa
