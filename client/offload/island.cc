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

uint64_t MovedBytes(const HookedRoutine& hooked) {
  return hooked.is_timed ? hooked.routine->timed_bytes : hooked.routine->moved_bytes;
}

std::vector<Offsets> LayOutIsland(std::span<const HookedRoutine> hooks, uint64_t& end) {
  std::vector<Offsets> offsets;
  end = hooks.size() * sizeof(wire::Patch) + sizeof(ExitThunk);
  for (const HookedRoutine& hooked : hooks) {
    const Routine& routine = *hooked.routine;
    const uint64_t hook = RoundUp(end, alignof(Hook));
    const uint64_t thunk = hook + sizeof(Hook) + routine.estimate.size() * sizeof(Term);
    const uint64_t code =
        RoundUp(thunk + sizeof(Thunk), kLineBytes) + routine.place.address % kLineBytes;
    offsets.push_back({hook, code});
    end = code + MovedBytes(hooked);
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
  const uint64_t exit_thunk = hooks.size() * sizeof(wire::Patch);
  put(exit_thunk, ExitThunk{place.exit_stub});
  for (size_t i = 0; i < hooks.size(); ++i) {
    const Routine& routine = *hooks[i].routine;
    const auto [hook, code] = offsets[i];
    const uint64_t entry = load_bias + routine.place.address;
    std::optional<uint64_t> exit;
    if (hooks[i].is_timed) exit = place.address + exit_thunk + offsetof(ExitThunk, code);
    HEARTH_CLIENT_LET(moved, Relocate(routine.code, entry, place.address + code, exit));
    const uint64_t thunk = place.address + code - sizeof(Thunk::code);
    const auto distance = static_cast<int64_t>(thunk - (entry + kPatchBytes));
    if (moved.size() != MovedBytes(hooks[i]) || distance != static_cast<int32_t>(distance)) {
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
