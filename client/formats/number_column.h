// A column of numbers whose type is known only once a file has been read.
#pragma once

#include <hearth/operand.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/number_text.h"

namespace hearth::formats {

class NumberColumn {
 public:
  // In the order of ElementType.
  using Storage = std::variant<std::vector<uint8_t>, std::vector<uint32_t>, std::vector<uint64_t>,
                               std::vector<int32_t>, std::vector<int64_t>, std::vector<float>,
                               std::vector<double>>;

  // Zeros. The type is not kUnspecified.
  explicit NumberColumn(ElementType type, size_t length = 0);
  explicit NumberColumn(Storage storage) : storage_(std::move(storage)) {}

  const Storage& storage() const { return storage_; }
  ElementType type() const { return static_cast<ElementType>(storage_.index() + 1); }
  size_t size() const;
  // Little-endian.
  std::string_view bytes() const;
  char* mutable_bytes();

  AnyNumber operator[](size_t row) const;
  // The shortest text that reads back as the same value. A float never looks like an integer.
  std::string Text(size_t row) const;
  // False unless the type holds the number. A floating-point type takes the nearest value, unless
  // that makes the number infinite.
  [[nodiscard]] bool Append(AnyNumber number);

  // By Append's rule. An error gives the place, from 1, of the first value that does not fit.
  absl::StatusOr<NumberColumn> As(ElementType wanted) &&;

 private:
  Storage storage_;
};

inline bool IsFloatingPoint(ElementType type) {
  return type == ElementType::kF32 || type == ElementType::kF64;
}

// The inverse of ElementTypeName.
std::optional<ElementType> ElementTypeNamed(std::string_view name);

}  // namespace hearth::formats
