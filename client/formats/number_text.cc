#include "client/formats/number_text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <string>

#include "absl/strings/charconv.h"
#include "absl/strings/strip.h"
#include "client/formats/decimal.h"

namespace hearth::formats {
namespace {

// Removes a sign, and says whether it was a minus. Pasted text may have Unicode's.
bool TakeSign(absl::string_view& text) {
  if (absl::ConsumePrefix(&text, "+")) return false;
  return absl::ConsumePrefix(&text, "-") || absl::ConsumePrefix(&text, "\u2212");
}

bool StartsWithSign(absl::string_view text) {
  return !text.empty() && (text[0] == '-' || text[0] == '+');
}

template <typename T>
std::optional<AnyNumber> ParseNearest(absl::string_view text) {
  const bool negative = TakeSign(text);
  // Abseil would take "0x10" as 16, and "nan(1)" as a NaN.
  if (StartsWithSign(text) || text.find_first_of("xX(") != absl::string_view::npos) {
    return std::nullopt;
  }
  std::string respelled;
  if (const size_t mark = text.find_first_of("dD"); mark != absl::string_view::npos) {
    respelled = std::string(text);
    respelled[mark] = 'e';
    text = respelled;
  }
  // Unlike the standard library's, it tells too large from too small.
  T value = 0;
  const auto [end, error] = absl::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) return std::nullopt;
  const bool too_large = error == std::errc::result_out_of_range && value > 1;
  const AnyNumber size = too_large ? std::numeric_limits<AnyNumber>::max() : value;
  return negative && !std::isnan(value) ? -size : size;
}

}  // namespace

bool IsIntegerText(absl::string_view text) {
  TakeSign(text);
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

std::optional<AnyNumber> ParseInteger(absl::string_view text) {
  const bool negative = TakeSign(text);
  uint64_t size = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
  if (error != std::errc() || end != text.data() + text.size()) {
    if (StartsWithSign(text)) return std::nullopt;
    const absl::StatusOr<Decimal> number = ParseDecimal(text);
    if (!number.ok() || number->places != 0) return std::nullopt;
    size = number->units;
  }
  return negative ? -static_cast<AnyNumber>(size) : static_cast<AnyNumber>(size);
}

std::optional<AnyNumber> ParseFloat(absl::string_view text) { return ParseNearest<float>(text); }

std::optional<AnyNumber> ParseDouble(absl::string_view text) { return ParseNearest<double>(text); }

}  // namespace hearth::formats
