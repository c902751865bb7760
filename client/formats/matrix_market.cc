#include "client/formats/matrix_market.h"

#include <cstring>
#include <numeric>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/formats/lines.h"
#include "client/formats/rows.h"
#include "client/status_macros.h"

namespace hearth::formats {
namespace {

// Mirrored, they can still be counted in 32 bits.
constexpr uint64_t kMaxStoredEntries = (uint64_t{1} << 31) - 1;

struct MatrixBanner {
  enum class Field : uint8_t { kReal, kInteger, kPattern };
  enum class Symmetry : uint8_t { kGeneral, kSymmetric, kSkew };

  bool array = false;
  Field field = Field::kReal;
  Symmetry symmetry = Symmetry::kGeneral;
};

absl::StatusOr<MatrixBanner> ReadMatrixBanner(const TextFile& file) {
  constexpr const char* kForm = "%%MatrixMarket matrix FORMAT FIELD SYMMETRY";
  Lines lines(file);
  if (!lines.Next()) return lines.Error(absl::StrCat("the file is empty: expected ", kForm));
  const std::string text = absl::AsciiStrToLower(lines.text());
  std::vector<absl::string_view> words;
  AppendWords(text, words);
  if (words.size() != 5 || !IsOneOf(words[0], {"%%matrixmarket", "%matrixmarket"}) ||
      words[1] != "matrix") {
    return lines.Error(absl::StrCat("expected ", kForm, ", not ", Quote(lines.text())));
  }
  const auto refuse = [&](const char* part, absl::string_view word, const char* choices) {
    return lines.Error(
        absl::StrCat("the ", part, " is ", Quote(word), ", and only ", choices, " are read"));
  };
  MatrixBanner banner{.array = words[2] == "array"};
  if (!banner.array && words[2] != "coordinate") {
    return refuse("format", words[2], "coordinate and array");
  }
  if (IsOneOf(words[3], {"integer", "unsigned-integer"})) {
    banner.field = MatrixBanner::Field::kInteger;
  } else if (words[3] == "pattern") {
    if (banner.array) return lines.Error("an array has values, and cannot be a pattern");
    banner.field = MatrixBanner::Field::kPattern;
  } else if (!IsOneOf(words[3], {"real", "double"})) {
    return refuse("field", words[3], "real, integer and pattern");
  }
  // With no imaginary parts, Hermitian is symmetric.
  if (IsOneOf(words[4], {"symmetric", "hermitian"})) {
    banner.symmetry = MatrixBanner::Symmetry::kSymmetric;
  } else if (words[4] == "skew-symmetric") {
    banner.symmetry = MatrixBanner::Symmetry::kSkew;
  } else if (words[4] != "general") {
    return refuse("symmetry", words[4], "general, symmetric and skew-symmetric");
  }
  return banner;
}

class MatrixReader {
 public:
  MatrixReader(const TextFile& file, MatrixBanner banner)
      : rows_(file),
        banner_(banner),
        values_(banner.field == MatrixBanner::Field::kReal ? ElementType::kF64
                                                           : ElementType::kI64) {}

  absl::StatusOr<SparseMatrix> Read(uint32_t max_side) {
    HEARTH_CLIENT_TRY(ReadSizes(max_side));
    HEARTH_CLIENT_TRY(banner_.array ? ReadArray() : ReadCoordinates());
    if (rows_.Next()) return stored_.CheckRoom(rows_, stored_.count);
    return Compress();
  }

 private:
  struct Place {
    uint32_t row;
    uint32_t column;
  };

  bool mirrored() const { return banner_.symmetry != MatrixBanner::Symmetry::kGeneral; }
  bool skew() const { return banner_.symmetry == MatrixBanner::Symmetry::kSkew; }

  absl::Status ReadSizes(uint32_t max_side) {
    const char* const form = banner_.array ? "ROWS COLUMNS" : "ROWS COLUMNS ENTRIES";
    if (!rows_.Next()) return rows_.Error(absl::StrCat("the file ends before ", form));
    if (rows_.size() != (banner_.array ? 2 : 3)) return rows_.Expected(form);
    HEARTH_CLIENT_LET(height, rows_.Whole(0, "the number of rows"));
    HEARTH_CLIENT_LET(width, rows_.Whole(1, "the number of columns"));
    if (height > max_side || width > max_side) {
      return rows_.Error(absl::StrCat("the limit is ", max_side, " rows, and as many columns"));
    }
    if (mirrored() && height != width) {
      return rows_.Error(
          absl::StrCat("a matrix with a symmetry is square, and this is ", height, " by ", width));
    }
    height_ = height;
    width_ = width;
    stored_ = {.things = "entries", .count = height * width, .line = rows_.line()};
    if (!banner_.array) {
      HEARTH_CLIENT_LET(count, rows_.Whole(2, "the number of entries"));
      stored_.count = count;
    } else if (mirrored()) {
      stored_.count = (skew() ? stored_.count - height : stored_.count + height) / 2;
    }
    if (stored_.count <= kMaxStoredEntries) return absl::OkStatus();
    return rows_.Error(absl::StrCat("the limit is ", kMaxStoredEntries, " entries"));
  }

  absl::Status ReadArray() {
    const auto top_of = [&](uint32_t column) {
      return Place{mirrored() ? column + (skew() ? 1 : 0) : 0, column};
    };
    Place place = top_of(0);
    for (size_t found = 0; found < stored_.count; ++found) {
      if (!rows_.Next()) return stored_.CheckComplete(rows_, found);
      if (rows_.size() != 1) return rows_.Expected("VALUE");
      HEARTH_CLIENT_TRY(Add(place, rows_.fields()[0]));
      if (++place.row == height_) place = top_of(place.column + 1);
    }
    return absl::OkStatus();
  }

  absl::Status ReadCoordinates() {
    const bool pattern = banner_.field == MatrixBanner::Field::kPattern;
    std::optional<bool> lower;
    for (size_t found = 0; found < stored_.count; ++found) {
      if (!rows_.Next()) return stored_.CheckComplete(rows_, found);
      if (rows_.size() != (pattern ? 2 : 3)) {
        return rows_.Expected(pattern ? "ROW COLUMN" : "ROW COLUMN VALUE");
      }
      HEARTH_CLIENT_LET(row, ReadIndex(0, "the row", height_));
      HEARTH_CLIENT_LET(column, ReadIndex(1, "the column", width_));
      // Mirroring a file that has both triangles would double its entries.
      if (mirrored() && row != column) {
        if (lower == (row < column)) {
          return rows_.Error(
              "there are entries on both sides of the diagonal, and a matrix with a symmetry "
              "stores one triangle. If this one stores both, declare it general");
        }
        lower = row > column;
      }
      HEARTH_CLIENT_TRY(Add({row, column}, pattern ? "1" : rows_.fields()[2]));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<uint32_t> ReadIndex(size_t field, const char* what, uint32_t count) const {
    HEARTH_CLIENT_LET(number, rows_.Whole(field, what));
    if (number >= 1 && number <= count) return number - 1;
    return rows_.Error(absl::StrCat(what, " ", number, " is not from 1 to ", count));
  }

  absl::Status Add(Place place, absl::string_view text) {
    const bool real = banner_.field == MatrixBanner::Field::kReal;
    const auto refuse = [&](const char* cause) {
      return rows_.Error(absl::StrCat("the value ", Quote(text), " ", cause));
    };
    const std::optional<AnyNumber> value = real ? ParseDouble(text) : ParseInteger(text);
    if (!value || !values_.Append(*value)) {
      if (!ParseDouble(text)) return refuse("is not a number");
      return refuse(real ? "does not fit in f64" : "does not fit in i64: declare the matrix real");
    }
    places_.push_back(place);
    if (place.row == place.column && skew() && *value != 0) {
      return refuse("is on the diagonal, where a skew-symmetric matrix has zeros");
    }
    if (place.row == place.column || !mirrored()) return absl::OkStatus();
    places_.push_back({place.column, place.row});
    if (values_.Append(skew() ? -*value : *value)) return absl::OkStatus();
    return refuse("does not fit in i64 when negated: declare the matrix real");
  }

  // A counting sort by row, which keeps the file's order within each.
  SparseMatrix Compress() const {
    constexpr size_t kValueBytes = 8;
    SparseMatrix matrix{.column_count = width_,
                        .offsets = std::vector<uint32_t>(size_t{height_} + 1),
                        .columns = std::vector<uint32_t>(places_.size()),
                        .values = NumberColumn(values_.type(), places_.size())};
    for (const Place place : places_) ++matrix.offsets[place.row];
    std::partial_sum(matrix.offsets.begin(), matrix.offsets.end(), matrix.offsets.begin());
    const char* const from = values_.bytes().data();
    char* const to = matrix.values.mutable_bytes();
    for (size_t entry = places_.size(); entry-- > 0;) {
      const size_t slot = --matrix.offsets[places_[entry].row];
      matrix.columns[slot] = places_[entry].column;
      std::memcpy(to + slot * kValueBytes, from + entry * kValueBytes, kValueBytes);
    }
    return matrix;
  }

  Rows rows_;
  MatrixBanner banner_;
  uint32_t height_ = 0;
  uint32_t width_ = 0;
  DeclaredCount stored_;
  std::vector<Place> places_;
  NumberColumn values_;
};

}  // namespace

bool IsMatrixMarket(const TextFile& file) {
  Lines lines(file);
  return lines.Next() && (absl::StartsWithIgnoreCase(lines.text(), "%%MatrixMarket") ||
                          absl::StartsWithIgnoreCase(lines.text(), "%MatrixMarket"));
}

absl::StatusOr<SparseMatrix> ReadMatrixMarket(const std::string& path) {
  HEARTH_CLIENT_LET(file, TextFile::ReadTable(path));
  return ReadMatrixMarket(file);
}

absl::StatusOr<SparseMatrix> ReadMatrixMarket(const TextFile& file, uint32_t max_side) {
  HEARTH_CLIENT_LET(banner, ReadMatrixBanner(file));
  return MatrixReader(file, banner).Read(max_side);
}

}  // namespace hearth::formats
