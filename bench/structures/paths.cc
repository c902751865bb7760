// The rows of `hearth_bench paths`.
#include <cmath>

#include "bench/structures/path_work.h"
#include "bench/structures/suite.h"

namespace hearth::bench {
namespace {

constexpr uint64_t kVertices = 1 << 24;

// The sources are the first few vertices. On the grid they are in a corner, so paths are longest.
absl::Status PathRows(Rig& rig, const std::string& piece) {
  const auto vertices = static_cast<uint32_t>(rig.Scaled(kVertices));
  const bool grid = piece == "grid";
  const GeneratedGraph work = grid ? GeneratedGraph::Grid(std::lround(std::sqrt(vertices)))
                                   : GeneratedGraph::Random(vertices);
  HEARTH_CLIENT_LET(resident, work.Create(rig));
  rig.Report(piece + " create, arcs", Describe(resident.create, work.arcs()));
  uint32_t searches = 0;
  const auto search = [&](Route route) {
    return work.Search(rig, resident.graph, searches++ % work.vertices(), route);
  };
  Timings timings;
  while (searches < rig.flags().repetitions) {
    HEARTH_CLIENT_LET(timing, search(Route::kResident));
    timings.Add(timing);
  }
  HEARTH_CLIENT_LET(peer, rig.peers() ? work.HeapDijkstra(0) : PeerTime());
  rig.Report(piece + " search, vertices", Describe(timings, work.vertices()) +
                                              rig.Against(peer, timings.best.wall, grid ? 10 : 50));
  if (!rig.grpc()) return absl::OkStatus();
  HEARTH_CLIENT_LET(call, search(Route::kGrpc));
  rig.Report(piece + " by gRPC", Describe(call, work.vertices()) + Beside(peer, call.wall));
  return absl::OkStatus();
}

}  // namespace

Suite PathsSuite() {
  return {"paths",
          "Time Dijkstra on 2^24 vertices: a random graph of degree 8, and a weighted grid",
          {"random", "grid"},
          [](Rig& rig) -> Suite::Runner { return std::bind_front(PathRows, std::ref(rig)); }};
}

}  // namespace hearth::bench
