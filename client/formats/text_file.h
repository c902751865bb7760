// A text file as people save it, brought to one form that every reader of a format starts from.
#pragma once

#include <cstddef>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "client/formats/source.h"

namespace hearth::formats {

// The text has no byte-order mark, every line ends in '\n' but perhaps the last, and Unicode's
// spaces have become ' '. UTF-16 and UTF-32 have become UTF-8, and other bytes are as they were.
class TextFile {
 public:
  // These bound what a reader keeps for each line, and for each word of one.
  static constexpr size_t kMaxLines = size_t{1} << 26;
  static constexpr size_t kMaxLineBytes = size_t{1} << 26;

  // The path "-" is standard input.
  static absl::StatusOr<TextFile> Read(const std::string& path);
  static absl::StatusOr<TextFile> Decode(std::string name, std::string bytes);

  const std::string& name() const { return name_; }
  absl::string_view text() const { return text_; }

  absl::Status Error(size_t line, absl::string_view cause) const {
    return LineError(name_, line, cause);
  }

 private:
  explicit TextFile(std::string name) : name_(std::move(name)) {}

  absl::Status ErrorAtEnd(absl::string_view cause) const;
  absl::Status CheckLines() const;
  void Normalize(absl::string_view utf8);

  std::string name_;
  std::string text_;
};

}  // namespace hearth::formats
