// Splits a formula into names, constants, operators and parentheses, in all their spellings.
#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "client/formats/text_file.h"

namespace hearth::formats {

struct Token {
  enum class Kind : uint8_t {
    kEnd,
    kName,
    kFalse,
    kTrue,
    kClose,
    kOpen,
    // Operators, from the loosest to the tightest.
    kIff,
    kImplies,
    kOr,
    kXor,
    kAnd,
    kUnequal,
    kEqual,
    kNot,
  };

  Kind kind;
  absl::string_view text;  // Within the file's text, and with its quotes.

  absl::string_view name() const { return text[0] == '"' ? text.substr(1, text.size() - 2) : text; }
};

// Removes the first token from `rest`, which is the end of the file's text.
absl::StatusOr<Token> TakeToken(const TextFile& file, absl::string_view& rest);

// "NAME:LINE: column COLUMN: cause", for the start of `place`.
absl::Status ColumnError(const TextFile& file, absl::string_view place, absl::string_view cause);

}  // namespace hearth::formats
