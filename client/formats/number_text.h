// Reads one number of any sign, as C, Python and Fortran write them.
#pragma once

#include <limits>
#include <optional>

#include "absl/strings/string_view.h"

namespace hearth::formats {

// Holds every value of every element type exactly.
using AnyNumber = long double;
static_assert(std::numeric_limits<AnyNumber>::digits >= 64);

// Digits, and perhaps a sign.
bool IsIntegerText(absl::string_view text);

// Absent unless the text is exactly a whole number, such as "-7" or "1.2e3", of less than 2^64 in
// size. "-0" keeps its sign.
std::optional<AnyNumber> ParseInteger(absl::string_view text);

// The nearest float or double. "nan" and "inf" count as numbers. One that is too large for the type
// comes back finite, and still too large.
std::optional<AnyNumber> ParseFloat(absl::string_view text);
std::optional<AnyNumber> ParseDouble(absl::string_view text);

}  // namespace hearth::formats
