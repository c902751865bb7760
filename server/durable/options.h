// How a daemon keeps its named structures.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "server/store/options.h"

namespace hearth::server {

struct DurabilityOptions {
  std::string directory;
  // Its `sync` is --fsync.
  store::Options store;
  // A snapshot begins when the log passes both this and the size of the last snapshot.
  uint64_t snapshot_after_bytes = uint64_t{64} << 20;
  // After a snapshot fails. It doubles with each further failure, up to 64 times this.
  std::chrono::milliseconds snapshot_retry{1000};
};

}  // namespace hearth::server
