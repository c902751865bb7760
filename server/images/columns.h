// The packed columns of records. Both back ends' hosts are little-endian, as the format is.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "server/engine/error.h"
#include "server/engine/value.h"
#include "server/images/records.h"
#include "server/status_macros.h"

namespace hearth::server::images {

static_assert(std::endian::native == std::endian::little);

// The least id of a version that is only a step on the way to others.
inline constexpr uint64_t kFirstStepId = uint64_t{1} << 63;

template <typename... Parts>
absl::Status Malformed(const Parts&... parts) {
  return Error(v1::REASON_INVALID_ARGUMENT, parts...);
}

template <typename T>
void Append(std::string& column, T element) {
  column.append(reinterpret_cast<const char*>(&element), sizeof element);
}

// Of a column that has a row for each entry, or one for all.
inline void AppendRows(std::string& to, std::string_view column, uint64_t width, uint64_t first,
                       uint64_t count) {
  if (column.size() != width) {
    to += column.substr(first * width, count * width);
    return;
  }
  for (uint64_t row = 0; row < count; ++row) to += column;
}

template <typename T>
std::string Pack(std::span<const T> elements) {
  return {reinterpret_cast<const char*>(elements.data()), elements.size_bytes()};
}

// The caller has checked the column's length.
template <typename T>
std::vector<T> Unpack(std::string_view column) {
  std::vector<T> elements(column.size() / sizeof(T));
  column.copy(reinterpret_cast<char*>(elements.data()), elements.size() * sizeof(T));
  return elements;
}

inline absl::StatusOr<uint64_t> CountRows(const char* name, std::string_view column,
                                          uint64_t row_bytes) {
  if (column.size() % row_bytes == 0) return column.size() / row_bytes;
  return Malformed("column ", name, " has ", column.size(), " bytes, which are not rows of ",
                   row_bytes);
}

inline absl::Status CheckRows(const char* name, std::string_view column, uint64_t row_bytes,
                              uint64_t rows) {
  if (column.size() % row_bytes == 0 && column.size() / row_bytes == rows) return absl::OkStatus();
  return Malformed("column ", name, " has ", column.size(), " bytes, but must have ", row_bytes,
                   " for each of ", rows, " rows");
}

template <typename T>
absl::StatusOr<std::vector<T>> ReadColumn(const char* name, std::string_view column) {
  HEARTH_RETURN_IF_ERROR(CountRows(name, column, sizeof(T)).status());
  return Unpack<T>(column);
}

template <typename T>
absl::StatusOr<std::vector<T>> ReadColumn(const char* name, std::string_view column,
                                          uint64_t rows) {
  HEARTH_RETURN_IF_ERROR(CheckRows(name, column, sizeof(T), rows));
  return Unpack<T>(column);
}

inline Value HostValue(v1::ElementType type, std::string column) {
  const uint64_t length = column.size() / ElementBytes(type);
  return {.type = type, .length = length, .owned = std::move(column)};
}

// The format and the protocol number their types alike, and neither may change.
inline records::ElementType StoredType(v1::ElementType type) {
  static_assert(int{records::ElementType_MAX} == int{v1::ElementType_MAX});
  return static_cast<records::ElementType>(type);
}

inline absl::StatusOr<v1::ElementType> ReadType(records::ElementType type) {
  if (type != records::ELEMENT_TYPE_UNSPECIFIED && records::ElementType_IsValid(type)) {
    return static_cast<v1::ElementType>(type);
  }
  return Malformed("element type ", static_cast<int>(type), " is not one that this release knows");
}

}  // namespace hearth::server::images
