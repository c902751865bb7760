// Runs hearth_vector_peer, and reads what it says.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "bench/structures/figures.h"

namespace hearth::bench::vectors {

struct PeerRow {
  PeerTime best;
  // One for each way in which it did the work.
  std::vector<uint64_t> checksums;
  // Why there is no time, or none for one of the ways.
  std::string trouble;
};

// Has a row for each piece. It first waits for the daemon's kernel to park.
std::map<std::string, PeerRow> RunVectorPeer(const std::vector<std::string>& pieces, double scale);

}  // namespace hearth::bench::vectors
