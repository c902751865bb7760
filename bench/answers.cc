#include "bench/answers.h"

#include <gmpxx.h>

#include <array>
#include <cmath>
#include <fstream>
#include <map>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"

namespace hearth::bench {
namespace {

// The relative error allowed to a count that was summed in doubles.
constexpr double kRounding = 1e-12;

// For boards of 0 by 0 and up: A000170 in the On-Line Encyclopedia of Integer Sequences.
constexpr std::array<uint64_t, 19> kQueensSolutions = {
    1,   1,    0,     0,     2,      10,      4,        40,       92,       352,
    724, 2680, 14200, 73712, 365596, 2279184, 14772512, 95815104, 666090624};

std::optional<uint64_t> Find(const std::map<uint32_t, uint64_t>& table, uint32_t n) {
  return table.contains(n) ? std::optional(table.at(n)) : std::nullopt;
}

// The sum of floor(slope * i / divisor) for i below `count`, modulo 2^64. It counts the lattice
// points under a line, exchanging the axes as Euclid's algorithm does.
uint64_t FloorSum(uint64_t count, uint64_t slope, uint64_t divisor) {
  uint64_t sum = 0;
  for (uint64_t offset = 0; count != 0; std::swap(slope, divisor)) {
    sum += count * (count - 1) / 2 * (slope / divisor) + count * (offset / divisor);
    slope %= divisor;
    const uint64_t top = slope * count + offset % divisor;
    count = top / divisor;
    offset = top % divisor;
  }
  return sum;
}

template <typename Found, typename Expected>
absl::Status Wrong(const Found& found, const char* what, const Expected& expected) {
  return absl::DataLossError(absl::StrCat("WRONG ANSWER: ", what, " ", found, ", not ", expected));
}

}  // namespace

absl::Status Compare(const Answer& found, const Answer& expected) {
  if (found.nodes && expected.nodes && found.nodes != expected.nodes) {
    return Wrong(*found.nodes, "nodes", *expected.nodes);
  }
  if (found.depth && expected.depth && found.depth != expected.depth) {
    return Wrong(*found.depth, "depth", *expected.depth);
  }
  if (expected.models.empty()) return absl::OkStatus();
  if (!found.models.empty() && found.models != expected.models) {
    return Wrong(found.models, "models", expected.models);
  }
  const double models = std::strtod(expected.models.c_str(), nullptr);
  if (found.rounded_models && std::abs(*found.rounded_models - models) > kRounding * models) {
    return Wrong(absl::StrFormat("%.0f", *found.rounded_models), "models", expected.models);
  }
  return absl::OkStatus();
}

std::string Describe(const Answer& answer) {
  std::string text;
  if (answer.nodes) absl::StrAppend(&text, " nodes ", *answer.nodes);
  if (answer.sifted_nodes) absl::StrAppend(&text, " to ", *answer.sifted_nodes);
  if (!answer.models.empty()) {
    absl::StrAppend(&text, answer.depth ? " states " : " models ", answer.models);
  }
  if (answer.depth) absl::StrAppend(&text, " depth ", *answer.depth);
  return text;
}

Answer QueensAnswer(uint32_t n) {
  return {
      .nodes = Find({{8, 2'450}, {10, 25'944}, {12, 435'169}, {13, 2'044'393}, {14, 9'572'417}}, n),
      .models = n < kQueensSolutions.size() ? absl::StrCat(kQueensSolutions[n]) : ""};
}

Answer MultiplierAnswer(uint32_t n) {
  // A number has as many one bits as it exceeds the sum of its right shifts by.
  const uint64_t values = uint64_t{1} << n;
  uint64_t ones = 0;
  for (uint64_t a = 0; a < values; ++a) {
    ones += FloorSum(values, a, 1);
    for (uint32_t shift = 1; shift < 2 * n; ++shift) {
      ones -= FloorSum(values, a, uint64_t{1} << shift);
    }
  }
  return {.nodes = Find({{10, 159'277}, {12, 1'513'069}, {14, 14'235'635}, {15, 43'546'585}}, n),
          .models = absl::StrCat(ones)};
}

Answer ExchangeAnswer(uint32_t n) {
  // Every arrangement is reached, and the reversed one needs every pair exchanged.
  return {.models = mpz_class(mpz_class::factorial(n)).get_str(), .depth = n * (n - 1) / 2};
}

Answer AndExistsAnswer(uint32_t n) { return {.nodes = Find({{12, 1'745'939}}, n)}; }

std::vector<TableRow> ReadTable(const std::filesystem::path& table) {
  std::vector<TableRow> rows;
  std::ifstream file(table);
  std::string line;
  std::getline(file, line);
  const std::vector<std::string> columns = absl::StrSplit(line, '\t');
  while (std::getline(file, line)) {
    const std::vector<std::string> fields = absl::StrSplit(line, '\t');
    TableRow& row = rows.emplace_back();
    for (size_t i = 0; i < std::min(columns.size(), fields.size()); ++i)
      row[columns[i]] = fields[i];
  }
  return rows;
}

Answer RecordedAnswer(const std::filesystem::path& table, const std::filesystem::path& circuit) {
  for (TableRow& row : ReadTable(table)) {
    std::error_code absent;
    if (!std::filesystem::equivalent(table.parent_path() / row["file"], circuit, absent)) continue;
    Answer answer{.models = row["satcount"]};
    if (uint64_t nodes = 0; absl::SimpleAtoi(row["nodes"], &nodes)) answer.nodes = nodes;
    return answer;
  }
  return {};
}

}  // namespace hearth::bench
