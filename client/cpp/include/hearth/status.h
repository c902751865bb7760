// Reads the protocol's reason and instruction index from the statuses that this library returns.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"

namespace hearth {

// The numbers are those of hearth.v1.Reason, where each is described. A newer daemon may send more.
enum class Reason : int32_t {
  kUnspecified = 0,
  kInvalidArgument = 1,
  kUnsupported = 2,
  kUnequalLengths = 3,
  kWrongType = 4,
  kOutOfRange = 5,
  kStaleHandle = 6,
  kNameNotFound = 7,
  kNameConflict = 8,
  kOutOfMemory = 9,
  kLimitExceeded = 10,
  kOverloaded = 11,
  kCancelled = 12,
  kDeadlineExceeded = 13,
  kLeaseLost = 14,
  // Also given when a program was sent and no reply could be had: it may or may not have run.
  kOutcomeUnknown = 15,
  // Also given when the daemon is out of reach.
  kUnavailable = 16,
  kOrderChanged = 17,
  kClaimLost = 18,
  kUnauthenticated = 19,
  kPermissionDenied = 20,
  kStorageFull = 21,
};

// kUnspecified for a status that is OK, or that has no reason.
Reason ReasonOf(const absl::Status& status);

// The instruction at fault, counted from 0. Absent if the fault is the whole program's.
std::optional<uint32_t> InstructionOf(const absl::Status& status);

// The reason as the protocol spells it, without its prefix: "STALE_HANDLE".
std::string ReasonName(Reason reason);

}  // namespace hearth
