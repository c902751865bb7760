#include "client/formats/column_file.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/formats/lines.h"
#include "client/formats/npy.h"
#include "client/formats/text_file.h"
#include "client/status_macros.h"

namespace hearth::formats {
namespace {

constexpr absl::string_view kCellEnd = ",; \t";

// Of text that starts with '#'. In every language a spreadsheet's errors are in capitals, as #N/A
// and #WERT! are, and a number that is too wide for its cell is ####.
bool IsSpreadsheetError(absl::string_view text) {
  text = text.substr(0, text.find_last_not_of(kCellEnd) + 1);
  const size_t after = text.find_first_not_of('#');
  if (after == absl::string_view::npos) return text.size() > 1;
  return absl::ascii_isupper(text[after]) || !absl::ascii_isascii(text[after]) ||
         absl::StartsWith(text, "#n/a");
}

// A value that is missing must not pass for a comment or a heading: the rest would all move up.
bool MarksMissingValue(absl::string_view cell) {
  if (absl::StartsWith(cell, "#")) return IsSpreadsheetError(cell);
  return cell.size() <= 4 &&
         IsOneOf(absl::AsciiStrToUpper(cell), {"", "NA", "N/A", "NULL", "NONE"});
}

// The length of a line without its comment. A '#' in quotes, or in a word like 1.#INF, starts none.
size_t LengthBeforeComment(absl::string_view line) {
  if (line[0] == '%') return 0;
  const size_t mark = line.find('#', line[0] == '"' ? line.find('"', 1) : 0);
  if (mark == absl::string_view::npos || IsSpreadsheetError(line.substr(mark))) return line.size();
  return mark == 0 || absl::StrContains(kCellEnd, line[mark - 1]) ? mark : line.size();
}

// Of any script, unlike the sign, the dash or the currency that a spoilt number may start with.
bool StartsLikeAName(absl::string_view text) {
  if (absl::ascii_isascii(text[0])) return absl::ascii_isalpha(text[0]) || text[0] == '_';
  // In UTF-8, symbols start with these bytes. A unit such as °C has letters, and no digits.
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead > 0xC2 && lead != 0xE2 && lead != 0xEF) return true;
  return std::ranges::any_of(text, absl::ascii_isalpha) &&
         std::ranges::none_of(text, absl::ascii_isdigit);
}

// Walks over the lines that have a cell, as a spreadsheet or a program writes one.
class Cells {
 public:
  explicit Cells(const TextFile& file) : lines_(file, Lines::Comments::kNowhere) {}

  bool Next() {
    while (lines_.Next()) {
      text_ = lines_.text().substr(0, LengthBeforeComment(lines_.text()));
      if (text_.empty()) continue;
      text_ = text_.substr(0, text_.find_last_not_of(kCellEnd) + 1);
      quoted_ = IsOneQuotedField(text_);
      if (quoted_) text_ = absl::StripAsciiWhitespace(text_.substr(1, text_.size() - 2));
      return true;
    }
    return false;
  }

  absl::string_view text() const { return text_; }
  bool IsHeading() const {
    return !MarksMissingValue(text_) && StartsLikeAName(text_) && !ParseDouble(text_) &&
           (quoted_ || text_.find_first_of(",;\t") == absl::string_view::npos);
  }
  absl::Status Error(absl::string_view cause) const {
    return lines_.Error(absl::StrCat(Quote(text_), " ", cause));
  }

 private:
  // A quote within the field is doubled.
  static bool IsOneQuotedField(absl::string_view text) {
    if (text.size() < 2 || text.front() != '"' || text.back() != '"') return false;
    for (size_t i = 1; i + 1 < text.size(); ++i) {
      if (text[i] != '"') continue;
      if (text[++i] != '"') return false;
    }
    return true;
  }

  Lines lines_;
  absl::string_view text_;
  bool quoted_ = false;
};

absl::Status NotANumber(const Cells& cells) {
  if (MarksMissingValue(cells.text())) {
    return cells.Error(absl::StrCat(
        "is not a number: write nan for a gap",
        absl::StartsWith(cells.text(), "#") ? ", or a space after the # of a comment" : ""));
  }
  if (cells.text().find_first_of(kCellEnd) == absl::string_view::npos) {
    return cells.Error("is not a number");
  }
  return cells.Error(
      "is not one number: a line has just one, with a point and no thousands separator");
}

// Of an integer's text.
bool DoubleHolds(absl::string_view text) {
  const std::optional<AnyNumber> number = ParseInteger(text);
  return number && static_cast<double>(*number) == *number;
}

// `cells` is before the first number.
absl::StatusOr<ElementType> InferType(Cells cells) {
  bool fraction = false;
  bool negative = false;
  bool negative_zero = false;
  bool past_i64 = false;
  bool past_u64 = false;
  std::optional<Cells> rounded;  // At an integer that f64 would change.
  while (cells.Next()) {
    if (!IsIntegerText(cells.text())) {
      if (!fraction && !ParseDouble(cells.text())) return NotANumber(cells);
      fraction = true;
      continue;
    }
    const std::optional<AnyNumber> number = ParseInteger(cells.text());
    negative |= number && *number < 0;
    negative_zero |= number && *number == 0 && std::signbit(*number);
    past_u64 |= !number;
    past_i64 |= !number || *number > INT64_MAX || *number < INT64_MIN;
    if (!rounded && !DoubleHolds(cells.text())) rounded.emplace(cells);
  }
  if (!fraction && (!negative_zero || rounded)) {
    if (!negative && !past_u64) return ElementType::kU64;
    if (!past_i64) return ElementType::kI64;
  }
  if (!rounded) return ElementType::kF64;
  return rounded->Error(
      "would be rounded, since no integer type holds all the file's numbers. If that will do, "
      "choose the type f64");
}

absl::StatusOr<ColumnFile> ReadColumnText(const TextFile& file, std::optional<ElementType> type) {
  std::string warning;
  Cells cells(file);
  if (Cells ahead = cells; ahead.Next() && ahead.IsHeading() && Cells(ahead).Next()) {
    warning = std::string(ahead.Error("is taken for a heading").message());
    cells.Next();
  }
  if (!type) {
    HEARTH_CLIENT_LET(inferred, InferType(cells));
    type = inferred;
  }
  const auto parse = type == ElementType::kF64   ? ParseDouble
                     : type == ElementType::kF32 ? ParseFloat
                                                 : ParseInteger;
  NumberColumn values(*type);
  while (cells.Next()) {
    const std::optional<AnyNumber> number = parse(cells.text());
    if (number && values.Append(*number)) continue;
    if (!ParseDouble(cells.text())) return NotANumber(cells);
    return cells.Error(absl::StrCat("does not fit in ", std::string(ElementTypeName(*type))));
  }
  return ColumnFile{std::move(values), std::move(warning)};
}

// Of a matrix with one column or one row.
absl::StatusOr<NumberColumn> ReadMatrixAsColumn(const TextFile& file, uint32_t max_side) {
  HEARTH_CLIENT_LET(matrix, ReadMatrixMarket(file, max_side));
  const uint32_t rows = matrix.row_count();
  if (rows != 1 && matrix.column_count != 1) {
    return absl::InvalidArgumentError(absl::StrCat(file.name(), ": the matrix is ", rows, " by ",
                                                   matrix.column_count,
                                                   ", and must have one column or one row"));
  }
  // Each entry's place in the column, and its number.
  std::vector<std::pair<uint32_t, uint32_t>> entries;
  for (uint32_t row = 0; row < rows; ++row) {
    for (uint32_t entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
      entries.emplace_back(row + matrix.columns[entry], entry);
    }
  }
  std::ranges::sort(entries);
  NumberColumn values(matrix.values.type());
  auto entry = entries.begin();
  for (uint32_t place = 0; place < rows * matrix.column_count; ++place) {
    const auto is_here = [&] { return entry != entries.end() && entry->first == place; };
    AnyNumber sum = is_here() ? matrix.values[entry++->second] : 0;
    while (is_here()) sum += matrix.values[entry++->second];
    if (values.Append(sum)) continue;
    return absl::InvalidArgumentError(
        absl::StrCat(file.name(), ": the entries of value ", place + 1, " add up to more than ",
                     std::string(ElementTypeName(values.type())), " holds"));
  }
  return values;
}

absl::StatusOr<ColumnFile> ConvertColumn(NumberColumn stored, std::optional<ElementType> type,
                                         const std::string& name, bool is_npy) {
  const ElementType wanted = type.value_or(stored.type());
  absl::StatusOr<NumberColumn> values = std::move(stored).As(wanted);
  if (values.ok()) return ColumnFile{*std::move(values), "", is_npy};
  return absl::InvalidArgumentError(absl::StrCat(name, ": ", values.status().message()));
}

}  // namespace

absl::StatusOr<ColumnFile> ReadColumnFile(const std::string& path,
                                          std::optional<ElementType> type) {
  HEARTH_CLIENT_LET(source, Source::Read(path, TextFile::kMaxTableBytes));
  return DecodeColumnFile(std::move(source), type);
}

absl::StatusOr<ColumnFile> DecodeColumnFile(Source source, std::optional<ElementType> type,
                                            uint32_t max_side) {
  // A file of that name that is empty or cut short is no text.
  if (!IsNpy(source.bytes) && !absl::EndsWithIgnoreCase(source.name, ".npy")) {
    HEARTH_CLIENT_LET(file, TextFile::Decode(std::move(source.name), std::move(source.bytes),
                                             /*max_lines=*/TextFile::kMaxTableBytes));
    if (!IsMatrixMarket(file)) return ReadColumnText(file, type);
    HEARTH_CLIENT_LET(column, ReadMatrixAsColumn(file, max_side));
    return ConvertColumn(std::move(column), type, file.name(), /*is_npy=*/false);
  }
  HEARTH_CLIENT_LET(stored, ReadNpy(source));
  return ConvertColumn(std::move(stored), type, source.name, /*is_npy=*/true);
}

}  // namespace hearth::formats
