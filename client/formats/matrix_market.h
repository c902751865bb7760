// Reads NIST's Matrix Market files.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/number_column.h"
#include "client/formats/text_file.h"

namespace hearth::formats {

// Compressed sparse rows, with a symmetric file's entries mirrored. Stored zeros stay, and so do
// entries that share a place, which add up in a product.
struct SparseMatrix {
  uint32_t row_count() const { return offsets.size() - 1; }

  uint32_t column_count = 0;
  std::vector<uint32_t> offsets;  // Where each row starts, and then the number of entries.
  std::vector<uint32_t> columns;  // From 0.
  NumberColumn values;            // f64 if the file's are real, and else i64.
};

inline constexpr uint32_t kMaxMatrixSide = uint32_t{1} << 28;

// Whether it starts as one does.
bool IsMatrixMarket(const TextFile& file);

// The path "-" is standard input.
absl::StatusOr<SparseMatrix> ReadMatrixMarket(const std::string& path);
absl::StatusOr<SparseMatrix> ReadMatrixMarket(const TextFile& file,
                                              uint32_t max_side = kMaxMatrixSide);

}  // namespace hearth::formats
