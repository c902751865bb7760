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
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"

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

template <std::unsigned_integral T>
absl::StatusOr<T> ParseArgumentOr(T usual, const char* role,
                                  const std::optional<std::string>& text) {
  return text ? ParseArgument<T>(role, *text) : usual;
}

template <std::unsigned_integral T>
absl::StatusOr<std::vector<T>> ParseArguments(const char* role,
                                              const std::vector<std::string>& words) {
  std::vector<T> values;
  for (const std::string& word : words) {
    const absl::StatusOr<T> value = ParseArgument<T>(role, word);
    if (!value.ok()) return value.status();
    values.push_back(*value);
  }
  return values;
}

inline absl::StatusOr<absl::Duration> ParseTime(const char* flag, const std::string& text) {
  absl::Duration time;
  if (const std::optional<double> seconds = ParseNumber<double>(text)) {
    time = absl::Seconds(*seconds);
  } else if (!absl::ParseDuration(text, &time)) {
    time = absl::ZeroDuration();
  }
  if (time > absl::ZeroDuration()) return time;
  return absl::InvalidArgumentError(absl::StrCat(
      flag, " takes a positive number of seconds, or a time such as 500ms or 2m, not \"", text,
      "\""));
}

// The row from 0 that a flag names by its place, from 1, among a file's `count` `things`.
inline absl::StatusOr<size_t> ParsePlace(const char* flag, const std::string& text, size_t count,
                                         const char* things) {
  const size_t place = ParseNumber<size_t>(text).value_or(0);
  if (place >= 1 && place <= count) return place - 1;
  return absl::InvalidArgumentError(absl::StrCat(flag, " is \"", text, "\", but the file's ",
                                                 things, " count from 1, and there are ", count));
}

}  // namespace hearth::cli
