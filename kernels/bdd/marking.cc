#include "kernels/bdd/marking.h"

namespace hearth::kernels::bdd {

HEARTH_FN Step BeginMarking(Team team, Frame frame, Marking& marking, int list_region,
                            Index roots) {
  Header& header = frame.header<Header>();
  HEARTH_TRY(Reserve<NodeId>(team, frame, list_region, Min<Index>(header.nodes, roots)));
  if (marking.stamp != 0) return Step::kDone;
  const Index last_stamp = team.tuning().tiny ? 1000 : UINT32_MAX;
  if (header.last_visit != 0 && Index{header.last_visit} + 1 + header.nodes > last_stamp) {
    const Span<Node> nodes = frame.region<Node>(kNodeRegion);
    HEARTH_TRY(MapPass(
        team, frame, header.nodes, [&](Index i) { nodes[1 + i].visit = 0; },
        [&] { header.last_visit = 0; }));
  }
  team.Once([&] {
    marking.stamp = header.last_visit + 1;
    header.last_visit = marking.stamp + header.nodes;
  });
  return Step::kDone;
}

HEARTH_FN Step Spread(Team team, Frame frame, Marking& marking, int list_region) {
  const uint64_t started = team.now();
  while (marking.wave_begin != marking.wave_end) {
    const Index begin = marking.wave_begin;
    const Index count = marking.wave_end - begin;
    HEARTH_TRY(Reserve<NodeId>(team, frame, list_region,
                               Min<Index>(frame.header<Header>().nodes, begin + 3 * count)));
    const Marker marker(frame, marking, list_region);
    HEARTH_TRY(BurstPass<Burst<4>>(
        team, frame, count, [&](const auto& burst) { marker.ReachChildren(begin, burst); },
        [&] {
          marking.wave_begin = marking.wave_end;
          marking.wave_end = marking.reached;
        }));
    if (StepIsOver(team, started)) return Step::kMore;
  }
  return Step::kDone;
}

}  // namespace hearth::kernels::bdd
