#include "client/formats/formula_tokens.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/formats/lines.h"

namespace hearth::formats {
namespace {

using enum Token::Kind;

// The first that matches applies.
constexpr auto kSymbols = std::to_array<Token>({
    {kOpen, "("},    {kClose, ")"},  {kIff, "<->"},    {kIff, "<=>"},    {kIff, "↔"},
    {kIff, "⇔"},     {kIff, "≡"},    {kImplies, "->"}, {kImplies, "=>"}, {kImplies, "→"},
    {kImplies, "⇒"}, {kOr, "||"},    {kOr, "|"},       {kOr, "+"},       {kOr, "\\/"},
    {kOr, "∨"},      {kXor, "^"},    {kXor, "⊕"},      {kAnd, "&&"},     {kAnd, "&"},
    {kAnd, "*"},     {kAnd, "/\\"},  {kAnd, "∧"},      {kAnd, "·"},      {kUnequal, "!="},
    {kUnequal, "≠"}, {kEqual, "=="}, {kEqual, "="},    {kNot, "!"},      {kNot, "~"},
    {kNot, "¬"},     {kFalse, "⊥"},  {kTrue, "⊤"},
});

constexpr auto kKeywords = std::to_array<Token>({
    {kIff, "iff"},
    {kImplies, "implies"},
    {kOr, "or"},
    {kXor, "xor"},
    {kAnd, "and"},
    {kNot, "not"},
    {kFalse, "false"},
    {kFalse, "0"},
    {kTrue, "true"},
    {kTrue, "1"},
});

bool ContinuesCharacter(char c) { return (c & 0xC0) == 0x80; }  // In UTF-8.

size_t CharacterBytes(absl::string_view text) {
  return std::find_if_not(text.begin() + 1, text.end(), ContinuesCharacter) - text.begin();
}

// The bytes at the start of `text` that go on a name: a character, or an index as in a[3] or a<3>.
size_t NamePartBytes(absl::string_view text) {
  const char first = text[0];
  if (absl::ascii_isalnum(first) || absl::StrContains("_.$@", first)) return 1;
  if (first == '[' || first == '<') {
    const size_t end = text.find_first_not_of("0123456789", 1);
    const bool closed = end > 1 && end < text.size() && text[end] == (first == '[' ? ']' : '>');
    return closed ? end + 1 : 0;
  }
  // Letters of any script, but no punctuation, arrow or mathematical sign: those start with these.
  const bool letter = static_cast<uint8_t>(first) >= 0x80 && first != '\xC2' && first != '\xE2' &&
                      !absl::StartsWith(text, "×");
  return letter ? CharacterBytes(text) : 0;
}

// Elsewhere `#` is refused, because some tools mean XOR or OR by it.
void SkipSpaceAndCommentLines(const TextFile& file, absl::string_view& rest) {
  bool line_start = rest.size() == file.text().size();
  while (!rest.empty()) {
    if (line_start && rest[0] == '#') {
      TakeLine(rest);
    } else if (absl::ascii_isspace(rest[0])) {
      line_start |= rest[0] == '\n';
      rest.remove_prefix(1);
    } else {
      return;
    }
  }
}

}  // namespace

absl::StatusOr<Token> TakeToken(const TextFile& file, absl::string_view& rest) {
  const absl::string_view after_last = rest.substr(0, 0);
  const auto take = [&](Token::Kind kind, size_t bytes) {
    const Token token{kind, rest.substr(0, bytes)};
    rest.remove_prefix(bytes);
    return token;
  };
  SkipSpaceAndCommentLines(file, rest);
  if (rest.empty()) return Token{kEnd, after_last};
  if (rest[0] == '"') {
    const size_t end = rest.find_first_of("\"\n", 1);
    if (end == 1 || end == absl::string_view::npos || rest[end] != '"') {
      return ColumnError(file, rest, "expected a name and a closing quote");
    }
    return take(kName, end + 1);
  }
  size_t bytes = 0;
  for (size_t part = 1; part > 0 && bytes < rest.size(); bytes += part) {
    part = NamePartBytes(rest.substr(bytes));
  }
  if (bytes > 0) {
    const auto* keyword = std::ranges::find_if(kKeywords, [&](const Token& each) {
      return absl::EqualsIgnoreCase(each.text, rest.substr(0, bytes));
    });
    return take(keyword == kKeywords.end() ? kName : keyword->kind, bytes);
  }
  for (const Token& symbol : kSymbols) {
    if (absl::StartsWith(rest, symbol.text)) return take(symbol.kind, symbol.text.size());
  }
  return ColumnError(file, rest,
                     absl::StrCat(Quote(rest.substr(0, CharacterBytes(rest))),
                                  " is not an operator; a name that has it needs double quotes"));
}

absl::Status ColumnError(const TextFile& file, absl::string_view place, absl::string_view cause) {
  const absl::string_view before = file.text().substr(0, place.data() - file.text().data());
  const absl::string_view line = before.substr(before.rfind('\n') + 1);
  const size_t column = 1 + line.size() - std::ranges::count_if(line, ContinuesCharacter);
  return file.Error(1 + std::ranges::count(before, '\n'),
                    absl::StrCat("column ", column, ": ", cause));
}

}  // namespace hearth::formats
