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
constexpr const char* kVariable = "# hearth-variable ";
constexpr const char* kMore = "# hearth-more ";  // Continues the name before it.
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

// False if the line is a note, and malformed. `name` is the latest that a note began, if any.
bool ReadLine(absl::string_view line, DddmpNotes& notes, std::string*& name) {
  if (absl::ConsumePrefix(&line, kRoot)) {
    name = &notes.root_names.emplace_back();
    return AppendUnquoted(line, *name);
  }
  if (absl::ConsumePrefix(&line, kVariable)) {
    const size_t space = line.find(' ');
    uint32_t variable = 0;
    if (space == absl::string_view::npos || !absl::SimpleAtoi(line.substr(0, space), &variable) ||
        notes.variable_names.contains(variable)) {
      return false;
    }
    name = &notes.variable_names[variable];
    return AppendUnquoted(line.substr(space + 1), *name);
  }
  if (absl::ConsumePrefix(&line, kMore)) return name != nullptr && AppendUnquoted(line, *name);
  return !absl::ConsumePrefix(&line, kUnused) ||
         absl::SimpleAtoi(line, &notes.unused_variables.emplace_back());
}

void AppendName(absl::string_view opening, const std::string& name, std::string& text) {
  for (size_t at = 0; at == 0 || at < name.size(); at += kNameBytesPerLine) {
    // `dd` ends the header at the first line that has ".nodes" anywhere in it.
    const std::string part = absl::StrReplaceAll(absl::CEscape(name.substr(at, kNameBytesPerLine)),
                                                 {{".nodes", "\\056nodes"}});
    absl::StrAppend(&text, at == 0 ? opening : kMore, "\"", part, "\"\n");
  }
}

}  // namespace

std::string DddmpNotesText(const DddmpNotes& notes) {
  std::string text;
  for (const std::string& name : notes.root_names) AppendName(kRoot, name, text);
  for (const auto& [variable, name] : notes.variable_names) {
    AppendName(absl::StrCat(kVariable, variable, " "), name, text);
  }
  if (std::ranges::is_sorted(notes.unused_variables)) return text;
  for (const uint32_t variable : notes.unused_variables) {
    absl::StrAppend(&text, kUnused, variable, "\n");
  }
  return text;
}

absl::StatusOr<DddmpNotes> ReadDddmpNotes(const TextFile& file) {
  DddmpNotes notes;
  std::string* name = nullptr;
  absl::string_view rest = file.text();
  for (size_t number = 1; !rest.empty(); ++number) {
    const absl::string_view line = absl::StripAsciiWhitespace(TakeLine(rest));
    if (line == ".nodes") break;
    if (!ReadLine(line, notes, name)) {
      return file.Error(number, absl::StrCat("the comment ", Quote(line), " is malformed"));
    }
  }
  return notes;
}

}  // namespace hearth::formats
