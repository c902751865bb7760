// The public circuits, and what is recorded about them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "client/formats/read.h"
#include "tests/client/cli/process.h"
#include "tests/client/cpp/fixture.h"

namespace hearth::client_test {

class PublishedTest : public ConnectedTest {
 protected:
  // A row of expected.tsv, by its columns' names.
  using Row = std::map<std::string, std::string>;

  void SetUp() override {
    if (!testing::DataPath()) GTEST_SKIP() << "the public data is absent";
  }

  static std::string Path(const std::string& file) { return *testing::DataPath() / "logic" / file; }
  static formats::Netlist Read(const std::string& file) {
    return Must(formats::ReadNetlist(Path(file)));
  }

  // Those that have a value in the column, of which there must be some.
  static std::vector<Row> RowsWith(const std::string& column) {
    const std::vector<std::string> lines =
        absl::StrSplit(ReadFile(Path("expected.tsv")), '\n', absl::SkipEmpty());
    const std::vector<std::string> names = absl::StrSplit(lines.at(0), '\t');
    std::vector<Row> rows;
    for (size_t line = 1; line < lines.size(); ++line) {
      const std::vector<std::string> fields = absl::StrSplit(lines[line], '\t');
      Row row;
      for (size_t i = 0; i < names.size(); ++i) row[names[i]] = fields.at(i);
      if (!row.at(column).empty()) rows.push_back(std::move(row));
    }
    EXPECT_FALSE(rows.empty());
    return rows;
  }
};

}  // namespace hearth::client_test
