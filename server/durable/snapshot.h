// Writes one snapshot while programs go on.
//
// It has the names of one moment, at which the log starts a new segment. Each structure is as it
// was at some later moment, and says which records it includes.
#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "server/durable/books.h"
#include "server/engine/stopper.h"
#include "server/store/data_directory.h"

namespace hearth::server {

class Engine;

namespace durable {

struct SnapshotTaken {
  uint64_t first_number;
  uint64_t bytes;
  // The log's count of bytes, as of the last record that the snapshot replaces.
  uint64_t log_bytes;
};

absl::StatusOr<SnapshotTaken> TakeSnapshot(store::DataDirectory& directory, Engine& engine,
                                           Books& books, Stopper& stopper);

}  // namespace durable
}  // namespace hearth::server
