// Lays out what a process needs beside an object to have its functions hooked: the patches, an
// ExitThunk, and for each function its Hook, its Thunk and its moved code.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "client/offload/routine.h"
#include "client/offload/wire.h"

namespace hearth::offload {

struct HookedRoutine {
  // Its place on the board.
  uint32_t function = 0;
  std::shared_ptr<const Routine> routine;
  bool is_timed = false;
};

// Whole pages.
uint64_t IslandBytes(std::span<const HookedRoutine> hooks);
absl::StatusOr<std::vector<uint8_t>> BuildIsland(std::span<const HookedRoutine> hooks,
                                                 uint64_t load_bias, wire::IslandPlace place);

}  // namespace hearth::offload
