// What passes on a same-host client's connection to the daemon's Unix stream socket, which also
// serves gRPC. Numbers are in the host's byte order. Reserved bytes are zero.
//
// The client sends a Hello, and gets an Answer with the ring's file (ring.h). It then keeps the
// connection open, for its Requests and because either end takes its closing for the other's death.
// That cancels the programs in the ring. The daemon hangs up when the lease ends.
#pragma once

#include <array>
#include <cstdint>

namespace hearth::same_host {

// HTTP/2's preface differs in its first byte.
inline constexpr std::array<char, 8> kMagic{'H', 'E', 'A', 'R', 'T', 'H', 'S', 'H'};
inline constexpr uint32_t kVersion = 1;

// The namespace's name follows it, and then the token. Either may be empty, as gRPC's headers may
// be absent. Every version begins with these 24 bytes.
struct Hello {
  std::array<char, 8> magic = kMagic;
  uint32_t version = kVersion;
  uint16_t namespace_bytes = 0;
  uint16_t token_bytes = 0;
  // An open lease of that namespace.
  uint64_t lease = 0;
};

struct Request {
  enum Kind : uint32_t {
    // Has the daemon look at the ring again. It gets no answer.
    kWake = 1,
    // For a column buffer of `bytes` zeros, which the lease holds. One may be asked for at a time.
    kCreateBuffer = 2,
  };
  uint32_t kind = 0;
  uint32_t reserved = 0;
  uint64_t bytes = 0;
};

// Unless it is a failure, it comes with a file by SCM_RIGHTS, to be mapped shared. The file's size
// is sealed. Every version refuses a Hello in this form.
struct Answer {
  std::array<char, 8> magic = kMagic;
  // As in hearth.v1.Failure. The code is 0 for success.
  uint32_t code = 0;
  uint32_t reason = 0;
  // The buffer's.
  uint64_t handle = 0;
  // For people. It ends with a zero.
  std::array<char, 488> message{};
};

static_assert(sizeof(Hello) == 24 && sizeof(Request) == 16 && sizeof(Answer) == 512);

}  // namespace hearth::same_host
