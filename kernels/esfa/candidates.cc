#include "kernels/esfa/candidates.h"

#include "kernels/esfa/passes.h"

namespace hearth::kernels::esfa {

HEARTH_FN Step ListStrays(Team team, Frame frame, StrayListing& listing) {
  enum Stage : uint32_t { kGather, kSort, kDropRepeats };
  Header& header = frame.header<Header>();
  const Index cells = header.fresh;
  if (header.cells_listed == cells) return Step::kDone;
  HEARTH_TRY(Reserve<Endpoint>(team, frame, kStrayRegion, 2 * cells));

  // They are sorted as endpoints, which spares the kernel another sort. The list then takes the
  // place of the sort's spare room.
  const Span<Endpoint> room = frame.region<Endpoint>(kStrayRegion);
  const Span<Endpoint> found = room.Slice(cells, cells);
  const Tiers tiers(frame);
  const auto index_of = [&](Index i) { return tiers.cell(static_cast<CellId>(i + 1)).index; };
  switch (listing.stage) {
    case kGather:
      return AndMore(CompactPass(
          team, frame, {cells, kScatterWeight},
          [&](Index i) {
            const uint32_t below = tiers.HeadingsBelow(index_of(i));
            return below == tiers.directory().size() ||
                   tiers.directory()[below].index != index_of(i);
          },
          [&](Index i, Index position) { found[position] = Endpoint(index_of(i), 0, {}); },
          [&](Index count) {
            listing.found = static_cast<uint32_t>(count);
            listing.stage = count > 1 ? kSort : kDropRepeats;
          }));
    case kSort:
      return AndMore(SortEndpointsPass(team, frame, found.First(listing.found), room.First(cells),
                                       listing.stage));
    default:
      return CompactPass(
          team, frame, {listing.found, kScatterWeight},
          [&](Index i) { return i == 0 || found[i - 1].index() != found[i].index(); },
          [&](Index i, Index position) {
            const uint32_t index = found[i].index();
            frame.region<Stray>(kStrayRegion)[position] = {
                index, static_cast<uint32_t>(position + tiers.HeadingsBelow(index))};
          },
          [&](Index count) {
            header.strays = static_cast<uint32_t>(count);
            header.cells_listed = header.fresh;
          });
  }
}

}  // namespace hearth::kernels::esfa
