#include "client/offload/island.h"

#include <cstring>

#include "client/offload/rounding.h"
#include "client/status_macros.h"

namespace hearth::offload {
namespace {

// Moved code keeps its place in a cache line, so that its loops run as fast as before.
constexpr uint64_t kLineBytes = 64;
constexpr uint8_t kJumpOpcode = 0xe9;

struct Offsets {
  uint64_t hook;
  uint64_t code;
};

std::vector<Offsets> LayOutIsland(std::span<const HookedRoutine> hooks, uint64_t& end) {
  std::vector<Offsets> offsets;
  end = hooks.size() * sizeof(wire::Patch);
  for (const HookedRoutine& hooked : hooks) {
    const Routine& routine = *hooked.routine;
    const uint64_t hook = RoundUp(end, alignof(Hook));
    const uint64_t thunk = hook + sizeof(Hook) + routine.estimate.size() * sizeof(Term);
    const uint64_t code =
        RoundUp(thunk + sizeof(Thunk), kLineBytes) + routine.place.address % kLineBytes;
    offsets.push_back({hook, code});
    end = code + routine.moved_bytes;
  }
  end = RoundUp(end, kPageBytes);
  return offsets;
}

}  // namespace

uint64_t IslandBytes(std::span<const HookedRoutine> hooks) {
  uint64_t bytes = 0;
  LayOutIsland(hooks, bytes);
  return bytes;
}

absl::StatusOr<std::vector<uint8_t>> BuildIsland(std::span<const HookedRoutine> hooks,
                                                 uint64_t load_bias, wire::IslandPlace place) {
  uint64_t bytes = 0;
  const std::vector<Offsets> offsets = LayOutIsland(hooks, bytes);
  std::vector<uint8_t> island(bytes);
  const auto put = [&](uint64_t offset, const auto& value) {
    std::memcpy(&island[offset], &value, sizeof value);
  };
  for (size_t i = 0; i < hooks.size(); ++i) {
    const Routine& routine = *hooks[i].routine;
    const auto [hook, code] = offsets[i];
    const uint64_t entry = load_bias + routine.place.address;
    HEARTH_CLIENT_LET(moved, Relocate(routine.code, entry, place.address + code));
    const uint64_t call = place.address + code - sizeof(Thunk::call);
    const auto distance = static_cast<int64_t>(call - (entry + kPatchBytes));
    if (moved.size() != routine.moved_bytes || distance != static_cast<int32_t>(distance)) {
      return absl::OutOfRangeError("there is no room near enough to its object");
    }
    wire::Patch patch{entry, {kJumpOpcode}};
    std::memcpy(&patch.jump[1], &distance, sizeof(int32_t));
    put(i * sizeof patch, patch);
    put(hook, Hook{hooks[i].function, static_cast<uint32_t>(routine.estimate.size()), load_bias});
    for (size_t term = 0; term < routine.estimate.size(); ++term) {
      put(hook + sizeof(Hook) + term * sizeof(Term), routine.estimate[term]);
    }
    put(code - sizeof(Thunk), Thunk{place.address + hook, place.entry_stub});
    std::memcpy(&island[code], moved.data(), moved.size());
  }
  return island;
}

}  // namespace hearth::offload
