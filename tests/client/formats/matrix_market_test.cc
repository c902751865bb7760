#include "client/formats/matrix_market.h"

#include <string>

#include "tests/client/formats/tables.h"

namespace hearth::client_test {
namespace {

// The number of columns, and then each row's COLUMN=VALUE pairs, from 1. Or else the error.
std::string MatrixIn(const std::string& text) {
  const auto matrix = formats::ReadMatrixMarket(FileWith(text));
  if (!matrix.ok()) return std::string(matrix.status().message());
  std::string rows = absl::StrCat(matrix->column_count);
  for (uint32_t row = 0; row < matrix->row_count(); ++row) {
    rows += " |";
    for (uint32_t entry = matrix->offsets[row]; entry < matrix->offsets[row + 1]; ++entry) {
      absl::StrAppend(&rows, " ", matrix->columns[entry] + 1, "=", matrix->values.Text(entry));
    }
  }
  return rows;
}

std::string Market(const std::string& rest) { return "%%MatrixMarket matrix " + rest; }

TEST(MatrixMarketTest, CoordinatesBecomeRows) {
  EXPECT_EQ(MatrixIn(Market("coordinate real general\n% note\n3 2 4\n3 2 -.5\n1 1 12.\n3 2 0\n"
                            "1 2 2.8D2\n")),
            "2 | 1=12.0 2=280.0 | | 2=-0.5 2=0.0");
  EXPECT_EQ(MatrixIn(Market("coordinate integer general\n1 1 1\n1 1 -9223372036854775808\n")),
            "1 | 1=-9223372036854775808");
  EXPECT_EQ(MatrixIn(Market("coordinate real general\n0 0 0\n")), "0");
  for (const char* entry : {"2 1\n", "1 2\n"}) {
    EXPECT_EQ(MatrixIn(Market("coordinate pattern symmetric\n2 2 2\n1 1\n") + entry),
              "2 | 1=1 2=1 | 1=1");
  }
  EXPECT_EQ(MatrixIn(Market("coordinate integer skew-symmetric\n2 2 1\n2 1 7\n")),
            "2 | 2=-7 | 1=7");
}

TEST(MatrixMarketTest, ArraysComeColumnByColumn) {
  EXPECT_EQ(MatrixIn(Market("array integer general\n2 3\n1\n2\n3\n4\n5\n6\n")),
            "3 | 1=1 2=3 3=5 | 1=2 2=4 3=6");
  EXPECT_EQ(MatrixIn(Market("array integer symmetric\n3 3\n1\n2\n3\n4\n5\n6\n")),
            "3 | 1=1 2=2 3=3 | 1=2 2=4 3=5 | 1=3 2=5 3=6");
  EXPECT_EQ(MatrixIn(Market("array integer skew-symmetric\n3 3\n1\n2\n3\n")),
            "3 | 2=-1 3=-2 | 1=1 3=-3 | 1=2 2=3");
  EXPECT_EQ(MatrixIn(Market("array real skew-symmetric\n1 1\n")), "1 |");
  EXPECT_EQ(MatrixIn(Market("array real general\n0 4\n")), "4");
}

TEST(MatrixMarketTest, UntidyFilesReadAsCleanOnes) {
  ExpectUntidyCopiesToReadAlike(
      MatrixIn, Market("coordinate real skew-symmetric\n%%GraphBLAS x\n3 3 2\n2 1 1e2\n3 1 4\n"));
}

TEST(MatrixMarketTest, MistakesAreRefusedWithTheirLine) {
  const std::string real = Market("coordinate real general\n");
  const std::string skew = Market("coordinate integer skew-symmetric\n");
  ExpectRefusals(
      MatrixIn,
      {{"", "1: the file is empty"},
       {"2 2 0\n", "1: expected %%MatrixMarket"},
       {Market("coordinate complex hermitian\n1 1 0\n"), "1: the field is \"complex\""},
       {Market("sparse real general\n"), "1: the format is \"sparse\""},
       {Market("array real upper\n"), "1: the symmetry is \"upper\""},
       {Market("array pattern general\n"), "1: an array has values"},
       {real, "1: the file ends before ROWS COLUMNS ENTRIES"},
       {real + "2 2\n", "2: expected ROWS COLUMNS ENTRIES"},
       {real + "-2 2 0\n", "2: the number of rows \"-2\""},
       {real + "1 99999999999 0\n", "2: the limit is 268435456 rows"},
       {real + "1 1 99999999999\n", "2: the limit is 2147483647 entries"},
       {Market("array real general\n268435456 268435456\n"), "2: the limit is 2147483647 entries"},
       {real + "268435456 9 2000000000\n1 1 1\n", "3: the file ends after 1 of the 2000000000"},
       {real + "2 2 1\n1 1 1\n2 2 1\n", "4: there are more entries than the 1"},
       {real + "2 3 1\n0 1 1\n", "3: the row 0 is not from 1 to 2"},
       {real + "2 3 1\n1 4 1\n", "3: the column 4 is not from 1 to 3"},
       {real + "2 2 1\n1 1\n", "3: expected ROW COLUMN VALUE"},
       {real + "2 2 1\n1 1 1,5\n", "3: the value \"1,5\" is not a number"},
       {real + "2 2 1\n1 1 1e999\n", "3: the value \"1e999\" does not fit in f64"},
       {skew + "2 3 0\n", "2: a matrix with a symmetry is square"},
       {skew + "2 2 1\n2 1 1.5\n", "3: the value \"1.5\" does not fit in i64"},
       {skew + "2 2 1\n2 1 -9223372036854775808\n", "3: the value \"-9223372036854775808\" does"},
       {skew + "2 2 1\n1 1 3\n", "3: the value \"3\" is on the diagonal"},
       {skew + "2 2 2\n2 1 3\n1 2 -3\n", "4: there are entries on both sides"}});
}

}  // namespace
}  // namespace hearth::client_test
