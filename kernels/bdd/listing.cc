#include "kernels/bdd/listing.h"

namespace hearth::kernels::bdd {

HEARTH_FN Step FindNodes(Team team, Frame frame, Listing& listing) {
  using Stage = Listing::Stage;
  Stage& stage = listing.stage;
  if (stage == Stage::kCheck) {
    HEARTH_TRY(members::CheckHandlesPass(team, frame, 1, [&] { stage = Stage::kRoots; }));
  }
  if (stage == Stage::kRoots) {
    HEARTH_TRY(BeginMarking(team, frame, listing.marking, kReachedRegion, frame.rows()));
    const Marker marker(frame, listing.marking, kReachedRegion);
    HEARTH_TRY(MapPass(
        team, frame, frame.rows(), [&](Index row) { marker.Reach(FunctionAt(frame, 0, row)); },
        [&] {
          EndRoots(listing.marking);
          stage = Stage::kSpread;
        }));
  }
  if (stage == Stage::kSpread) {
    HEARTH_TRY(Spread(team, frame, listing.marking, kReachedRegion));
    team.Once([&] { stage = Stage::kClearLevels; });
  }
  return Step::kDone;
}

HEARTH_FN Step ListNodes(Team team, Frame frame, Listing& listing) {
  using Stage = Listing::Stage;
  Stage& stage = listing.stage;
  if (stage == Stage::kSorted) return Step::kDone;
  HEARTH_TRY(FindNodes(team, frame, listing));
  const Index count = listing.size();
  const Index levels = WholeQuads(VariableCount(frame) + 1);
  HEARTH_TRY(Reserve<uint32_t>(team, frame, kLevelStartRegion, levels));
  HEARTH_TRY(Reserve<NodeId>(team, frame, kByLevelRegion, count));
  const Span<Node> nodes = frame.region<Node>(kNodeRegion);
  const Span<NodeId> reached = frame.region<NodeId>(kReachedRegion);
  const Span<uint32_t> starts = frame.region<uint32_t>(kLevelStartRegion).First(levels);
  const uint32_t stamp = listing.marking.stamp;
  if (stage == Stage::kClearLevels) {
    HEARTH_TRY(ClearPass(team, frame, starts, [&] { stage = Stage::kCountLevels; }));
  }
  if (stage == Stage::kCountLevels) {
    HEARTH_TRY(MapPass(
        team, frame, count,
        [&](Index i) {
          Node& node = nodes[reached[i]];
          node.visit = stamp + Claim(starts[node.level]);
        },
        [&] { stage = Stage::kScan; }));
  }
  if (stage == Stage::kScan) {
    HEARTH_TRY(ScanPass(
        team, frame, levels, [&](Index level) { return starts[level]; },
        [&](Index level, Index before, Index /*own*/) { starts[level] = before; },
        [&](Index /*total*/) { stage = Stage::kSort; }));
  }
  const Span<NodeId> by_level = frame.region<NodeId>(kByLevelRegion);
  return MapPass(
      team, frame, count,
      [&](Index i) {
        Node& node = nodes[reached[i]];
        node.visit += starts[node.level];
        by_level[node.visit - stamp] = reached[i];
      },
      [&] {
        listing.unfolded = count;
        stage = Stage::kSorted;
      });
}

}  // namespace hearth::kernels::bdd
