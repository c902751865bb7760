#include "client/formats/dimacs_graph.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/formats/rows.h"
#include "client/status_macros.h"

namespace hearth::formats {
namespace {

// Ten times the road graph of the USA. A vertex costs the daemon memory even if no arc names it.
constexpr uint64_t kMaxVertices = uint64_t{1} << 28;
constexpr size_t kShortestArcBytes = sizeof("a 1 1 0");
constexpr uint64_t kMaxArcs = TextFile::kMaxTableBytes / kShortestArcBytes;

class DimacsReader {
 public:
  explicit DimacsReader(const TextFile& file) : file_bytes_(file.text().size()), rows_(file) {}

  absl::StatusOr<GraphFile> Read() {
    while (rows_.Next()) HEARTH_CLIENT_TRY(ReadLine());
    if (arcs_.line == 0) return rows_.Error("there is no \"p sp\" line");
    HEARTH_CLIENT_TRY(arcs_.CheckComplete(rows_, graph_.tails.size()));
    return std::move(graph_);
  }

 private:
  absl::Status ReadLine() {
    const absl::string_view first = rows_.fields()[0];
    if (first == "a" || first == "A") return ReadArc();
    if (rows_.FieldIs(0, "p")) return ReadHeader();
    if (!first.empty() && absl::ascii_tolower(first[0]) == 'c') return absl::OkStatus();
    return rows_.Expected("a line that starts with c, p or a");
  }

  absl::Status ReadHeader() {
    if (arcs_.line != 0) {
      return rows_.Error(absl::StrCat("there is already a \"p\" line, on line ", arcs_.line));
    }
    if (rows_.size() != 4 || !rows_.FieldIs(1, "sp")) return rows_.Expected("p sp VERTICES ARCS");
    HEARTH_CLIENT_LET(vertices, rows_.Whole(2, "the number of vertices"));
    HEARTH_CLIENT_LET(arcs, rows_.Whole(3, "the number of arcs"));
    if (vertices > kMaxVertices || arcs > kMaxArcs) {
      return rows_.Error(
          absl::StrCat("the limits are ", kMaxVertices, " vertices and ", kMaxArcs, " arcs"));
    }
    arcs_ = {.things = "arcs", .count = arcs, .line = rows_.line()};
    graph_.vertices = VertexNumbers(vertices);
    const size_t room = std::min(arcs, file_bytes_ / kShortestArcBytes);
    graph_.tails.reserve(room);
    graph_.heads.reserve(room);
    graph_.weights.units.reserve(room);
    return absl::OkStatus();
  }

  absl::Status ReadArc() {
    if (arcs_.line == 0) return rows_.Expected("p sp VERTICES ARCS before the first arc");
    if (rows_.size() != 4) return rows_.Expected("a FROM TO WEIGHT");
    HEARTH_CLIENT_TRY(arcs_.CheckRoom(rows_, graph_.tails.size()));
    HEARTH_CLIENT_TRY(ReadVertex(1, graph_.tails));
    HEARTH_CLIENT_TRY(ReadVertex(2, graph_.heads));
    HEARTH_CLIENT_LET(weight, rows_.Whole(3, "the weight"));
    graph_.weights.units.push_back(weight);
    return absl::OkStatus();
  }

  absl::Status ReadVertex(size_t field, std::vector<uint32_t>& column) {
    HEARTH_CLIENT_LET(number, rows_.Whole(field, "the vertex"));
    if (number == 0 || number > graph_.vertices.count()) {
      return rows_.Error(absl::StrCat("the vertex ", number, " is not among the 1 to ",
                                      graph_.vertices.count(), " that line ", arcs_.line,
                                      " declares"));
    }
    column.push_back(number - 1);
    return absl::OkStatus();
  }

  size_t file_bytes_;
  Rows rows_;
  DeclaredCount arcs_;
  GraphFile graph_;
};

}  // namespace

bool LooksLikeDimacsGraph(const TextFile& file) {
  for (Rows rows(file); rows.Next() && !LooksLikeNumber(rows.fields()[0]);) {
    // With no number, it could be the header of an edge list: "a,b,weight".
    if ((rows.FieldIs(0, "p") || rows.FieldIs(0, "a")) &&
        (rows.FieldIs(1, "sp") || (rows.size() > 3 && LooksLikeNumber(rows.fields()[2])))) {
      return true;
    }
  }
  return false;
}

absl::StatusOr<GraphFile> ReadDimacsGraph(const TextFile& file) {
  return DimacsReader(file).Read();
}

}  // namespace hearth::formats
