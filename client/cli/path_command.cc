// `path`, which finds shortest paths from one vertex of a graph in a file.
#include <hearth/graph.h>

#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/commands.h"
#include "client/cli/complain.h"
#include "client/cli/daemon_job.h"
#include "client/cli/number.h"
#include "client/formats/graph_file.h"
#include "client/status_macros.h"

namespace hearth::cli {
namespace {

using formats::GraphFile;

template <typename T>
void Append(std::vector<T>& column, const std::vector<T>& source, size_t count) {
  column.resize(column.size() + count);
  std::copy_n(source.begin(), count, column.end() - count);
}

absl::StatusOr<GraphFile> ReadGraphFile(const Invocation& invocation,
                                        const SearchArguments& asked) {
  const LocalWork reading(invocation);
  HEARTH_CLIENT_LET(graph, formats::ReadGraph(asked.file));
  for (const std::string& warning : graph.warnings) Complain("warning: " + warning);
  if (asked.undirected || graph.undirected) {
    const size_t arcs = graph.tails.size();
    Append(graph.tails, graph.heads, arcs);
    Append(graph.heads, graph.tails, arcs);
    Append(graph.weights.units, graph.weights.units, arcs);
  }
  return std::move(graph);
}

absl::StatusOr<uint32_t> IndexOf(const formats::VertexNumbers& vertices, uint64_t number) {
  if (const std::optional<uint32_t> index = vertices.IndexOf(number)) return *index;
  return absl::InvalidArgumentError(absl::StrCat(
      "the graph has no vertex ", number,
      vertices.count() == 0
          ? ", nor any other"
          : absl::StrCat(": it has ", vertices.count(), ", numbered from ", vertices.NumberOf(0),
                         " to ", vertices.NumberOf(vertices.count() - 1))));
}

std::string InFileUnits(const GraphFile& file, const absl::AlphaNum& distance) {
  return formats::WithPoint(absl::StrCat(distance), file.weights.places);
}

void AddPath(const GraphFile& file, const Graph::Path& path, Fields& fields) {
  if (path.vertices.empty()) {
    fields.Add("distance", Json(), "unreachable");
    fields.Add("path", Json(), "none");
    return;
  }
  std::vector<uint64_t> numbers;
  numbers.reserve(path.vertices.size());
  for (const uint32_t vertex : path.vertices) numbers.push_back(file.vertices.NumberOf(vertex));
  fields.AddExact("distance", InFileUnits(file, path.distance));
  fields.Add("path", numbers, absl::StrJoin(numbers, " "));
}

}  // namespace

absl::StatusOr<Answer> FindPaths(Invocation& invocation, const Arguments& arguments) {
  const SearchArguments& asked = arguments.search;
  HEARTH_CLIENT_LET(from, ParseArgument<uint64_t>("vertex", asked.from));
  HEARTH_CLIENT_LET(to, ParseArgumentOr<uint64_t>(from, "vertex", asked.to));
  HEARTH_CLIENT_LET(file, ReadGraphFile(invocation, asked));
  HEARTH_CLIENT_LET(source, IndexOf(file.vertices, from));
  HEARTH_CLIENT_LET(target, IndexOf(file.vertices, to));

  Fields fields;
  bool reached = true;
  const auto search = [&](const Client& client, ProgressLine& progress) {
    progress.Watch(Timing("loading"));
    HEARTH_CLIENT_LET(graph, Graph::Create(client, file.vertices.count(), file.tails, file.heads,
                                           file.weights.units, invocation.call()));
    progress.Watch(Timing("searching", graph));
    HEARTH_CLIENT_LET(totals, graph.Summary(source, invocation.call()));
    fields.Add("reached", totals.reached);
    fields.AddExact("sum", InFileUnits(file, totals.sum));
    fields.AddExact("max", InFileUnits(file, totals.max));
    if (!asked.to) return absl::OkStatus();
    HEARTH_CLIENT_LET(paths, graph.Paths({source}, {target}, invocation.call()));
    AddPath(file, paths.at(0), fields);
    reached = !paths.at(0).vertices.empty();
    return absl::OkStatus();
  };
  const absl::StatusOr<JobSummary> summary = RunOnDaemon(invocation, arguments.daemon, search);
  if (ReasonOf(summary.status()) ==
      Reason::kOutOfRange) {  // The vertices are known to be in range.
    return absl::InvalidArgumentError(absl::StrCat("a distance from vertex ", from,
                                                   " overflows: the limit is ",
                                                   InFileUnits(file, Graph::kNoPath - 1)));
  }
  HEARTH_CLIENT_TRY(summary.status());
  summary->AddTo(fields);
  return std::move(fields).ToAnswer(reached);
}

}  // namespace hearth::cli
