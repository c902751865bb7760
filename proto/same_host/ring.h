// Version 1 of the request ring: memory that a daemon shares with one client on its host, in which
// encoded hearth.v1.Programs go in and hearth.v1.Results come out. handshake.h says how to get it.
// Numbers are in the host's byte order. Reserved bytes are zero.
//
// A client takes any slot that it is not using, and the two ends then take turns on it:
//
// 1. The client writes `data` and `request_bytes`, clears `abandoned`, and adds 1 (modulo 256) to
//    the slot's byte of `posted`. If `daemon_sleeps` is set after that, it may clear it, and must
//    send Request::kWake.
// 2. The daemon writes `reply_bytes` and as much of the reply as `data` holds, and makes `answered`
//    equal to that byte of `posted`. If `client_sleeps` is set after that, it wakes the futex at
//    `answered`.
// 3. For each further piece of the reply, the client posts kNextPiece as its `request_bytes`. It
//    may post a new program instead.
//
// "After that" needs a full fence between the store and the load, at both ends. So does setting
// `client_sleeps` before the last look at `answered`. Programs in different slots run in no
// promised order. The daemon hangs up on a client that posts out of turn or gives a wrong length.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace hearth::same_host {

inline constexpr uint32_t kSlots = 64;
inline constexpr uint32_t kSlotBytes = 32 * 1024;
inline constexpr uint32_t kNextPiece = UINT32_MAX;

// A small request or reply shares a cache line with these words.
struct Slot {
  // The daemon's. The length is that of the whole reply.
  std::atomic<uint64_t> reply_bytes;
  std::atomic<uint32_t> answered;
  // The client's. It may set `abandoned` out of turn, which cancels the program as a broken stream
  // does. The slot is still answered, and is not free until then.
  std::atomic<uint32_t> request_bytes;
  std::atomic<uint32_t> client_sleeps;
  std::atomic<uint32_t> abandoned;
  std::array<uint8_t, 8> reserved;

  std::array<uint8_t, kSlotBytes> data;
  // Spreads the slots' first lines over a cache's sets.
  std::array<uint8_t, 96> padding;
};

struct Ring {
  // The client's: a byte for each slot, so that the daemon polls one cache line.
  std::array<std::atomic<uint8_t>, kSlots> posted;
  // Processors fetch lines in pairs.
  std::array<uint8_t, 64> padding;

  std::atomic<uint32_t> daemon_sleeps;
  // The daemon has hung up, and takes no more programs. One that is killed cannot say so.
  std::atomic<uint32_t> closed;
  // Changes several times a second while the daemon runs.
  std::atomic<uint32_t> pulse;
  std::array<uint8_t, 116> reserved;

  std::array<Slot, kSlots> slots;
};

static_assert(offsetof(Slot, answered) == 8 && offsetof(Slot, data) == 32 && sizeof(Slot) == 32896);
static_assert(offsetof(Ring, daemon_sleeps) == 128 && offsetof(Ring, slots) == 256);
static_assert(std::atomic<uint64_t>::is_always_lock_free);

}  // namespace hearth::same_host
