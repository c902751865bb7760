#include "client/logic/schedule.h"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "client/status_macros.h"

namespace hearth::logic {
namespace {

using Parts = std::vector<uint32_t>;

// For how many parts each variable stays in the product, summed. A latch is there from the start,
// and an input from the first part that reads it.
uint64_t Lifetimes(const Parts& schedule, const std::vector<Support>& supports,
                   uint32_t input_count, uint32_t variable_count) {
  std::vector<uint32_t> last_read(variable_count);
  std::vector<bool> read(variable_count);
  uint64_t sum = 0;
  for (uint32_t time = 0; time < schedule.size(); ++time) {
    for (const uint32_t variable : supports[schedule[time]]) {
      if (read[variable] || variable >= input_count) sum += time - last_read[variable];
      read[variable] = true;
      last_read[variable] = time;
    }
  }
  return sum;
}

// Takes next the part that does most towards ending variables' lives, and brings in fewest inputs.
absl::StatusOr<Parts> Greedy(const std::vector<Support>& supports, uint32_t input_count,
                             uint32_t variable_count, const Job& job) {
  std::vector<Parts> readers(variable_count);
  for (uint32_t part = 0; part < supports.size(); ++part) {
    for (const uint32_t variable : supports[part]) readers[variable].push_back(part);
  }
  std::vector<double> merits(supports.size());
  std::vector<double> worth(variable_count);  // What each variable adds to its readers' merits.
  const auto revalue = [&](uint32_t variable, bool in_product) {
    if (readers[variable].empty()) return;
    const double value = 1.0 / readers[variable].size() - (in_product ? 0 : 1);
    for (const uint32_t part : readers[variable]) merits[part] += value - worth[variable];
    worth[variable] = value;
  };
  for (uint32_t variable = 0; variable < variable_count; ++variable) {
    revalue(variable, /*in_product=*/variable >= input_count);
  }
  Parts schedule;
  while (schedule.size() < supports.size()) {
    HEARTH_CLIENT_TRY(job.Check());
    const uint32_t best = std::ranges::max_element(merits) - merits.begin();
    schedule.push_back(best);
    merits[best] = -std::numeric_limits<double>::infinity();
    for (const uint32_t variable : supports[best]) {
      std::erase(readers[variable], best);
      revalue(variable, /*in_product=*/true);
    }
  }
  return schedule;
}

}  // namespace

absl::StatusOr<Parts> Schedule(const std::vector<Support>& supports, uint32_t input_count,
                               uint32_t variable_count, const Job& job) {
  Parts downward(supports.size());
  std::iota(downward.begin(), downward.end(), 0);
  HEARTH_CLIENT_LET(greedy, Greedy(supports, input_count, variable_count, job));
  // The first two win ties: neighbours in the variable order make the smallest clusters.
  const std::array candidates = {Parts(downward.rbegin(), downward.rend()), downward, greedy};
  return *std::ranges::min_element(candidates, {}, [&](const Parts& schedule) {
    return Lifetimes(schedule, supports, input_count, variable_count);
  });
}

}  // namespace hearth::logic
