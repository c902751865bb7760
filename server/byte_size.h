// Sizes as people write them.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"

namespace hearth::server {

// Bytes, or a number with a unit: KiB, MiB, GiB and TiB (also K, M, G, T and Ki, Mi, Gi, Ti) are
// powers of 1,024, and KB, MB, GB and TB of 1,000. Letter case does not matter.
absl::StatusOr<uint64_t> ParseByteSize(const std::string& text);

}  // namespace hearth::server
