// Checks a call's memory against what its process has mapped.
#pragma once

#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "client/offload/call_layout.h"

namespace hearth::offload {

// Whether any of a call's bytes are in mappings that another process may have too.
struct Sharing {
  bool accessed = false;
  bool stored = false;
};

// `maps` is the text of /proc/PID/maps, and `accessed` includes `stored`. It also refuses a
// device's memory, and bytes that are stored to at one address and accessed at another, which no
// check of addresses would find dependent.
absl::StatusOr<Sharing> CheckMappings(std::string_view maps, std::span<const Extent> accessed,
                                      std::span<const Extent> stored);

}  // namespace hearth::offload
