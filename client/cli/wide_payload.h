// A queue's payloads of a fixed number of bytes, as arguments and as output.
#pragma once

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace hearth::cli {

// 0x and pairs of hex digits, or else text. Zero bytes fill it up to `width`.
absl::StatusOr<std::string> ParseWidePayload(absl::string_view word, size_t width);

// 0x and every byte.
std::string HexOfPayload(absl::string_view bytes);

// A word that reads back as the same payload: without its last zero bytes, as text if that is
// printable ASCII, and otherwise in hex.
std::string WordOfPayload(absl::string_view bytes);

}  // namespace hearth::cli
