#include "kernels/graph/tree.h"

#include "kernels/combinators/search.h"
#include "kernels/machine/pass.h"

namespace hearth::kernels::graph {
namespace {

using TreeStage = TreeState::Stage;

// The cost of a piece of a row, in ordinary items.
constexpr Index kPieceWeight = 8;

// The second search breaks the ties of zero weights, and finds the vertices that are too far.
HEARTH_FN bool NeedsZeroCounts(const Header& header) {
  return header.has_zeros != 0 || header.overflowed;
}

// Offers each vertex the tails of its tight arcs as parents.
template <typename Then>
HEARTH_FN Step ChooseParents(Team team, Frame frame, Then then) {
  const Graph graph(frame);
  const auto& header = frame.header<Header>();
  const Tightness is_tight(header);
  const bool counted = NeedsZeroCounts(header);
  const uint64_t known_below = header.known_below;
  const Span<const uint64_t> zero_counts = frame.region<uint64_t>(kZeroCounts);
  // An item for each row's first piece, and for what a long row has of each aligned run of arcs.
  const Index runs = header.most_degree > kPieceArcs ? DivideUp(header.arcs, kPieceArcs) : 0;
  const auto offer = [&](Index item) {
    const bool is_run = item >= graph.vertices;
    const Index run = (item - graph.vertices) * kPieceArcs;
    const auto ends_before = [&](Index vertex) { return graph.offsets[vertex + 1] <= run; };
    const Index tail = is_run ? PartitionPoint(graph.vertices, ends_before) : item;
    const Index row = graph.offsets[tail];
    const Index end = Min<Index>(graph.offsets[tail + 1], (is_run ? run : row) + kPieceArcs);
    const uint64_t from = graph.distances[tail];
    const uint64_t zeros = counted ? zero_counts[tail] : 0;
    if (counted ? zeros == kNoPath : from >= known_below) return;
    for (Index place = is_run ? Max(run, row + kPieceArcs) : row; place < end; ++place) {
      const Arc arc = graph.arcs[place];
      const uint64_t weight = graph.Weight(place, arc);
      if (arc.head == tail || !is_tight(from, weight, graph.distances[arc.head])) continue;
      if (counted && zero_counts[arc.head] != zeros + (weight == 0 ? 1 : 0)) continue;
      AtomicMin(graph.parents[arc.head], static_cast<Vertex>(tail));
    }
  };
  return MapPass(team, frame, {graph.vertices + runs, kPieceWeight}, offer, then);
}

}  // namespace

HEARTH_OUTLINED_FN Step FindTree(Team team, Frame frame, TreeState& state, Vertex source,
                                 const Goals& goals, bool wants_parents) {
  const Graph graph(frame);
  auto& header = frame.header<Header>();
  // In a Once, when the distances are known.
  const auto go_on_to_parents = [&] {
    state.search = {.source = source, .measure = Measure::kZeros};
    state.stage = NeedsZeroCounts(header) ? TreeStage::kCountZeros : TreeStage::kClearParents;
    if (header.has_parents || !(wants_parents || header.overflowed))
      state.stage = TreeStage::kFound;
  };
  if (state.stage == TreeStage::kStart) {
    team.Once([&] {
      const bool searched = header.known_below != 0 && header.source == source;
      const bool whole = header.known_below == kNoPath;
      if (searched && (whole || goals.AreBelow(graph.distances, header.known_below))) {
        return go_on_to_parents();
      }
      state.search = {.source = source, .measure = Measure::kDistance};
      // A source that is asked about twice is worth a whole search.
      if (!searched) state.search.goals = goals;
      state.stage = TreeStage::kSearch;
      header.known_below = 0;
      header.has_parents = false;
    });
  }
  if (state.stage == TreeStage::kSearch) {
    HEARTH_TRY(RunSearch(team, frame, state.search));
    team.Once(go_on_to_parents);
  }
  if (state.stage == TreeStage::kCountZeros) {
    HEARTH_TRY(RunSearch(team, frame, state.search));
    team.Once([&] { state.stage = TreeStage::kClearParents; });
  }
  if (state.stage == TreeStage::kClearParents) {
    HEARTH_TRY(StreamPass(
        team, frame, graph.vertices, [&](Index vertex) { graph.parents[vertex] = kNoParent; },
        [&] { state.stage = TreeStage::kChooseParents; }));
  }
  if (state.stage == TreeStage::kFound) return Step::kDone;
  return ChooseParents(team, frame, [&] {
    header.has_parents = true;
    state.stage = TreeStage::kFound;
  });
}

}  // namespace hearth::kernels::graph
