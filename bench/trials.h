// Chooses the ways in which each peer tries a workload, and runs them, each in its own process.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "bench/answers.h"
#include "bench/peer.h"

namespace hearth::bench {

struct PeerFlags {
  std::vector<std::string> names;
  uint32_t repetitions = 5;
  uint64_t table_nodes = 1 << 27;  // About 5 GiB with the caches.
  uint32_t threads = 16;
  // Half, so that no two need share a core.
  uint32_t jobs = std::max(1U, std::thread::hardware_concurrency() / 2);
  uint64_t memory_gib = 14;
};

// One peer at one workload.
struct Contest {
  struct Entry {
    Trial trial;
    // DeadlineExceeded if it passed the cap, and Cancelled if it fell well behind another entry.
    absl::Status status;
    Measurement measurement;
    double interpreter_seconds = 0;
  };

  // The quickest that has a time, or null.
  const Entry* Best() const;
  // Whether any was stopped at the cap.
  bool Capped() const;
  const std::string& peer() const { return entries[0].trial.peer; }

  std::vector<Entry> entries;  // None, if the peer has no driver for the workload.
};

// `nodes`, the size of the result if that is known, guides the size of the tables.
Contest PlanContest(const std::string& peer, const Workload& workload, const Circuit& circuit,
                    std::optional<uint64_t> nodes, const PeerFlags& flags);

// Fills in the entries, with up to `jobs` running at once, and gives `finished` the position of
// each contest in turn. Only the main thread may call it.
void RunContests(const std::vector<Contest*>& contests, uint32_t jobs, uint32_t repetitions,
                 double cap_seconds, const std::function<void(size_t)>& finished);

}  // namespace hearth::bench
