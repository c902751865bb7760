#include <hearth/graph.h>

#include "client/cpp/failure.h"
#include "client/cpp/ragged.h"

namespace hearth {

absl::StatusOr<Graph> Graph::Create(const Client& client, uint32_t vertices,
                                    const Values<uint32_t>& tails, const Values<uint32_t>& heads,
                                    const Values<uint64_t>& weights, const CallOptions& call) {
  Program program;
  const ResultRef created = program.GraphCreate(vertices, tails, heads, weights);
  HEARTH_CLIENT_LET(handle, client.Run(program, call).One(created));
  return Adopt(client, handle, vertices);
}

absl::StatusOr<Graph> Graph::Open(const Client& client, std::string_view name,
                                  const CallOptions& call) {
  HEARTH_CLIENT_LET(opened,
                    OpenAs(client, name, StructureKind::kGraph, ElementType::kUnspecified, call));
  return Graph(std::move(opened.structure), static_cast<uint32_t>(opened.info.length));
}

absl::StatusOr<Graph::Totals> Graph::Summary(uint32_t source, const CallOptions& call) const {
  Program program;
  const Program::SummaryRefs summary = program.GraphSummary(*this, source);
  const Results results = client().Run(program, call);
  HEARTH_CLIENT_LET(reached, results.One(summary.reached));
  HEARTH_CLIENT_LET(sum, results.Text(summary.sum));
  HEARTH_CLIENT_LET(max, results.One(summary.max));
  if (sum.empty()) return absl::InternalError("the daemon's summary has no sum");
  return Totals{reached, std::move(sum[0]), max};
}

absl::StatusOr<Graph::Tree> Graph::Distances(uint32_t source, const CallOptions& call) const {
  Program program;
  const Program::DistanceRefs tree = program.GraphDistances(*this, source);
  const Results results = client().Run(program, call);
  HEARTH_CLIENT_LET(distances, results.Get<uint64_t>(tree.distances));
  HEARTH_CLIENT_LET(parents, results.Get<uint32_t>(tree.parents));
  return Tree{std::move(distances), std::move(parents)};
}

absl::StatusOr<std::vector<Graph::Path>> Graph::Paths(const Values<uint32_t>& sources,
                                                      const Values<uint32_t>& targets,
                                                      const CallOptions& call) const {
  Program program;
  const auto [distances, counts, vertices] = program.GraphPaths(*this, sources, targets);
  return internal::ReadWalks<Path, uint64_t>(client().Run(program, call), distances, counts,
                                             vertices);
}

}  // namespace hearth
