// A daemon with a queue named `q`, for the tests of claims and of waiting deletes.
#pragma once

#include <string>

#include "tests/server/peer.h"

namespace hearth::server_test {

inline constexpr uint64_t kHour = 3'600'000'000;

struct NamedQueue {
  explicit NamedQueue(const testing::DaemonOptions& options = {})
      : daemon(options), keeper(daemon) {
    keeper.Do("discard queue_create {}; bind { name: 'q' structure @0 }");
  }

  void Insert(const std::string& keys) { keeper.Do("queue_insert { queue &q keys u[$0] }", keys); }
  // Queued, then claimed.
  std::string Counts() { return keeper.Run("queue_size { queue &q }"); }

  TestDaemon daemon;
  Peer keeper;
};

// Claims entries of `q`, and returns the claim.
inline uint64_t Claim(Peer& peer, uint64_t count, uint64_t micros = kHour) {
  return peer
      .Succeed(peer.Program("packed queue_delete_min { queue &q count: $0 claim_micros: $1 }",
                            count, micros))
      .results(0)
      .claim();
}

}  // namespace hearth::server_test
