// What the preloaded library and the broker say to each other. Both come from one build.
//
// A connection is a SOCK_SEQPACKET socket, and serves one Request. The library keeps none open
// while the program runs, so the program may fork, or close any descriptor.
#pragma once

#include <array>
#include <cstdint>

namespace hearth::offload::wire {

// Its value is the broker's process id, a colon, and the abstract name of its socket.
inline constexpr char kSessionVariable[] = "HEARTH_OFFLOAD_SESSION";
// Changes with any structure here, in board.h or in hook.h.
inline constexpr uint32_t kVersion = 2;

// What the entry stub saves. Its assembly knows this layout.
struct Registers {
  // As instructions encode them. The value of rsp is that at the function's entry.
  std::array<uint64_t, 16> general;
  std::array<std::array<uint64_t, 2>, 16> vector;
};
inline constexpr int kRax = 0;
inline constexpr int kRdx = 2;
inline constexpr int kRsp = 4;
// What looks like a function may be a part that the compiler has split from one, which is entered
// with values in so many bytes below rsp. The library leaves them alone.
inline constexpr int kRedZoneBytes = 128;
// The library uses less than this much of the calling thread's stack.
inline constexpr uint64_t kStubStackBytes = 16 << 10;

// It comes with descriptors of the process's memory and mappings, and then of any object's file.
struct Request {
  enum Kind : uint32_t {
    // Answered by ObjectReply. If that has an island: IslandPlace, IslandReply, and Outcome.
    kObjectLoaded,
    // While profiling. The broker hangs up when it has read the arguments.
    kCallSeen,
    // Answered by Patience, Accepted and Finished, and ended by Outcome. Either end declines by
    // hanging up, at any point.
    kCall,
  };

  uint32_t version = kVersion;
  Kind kind{};
  uint32_t function = 0;
  uint32_t program_reads_float_flags = 0;
  uint64_t work = 0;
  uint64_t load_bias = 0;
  uint64_t thread_pointer = 0;
  Registers registers{};
};

// It comes with the board's descriptor.
struct ObjectReply {
  uint32_t object = 0;
  uint32_t profiling = 0;
  uint32_t reads_float_flags = 0;
  // The addresses that it occupies.
  uint64_t low = 0;
  uint64_t high = 0;
  // An island is the memory, near its object, that holds hooks and moved code.
  uint64_t island_bytes = 0;
};

struct IslandPlace {
  uint64_t address = 0;
  uint64_t entry_stub = 0;
  uint64_t exit_stub = 0;
};

// It comes with a file of the island's bytes, which begin with so many Patches.
struct IslandReply {
  uint64_t patches = 0;
};

struct Patch {
  uint64_t address;
  std::array<uint8_t, 5> jump;
};

// A part of the program's memory that the call may store to. Its address and size are multiples of
// kBlockBytes. In the staging file, each block has a word whose bits say which bytes were stored.
struct Region {
  uint64_t address;
  uint64_t bytes;
  uint64_t values_offset;
  uint64_t marks_offset;
};
inline constexpr uint64_t kBlockBytes = 64;
inline constexpr uint32_t kMostRegions = 32;

// How long the caller should wait, in all, before it runs the original code after all.
struct Patience {
  int64_t nanos = 0;
};

// It comes with the staging file, which is sealed against shrinking.
struct Accepted {
  uint64_t staging_id = 0;
  uint64_t staging_bytes = 0;
  uint32_t region_count = 0;
  std::array<Region, kMostRegions> regions{};
};

// The staging file now has the whole result, and needs neither the broker nor the daemon.
struct Finished {
  uint64_t rax = 0;
  uint64_t rdx = 0;
  std::array<std::array<uint64_t, 2>, 2> vector{};
};

struct Outcome {
  uint32_t succeeded = 0;
};

}  // namespace hearth::offload::wire
