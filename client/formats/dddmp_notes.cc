#include "client/formats/dddmp_notes.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "client/formats/lines.h"

namespace hearth::formats {
namespace {

constexpr const char* kRoot = "# hearth-root ";
constexpr const char* kMore = "# hearth-more ";  // Continues a root's name.
constexpr const char* kUnused = "# hearth-unused ";
// CUDD skips at most 500 bytes of a comment, and an escaped byte takes four.
constexpr size_t kNameBytesPerLine = 100;

bool AppendUnquoted(absl::string_view text, std::string& name) {
  std::string part;
  if (!absl::ConsumePrefix(&text, "\"") || !absl::ConsumeSuffix(&text, "\"") ||
      !absl::CUnescape(text, &part)) {
    return false;
  }
  name += part;
  return true;
}

// False if the line is a note, and malformed.
bool ReadLine(absl::string_view line, DddmpNotes& notes) {
  if (absl::ConsumePrefix(&line, kRoot)) {
    return AppendUnquoted(line, notes.root_names.emplace_back());
  }
  if (absl::ConsumePrefix(&line, kMore)) {
    return !notes.root_names.empty() && AppendUnquoted(line, notes.root_names.back());
  }
  return !absl::ConsumePrefix(&line, kUnused) ||
         absl::SimpleAtoi(line, &notes.unused_variables.emplace_back());
}

}  // namespace

std::string DddmpNotesText(const DddmpNotes& notes) {
  std::string text;
  for (const std::string& name : notes.root_names) {
    for (size_t at = 0; at == 0 || at < name.size(); at += kNameBytesPerLine) {
      // `dd` ends the header at the first line that has ".nodes" anywhere in it.
      const std::string part = absl::StrReplaceAll(
          absl::CEscape(name.substr(at, kNameBytesPerLine)), {{".nodes", "\\056nodes"}});
      absl::StrAppend(&text, at == 0 ? kRoot : kMore, "\"", part, "\"\n");
    }
  }
  if (std::ranges::is_sorted(notes.unused_variables)) return text;
  for (const uint32_t variable : notes.unused_variables) {
    absl::StrAppend(&text, kUnused, variable, "\n");
  }
  return text;
}

absl::StatusOr<DddmpNotes> ReadDddmpNotes(const TextFile& file) {
  DddmpNotes notes;
  absl::string_view rest = file.text();
  for (size_t number = 1; !rest.empty(); ++number) {
    const absl::string_view line = absl::StripAsciiWhitespace(TakeLine(rest));
    if (line == ".nodes") break;
    if (!ReadLine(line, notes)) {
      return file.Error(number, absl::StrCat("the comment ", Quote(line), " is malformed"));
    }
  }
  return notes;
}

}  // namespace hearth::formats
