#include "client/cli/wide_payload.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace hearth::cli {
namespace {

constexpr absl::string_view kHexMark = "0x";

}  // namespace

absl::StatusOr<std::string> ParseWidePayload(absl::string_view word, size_t width) {
  std::string bytes(word);
  if (absl::StartsWith(word, kHexMark)) {
    const absl::string_view digits = word.substr(kHexMark.size());
    if (digits.size() % 2 != 0 || !std::ranges::all_of(digits, absl::ascii_isxdigit)) {
      return absl::InvalidArgumentError(
          absl::StrCat("the payload \"", word, "\" needs two hex digits for each byte"));
    }
    bytes = absl::HexStringToBytes(digits);
  }
  if (bytes.size() > width) {
    return absl::InvalidArgumentError(absl::StrCat("the payload \"", word, "\" has ", bytes.size(),
                                                   " bytes, and the queue's have ", width));
  }
  bytes.resize(width);
  return bytes;
}

std::string HexOfPayload(absl::string_view bytes) {
  return absl::StrCat(kHexMark, absl::BytesToHexString(bytes));
}

std::string WordOfPayload(absl::string_view bytes) {
  bytes = bytes.substr(0, bytes.find_last_not_of('\0') + 1);
  const bool is_text =
      std::ranges::all_of(bytes, absl::ascii_isprint) && !absl::StartsWith(bytes, kHexMark);
  return is_text ? std::string(bytes) : HexOfPayload(bytes);
}

}  // namespace hearth::cli
