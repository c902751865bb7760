#include "client/formats/graph_file.h"

#include "absl/strings/match.h"
#include "client/formats/dimacs_graph.h"
#include "client/formats/edge_list.h"
#include "client/status_macros.h"

namespace hearth::formats {

absl::StatusOr<GraphFile> ReadGraph(const std::string& path) {
  HEARTH_CLIENT_LET(file, TextFile::ReadTable(path));
  return ReadGraph(file);
}

absl::StatusOr<GraphFile> ReadGraph(const TextFile& file) {
  // It would pass for an edge list, and a symmetric one would lose half of its arcs.
  if (absl::StartsWithIgnoreCase(file.text(), "%%MatrixMarket")) {
    return file.Error(1,
                      "this is a Matrix Market file: only DIMACS graphs and edge lists are read");
  }
  return LooksLikeDimacsGraph(file) ? ReadDimacsGraph(file) : ReadEdgeList(file);
}

}  // namespace hearth::formats
