#include "client/formats/rows.h"

#include <algorithm>
#include <charconv>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/status_macros.h"

namespace hearth::formats {
namespace {

constexpr auto kIsSpace = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
constexpr auto kIsMark = [](char c) { return c == ',' || c == ';' || c == '|'; };

const char* SkipSpaces(const char* at, const char* end) {
  while (at != end && kIsSpace(*at)) ++at;
  return at;
}

// Where a field's closing quote is, or its start if it has none.
const char* SkipQuoted(const char* at, const char* end) {
  if (at == end || *at != '"') return at;
  const char* const closing = std::find(at + 1, end, '"');
  return closing == end ? at : closing;
}

// A space stands for any white space.
char SeparatorOf(absl::string_view row) {
  const char* at = SkipQuoted(row.begin(), row.end());
  while (at != row.end() && !kIsSpace(*at) && !kIsMark(*at)) ++at;
  at = SkipSpaces(at, row.end());
  return at != row.end() && kIsMark(*at) ? *at : ' ';
}

absl::string_view Unquoted(absl::string_view field) {
  while (!field.empty() && kIsSpace(field.back())) field.remove_suffix(1);
  if (field.size() < 2 || field.front() != '"' || field.back() != '"') return field;
  return absl::StripAsciiWhitespace(field.substr(1, field.size() - 2));
}

// The quick way for the usual field.
bool ReadDigits(absl::string_view text, uint64_t& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

}  // namespace

bool Rows::Next() {
  while (lines_.Next()) {
    Split();
    if (!fields_.empty()) return true;
  }
  return false;
}

void Rows::Split() {
  fields_.clear();
  const char separator = SeparatorOf(text());
  const char* const end = text().end();
  for (const char* start = text().begin(); start != end && *start != '#' && *start != '%';) {
    const char* stop = SkipQuoted(start, end);
    while (stop != end && (separator == ' ' ? !kIsSpace(*stop) : *stop != separator)) ++stop;
    absl::string_view field(start, stop - start);
    const size_t comment = separator == ' ' ? absl::string_view::npos : field.find(" #");
    fields_.push_back(Unquoted(field.substr(0, comment)));
    if (stop == end || comment != absl::string_view::npos) break;
    start = SkipSpaces(stop + 1, end);
  }
  while (!fields_.empty() && fields_.back().empty()) fields_.pop_back();
}

bool Rows::FieldIs(size_t field, absl::string_view word_in_any_case) const {
  return field < size() && absl::EqualsIgnoreCase(fields_[field], word_in_any_case);
}

absl::Status Rows::Expected(absl::string_view form) const {
  return Error(absl::StrCat("expected ", form, ", not ", Quote(text())));
}

absl::Status Rows::FieldError(size_t field, absl::string_view what, absl::string_view cause) const {
  return Error(absl::StrCat(what, " ", Quote(fields_[field]), " ", cause));
}

absl::StatusOr<Decimal> Rows::Number(size_t field, absl::string_view what,
                                     std::optional<int> round_to) const {
  if (uint64_t whole = 0; ReadDigits(fields_[field], whole)) return Decimal{.units = whole};
  absl::StatusOr<Decimal> number = ParseDecimal(fields_[field], round_to);
  if (!number.ok()) return FieldError(field, what, number.status().message());
  return number;
}

absl::StatusOr<uint64_t> Rows::Whole(size_t field, absl::string_view what) const {
  if (uint64_t whole = 0; ReadDigits(fields_[field], whole)) return whole;
  HEARTH_CLIENT_LET(number, Number(field, what));
  if (number.places != 0) return FieldError(field, what, "is not a whole number");
  return number.units;
}

absl::Status Rows::AppendTo(DecimalColumn& column, size_t field, absl::string_view what,
                            std::optional<int> round_to) const {
  HEARTH_CLIENT_LET(number, Number(field, what, round_to));
  if (column.Append(number)) return absl::OkStatus();
  return FieldError(field, what,
                    "and the earlier ones overflow 64 bits when given the same decimal places");
}

absl::Status DeclaredCount::CheckRoom(const Rows& rows, size_t found) const {
  if (found < count) return absl::OkStatus();
  return rows.Error(absl::StrCat("there are more ", things, " than the ", count, " that line ",
                                 line, " declares"));
}

absl::Status DeclaredCount::CheckComplete(const Rows& rows, size_t found) const {
  if (found >= count) return absl::OkStatus();
  return rows.Error(absl::StrCat("the file ends after ", found, " of the ", count, " ", things,
                                 " that line ", line, " declares"));
}

}  // namespace hearth::formats
