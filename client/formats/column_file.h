// Reads a column of numbers: a .npy file, a Matrix Market file of one column or row, or text with a
// number on each line. The content tells which.
#pragma once

#include <hearth/operand.h>

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "client/formats/matrix_market.h"
#include "client/formats/number_column.h"
#include "client/formats/source.h"

namespace hearth::formats {

struct ColumnFile {
  NumberColumn values;
  // Not empty if a line was taken for a heading.
  std::string warning;
  bool is_npy = false;
};

// With no `type`, text is of the first of u64, i64 and f64 that changes none of its integers. The
// path "-" is standard input.
absl::StatusOr<ColumnFile> ReadColumnFile(const std::string& path, std::optional<ElementType> type);
absl::StatusOr<ColumnFile> DecodeColumnFile(Source source, std::optional<ElementType> type,
                                            uint32_t max_side = kMaxMatrixSide);

}  // namespace hearth::formats
