// Numbers as arguments and as output, never rounded where they were written as integers.
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

namespace hearth::cli {

inline bool IsWrittenAsInteger(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// The shortest text that reads back as the same value.
template <typename T, typename... Format>
std::string FormatNumber(T value, Format... format) {
  std::array<char, std::numeric_limits<double>::max_exponent10 + 2> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), value, format...).ptr};
}

// Absent unless all of the text is a number that T holds. A fraction goes to the nearest value.
template <typename T>
std::optional<T> ParseNumber(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  if constexpr (std::floating_point<T>) {
    if (std::isnan(value)) return std::nullopt;
    if (IsWrittenAsInteger(text) && value != 0) {
      const std::string exact = FormatNumber(std::abs(value), std::chars_format::fixed, 0);
      if (text.substr(text.find_first_not_of("-0")) != exact) return std::nullopt;
    }
  }
  return value;
}

template <std::integral T>
std::string DescribeRange() {
  return absl::StrCat("whole numbers from ", std::numeric_limits<T>::min(), " to ",
                      std::numeric_limits<T>::max());
}

// `role` is what the argument is for, such as "index".
template <std::unsigned_integral T>
absl::StatusOr<T> ParseArgument(const char* role, const std::string& text) {
  if (const std::optional<T> value = ParseNumber<T>(text)) return *value;
  return absl::InvalidArgumentError(
      absl::StrCat("the ", role, " \"", text, "\" is not among the ", DescribeRange<T>()));
}

}  // namespace hearth::cli
