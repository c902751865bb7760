// Reads a data directory, and changes nothing in it.
#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "server/store/data_directory.h"
#include "server/store/directory.h"

namespace hearth::server::store {

// Where writing goes on.
struct LogEnd {
  Recovery recovery;
  // Files below this number are no longer needed.
  uint64_t first_needed = 1;
  // The last segment's first number, or 0 in a new directory, and how much of it is to be kept.
  uint64_t segment = 0;
  uint64_t offset = 0;
  // Whether its last frame is a record, which no closing frame vouches for.
  bool ends_in_record = false;
};

absl::StatusOr<LogEnd> ReadDirectory(const Directory& directory, const Replay& replay);

}  // namespace hearth::server::store
