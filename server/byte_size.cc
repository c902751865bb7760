#include "server/byte_size.h"

#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace hearth::server {
namespace {

// 0 if it is no unit.
double UnitBytes(const std::string& unit) {
  if (unit.empty() || unit == "b") return 1;
  const size_t power = std::string_view("kmgt").find(unit.front());
  if (power == std::string_view::npos) return 0;
  const std::string rest = unit.substr(1);
  if (rest == "b") return std::pow(1000, power + 1);
  return rest.empty() || rest == "i" || rest == "ib" ? std::pow(1024, power + 1) : 0;
}

}  // namespace

absl::StatusOr<uint64_t> ParseByteSize(const std::string& text) {
  const std::string size = absl::AsciiStrToLower(absl::StripAsciiWhitespace(text));
  const size_t digits = std::min(size.size(), size.find_first_not_of("0123456789."));
  const double unit = UnitBytes(std::string(absl::StripAsciiWhitespace(size.substr(digits))));
  double number = 0;
  // Up to 2^53 a double counts bytes exactly.
  if (unit == 0 || !absl::SimpleAtod(size.substr(0, digits), &number) || number * unit > 0x1p53) {
    return absl::InvalidArgumentError(
        absl::StrCat("\"", text, "\" is not a size such as 8GiB, 500MB or 1073741824"));
  }
  return std::llround(number * unit);
}

}  // namespace hearth::server
