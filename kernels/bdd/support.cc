// The variables that each function depends on, as a set of bits for each node.
#include "kernels/bdd/listing.h"
#include "kernels/bdd/order.h"
#include "kernels/bdd/recovery.h"

namespace hearth::kernels::bdd::support {
namespace {

enum Phase : uint32_t { kCount, kWrite };

struct Work {
  Listing listing;
  uint64_t total;
};

HEARTH_FN Index SetWords(Frame frame) { return DivideUp(VariableCount(frame), 64); }

// Done when kFoldRegion has the set of each listed node.
HEARTH_FN Step GatherEach(Team team, Frame frame, Listing& listing) {
  const Index words = SetWords(frame);
  HEARTH_TRY(Reserve<uint64_t>(team, frame, kFoldRegion, listing.size() * words));
  const Span<uint64_t> sets = frame.region<uint64_t>(kFoldRegion);
  const ListedNodes listed(frame, listing);
  const Order order(frame);
  return FoldPass(team, frame, listing, DivideUp(words, 8), [&](Index position, const Node& node) {
    const uint32_t variable = order.VariableAt(node.level);
    const Index low = node.low.constant() ? 0 : listed.PositionOf(node.low) * words;
    const Index high = node.high.constant() ? 0 : listed.PositionOf(node.high) * words;
    for (Index word = 0; word < words; ++word) {
      sets[position * words + word] = (word == variable / 64 ? uint64_t{1} << variable % 64 : 0) |
                                      (node.low.constant() ? 0 : sets[low + word]) |
                                      (node.high.constant() ? 0 : sets[high + word]);
    }
  });
}

// The same for the first node alone, which is the root of a lone function: its set is the levels
// that have nodes.
HEARTH_FN Step GatherRoot(Team team, Frame frame, Listing& listing) {
  if (listing.unfolded == 0) return Step::kDone;
  HEARTH_TRY(Reserve<uint64_t>(team, frame, kFoldRegion, SetWords(frame)));
  const ListedNodes listed(frame, listing);
  const Order order(frame);
  const auto gather = [&](Index word) {
    uint64_t set = 0;
    for (Index variable = 64 * word; variable < Min<Index>(64 * (word + 1), VariableCount(frame));
         ++variable) {
      const Level level = order.LevelOf(variable);
      if (listed.Start(level) != listed.Start(level + 1)) set |= uint64_t{1} << variable % 64;
    }
    frame.region<uint64_t>(kFoldRegion)[word] = set;
  };
  return MapPass(team, frame, SetWords(frame), gather, [&] { listing.unfolded = 0; });
}

HEARTH_FN Step Support(Team team, Frame frame, Work& work) {
  uint32_t& phase = frame.progress().phase;
  const Index rows = frame.rows();
  HEARTH_TRY(ReserveOutput(team, frame, 0, rows));
  HEARTH_TRY(ListNodes(team, frame, work.listing));
  HEARTH_TRY(rows == 1 ? GatherRoot(team, frame, work.listing)
                       : GatherEach(team, frame, work.listing));
  const Index words = SetWords(frame);
  const ListedNodes listed(frame, work.listing);
  const auto set_word = [&](Index row, Index word) -> uint64_t {
    const Edge f = FunctionAt(frame, 0, row);
    return f.constant() ? 0
                        : frame.region<uint64_t>(kFoldRegion)[listed.PositionOf(f) * words + word];
  };
  if (phase == kCount) {
    const auto count = [&](Index row) {
      uint32_t variables = 0;
      for (Index word = 0; word < words; ++word) variables += BitCount(set_word(row, word));
      frame.output<uint32_t>(0)[row] = variables;
      AtomicAdd(work.total, variables);
    };
    HEARTH_TRY(MapPass(team, frame, {rows, 1 + words / 8}, count, [&] { phase = kWrite; }));
  }
  HEARTH_TRY(ReserveOutput(team, frame, 1, work.total));
  return ScanPass(
      team, frame, rows * words, [&](Index i) { return BitCount(set_word(i / words, i % words)); },
      [&](Index i, Index place, Index /*own*/) {
        for (uint64_t set = set_word(i / words, i % words); set != 0; set &= set - 1) {
          frame.output<uint32_t>(1)[place++] = i % words * 64 + BitWidth(set & -set) - 1;
        }
      },
      [&](Index total) {
        frame.SetLength(0, rows);
        frame.SetLength(1, total);
      });
}

}  // namespace

HEARTH_FN Step SupportStep(Team team, Frame frame) {
  return RestartableStep<Work>(team, frame, [&](Work& work) { return Support(team, frame, work); });
}

}  // namespace hearth::kernels::bdd::support
