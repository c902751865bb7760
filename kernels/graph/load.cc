// Builds a graph's compressed rows from its arcs, by a counting sort on their tails.
#include "kernels/graph/layout.h"
#include "kernels/machine/pass.h"

namespace hearth::kernels::graph {
namespace {

enum LoadPhase : uint32_t { kCountDegrees, kSumDegrees, kPlaceArcs };

// The cost of an arc in ordinary items: its atomic may be on the same word as every other's.
constexpr Index kLoadWeight = 8;

// AtomicMax, for a word that every item may raise and few do.
HEARTH_FN void Raise(uint32_t& word, uint32_t value) {
  if (value != 0 && AtomicLoad(word) < value) AtomicMax(word, value);
}

}  // namespace

HEARTH_FN Step LoadStep(Team team, Frame frame) {
  const Index arcs = frame.rows();
  if (arcs > kMaxArcs) return Fail(team, frame, Error::kTooLarge);
  const Graph graph(frame);
  HEARTH_TRY(ReserveRaw<uint64_t>(team, frame, kDistances, graph.vertices));
  HEARTH_TRY(ReserveRaw<Vertex>(team, frame, kParents, graph.vertices));
  HEARTH_TRY(Reserve<uint32_t>(team, frame, kOffsets, graph.vertices + 1));
  HEARTH_TRY(ReserveRaw<Arc>(team, frame, kArcs, arcs));

  const Column<Vertex> tails = frame.operand<Vertex>(0);
  const Column<Vertex> heads = frame.operand<Vertex>(1);
  const Column<uint64_t> weights = frame.operand<uint64_t>(2);
  auto& header = frame.header<Header>();
  uint32_t& phase = frame.progress().phase;
  // A row's end is first its degree, then its start, and then the place for its next arc.
  const Span<uint32_t> ends = graph.offsets.Slice(1, graph.vertices);
  switch (phase) {
    case kCountDegrees:
      HEARTH_TRY(MapPass(
          team, frame, {arcs, kLoadWeight},
          [&](Index row) {
            const Vertex tail = tails[row];
            const Vertex head = heads[row];
            const uint64_t weight = weights[row];
            if (tail >= graph.vertices) return frame.Reject(Error::kOutOfRange, 0, row);
            if (head >= graph.vertices) return frame.Reject(Error::kOutOfRange, 1, row);
            AtomicAdd(ends[tail], 1);
            Raise(header.wide, weight >> 32 != 0 ? 1 : 0);
            Raise(header.has_zeros, weight == 0 && tail != head ? 1 : 0);
          },
          [&] { phase = kSumDegrees; }));
      [[fallthrough]];
    case kSumDegrees:
      HEARTH_TRY(ScanPass(
          team, frame, graph.vertices, [&](Index vertex) { return ends[vertex]; },
          [&](Index vertex, Index start, Index degree) {
            ends[vertex] = static_cast<uint32_t>(start);
            Raise(header.most_degree, static_cast<uint32_t>(degree));
          },
          [&](Index /*total*/) { phase = kPlaceArcs; }));
      [[fallthrough]];
    default:
      if (header.wide != 0) HEARTH_TRY(ReserveRaw<uint32_t>(team, frame, kHighWeights, arcs));
      return MapPass(
          team, frame, {arcs, kLoadWeight},
          [&](Index row) {
            const uint64_t weight = weights[row];
            const Arc arc{heads[row], static_cast<uint32_t>(weight)};
            const uint32_t place = AtomicAdd(ends[tails[row]], 1);
            graph.arcs[place] = arc;
            if (graph.wide) graph.high_weights[place] = static_cast<uint32_t>(weight >> 32);
          },
          [&] { header.arcs = arcs; });
  }
}

}  // namespace hearth::kernels::graph
