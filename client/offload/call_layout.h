// Which of the program's memory one call touches, and how that becomes a nest's memories.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "client/offload/caller.h"
#include "client/offload/routine.h"
#include "client/offload/stored_bytes.h"
#include "client/offload/wire.h"
#include "nest/instance.h"

namespace hearth::offload {

// For a nest's requirement that is not met.
inline constexpr char kUnmetReason[] =
    "it would trap or call a function, or its arrays overlap in a way that it was not lifted for";

// The addresses from `low` up to, but not including, `high`.
struct Extent {
  uint64_t bytes() const { return high - low; }
  bool empty() const { return low == high; }
  bool Overlaps(const Extent& other) const { return low < other.high && other.low < high; }

  uint64_t low = 0;
  uint64_t high = 0;
};

// Accesses that may overlap are in the same one.
struct CallMemory {
  bool is_writable() const { return !stored.empty(); }

  // These two are whole blocks, which also keeps each address's alignment.
  Extent extent;
  // It holds every byte that may be stored to.
  Extent stored;
  // It holds every byte that may be loaded.
  Extent loaded;
  // If not, nothing depends on what it holds before the call.
  bool is_sent = false;
  StoredBytes stores;
  // In the input buffer, if it is sent.
  uint64_t input_offset = 0;
  // In the staging file, if it is writable.
  wire::Region region{};
};

// The sizes of the three buffers that a call passes through.
struct CallSizes {
  uint64_t input = 0;
  // The room that the client library takes for the result.
  uint64_t result = 0;
  uint64_t staging = 0;
};

struct CallLayout {
  // Fails, with the reason for declining the call, unless it is safe to run on a copy of the
  // memories and then to write its stores back.
  static absl::StatusOr<CallLayout> Of(const Routine& routine, const Caller& caller);

  // Whether its parameters are still what they were.
  bool ParametersHold(const Routine& routine, const Caller& caller) const;

  // On x86-64 any load may acquire, and any store may release. These say whether another thread or
  // process could write what it loads, and could see one of its stores overtake another's.
  bool may_change_meanwhile = false;
  bool shows_store_order = false;
  std::vector<uint64_t> parameters;
  // In order of address.
  std::vector<CallMemory> memories;
  std::vector<nest::ArrayPlace> arrays;
  CallSizes sizes;
};

}  // namespace hearth::offload
