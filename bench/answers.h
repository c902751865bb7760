// What a BDD workload finds, and what it must find, from sources that share nothing with Hearth.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace hearth::bench {

// What is absent or empty is not known.
struct Answer {
  std::optional<uint64_t> nodes;  // With complement edges. For sifting, before it.
  std::string models;             // In decimal: the sum over the outputs, or the states reached.
  std::optional<double> rounded_models;  // From a package that counts in floating point.
  std::optional<uint64_t> depth;
  std::optional<uint64_t> sifted_nodes;  // Packages may differ in this.
};

struct Measurement {
  double Least() const { return std::ranges::min(seconds); }

  std::vector<double> seconds;  // Of each repetition.
  Answer answer;
};

// Fails if the two differ in something that both know.
absl::Status Compare(const Answer& found, const Answer& expected);
std::string Describe(const Answer& answer);

// Node counts are the ones that Sylvan and CUDD give.
Answer QueensAnswer(uint32_t n);
Answer MultiplierAnswer(uint32_t n);
// Of the reachable states of exchange.h's design.
Answer ExchangeAnswer(uint32_t n);
// Of workloads.h's and-exists. The counts are CUDD's.
Answer AndExistsAnswer(uint32_t n);

// A line of a tab-separated table, by the headings in its first line.
using TableRow = std::map<std::string, std::string>;
// Empty if the file cannot be read.
std::vector<TableRow> ReadTable(const std::filesystem::path& table);

// The row for `circuit`, if there is one, in a tab-separated table that has columns `nodes`,
// `satcount` and `file`, which is relative to the table's folder.
Answer RecordedAnswer(const std::filesystem::path& table, const std::filesystem::path& circuit);

}  // namespace hearth::bench
