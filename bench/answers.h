// What the BDD benchmarks must find, from sources that share nothing with Hearth.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace hearth::bench {

// What is absent or empty is not known.
struct Answer {
  std::optional<uint64_t> nodes;
  std::vector<std::string> models;  // Of each output, in decimal.
  std::string total_models;         // Their sum.
};

// Node counts are the ones that Sylvan and CUDD give. Models are counted one by one, so `n` is at
// most kLargestCircuit.
inline constexpr uint32_t kLargestCircuit = 16;
Answer QueensAnswer(uint32_t n);
Answer MultiplierAnswer(uint32_t n);

// The row for the file at `path`, in a tab-separated table that has columns `file`, `nodes` and
// `satcount`. Rows are matched by the last part of the path.
Answer RecordedAnswer(const std::string& table, const std::string& path);

}  // namespace hearth::bench
