// Walks over the lines of a text file that say something, and splits them into words.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "client/formats/text_file.h"

namespace hearth::formats {

using Words = absl::Span<const absl::string_view>;

class Lines {
 public:
  // Where `#` starts a comment.
  enum class Comments { kAnywhere, kAtLineStart, kNowhere };

  explicit Lines(const TextFile& file, Comments comments = Comments::kAnywhere)
      : file_(file), comments_(comments), rest_(file.text()) {}

  // Moves to the next line that is more than white space and a comment, if there is one.
  bool Next();

  // These describe that line, or at the end the last such line.
  size_t number() const { return number_; }
  absl::string_view text() const { return text_; }
  // Never empty. Valid until the next call.
  Words words();
  absl::Status Error(absl::string_view cause) const { return file_.Error(number_, cause); }

 private:
  const TextFile& file_;
  Comments comments_;
  absl::string_view rest_;
  absl::string_view text_;
  size_t passed_ = 0;
  size_t number_ = 1;
  std::vector<absl::string_view> words_;
};

void AppendWords(absl::string_view text, std::vector<absl::string_view>& words);

// Removes the first line from `text`, and returns it without its newline.
absl::string_view TakeLine(absl::string_view& text);

bool IsOneOf(absl::string_view word, std::initializer_list<absl::string_view> choices);

}  // namespace hearth::formats
