// How a data directory is written.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>

#include "absl/status/status.h"

namespace hearth::server::store {

class System;

enum class SyncPolicy : uint8_t {
  // A record is durable once it is synced.
  kAlways,
  // Once it is written: it then survives the process, and within a second the machine.
  kEverySecond,
};

struct Options {
  SyncPolicy sync = SyncPolicy::kAlways;
  std::chrono::milliseconds sync_interval{1000};
  // Reserve waits while more than this is appended and not yet written.
  uint64_t buffer_bytes = uint64_t{64} << 20;
  // Disk space is claimed this far ahead, while there is that much.
  uint64_t chunk_bytes = uint64_t{4} << 20;
  // Kept back for urgent records.
  uint64_t emergency_bytes = uint64_t{256} << 10;
  // The log leaves this much of the disk free, but for urgent records. Only a snapshot gives room
  // back, and it needs some first.
  uint64_t spare_bytes = uint64_t{8} << 20;
  // Called once, on one of the log's threads, after a failed write or sync has been logged. If
  // empty, the process exits with status 3.
  std::function<void(const absl::Status&)> on_fatal;
  // If null, the real one.
  System* system = nullptr;
};

}  // namespace hearth::server::store
