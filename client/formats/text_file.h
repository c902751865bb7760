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
  // DIMACS's road graph of the whole USA has 1.3 GiB.
  static constexpr size_t kMaxTableBytes = size_t{4} << 30;

  // The path "-" is standard input.
  static absl::StatusOr<TextFile> Read(const std::string& path);
  // The same for rows of numbers, which cost their readers little: the file may have
  // `kMaxTableBytes`, in any number of lines.
  static absl::StatusOr<TextFile> ReadTable(const std::string& path);
  static absl::StatusOr<TextFile> Decode(std::string name, std::string bytes,
                                         size_t max_lines = kMaxLines);

  const std::string& name() const { return name_; }
  absl::string_view text() const { return text_; }

  absl::Status Error(size_t line, absl::string_view cause) const {
    return LineError(name_, line, cause);
  }

 private:
  TextFile(std::string name, std::string text) : name_(std::move(name)), text_(std::move(text)) {}

  absl::Status ErrorAtEnd(absl::string_view cause) const;
  absl::Status CheckLines(size_t max_lines) const;
  void Normalize();

  std::string name_;
  std::string text_;
};

}  // namespace hearth::formats
