#include "client/formats/number_column.h"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include "absl/strings/str_cat.h"

namespace hearth::formats {
namespace {

NumberColumn::Storage Zeros(ElementType type, size_t length) {
  switch (type) {
    case ElementType::kU8:
      return std::vector<uint8_t>(length);
    case ElementType::kU32:
      return std::vector<uint32_t>(length);
    case ElementType::kI32:
      return std::vector<int32_t>(length);
    case ElementType::kI64:
      return std::vector<int64_t>(length);
    case ElementType::kF32:
      return std::vector<float>(length);
    case ElementType::kF64:
      return std::vector<double>(length);
    default:
      return std::vector<uint64_t>(length);
  }
}

template <typename T>
bool AppendIfHeld(std::vector<T>& values, AnyNumber number) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isinf(static_cast<T>(number)) && !std::isinf(number)) return false;
  } else {
    const bool in_range = number >= static_cast<AnyNumber>(std::numeric_limits<T>::min()) &&
                          number <= static_cast<AnyNumber>(std::numeric_limits<T>::max());
    if (!in_range || static_cast<AnyNumber>(static_cast<T>(number)) != number) return false;
  }
  values.push_back(static_cast<T>(number));
  return true;
}

template <typename T>
std::string ShortestText(T value) {
  std::array<char, 32> digits{};
  std::string text(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(value)) return "nan";
    if (text.find_first_not_of("-0123456789") == std::string::npos) text += ".0";
  }
  return text;
}

}  // namespace

NumberColumn::NumberColumn(ElementType type, size_t length) : storage_(Zeros(type, length)) {}

size_t NumberColumn::size() const {
  return std::visit([](const auto& values) { return values.size(); }, storage_);
}

std::string_view NumberColumn::bytes() const {
  return std::visit(
      []<typename T>(const std::vector<T>& values) {
        return std::string_view(reinterpret_cast<const char*>(values.data()),
                                values.size() * sizeof(T));
      },
      storage_);
}

char* NumberColumn::mutable_bytes() {
  return std::visit([](auto& values) { return reinterpret_cast<char*>(values.data()); }, storage_);
}

AnyNumber NumberColumn::operator[](size_t row) const {
  return std::visit([row](const auto& values) { return static_cast<AnyNumber>(values[row]); },
                    storage_);
}

std::string NumberColumn::Text(size_t row) const {
  return std::visit([row](const auto& values) { return ShortestText(values[row]); }, storage_);
}

bool NumberColumn::Append(AnyNumber number) {
  return std::visit([number](auto& values) { return AppendIfHeld(values, number); }, storage_);
}

absl::StatusOr<NumberColumn> NumberColumn::As(ElementType wanted) && {
  if (wanted == type()) return std::move(*this);
  NumberColumn converted(wanted);
  const size_t length = size();
  for (size_t row = 0; row < length; ++row) {
    if (converted.Append((*this)[row])) continue;
    return absl::InvalidArgumentError(absl::StrCat("value ", row + 1, " is ", Text(row),
                                                   ", which does not fit in ",
                                                   std::string(ElementTypeName(wanted))));
  }
  return converted;
}

std::optional<ElementType> ElementTypeNamed(std::string_view name) {
  for (size_t number = 1; number <= std::variant_size_v<NumberColumn::Storage>; ++number) {
    const auto type = static_cast<ElementType>(number);
    if (ElementTypeName(type) == name) return type;
  }
  return std::nullopt;
}

}  // namespace hearth::formats
