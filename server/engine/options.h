// How an engine is set up.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>

#include "server/engine/limits.h"

namespace hearth::server {

inline constexpr uint64_t kNoQuota = UINT64_MAX;

// The most that one namespace may take of what the daemon's limits allow.
struct Quota {
  uint64_t memory_bytes = kNoQuota;
  // Of Limits::structure_handles, host_bytes and buffer_bytes.
  uint64_t handles = kNoQuota;
  uint64_t queued_bytes = kNoQuota;
  uint64_t buffer_bytes = kNoQuota;
};

struct EngineOptions {
  Limits limits;
  // For each namespace that has none of its own.
  Quota quota;
  std::map<std::string, Quota> quotas_by_namespace;
  // A program that takes this long is logged.
  std::chrono::microseconds slow_request = std::chrono::seconds(1);
};

}  // namespace hearth::server
