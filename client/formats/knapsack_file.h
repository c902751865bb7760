// Reads 0/1 knapsack instances: the plain form of Pisinger's, his generators', and his own `.csv`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/decimal.h"
#include "client/formats/text_file.h"

namespace hearth::formats {

// The columns have a row for each item, in the file's order. Each adds up to under 2^63 units.
struct KnapsackInstance {
  DecimalColumn profits;
  DecimalColumn weights;
  // In the units of the weights.
  uint64_t capacity = 0;
};

// At least one, and only a `.csv` has more. The path "-" is standard input.
absl::StatusOr<std::vector<KnapsackInstance>> ReadKnapsacks(const std::string& path);
absl::StatusOr<std::vector<KnapsackInstance>> ReadKnapsacks(const TextFile& file);

}  // namespace hearth::formats
