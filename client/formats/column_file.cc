#include "client/formats/column_file.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/formats/lines.h"
#include "client/formats/npy.h"
#include "client/formats/text_file.h"
#include "client/status_macros.h"

namespace hearth::formats {
namespace {

// A value that is missing must not pass for a comment or a heading: the rest would all move up.
bool MarksMissingValue(absl::string_view cell) {
  return cell.size() <= 7 &&
         IsOneOf(absl::AsciiStrToUpper(cell), {"", "NA", "N/A", "NULL", "NONE", "#N/A", "#DIV/0!",
                                               "#VALUE!", "#REF!", "#NUM!", "#NAME?"});
}

// Walks over the lines that have a cell, as a spreadsheet or a program writes one.
class Cells {
 public:
  explicit Cells(const TextFile& file) : lines_(file, Lines::Comments::kNowhere) {}

  bool Next() {
    while (lines_.Next()) {
      text_ = lines_.text();
      if (MarksMissingValue(text_)) return true;
      if (text_[0] == '%') continue;
      text_ = text_.substr(0, text_.find('#'));
      text_ = text_.substr(0, text_.find_last_not_of(",; \t") + 1);
      if (text_.empty()) continue;
      if (text_.size() >= 2 && text_.front() == '"' && text_.back() == '"') {
        text_ = absl::StripAsciiWhitespace(text_.substr(1, text_.size() - 2));
      }
      return true;
    }
    return false;
  }

  absl::string_view text() const { return text_; }
  bool IsHeading() const {
    return !MarksMissingValue(text_) && absl::ascii_isalpha(text_[0]) && !ParseDouble(text_) &&
           text_.find_first_of(",;\t") == absl::string_view::npos;
  }
  absl::Status Error(absl::string_view cause) const {
    return lines_.Error(absl::StrCat(Quote(text_), " ", cause));
  }

 private:
  Lines lines_;
  absl::string_view text_;
};

absl::Status NotANumber(const Cells& cells) {
  if (MarksMissingValue(cells.text())) return cells.Error("is not a number: write nan for a gap");
  if (cells.text().find_first_of(",; \t") == absl::string_view::npos) {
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

}  // namespace

absl::StatusOr<ColumnFile> ReadColumnFile(const std::string& path,
                                          std::optional<ElementType> type) {
  HEARTH_CLIENT_LET(source, Source::Read(path, TextFile::kMaxTableBytes));
  return DecodeColumnFile(std::move(source), type);
}

absl::StatusOr<ColumnFile> DecodeColumnFile(Source source, std::optional<ElementType> type) {
  // A file of that name that is empty or cut short is no text.
  if (!IsNpy(source.bytes) && !absl::EndsWithIgnoreCase(source.name, ".npy")) {
    HEARTH_CLIENT_LET(file, TextFile::Decode(std::move(source.name), std::move(source.bytes),
                                             /*max_lines=*/TextFile::kMaxTableBytes));
    return ReadColumnText(file, type);
  }
  HEARTH_CLIENT_LET(stored, ReadNpy(source));
  const ElementType wanted = type.value_or(stored.type());
  absl::StatusOr<NumberColumn> values = std::move(stored).As(wanted);
  if (values.ok()) return ColumnFile{*std::move(values), ""};
  return absl::InvalidArgumentError(absl::StrCat(source.name, ": ", values.status().message()));
}

}  // namespace hearth::formats
