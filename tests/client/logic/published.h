// The public circuits, and what is recorded about them.
#pragma once

#include <string>
#include <vector>

#include "client/formats/read.h"
#include "tests/client/cli/process.h"
#include "tests/client/cpp/fixture.h"
#include "tests/client/expected.h"

namespace hearth::client_test {

class PublishedTest : public ConnectedTest {
 protected:
  using Row = ExpectedRow;

  void SetUp() override {
    if (!testing::DataPath()) GTEST_SKIP() << "the public data is absent";
  }

  static std::string Path(const std::string& file) { return *testing::DataPath() / "logic" / file; }
  static formats::Netlist Read(const std::string& file) {
    return Must(formats::ReadNetlist(Path(file)));
  }

  // Those that have a value in the column, of which there must be some.
  static std::vector<Row> RowsWith(const std::string& column) {
    std::vector<Row> rows = ReadExpected("logic");
    std::erase_if(rows, [&](const Row& row) { return row.at(column).empty(); });
    EXPECT_FALSE(rows.empty());
    return rows;
  }
};

}  // namespace hearth::client_test
