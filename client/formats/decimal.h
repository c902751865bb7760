// Numbers that are not negative, read exactly or rounded and written exactly, with or without a
// fraction.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace hearth::formats {

// `units` / 10^`places`, with as few places as will do.
struct Decimal {
  // Leaves ten of a 64-bit number's digits for sums.
  static constexpr int kMaxPlaces = 9;

  uint64_t units = 0;
  int places = 0;
  // Whether the text had more places.
  bool rounded = false;
};

// Reads 12, +12, 1.25 or 1.2e3. An error's message follows the text, as in "is negative".
// More than `kMaxPlaces` are refused, unless there is a number of places to `round_to`. Then a half
// goes up, and a number that would lose digits and keep fewer than four is refused.
absl::StatusOr<Decimal> ParseDecimal(absl::string_view text,
                                     std::optional<int> round_to = std::nullopt);

// Whether the text is meant as a number, of any sign or size.
bool LooksLikeNumber(absl::string_view text);

// Puts the point into a whole number of units: "1250" with 3 places is "1.25".
std::string WithPoint(std::string units, int places);

// Numbers as whole multiples of one unit, the largest power of ten that serves them all.
struct DecimalColumn {
  // False if a number would pass 64 bits. The column is then of no use.
  [[nodiscard]] bool Append(Decimal number);

  std::vector<uint64_t> units;
  int places = 0;
  bool rounded = false;  // Whether any number was.
};

}  // namespace hearth::formats
