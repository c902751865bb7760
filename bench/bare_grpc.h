// Round trips over gRPC's own blocking streams, with no client library in the way.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace hearth::bench {

// The one cell of the array in which lookups are timed.
inline constexpr uint32_t kCellIndex = 7'000'003;
inline constexpr uint64_t kCellValue = 0x0123'4567'89ab'cdef;

// Makes one round trip, and checks the reply.
using RoundTrip = std::function<void()>;

struct RawLookup {
  RoundTrip round_trip;
  size_t request_bytes = 0;
};

// Looks up the cell, over a connection of its own, in an array that all callers share. The first
// makes it.
RawLookup OpenRawLookup(const std::string& address);

// Sends messages whose encoding has `bytes` bytes, from 3 to 129, to an echo server.
RoundTrip OpenEcho(const std::string& address, size_t bytes);

// Prints its address, on loopback, and serves until the process is killed.
void ServeEcho();

}  // namespace hearth::bench
