#include "bench/structures/path_work.h"

#include <queue>

#include "bench/structures/draws.h"
#include "bench/timing.h"

namespace hearth::bench {
namespace {

constexpr uint32_t kHeaviest = 1000;
constexpr uint64_t kNoPath = UINT64_MAX;
constexpr uint64_t kPopsBetweenClocks = 1 << 16;

uint32_t Weight(uint64_t arc) { return 1 + DrawBelow(Stream::kWeights, arc, kHeaviest); }

// Compressed rows. These graphs' distances fit 32 bits, which the peer may take advantage of.
struct PeerGraph {
  struct Arc {
    uint32_t head;
    uint32_t weight;
  };
  struct Label {
    uint32_t distance;
    uint32_t parent;
  };

  // Skips stale entries, which is quicker than decreasing keys. Returns the seconds taken.
  double Search(uint32_t source) {
    Buffer<uint64_t> room(labels.size(), 0);
    room.clear();
    std::priority_queue<uint64_t, Buffer<uint64_t>, std::greater<>> open({}, std::move(room));
    const Stopwatch stopwatch;
    labels[source].distance = 0;
    open.push(Entry(0, source));
    for (uint64_t pops = 1; !open.empty(); ++pops) {
      if (pops % kPopsBetweenClocks == 0 && stopwatch.Seconds() > kPeerCapSeconds) break;
      const uint32_t distance = KeyOf(open.top());
      const uint32_t tail = PayloadOf(open.top());
      open.pop();
      if (distance != labels[tail].distance) continue;
      for (uint32_t row = starts[tail]; row < starts[tail + 1]; ++row) {
        const Arc arc = arcs[row];
        if (distance + arc.weight >= labels[arc.head].distance) continue;
        labels[arc.head] = {distance + arc.weight, tail};
        open.push(Entry(distance + arc.weight, arc.head));
      }
    }
    return stopwatch.Seconds();
  }

  Buffer<uint32_t> starts;
  Buffer<Arc> arcs;
  Buffer<Label> labels;
};

}  // namespace

inline uint32_t GeneratedGraph::Head(uint64_t arc) const {
  if (side_ == 0) return DrawBelow(Stream::kHeads, arc, vertices_);
  const uint32_t tail = Tail(arc);
  switch (arc % 4) {
    case 0:
      return tail < side_ ? tail : tail - side_;
    case 1:
      return tail % side_ == 0 ? tail : tail - 1;
    case 2:
      return (tail + 1) % side_ == 0 ? tail : tail + 1;
    default:
      return tail + side_ >= vertices_ ? tail : tail + side_;
  }
}

absl::StatusOr<GeneratedGraph::Resident> GeneratedGraph::Create(const Rig& rig) const {
  Column<uint32_t> tails(arcs(), [this](uint64_t arc) { return Tail(arc); });
  Column<uint32_t> heads(arcs(), [this](uint64_t arc) { return Head(arc); });
  Column<uint64_t> weights(arcs(), [](uint64_t arc) { return Weight(arc); });
  HEARTH_CLIENT_TRY(Load(rig, Route::kResident, tails, heads, weights));
  Program program;
  const ResultRef graph =
      program.GraphCreate(vertices_, tails.slice(), heads.slice(), weights.slice());
  HEARTH_CLIENT_LET(timed, rig.Time(program));
  return Resident{Owned(rig.client(), *timed.results.One(graph)), timed.timing};
}

absl::StatusOr<Timing> GeneratedGraph::Search(const Rig& rig, const Owned& graph, uint32_t source,
                                              Route route) const {
  const auto search = [&](Batch& batch) {
    const auto refs = batch.program.GraphDistances(graph, source, batch.delivery);
    return std::vector{refs.distances, refs.parents};
  };
  HEARTH_CLIENT_LET(outcome, Outcome::Of(rig, {1, 1, route}, search));
  HEARTH_CLIENT_LET(distances, outcome.Read<uint64_t>(0));
  HEARTH_CLIENT_LET(parents, outcome.Read<uint32_t>(1));
  HEARTH_CLIENT_TRY(Check(source, distances, parents));
  return outcome.timing();
}

absl::Status GeneratedGraph::Check(uint32_t source, const Buffer<uint64_t>& distances,
                                   const Buffer<uint32_t>& parents) const {
  HEARTH_CLIENT_TRY(
      Expect(distances.size() == vertices_ && parents.size() == vertices_ && distances[source] == 0,
             "how many distances there are, or the source's"));
  const auto no_shorter = [&](uint64_t arc) {
    const uint64_t from = distances[Tail(arc)];
    return from == kNoPath || distances[Head(arc)] <= from + Weight(arc);
  };
  const auto reached_so = [&](uint64_t vertex) {
    const uint32_t parent = parents[vertex];
    if (vertex == source || distances[vertex] == kNoPath) return parent == vertex;
    if (parent >= vertices_ || distances[parent] >= distances[vertex]) return false;
    for (uint64_t arc = FirstArc(parent); Tail(arc) == parent; ++arc) {
      if (Head(arc) == vertex && distances[parent] + Weight(arc) == distances[vertex]) return true;
    }
    return false;
  };
  HEARTH_CLIENT_TRY(Expect(All(arcs(), no_shorter), "a distance is too long"));
  return Expect(All(vertices_, reached_so), "a distance is not that of its parent's arc");
}

absl::StatusOr<PeerTime> GeneratedGraph::HeapDijkstra(uint32_t source) const {
  PeerGraph peer;
  peer.starts.resize(vertices_ + 1);
  peer.arcs.resize(arcs());
  peer.labels.resize(vertices_);
  ForEach(vertices_ + 1, [&](uint64_t vertex) { peer.starts[vertex] = FirstArc(vertex); });
  ForEach(arcs(), [&](uint64_t arc) { peer.arcs[arc] = {Head(arc), Weight(arc)}; });
  ForEach(vertices_, [&](uint32_t vertex) { peer.labels[vertex] = {UINT32_MAX, vertex}; });
  PeerTime time{"binary heap", peer.Search(source)};
  if (time.capped()) return time;

  Buffer<uint64_t> distances(vertices_);
  Buffer<uint32_t> parents(vertices_);
  ForEach(vertices_, [&](uint64_t vertex) {
    const PeerGraph::Label label = peer.labels[vertex];
    distances[vertex] = label.distance == UINT32_MAX ? kNoPath : label.distance;
    parents[vertex] = label.parent;
  });
  HEARTH_CLIENT_TRY(Check(source, distances, parents));
  return time;
}

}  // namespace hearth::bench
