// The indices that any version of an array may define, in order: the directory's, and among them
// the strays, which only fresh cells have. The two lists are never merged, so a query that looks at
// few candidates takes no time by the size of the array.
#pragma once

#include "kernels/esfa/tiers.h"

namespace hearth::kernels::esfa {

struct alignas(8) Stray {
  uint32_t index;
  uint32_t rank;  // Among the candidates.
};

// The state of ListStrays, which starts as zeros.
struct StrayListing {
  uint32_t stage;
  uint32_t found;
};

// Done when the list of strays covers every cell. It is kept until there are more.
HEARTH_OUTLINED_FN Step ListStrays(Team team, Frame frame, StrayListing& listing);

class Candidates {
 public:
  HEARTH_FN explicit Candidates(Frame frame)
      : tiers_(frame),
        strays_(frame.region<Stray>(kStrayRegion).First(frame.header<Header>().strays)) {}

  HEARTH_FN const Tiers& tiers() const { return tiers_; }
  HEARTH_FN Index size() const { return tiers_.directory().size() + strays_.size(); }

  HEARTH_FN Index Below(Index index) const {
    return tiers_.HeadingsBelow(index) +
           PartitionPoint(strays_.size(), [&](Index i) { return strays_[i].index < index; });
  }

  HEARTH_FN uint32_t operator[](Index rank) const {
    const Index below =
        PartitionPoint(strays_.size(), [&](Index i) { return strays_[i].rank < rank; });
    if (below < strays_.size() && strays_[below].rank == rank) return strays_[below].index;
    return tiers_.directory()[rank - below].index;
  }

 private:
  Tiers tiers_;
  Span<const Stray> strays_;
};

}  // namespace hearth::kernels::esfa
