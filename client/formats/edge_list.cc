#include "client/formats/edge_list.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/formats/rows.h"
#include "client/status_macros.h"

namespace hearth::formats {
namespace {

struct Columns {
  size_t count = 0;
  size_t tail = 0;
  size_t head = 1;
  std::optional<size_t> weight;
};

// The first of the names that the header has.
std::optional<size_t> ColumnNamed(const std::vector<std::string>& header,
                                  std::initializer_list<absl::string_view> names) {
  for (const absl::string_view name : names) {
    const auto found = std::ranges::find(header, name);
    if (found != header.end()) return found - header.begin();
  }
  return std::nullopt;
}

class EdgeListReader {
 public:
  explicit EdgeListReader(const TextFile& file) : rows_(file) {}

  absl::StatusOr<GraphFile> Read() {
    HEARTH_CLIENT_TRY(SkipHeader());
    if (rows_.size() > 2 && absl::StartsWith(rows_.fields()[2], "{")) {
      return rows_.Error(
          "attributes in braces are not read: from NetworkX, use write_weighted_edgelist");
    }
    HEARTH_CLIENT_TRY(ReadSizes());
    HEARTH_CLIENT_TRY(ChooseColumns());
    for (bool more = true; more; more = rows_.Next()) HEARTH_CLIENT_TRY(ReadArc());
    const size_t arcs = graph_.weights.units.size();
    if (declared_) HEARTH_CLIENT_TRY(declared_->CheckComplete(rows_, arcs));
    graph_.vertices = VertexNumbers::Compact(ends_);
    graph_.tails.resize(arcs);
    graph_.heads.resize(arcs);
    for (size_t arc = 0; arc < arcs; ++arc) {
      graph_.tails[arc] = ends_[2 * arc];
      graph_.heads[arc] = ends_[2 * arc + 1];
    }
    return std::move(graph_);
  }

 private:
  // Moves to the first row with a number. Those before it are titles, and then the header.
  absl::Status SkipHeader() {
    while (rows_.Next()) {
      if (rows_.FieldIs(0, "c") && header_.empty()) continue;  // A comment, as in DIMACS.
      if (std::ranges::any_of(rows_.fields(), LooksLikeNumber)) return absl::OkStatus();
      header_.clear();
      for (const absl::string_view name : rows_.fields()) {
        header_.push_back(absl::AsciiStrToLower(name));
      }
    }
    return rows_.Error(
        "there is no \"p sp\" line, and no arc as FROM TO [WEIGHT] with numbers for its vertices");
  }

  // Two numbers above rows of three are the counts of vertices and arcs.
  absl::Status ReadSizes() {
    Rows ahead = rows_;
    if (rows_.size() != 2 || !header_.empty() || !ahead.Next() || ahead.size() != 3) {
      return absl::OkStatus();
    }
    HEARTH_CLIENT_TRY(rows_.Whole(0, "the number of vertices").status());
    HEARTH_CLIENT_LET(arcs, rows_.Whole(1, "the number of arcs"));
    declared_ = {.things = "arcs", .count = arcs, .line = rows_.line()};
    rows_.Next();
    return absl::OkStatus();
  }

  std::optional<size_t> TailColumn() const {
    return ColumnNamed(header_, {"from", "source", "src", "tail", "start", "origin"});
  }

  std::optional<size_t> HeadColumn() const {
    return ColumnNamed(header_, {"to", "target", "dst", "head", "end", "destination"});
  }

  // Whether the header shows that rows start with their own numbers, as pandas and R write them.
  bool NumbersItsRows() const {
    if (header_.size() == 2) return TailColumn() && HeadColumn();
    return header_.size() == 3 &&
           IsOneOf(header_[0], {"", "id", "index", "row", "edge", "edge_id"});
  }

  absl::Status ChooseColumns() {
    first_line_ = rows_.line();
    columns_.count = rows_.size();
    const auto tail = TailColumn();
    const auto head = HeadColumn();
    const auto weight = ColumnNamed(header_, {"weight", "cost", "length", "distance"});
    if (tail && head && (weight || header_.size() == columns_.count)) {
      columns_ = {.count = header_.size(), .tail = *tail, .head = *head, .weight = weight};
      named_ = weight.has_value();
    } else if (weight && header_.size() == 3) {
      columns_ = {.count = 3,
                  .tail = *weight == 0 ? 1U : 0U,
                  .head = *weight == 2 ? 1U : 2U,
                  .weight = weight};
    } else if (columns_.count == 3 && NumbersItsRows()) {
      return rows_.Error(
          "the first column seems to number the rows: remove it, or give a header that names "
          "from, to and weight");
    }
    // A column with another name holds weights only if it is last: before that come rows' numbers.
    if (columns_.count == 3 && !columns_.weight && columns_.tail + columns_.head == 1)
      columns_.weight = 2;
    if (columns_.count == 2 || columns_.weight) return absl::OkStatus();
    return rows_.Expected(columns_.count < 2
                              ? "FROM TO [WEIGHT]"
                              : "FROM TO [WEIGHT], or a header that names from, to and weight");
  }

  // Columns that are not read may be empty, and so missing at the end of a row.
  bool HasItsFields() const {
    if (!named_) return rows_.size() == columns_.count;
    return rows_.size() <= columns_.count &&
           rows_.size() > std::max({columns_.tail, columns_.head, columns_.weight.value_or(0)});
  }

  absl::Status ReadArc() {
    if (!HasItsFields()) {
      return rows_.Expected(absl::StrCat(columns_.count, " fields, as ",
                                         named_ || rows_.line() == first_line_
                                             ? "in the header"
                                             : absl::StrCat("on line ", first_line_)));
    }
    if (declared_) HEARTH_CLIENT_TRY(declared_->CheckRoom(rows_, graph_.weights.units.size()));
    for (const size_t field : {columns_.tail, columns_.head}) {
      HEARTH_CLIENT_LET(number, rows_.Whole(field, "the vertex"));
      ends_.push_back(number);
    }
    if (columns_.weight) return rows_.AppendTo(graph_.weights, *columns_.weight, "the weight");
    graph_.weights.units.push_back(1);
    return absl::OkStatus();
  }

  Rows rows_;
  std::vector<std::string> header_;
  std::optional<DeclaredCount> declared_;
  Columns columns_;
  // Whether the header names all three.
  bool named_ = false;
  size_t first_line_ = 0;
  // The tail and the head of each arc in turn.
  std::vector<uint64_t> ends_;
  GraphFile graph_;
};

}  // namespace

absl::StatusOr<GraphFile> ReadEdgeList(const TextFile& file) { return EdgeListReader(file).Read(); }

}  // namespace hearth::formats
