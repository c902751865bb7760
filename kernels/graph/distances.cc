// The instructions about every vertex's distance from one source.
#include "kernels/graph/tree.h"
#include "kernels/machine/pass.h"

namespace hearth::kernels::graph {
namespace {

struct Totals {
  HEARTH_FN Totals operator+(const Totals& other) const {
    return {reached + other.reached, lows + other.lows, highs + other.highs,
            Max(greatest, other.greatest)};
  }

  uint64_t reached;
  // The sums of the distances' halves, which cannot overflow.
  uint64_t lows;
  uint64_t highs;
  uint64_t greatest;
};

struct SurveyState {
  TreeState tree;
  Totals totals;
};

HEARTH_OUTLINED_FN Step FindWholeTree(Team team, Frame frame, bool wants_parents) {
  const Vertex source = frame.operand<Vertex>(0)[0];
  const Index vertices = frame.parameters().shape;
  if (source >= vertices) return Fail(team, frame, Error::kOutOfRange);
  TreeState& tree = frame.state<SurveyState>().tree;
  if (tree.stage == TreeState::Stage::kStart) {
    team.Once([&] { frame.progress().report.total = vertices; });
  }
  return FindTree(team, frame, tree, source, Goals{}, wants_parents);
}

}  // namespace

HEARTH_FN Step SummaryStep(Team team, Frame frame) {
  HEARTH_TRY(ReserveOutput(team, frame, 1, kSumLimbs));
  HEARTH_TRY(FindWholeTree(team, frame, /*wants_parents=*/false));
  const Graph graph(frame);
  const auto& header = frame.header<Header>();
  Totals& totals = frame.state<SurveyState>().totals;
  const auto add_up = [&](Index begin, Index end) {
    Totals own{};
    ForEach(team, end - begin, [&](Index i) {
      const uint64_t distance = graph.distances[begin + i];
      if (distance != kNoPath) {
        own = own + Totals{1, distance & 0xffff'ffff, distance >> 32, distance};
      } else if (IsTooFar(graph, header, begin + i)) {
        frame.Reject(Error::kOverflow, 0, 0);
      }
    });
    const Totals block = BlockScan(team, own, Totals{}, Plus{}).total;
    if (team.thread() != 0) return;
    AtomicAdd(totals.reached, block.reached);
    AtomicAdd(totals.lows, block.lows);
    AtomicAdd(totals.highs, block.highs);
    AtomicMax(totals.greatest, block.greatest);
  };
  return ChunkedPass(team, frame, graph.vertices, 1, add_up, [&] {
    const Span<uint64_t> limbs = frame.output<uint64_t>(1);
    const uint64_t upper = totals.highs + (totals.lows >> 32);
    limbs[0] = upper << 32 | (totals.lows & 0xffff'ffff);
    limbs[1] = upper >> 32;
    frame.SetValue<uint64_t>(0, totals.reached);
    frame.SetLength(1, kSumLimbs);
    frame.SetValue<uint64_t>(2, totals.greatest);
  });
}

HEARTH_FN Step DistancesStep(Team team, Frame frame) {
  const Graph graph(frame);
  HEARTH_TRY(ReserveOutput(team, frame, 0, graph.vertices));
  HEARTH_TRY(ReserveOutput(team, frame, 1, graph.vertices));
  HEARTH_TRY(FindWholeTree(team, frame, /*wants_parents=*/true));
  const Span<uint64_t> distances = frame.output<uint64_t>(0);
  const Span<Vertex> parents = frame.output<Vertex>(1);
  return MapPass(
      team, frame, graph.vertices,
      [&](Index vertex) {
        const uint64_t distance = graph.distances[vertex];
        const Vertex parent = graph.parents[vertex];
        if (distance == kNoPath && parent != kNoParent) frame.Reject(Error::kOverflow, 0, 0);
        distances[vertex] = distance;
        parents[vertex] = parent == kNoParent ? static_cast<Vertex>(vertex) : parent;
      },
      [&] {
        frame.SetLength(0, graph.vertices);
        frame.SetLength(1, graph.vertices);
      });
}

}  // namespace hearth::kernels::graph
