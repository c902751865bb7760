// Folds whose integers never wrap round unnoticed, as the daemon's own do.
#pragma once

#include <hearth/vector_operations.h>

#include <string>

#include "absl/status/statusor.h"
#include "client/cli/device_column.h"

namespace hearth::cli {

// As text. A sum of integers is exact at any size, and a product that passes 64 bits is refused.
absl::StatusOr<std::string> ReduceExactly(const DeviceColumn& values, Fold fold,
                                          const CallOptions& call);

// Sums and products of integers have 64 bits, and are refused if one needs more.
absl::StatusOr<DeviceColumn> ScanExactly(const DeviceColumn& values, Fold fold,
                                         const ScanOptions& options, const CallOptions& call);

}  // namespace hearth::cli
