#include "client/formats/lines.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace hearth::formats {

bool Lines::Next() {
  while (!rest_.empty()) {
    absl::string_view line = TakeLine(rest_);
    ++passed_;
    if (comments_ == Comments::kAnywhere) line = line.substr(0, line.find('#'));
    line = absl::StripAsciiWhitespace(line);
    if (line.empty() || (line[0] == '#' && comments_ != Comments::kNowhere)) continue;
    text_ = line;
    number_ = passed_;
    return true;
  }
  return false;
}

Words Lines::words() {
  words_.clear();
  AppendWords(text_, words_);
  return words_;
}

void AppendWords(absl::string_view text, std::vector<absl::string_view>& words) {
  const auto is_space = [](char c) { return absl::ascii_isspace(c); };
  const char* start = std::find_if_not(text.begin(), text.end(), is_space);
  while (start != text.end()) {
    const char* const end = std::find_if(start, text.end(), is_space);
    words.emplace_back(start, end - start);
    start = std::find_if_not(end, text.end(), is_space);
  }
}

absl::string_view TakeLine(absl::string_view& text) {
  const absl::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

bool IsOneOf(absl::string_view word, std::initializer_list<absl::string_view> choices) {
  return std::ranges::find(choices, word) != choices.end();
}

}  // namespace hearth::formats
