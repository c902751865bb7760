// What is recorded about a folder of the public data.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "tests/client/cli/process.h"
#include "tests/harness/test_daemon.h"

namespace hearth::client_test {

// A row of expected.tsv, by its columns' names.
using ExpectedRow = std::map<std::string, std::string>;

// The data must be present.
inline std::vector<ExpectedRow> ReadExpected(const std::string& folder) {
  const std::vector<std::string> lines = absl::StrSplit(
      ReadFile(*testing::DataPath() / folder / "expected.tsv"), '\n', absl::SkipEmpty());
  const std::vector<std::string> names = absl::StrSplit(lines.at(0), '\t');
  std::vector<ExpectedRow> rows(lines.size() - 1);
  for (size_t line = 1; line < lines.size(); ++line) {
    const std::vector<std::string> fields = absl::StrSplit(lines[line], '\t');
    for (size_t i = 0; i < names.size(); ++i) rows[line - 1][names[i]] = fields.at(i);
  }
  return rows;
}

}  // namespace hearth::client_test
