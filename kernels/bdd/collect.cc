#include "kernels/bdd/collect.h"

namespace hearth::kernels::bdd {
namespace {

HEARTH_FN Step Mark(Team team, Frame frame, Collection& collection, const LiveValues& values) {
  Marking& marking = collection.marking;
  HEARTH_TRY(BeginMarking(team, frame, marking, kUniqueRegion, 0));
  const Marker marker(frame, marking, kUniqueRegion);
  if (collection.stage == Collection::Stage::kReachHandles) {
    const Span<members::Entry> handles = members::HandleTable(frame).entries();
    HEARTH_TRY(MapPass(
        team, frame, handles.size(),
        [&](Index i) {
          if (handles[i].owner != 0) marker.Reach({handles[i].value});
        },
        [&] { collection.stage = Collection::Stage::kReachValues; }));
  }
  if (collection.stage == Collection::Stage::kReachValues) {
    HEARTH_TRY(MapPass(
        team, frame, values.edges.size(),
        [&](Index i) {
          if (values.last_layers.size() != 0 && values.last_layers[i] < values.layer) {
            values.edges[i] = Edge::False();
          }
          marker.Reach(values.edges[i]);
        },
        [&] {
          EndRoots(marking);
          collection.stage = Collection::Stage::kSpread;
        }));
  }
  HEARTH_TRY(Spread(team, frame, marking, kUniqueRegion));
  team.Once([&] { collection.stage = Collection::Stage::kFindGaps; });
  return Step::kDone;
}

using MoveBurst = Burst<4>;

// Calls take(i, rank) for each item of a burst that is chosen, with ranks claimed from the counter.
template <typename Chosen, typename Take>
HEARTH_FN void Rank(const MoveBurst& burst, uint32_t& counter, Chosen is_chosen, Take take) {
  bool chosen[MoveBurst::kItems];
  uint32_t count = 0;
  burst.Each([&](uint32_t k) { chosen[k] = burst.Has(k) && is_chosen(burst[k]); });
  burst.Each([&](uint32_t k) { count += chosen[k] ? 1 : 0; });
  uint32_t rank = ClaimTogether(counter, count);
  burst.Each([&](uint32_t k) {
    if (chosen[k]) take(burst[k], rank++);
  });
}

// A node that has moved leaves its new id in its old `low`.
HEARTH_FN Step Move(Team team, Frame frame, Collection& collection) {
  const Span<Node> nodes = frame.region<Node>(kNodeRegion);
  const Span<NodeId> gaps = frame.region<NodeId>(kUniqueRegion);
  const uint32_t survivors = collection.marking.wave_end;
  const uint32_t stamp = collection.marking.stamp;
  if (collection.stage == Collection::Stage::kFindGaps) {
    HEARTH_TRY(BurstPass<MoveBurst>(
        team, frame, survivors,
        [&](const MoveBurst& burst) {
          Rank(
              burst, collection.gaps_found, [&](uint32_t i) { return nodes[1 + i].visit != stamp; },
              [&](uint32_t i, uint32_t rank) { gaps[rank] = 1 + i; });
        },
        [&] {
          collection.stage = Collection::Stage::kMove;
          frame.progress().committed = true;  // Edges are wrong until all are mended.
        }));
  }
  const auto move = [&](uint32_t i, uint32_t rank) {
    Node& node = nodes[1 + survivors + i];
    const NodeId gap = gaps[rank];
    nodes[gap] = node;
    node.low = Edge::To(gap);
  };
  return BurstPass<MoveBurst>(
      team, frame, frame.header<Header>().nodes - survivors,
      [&](const MoveBurst& burst) {
        Rank(
            burst, collection.gaps_filled,
            [&](uint32_t i) { return nodes[1 + survivors + i].visit == stamp; }, move);
      },
      [&] { collection.stage = Collection::Stage::kMendNodes; });
}

HEARTH_FN Step Mend(Team team, Frame frame, Collection& collection, const LiveValues& values) {
  const Span<Node> nodes = frame.region<Node>(kNodeRegion);
  const uint32_t survivors = collection.marking.wave_end;
  const auto mended = [&](Edge edge) {
    return edge.node() <= survivors ? edge : nodes[edge.node()].low ^ edge.negated();
  };
  if (collection.stage == Collection::Stage::kMendNodes) {
    HEARTH_TRY(MapPass(
        team, frame, survivors,
        [&](Index i) {
          const Node node = nodes[1 + i];
          nodes[1 + i] = {mended(node.low), mended(node.high), node.level, node.visit};
        },
        [&] { collection.stage = Collection::Stage::kMendHandles; }));
  }
  if (collection.stage == Collection::Stage::kMendHandles) {
    const Span<members::Entry> handles = members::HandleTable(frame).entries();
    HEARTH_TRY(MapPass(
        team, frame, handles.size(),
        [&](Index i) {
          if (handles[i].owner != 0) handles[i].value = mended({handles[i].value}).bits;
        },
        [&] { collection.stage = Collection::Stage::kMendValues; }));
  }
  if (collection.stage == Collection::Stage::kMendValues) {
    HEARTH_TRY(MapPass(
        team, frame, values.edges.size(),
        [&](Index i) { values.edges[i] = mended(values.edges[i]); },
        [&] { collection.stage = Collection::Stage::kClearTail; }));
  }
  Header& header = frame.header<Header>();
  const Index freed = header.nodes - survivors;
  return ClearPass(team, frame, freed == 0 ? Span<Node>() : nodes.Slice(1 + survivors, freed), [&] {
    header.nodes = header.survivors = survivors;
    header.wasted = 0;
    if (collection.trims) {
      frame.Trim(kNodeRegion, survivors == 0 ? 0 : (Index{1} + survivors) * sizeof(Node));
      frame.Trim(kUniqueRegion, Index{survivors} * sizeof(NodeId));
    }
    collection.stage = Collection::Stage::kIdle;
    frame.progress().committed = collection.was_committed;
    frame.progress().report.nodes = survivors;
  });
}

}  // namespace

HEARTH_FN Step Collect(Team team, Frame frame, Collection& collection, const LiveValues& values) {
  if (collection.stage == Collection::Stage::kIdle) return Step::kDone;
  if (collection.stage <= Collection::Stage::kSpread)
    HEARTH_TRY(Mark(team, frame, collection, values));
  if (collection.stage <= Collection::Stage::kMove) HEARTH_TRY(Move(team, frame, collection));
  return Mend(team, frame, collection, values);
}

HEARTH_FN Step CollectStep(Team team, Frame frame) {
  auto& collection = frame.state<Collection>();
  if (collection.stage == Collection::Stage::kIdle) {
    team.Once([&] { RequestCollection(frame, collection, /*trims=*/true); });
  }
  HEARTH_TRY(Collect(team, frame, collection, {}));
  team.Once([&] {
    members::TrimHandles(frame);
    frame.SetValue<uint64_t>(0, frame.header<Header>().nodes);
  });
  return Step::kDone;
}

}  // namespace hearth::kernels::bdd
