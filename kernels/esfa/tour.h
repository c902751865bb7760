// The Euler tour with which a settle finds the new codes, in scratch memory.
//
// The unsettled versions (the fresh ones, then one for each row of the update) are a forest that
// hangs from settled ones. Each settled version heads a list: itself, then the entry to and the
// exit from each unsettled descendant, in the order of a walk. The live versions of these lists,
// one list after another, get the new codes. So settled versions keep their order, and endpoints
// stay sorted.
//
// Stop v is the entry to version v, and the exits follow all the entries. The methods that change
// the tour are items of passes, which run in the order of their declarations.
#pragma once

#include "kernels/esfa/layout.h"

namespace hearth::kernels::esfa {

inline constexpr int kTourRegion = kFirstScratch;
inline constexpr int kStartRegion = kFirstScratch + 1;

class Tour {
 public:
  // How many stops one call of Shorten joins. More would save barriers, and repeat more reads.
  static constexpr uint32_t kStride = 4;

  HEARTH_FN explicit Tour(Frame frame)
      : links_(frame.region<uint64_t>(kTourRegion)),
        starts_(frame.region<Version>(kStartRegion)),
        settled_(frame.header<Header>().first_fresh()),
        unsettled_(frame.header<Header>().fresh + static_cast<uint32_t>(frame.rows())) {}

  HEARTH_FN uint32_t settled() const { return settled_; }
  HEARTH_FN uint32_t unsettled() const { return unsettled_; }
  HEARTH_FN uint32_t versions() const { return settled_ + unsettled_; }
  HEARTH_FN uint32_t unsettled_stops() const { return 2 * unsettled_; }

  HEARTH_FN Step ReserveScratch(Team team, Frame frame) const {
    HEARTH_TRY(Reserve<uint64_t>(team, frame, kTourRegion, settled_ + unsettled_stops()));
    return Reserve<Version>(team, frame, kStartRegion, settled_ + 1);
  }

  // Makes a version childless and dead.
  HEARTH_FN void Clear(Version version) const {
    links_[version] = version < settled_ ? kEnd | version : Exit(version);
  }

  // Puts an unsettled version first among its siblings. Their order shows in no result.
  HEARTH_FN void Attach(Version version, Version parent) const {
    links_[Exit(version)] = Atomic(links_[parent]).exchange(version, kRelaxed);
  }

  HEARTH_FN void MarkLive(Version version) const {
    AtomicStore(links_[version], Link(Next(AtomicLoad(links_[version])), 1));
  }

  // Pointer jumping, for an unsettled stop. A link is true whenever it is read, so this works in
  // place, and each pass makes the shortest link kStride times longer.
  HEARTH_FN void Shorten(uint32_t stop) const {
    uint64_t link = AtomicLoad(links_[stop]);
    for (uint32_t joined = 1; joined < kStride && !Ends(link); ++joined) {
      link = Join(link, AtomicLoad(links_[Next(link)]));
      AtomicStore(links_[stop], link);
    }
  }

  // The rest need every unsettled stop's link to reach the end of its list.

  // The live versions in a settled version's list.
  HEARTH_FN uint32_t ListSize(Version head) const {
    const uint64_t link = links_[head];
    return Live(Ends(link) ? link : Join(link, links_[Next(link)]));
  }

  // Records the sum of the sizes of the lists before `head`, which may be settled().
  HEARTH_FN void SetStart(Version head, Index code) const {
    starts_[head] = static_cast<Version>(code);
  }

  // The new code of a live version. For any other, that of the next live one.
  HEARTH_FN Version NewCode(Version version) const {
    return version < settled_ ? starts_[version] : CodeAt(version);
  }

  // The first new code past an unsettled version and its descendants.
  HEARTH_FN Version NewCodeAfter(Version version) const { return CodeAt(Exit(version)); }

 private:
  // A link leads to a later stop, or to kEnd | the list's head. It counts the live versions entered
  // on the way, its own stop included.
  static constexpr uint32_t kEnd = 1U << 31;

  HEARTH_FN static uint64_t Link(uint32_t next, uint32_t live) {
    return uint64_t{live} << 32 | next;
  }
  HEARTH_FN static uint32_t Next(uint64_t link) { return static_cast<uint32_t>(link); }
  HEARTH_FN static uint32_t Live(uint64_t link) { return static_cast<uint32_t>(link >> 32); }
  HEARTH_FN static bool Ends(uint64_t link) { return (link & kEnd) != 0; }
  HEARTH_FN static uint64_t Join(uint64_t first, uint64_t second) {
    return Link(Next(second), Live(first) + Live(second));
  }

  HEARTH_FN uint32_t Exit(Version version) const { return version + unsettled_; }

  HEARTH_FN Version CodeAt(uint32_t stop) const {
    const uint64_t link = links_[stop];
    const Version head = Next(link) & ~kEnd;
    return starts_[head + 1] - Live(link);
  }

  Span<uint64_t> links_;
  Span<Version> starts_;
  uint32_t settled_;
  uint32_t unsettled_;
};

}  // namespace hearth::kernels::esfa
