#include "kernels/esfa/passes.h"

#include <bit>

#include "kernels/esfa/tiers.h"

namespace hearth::kernels::esfa {
namespace {

// How many links one item joins in a round. More would save barriers, and repeat more reads.
constexpr uint32_t kJumpStride = 4;

// A link is true whenever it is read whole, so this works in place. Says whether it now ends.
HEARTH_FN bool Shorten(Span<uint64_t> links, Index i) {
  auto link = std::bit_cast<Link>(AtomicLoad(links[i]));
  for (uint32_t joined = 1; joined < kJumpStride && !link.ends(); ++joined) {
    const auto later = std::bit_cast<Link>(AtomicLoad(links[link.next]));
    link = {later.next, link.sum + later.sum};
    AtomicStore(links[i], std::bit_cast<uint64_t>(link));
  }
  return link.ends();
}

}  // namespace

HEARTH_FN Step JumpPass(Team team, Frame frame, Span<Link> links, uint32_t& open, uint32_t& stage) {
  const Span<uint64_t> words(reinterpret_cast<uint64_t*>(links.data()), links.size());
  return AndMore(ChunkedPass(
      team, frame, {links.size(), kScatterWeight}, 1,
      [&](Index begin, Index end) {
        bool all_end = true;
        ForEach(team, end - begin,
                [&](Index i) { all_end = Shorten(words, begin + i) && all_end; });
        if (!all_end) AtomicStore(open, 1);
      },
      [&] {
        if (open == 0) ++stage;
        open = 0;
      }));
}

HEARTH_FN Step SortEndpointsPass(Team team, Frame frame, Span<Endpoint> endpoints,
                                 Span<Endpoint> spare, uint32_t& stage) {
  return SortPass(team, frame, endpoints, spare, Less{}, NextOf(stage));
}

}  // namespace hearth::kernels::esfa
