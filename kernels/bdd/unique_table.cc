#include "kernels/bdd/unique_table.h"

namespace hearth::kernels::bdd {
namespace {

// A table with fewer slots than this is made four times larger than it must be: memory that small
// is cheap, and rebuilding costs barriers.
constexpr Index kSmallTable = Index{1} << 22;

}  // namespace

HEARTH_FN Step ReserveTable(Team team, Frame frame, bool& cleared, Index more) {
  Header& header = frame.header<Header>();
  const Index nodes = Min(header.nodes + more, kMaxIds);
  if (header.table_bits != 0 && 2 * nodes <= Index{1} << header.table_bits) return Step::kDone;

  Index slots = BitCeil(Max<Index>(2 * nodes, 4));
  if (slots < kSmallTable && !team.tuning().tiny) slots = Min(4 * slots, kSmallTable);
  // So is memory that a collection has left it, which the nodes are about to grow into again.
  const Index held = frame.region<uint32_t>(kUniqueRegion).size();
  for (int doublings = 0; doublings < 2 && 2 * slots <= Min<Index>(held, UINT32_MAX); ++doublings)
    slots *= 2;
  const uint32_t bits = BitWidth(slots - 1);
  slots = UniqueTable::Slots(bits);
  HEARTH_TRY(Reserve<uint32_t>(team, frame, kUniqueRegion, slots));
  if (header.table_bits != 0) team.Once([&] { header.table_bits = 0; });
  if (!cleared) {
    HEARTH_TRY(ClearPass(team, frame, frame.region<uint32_t>(kUniqueRegion).First(slots),
                         [&] { cleared = true; }));
  }
  const UniqueTable table(frame, bits);
  return BurstPass<Burst<2>>(
      team, frame, header.nodes, [&](const auto& burst) { table.Enter(burst); },
      [&] {
        header.table_bits = bits;
        cleared = false;
      });
}

}  // namespace hearth::kernels::bdd
