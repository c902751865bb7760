// The working memory of a settle, and the Euler tour with which it finds the new codes.
//
// The unsettled versions (fresh cells, then the rows of the update) are counted from 0, and are a
// forest that hangs from settled ones. Each settled version heads a list: itself, then the entry to
// and the exit from each unsettled descendant, in the order of a walk. The live versions of these
// lists, one list after another, get the new codes. So settled versions keep their order, and
// endpoints stay sorted.
#pragma once

#include "kernels/esfa/passes.h"

namespace hearth::kernels::esfa {

// Old endpoints are sifted in groups of as many as a word has bits.
inline constexpr uint32_t kGroupSize = 32;

struct Group {
  uint32_t dropped;  // A bit for each.
  uint32_t dropped_before;
  uint32_t added_before;
};

class Workspace {
 public:
  HEARTH_FN explicit Workspace(Frame frame) : Workspace(frame, frame.header<Header>()) {}

  HEARTH_FN uint32_t settled() const { return settled_; }
  HEARTH_FN uint32_t unsettled() const { return unsettled_; }

  HEARTH_FN int region() const { return region_; }
  HEARTH_FN Index bytes() const { return live_at() + settled_; }
  // Where the new tier is built.
  HEARTH_FN int result_region() const { return region_ + 1; }

  // Two for each write.
  HEARTH_FN Span<Endpoint> added() const { return Part<Endpoint>(0, stops()); }
  HEARTH_FN Span<Endpoint> sort_spare() const { return Part<Endpoint>(spare_at(), stops()); }
  // After the sort: how many old endpoints come before each added one.
  HEARTH_FN Span<uint32_t> places() const { return Part<uint32_t>(spare_at(), stops()); }
  // The entries, then the exits. An entry weighs 1 if its version is live, and a list ends in its
  // head.
  HEARTH_FN Span<Link> tour() const { return Part<Link>(tour_at(), stops()); }
  // For each write. A list ends in 1 + the nearest unsettled ancestor that writes the same index,
  // or in 0.
  HEARTH_FN Span<Link> shadowed() const { return Part<Link>(shadowed_at(), unsettled_); }
  HEARTH_FN Span<Group> groups() const { return Part<Group>(groups_at(), groups_); }
  // For each settled version, the first stop of its list; once they are numbered, the list's first
  // code. One more follows.
  HEARTH_FN Span<uint32_t> heads() const { return Part<uint32_t>(heads_at(), settled_ + 1); }
  // A byte for each settled version, so that marking stays in the cache.
  HEARTH_FN Span<uint8_t> live() const { return Part<uint8_t>(live_at(), settled_); }

  HEARTH_FN uint32_t Exit(uint32_t write) const { return write + unsettled_; }

  // The rest need the versions to have been numbered.

  // The nearest settled ancestor, by its old code.
  HEARTH_FN Version HeadOf(uint32_t write) const { return tour()[write].end(); }

  // The first new code from a stop on.
  HEARTH_FN Version CodeAt(uint32_t stop) const {
    const Link link = tour()[stop];
    return heads()[link.end() + 1] - link.sum;
  }

  // The new number of a version that is live, or is later than the settle's. For any other, that of
  // the next live one.
  HEARTH_FN Version Renumbered(Version version) const {
    if (version < settled_) return heads()[version];
    const uint32_t write = version - settled_;
    return write < unsettled_ ? CodeAt(write) : heads()[settled_] + (write - unsettled_);
  }

 private:
  HEARTH_FN Workspace(Frame frame, const Header& header)
      : region_(header.settle.spread ? kSpreadRegions : kFirstScratch),
        memory_(frame.region<uint8_t>(region_)),
        settled_(header.first_fresh()),
        unsettled_(header.settle.cells + header.settle.rows),
        // One for the place past the last endpoint, and one to end that.
        groups_(header.settled.endpoints / kGroupSize + 2) {}

  HEARTH_FN Index stops() const { return Index{2} * unsettled_; }
  HEARTH_FN Index spare_at() const { return stops() * sizeof(Endpoint); }
  HEARTH_FN Index tour_at() const { return 2 * spare_at(); }
  HEARTH_FN Index shadowed_at() const { return tour_at() + stops() * sizeof(Link); }
  HEARTH_FN Index groups_at() const { return shadowed_at() + unsettled_ * sizeof(Link); }
  HEARTH_FN Index heads_at() const { return groups_at() + groups_ * sizeof(Group); }
  HEARTH_FN Index live_at() const { return heads_at() + (settled_ + 1) * sizeof(uint32_t); }

  template <typename T>
  HEARTH_FN Span<T> Part(Index offset, Index count) const {
    return {reinterpret_cast<T*>(memory_.Slice(offset, count * sizeof(T)).data()), count};
  }

  int region_;
  Span<uint8_t> memory_;
  uint32_t settled_;
  uint32_t unsettled_;
  uint32_t groups_;
};

}  // namespace hearth::kernels::esfa
