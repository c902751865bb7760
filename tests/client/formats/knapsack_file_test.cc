#include "client/formats/knapsack_file.h"

#include "absl/strings/str_join.h"
#include "tests/client/formats/tables.h"

namespace hearth::client_test {
namespace {

constexpr const char* kCsvHeader = "knapPI_1_2_1000_1\nn 2\nc 9\nz 5\ntime 0.00\n";

// "[PROFITS / WEIGHTS / CAPACITY]" for each instance, in units.
std::string Items(const std::string& text) {
  const auto instances = formats::ReadKnapsacks(FileWith(text));
  if (!instances.ok()) return std::string(instances.status().message());
  std::string items;
  for (const formats::KnapsackInstance& each : *instances) {
    absl::StrAppend(&items, "[", absl::StrJoin(each.profits.units, " "), " / ",
                    absl::StrJoin(each.weights.units, " "), " / ", each.capacity, "]");
  }
  return items;
}

TEST(KnapsackFileTest, ProfitComesFirstAndASolutionIsOptional) {
  EXPECT_EQ(Items("2 9\n5 6\n1 0\n"), "[5 1 / 6 0 / 9]");
  EXPECT_EQ(Items("2 9\n5 6\n1 0\n1 1\n"), "[5 1 / 6 0 / 9]");
  EXPECT_EQ(Items("0 9\n"), "[ /  / 9]");
  ExpectUntidyCopiesToReadAlike(Items, "3 9\n5 6\n1 0\n2 2\n1 1 1\n");
}

TEST(KnapsackFileTest, TheCapacityMayHaveItsOwnLineBeforeTheItemsOrAfterNumberedOnes) {
  EXPECT_EQ(Items("\n2\n9\n\n5 6\n1 0\n"), "[5 1 / 6 0 / 9]");
  EXPECT_EQ(Items("2\n    1     5     6\n    2     1     0\n9\n"), "[5 1 / 6 0 / 9]");
  EXPECT_EQ(Items("2\n0 5 6\n1 1 0.5\n9\n"), "[5 1 / 60 5 / 90]");
}

TEST(KnapsackFileTest, FractionsBecomeWholeUnitsAndTheCapacityFollowsTheWeights) {
  EXPECT_EQ(Items("2 9\n5 6\n0.25 1.5\n"), "[500 25 / 60 15 / 90]");
  EXPECT_EQ(Items("1 9.99\n5 6\n"), "[5 / 6 / 9]");
}

TEST(KnapsackFileTest, PisingersOwnFormHoldsManyInstances) {
  const std::string one = absl::StrCat(kCsvHeader, "1,5,6,1\n2,3,4,0\n-----\n\n");
  EXPECT_EQ(Items(one + "second\nn 1\nc 2\n1,7,8,0\n"), "[5 3 / 6 4 / 9][7 / 8 / 2]");
  ExpectUntidyCopiesToReadAlike(Items, one + one);
}

TEST(KnapsackFileTest, EachFaultNamesItsLine) {
  const std::string csv = kCsvHeader;
  ExpectRefusals(Items,
                 {{"", "1: the file is empty"},
                  {"3 9 1\n", "1: expected ITEMS CAPACITY"},
                  {"3\n", "1: the file ends before the capacity"},
                  {"1\n5 6\n9\n", "2: expected CAPACITY"},
                  {"1\n1 5 6\n", "2: the file ends before the capacity"},
                  {"2\n1 5 6\n9\n", "3: expected NUMBER PROFIT WEIGHT for item 2 of 2"},
                  {"1\n1 5 6\n9\n9\n", "4: expected nothing after the capacity"},
                  {"3 9\n5 6\n", "2: the file ends after 1 of the 3 items"},
                  {"2 9\n5 6\n7", "3: expected PROFIT WEIGHT for item 2 of 2"},
                  {"1 9\n5 6\n7 8\n", "3: there are more items than the 1"},
                  {"3 9\n5 6\n5 6\n5 6\n1 0", "5: the solution has 2 choices"},
                  {"1 9\n5 -6\n", "2: the weight \"-6\" is negative"},
                  {"1 9\n5 0.1234567891\n", "2: the weight \"0.1234567891\" has more than 9"},
                  {"1 -9\n5 6\n", "1: the capacity \"-9\" is negative"},
                  {"2 9\n9223372036854775807 1\n1 1\n", "3: the sum of the profits overflows"},
                  {"2 9\n1 1e18\n1 0.5\n", "3: the sum of the weights overflows"},
                  {"99999999999 9\n", "1: the limit is"},
                  {csv + "1,5,6,1\n", "6: the file ends after 1 of the 2 items"},
                  {csv + "1,5,6,1\n3,3,4,0\n", "7: expected 2,PROFIT,WEIGHT,CHOSEN"},
                  {csv + "1,5,6,1\n2,3,4,0\n3,1,1,0\n", "8: expected the end of the 2"},
                  {"name\nn 2\n", "2: the file ends before the capacity"}});
}

}  // namespace
}  // namespace hearth::client_test
