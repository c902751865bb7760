// Writes out the diagram under some functions. Nodes are numbered from the deepest level up, and
// within a level by their edges, so the result depends on the functions and the order alone.
#include "kernels/bdd/listing.h"
#include "kernels/bdd/order.h"
#include "kernels/bdd/recovery.h"

namespace hearth::kernels::bdd::listing {
namespace {

// The first three are for each level in turn.
enum Phase : uint32_t { kKey, kSort, kWrite, kOrder };

struct alignas(16) Keyed {
  HEARTH_FN bool operator<(const Keyed& other) const { return edges < other.edges; }

  uint64_t edges;
  NodeId id;
};

// An edge as it is exported.
HEARTH_FN uint32_t Exported(const ListedNodes& listed, uint32_t count, Edge edge) {
  if (edge.constant()) return edge.bits;
  return (Edge::To(count - listed.PositionOf(edge)) ^ edge.negated()).bits;
}

template <typename Then>
HEARTH_FN Step ExportLevel(Team team, Frame frame, const Listing& listing, uint32_t begin,
                           uint32_t end, Then then) {
  uint32_t& phase = frame.progress().phase;
  const Index width = end - begin;
  HEARTH_TRY(Reserve<Keyed>(team, frame, kFoldRegion, 2 * width));
  const Span<Keyed> keys = frame.region<Keyed>(kFoldRegion);
  const ListedNodes listed(frame, listing);
  const uint32_t count = listing.size();
  if (phase == kKey) {
    const auto key = [&](Index i) {
      const Node node = listed.node(begin + i);
      keys[i] = {
          uint64_t{Exported(listed, count, node.low)} << 32 | Exported(listed, count, node.high),
          listed.id(begin + i)};
    };
    HEARTH_TRY(MapPass(team, frame, width, key, [&] { phase = width == 1 ? kWrite : kSort; }));
  }
  if (phase == kSort) {
    HEARTH_TRY(SortPass(team, frame, keys.First(width), keys.Slice(width, width), Less{},
                        [&] { phase = kWrite; }));
  }
  const Span<uint32_t> words = frame.output<uint32_t>(0).Slice(3 * Index{count - end}, 3 * width);
  const auto write = [&](Index i) {
    listed.Renumber(keys[i].id, end - 1 - i);
    words[3 * i] = Order(frame).VariableAt(listed.LevelOf(Edge::To(keys[i].id)));
    words[3 * i + 1] = keys[i].edges >> 32;
    words[3 * i + 2] = static_cast<uint32_t>(keys[i].edges);
  };
  return MapPass(team, frame, width, write, [&] {
    phase = kKey;
    then();
  });
}

HEARTH_FN Step Export(Team team, Frame frame, Listing& listing) {
  HEARTH_TRY(ListNodes(team, frame, listing));
  const uint32_t count = listing.size();
  HEARTH_TRY(ReserveOutput(team, frame, 0, 3 * Index{count}));
  HEARTH_TRY(ReserveOutput(team, frame, 1, frame.rows()));
  HEARTH_TRY(EachLevelPass(team, frame, listing, [&](uint32_t begin, uint32_t end, auto then) {
    return ExportLevel(team, frame, listing, begin, end, then);
  }));
  if (frame.progress().phase != kOrder) {
    const ListedNodes listed(frame, listing);
    HEARTH_TRY(MapPass(
        team, frame, frame.rows(),
        [&](Index row) {
          frame.output<uint32_t>(1)[row] = Exported(listed, count, FunctionAt(frame, 0, row));
        },
        [&] { frame.progress().phase = kOrder; }));
  }
  return WriteOrderPass(team, frame, 2, [&] {
    frame.SetLength(0, 3 * Index{count});
    frame.SetLength(1, frame.rows());
  });
}

}  // namespace

HEARTH_FN Step ExportStep(Team team, Frame frame) {
  return RestartableStep<Listing>(team, frame,
                                  [&](Listing& listing) { return Export(team, frame, listing); });
}

}  // namespace hearth::kernels::bdd::listing
