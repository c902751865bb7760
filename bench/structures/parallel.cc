#include "bench/structures/parallel.h"

#include <algorithm>
#include <thread>
#include <vector>

namespace hearth::bench {

uint32_t Cores() {
  static const uint32_t kCores = std::max(1U, std::thread::hardware_concurrency());
  return kCores;
}

absl::Status InParts(uint64_t rows, uint64_t grain, Part part, uint32_t workers) {
  std::vector<absl::Status> statuses(std::clamp<uint64_t>((rows + grain - 1) / grain, 1, workers));
  std::atomic<uint64_t> next = 0;
  const auto work = [&](uint32_t worker) {
    for (uint64_t first = 0; (first = next.fetch_add(grain)) < rows;) {
      statuses[worker] = part(worker, first, std::min(rows, first + grain));
      if (!statuses[worker].ok()) next = rows;
    }
  };
  {
    std::vector<std::jthread> threads;
    for (uint32_t worker = 1; worker < statuses.size(); ++worker) {
      threads.emplace_back(work, worker);
    }
    work(0);
  }
  for (const absl::Status& status : statuses) statuses.front().Update(status);
  return statuses.front();
}

}  // namespace hearth::bench
