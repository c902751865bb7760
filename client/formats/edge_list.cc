#include "client/formats/edge_list.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "client/formats/rows.h"
#include "client/status_macros.h"

namespace hearth::formats {
namespace {

// Keeps four digits of a weight of 1e-9, and hides the noise at the end of a double below 1000.
constexpr int kFinePlaces = 12;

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
  // Weights are rounded to `places`.
  EdgeListReader(const TextFile& file, int places) : file_(file), rows_(file), places_(places) {}

  absl::StatusOr<GraphFile> Read() {
    ReadOpeningComments();
    HEARTH_CLIENT_TRY(SkipHeader());
    if (rows_.size() > 2 && absl::StartsWith(rows_.fields()[2], "{")) {
      return rows_.Error(
          "attributes in braces are not read: from NetworkX, use write_weighted_edgelist");
    }
    HEARTH_CLIENT_TRY(ReadSizes());
    HEARTH_CLIENT_TRY(ChooseColumns());
    for (bool more = true; more; more = rows_.Next()) HEARTH_CLIENT_TRY(ReadArc());
    if (declared_) HEARTH_CLIENT_TRY(declared_->CheckComplete(rows_, rows_read_));
    if (const absl::Status whole = commented_.CheckComplete(rows_, rows_read_); !whole.ok()) {
      graph_.warnings.push_back(absl::StrCat(whole.message(), ": it may be truncated"));
    }
    if (graph_.weights.rounded)
      Warn(absl::StrCat("weights were rounded to ", places_, " decimal places"));
    const size_t arcs = graph_.weights.units.size();
    graph_.vertices = VertexNumbers::Compact(ends_);
    graph_.tails.resize(arcs);
    graph_.heads.resize(arcs);
    for (size_t arc = 0; arc < arcs; ++arc) {
      graph_.tails[arc] = ends_[2 * arc];
      graph_.heads[arc] = ends_[2 * arc + 1];
    }
    // No shortest path has as many arcs as there are vertices.
    too_fine_ = graph_.weights.places > Decimal::kMaxPlaces &&
                std::ranges::max(graph_.weights.units) >
                    std::numeric_limits<uint64_t>::max() / graph_.vertices.count();
    return std::move(graph_);
  }

  // After Read: whether a weight overflowed, or a distance could, that might not with fewer places.
  bool too_fine() const { return too_fine_; }

 private:
  void Warn(absl::string_view text) {
    graph_.warnings.push_back(absl::StrCat(file_.name(), ": ", text));
  }

  // KONECT's "% sym", and SNAP's "# Undirected graph" and "# Nodes: N Edges: M".
  void ReadOpeningComments() {
    for (Lines lines(file_, Lines::Comments::kNowhere); lines.Next();) {
      const char mark = lines.text()[0];
      if (mark != '#' && mark != '%') return;
      const std::string comment = absl::AsciiStrToLower(lines.text().substr(1));
      std::vector<absl::string_view> words;
      AppendWords(comment, words);
      words.resize(4);
      graph_.undirected |= (mark == '%' && words[0] == "sym") ||
                           (words[0] == "undirected" && absl::StartsWith(words[1], "graph"));
      if (uint64_t edges = 0;
          words[0] == "nodes:" && words[2] == "edges:" && absl::SimpleAtoi(words[3], &edges)) {
        commented_ = {.things = "edges", .count = edges, .line = lines.number()};
      }
    }
  }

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

  bool StartsWithRowNumber() const {
    return IsOneOf(header_[0], {"", "id", "index", "row", "edge", "edge_id"});
  }

  // Whether the header shows that rows start with their own numbers, as pandas and R write them.
  bool NumbersItsRows() const {
    if (header_.size() == 2) return TailColumn() && HeadColumn();
    return header_.size() == 3 && StartsWithRowNumber();
  }

  // Whether the header has an arc's ends, and then something that is plainly not its weight.
  bool ThirdIsNoWeight() const {
    if (header_.size() < 3 ||
        !IsOneOf(header_[2], {"time", "timestamp", "date", "label", "id", "type"})) {
      return false;
    }
    if (TailColumn() && HeadColumn()) return *TailColumn() + *HeadColumn() == 1;
    return header_.size() == rows_.size() && !StartsWithRowNumber();
  }

  absl::Status ChooseColumns() {
    first_line_ = rows_.line();
    columns_.count = rows_.size();
    const auto tail = TailColumn();
    const auto head = HeadColumn();
    const auto weight = ColumnNamed(header_, {"weight", "cost", "length", "distance"});
    type_column_ = ColumnNamed(header_, {"type"});
    if (ThirdIsNoWeight() && (!weight || *weight > 2)) {
      columns_ = {.count = header_.size(), .weight = weight};
      if (tail == 1 && head == 0) std::swap(columns_.tail, columns_.head);
      named_ = true;
      if (!weight)
        Warn(absl::StrCat("each arc weighs 1: the column \"", header_[2],
                          "\" is not read as weights, and none is named \"weight\""));
      return absl::OkStatus();
    }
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
    if (declared_) HEARTH_CLIENT_TRY(declared_->CheckRoom(rows_, rows_read_));
    ++rows_read_;
    for (const size_t field : {columns_.tail, columns_.head}) {
      HEARTH_CLIENT_LET(number, rows_.Whole(field, "the vertex"));
      ends_.push_back(number);
    }
    HEARTH_CLIENT_TRY(ReadWeight());
    if (type_column_ && rows_.FieldIs(*type_column_, "undirected")) {
      ends_.insert(ends_.end(), {ends_.back(), ends_[ends_.size() - 2]});
      graph_.weights.units.push_back(graph_.weights.units.back());
    }
    return absl::OkStatus();
  }

  absl::Status ReadWeight() {
    if (!columns_.weight) {
      graph_.weights.units.push_back(1);
      return absl::OkStatus();
    }
    absl::Status status = rows_.AppendTo(graph_.weights, *columns_.weight, "the weight", places_);
    // A weight that is in order by itself can only have overflowed.
    too_fine_ = !status.ok() && (rows_.Number(*columns_.weight, "", places_).ok() ||
                                 rows_.Number(*columns_.weight, "", Decimal::kMaxPlaces).ok());
    return status;
  }

  const TextFile& file_;
  Rows rows_;
  int places_;
  bool too_fine_ = false;
  size_t rows_read_ = 0;
  std::vector<std::string> header_;
  std::optional<DeclaredCount> declared_;
  // A comment's count, which people leave as it is when they cut a file on purpose.
  DeclaredCount commented_;
  Columns columns_;
  std::optional<size_t> type_column_;
  // Whether the header tells which columns are read, so that there may be others.
  bool named_ = false;
  size_t first_line_ = 0;
  // The tail and the head of each arc in turn.
  std::vector<uint64_t> ends_;
  GraphFile graph_;
};

}  // namespace

absl::StatusOr<GraphFile> ReadEdgeList(const TextFile& file) {
  {
    EdgeListReader reader(file, kFinePlaces);
    absl::StatusOr<GraphFile> graph = reader.Read();
    if (!reader.too_fine()) return graph;
  }
  return EdgeListReader(file, Decimal::kMaxPlaces).Read();
}

}  // namespace hearth::formats
