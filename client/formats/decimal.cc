#include "client/formats/decimal.h"

#include <algorithm>
#include <charconv>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace hearth::formats {
namespace {

// Rounding then changes no number, and so no sum, by more than 0.05%.
constexpr int kMinKeptDigits = 4;

// Multiplies by 10^`places`, or returns false.
bool Shift(uint64_t& units, int64_t places) {
  for (; places > 0 && units != 0; --places) {
    if (__builtin_mul_overflow(units, 10, &units)) return false;
  }
  return true;
}

absl::string_view TakeDigits(absl::string_view& text) {
  const absl::string_view digits =
      text.substr(0, std::ranges::find_if_not(text, absl::ascii_isdigit) - text.begin());
  text.remove_prefix(digits.size());
  return digits;
}

absl::Status TooLarge() { return absl::InvalidArgumentError("is too large: it overflows 64 bits"); }

// `digits` has `excess` more places than `places`, and does not end in 0.
absl::StatusOr<Decimal> Round(absl::string_view digits, int64_t excess, int places) {
  digits.remove_prefix(digits.find_first_not_of('0'));
  const int64_t kept = std::ssize(digits) - excess;
  if (kept < kMinKeptDigits) {
    return absl::InvalidArgumentError(absl::StrCat("would keep fewer than ", kMinKeptDigits,
                                                   " significant digits at ", places,
                                                   " decimal places: scale it, or write 0"));
  }
  Decimal number{.places = places, .rounded = true};
  if (!absl::SimpleAtoi(digits.substr(0, kept), &number.units)) return TooLarge();
  if (digits[kept] >= '5' && __builtin_add_overflow(number.units, 1, &number.units))
    return TooLarge();
  for (; number.places > 0 && number.units % 10 == 0; --number.places) number.units /= 10;
  return number;
}

}  // namespace

absl::StatusOr<Decimal> ParseDecimal(absl::string_view text, std::optional<int> round_to) {
  const bool negative = absl::ConsumePrefix(&text, "-") || absl::ConsumePrefix(&text, "\u2212");
  if (!negative) absl::ConsumePrefix(&text, "+");
  const absl::string_view whole = TakeDigits(text);
  const absl::string_view fraction = absl::ConsumePrefix(&text, ".") ? TakeDigits(text) : "";
  std::string digits = absl::StrCat(whole, fraction);
  int32_t exponent = 0;
  if (!text.empty() && text[0] == ',') {
    return absl::InvalidArgumentError("has a comma: write numbers as in 1234.5");
  }
  if (digits.empty() || (!text.empty() && (absl::ascii_tolower(text[0]) != 'e' ||
                                           !absl::SimpleAtoi(text.substr(1), &exponent)))) {
    return absl::InvalidArgumentError("is not a number");
  }
  int64_t places = std::ssize(fraction) - exponent;
  for (; !digits.empty() && digits.back() == '0'; digits.pop_back()) --places;
  if (digits.empty()) return Decimal{};
  if (negative) return absl::InvalidArgumentError("is negative, and must be 0 or more");
  if (round_to && places > *round_to) return Round(digits, places - *round_to, *round_to);
  if (!round_to && places > Decimal::kMaxPlaces) {
    return absl::InvalidArgumentError(
        absl::StrCat("has more than ", Decimal::kMaxPlaces, " decimal places: round it"));
  }
  Decimal number{.places = static_cast<int>(std::max<int64_t>(places, 0))};
  if (!absl::SimpleAtoi(digits, &number.units) || !Shift(number.units, -places)) return TooLarge();
  return number;
}

bool LooksLikeNumber(absl::string_view text) {
  absl::ConsumePrefix(&text, "+");
  double number = 0;
  return !text.empty() && std::from_chars(text.begin(), text.end(), number).ptr == text.end();
}

std::string WithPoint(std::string units, int places) {
  if (std::ssize(units) <= places) units.insert(0, places + 1 - units.size(), '0');
  for (; places > 0 && units.back() == '0'; --places) units.pop_back();
  if (places > 0) units.insert(units.size() - places, 1, '.');
  return units;
}

bool DecimalColumn::Append(Decimal number) {
  if (number.places > places) {
    for (uint64_t& earlier : units) {
      if (!Shift(earlier, number.places - places)) return false;
    }
    places = number.places;
  }
  rounded |= number.rounded;
  units.push_back(number.units);
  return Shift(units.back(), places - number.places);
}

}  // namespace hearth::formats
