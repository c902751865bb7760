#include "bench/answers.h"

#include <filesystem>
#include <fstream>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "bench/check.h"

namespace hearth::bench {
namespace {

std::optional<uint64_t> Find(const std::map<uint32_t, uint64_t>& table, uint32_t n) {
  return table.contains(n) ? std::optional(table.at(n)) : std::nullopt;
}

// Each argument has a bit for each column: those with no queen yet, and those that a diagonal
// attacks in this row.
uint64_t CountPlacements(uint32_t open, uint32_t left, uint32_t right) {
  if (open == 0) return 1;
  uint64_t count = 0;
  for (uint32_t safe = open & ~left & ~right; safe != 0; safe &= safe - 1) {
    const uint32_t queen = safe & -safe;
    count += CountPlacements(open ^ queen, (left | queen) << 1, (right | queen) >> 1);
  }
  return count;
}

}  // namespace

Answer QueensAnswer(uint32_t n) {
  return {
      .nodes = Find({{8, 2'450}, {10, 25'944}, {12, 435'169}, {13, 2'044'393}, {14, 9'572'417}}, n),
      .total_models = absl::StrCat(CountPlacements((1U << n) - 1, 0, 0))};
}

Answer MultiplierAnswer(uint32_t n) {
  // How many products have each value in their low half, and in their high half.
  const uint32_t values = 1U << n;
  std::vector<uint64_t> low(values);
  std::vector<uint64_t> high(values);
  for (uint32_t a = 0; a < values; ++a) {
    for (uint32_t b = 0; b < values; ++b) {
      ++low[a * b % values];
      ++high[a * b >> n];
    }
  }
  Answer answer{.nodes =
                    Find({{10, 159'277}, {12, 1'513'069}, {14, 14'235'635}, {15, 43'546'585}}, n)};
  for (const std::vector<uint64_t>* half : {&low, &high}) {
    for (uint32_t bit = 0; bit < n; ++bit) {
      uint64_t ones = 0;
      for (uint32_t value = 0; value < values; ++value) ones += (value >> bit & 1) * (*half)[value];
      answer.models.push_back(absl::StrCat(ones));
    }
  }
  return answer;
}

Answer RecordedAnswer(const std::string& table, const std::string& path) {
  namespace fs = std::filesystem;
  std::ifstream file(table);
  std::string line;
  if (!std::getline(file, line)) Fail("cannot read ", table);
  const std::vector<std::string> columns = absl::StrSplit(line, '\t');
  while (std::getline(file, line)) {
    const std::vector<std::string> fields = absl::StrSplit(line, '\t');
    std::map<std::string, std::string> row;
    for (size_t i = 0; i < std::min(columns.size(), fields.size()); ++i)
      row[columns[i]] = fields[i];
    if (fs::path(row["file"]).filename() != fs::path(path).filename()) continue;
    Answer answer{.total_models = row["satcount"]};
    if (uint64_t nodes = 0; absl::SimpleAtoi(row["nodes"], &nodes)) answer.nodes = nodes;
    return answer;
  }
  Fail(table, " has no row for ", path);
}

}  // namespace hearth::bench
