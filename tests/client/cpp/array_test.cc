// Array's methods beyond update and lookup, in one message and in pages.
#include <thread>

#include "tests/client/cpp/fixture.h"

namespace hearth::client_test {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::IsEmpty;

class ClientArrayTest : public ConnectedTest, public ::testing::WithParamInterface<size_t> {
 protected:
  const Client own = Connect({.page_bytes = GetParam()});
  const Array array = Must(Array::Create(own));
  const Versions empty = Must(array.Empty());
  const Versions chain = Must(array.Update(empty, {5, UINT32_MAX, 2}, {50, 50, 20}, 1));
};

INSTANTIATE_TEST_SUITE_P(PageBytes, ClientArrayTest, ::testing::Values(8, 1 << 20));

TEST_P(ClientArrayTest, RowsBuildOnEachOtherOnlyWhereTheyFollow) {
  EXPECT_THAT(Must(array.Size(chain)), ElementsAre(1, 2, 3));
  EXPECT_THAT(Must(array.Size(Must(array.Update(empty, {1, 2, 3}, 0, {0, 0, 2})))),
              ElementsAre(1, 1, 2));
  EXPECT_THAT(Must(array.Size(Must(array.Remove(chain[2], {2, 5})))), ElementsAre(2, 2));
  EXPECT_THAT(Must(array.Size(Must(array.Remove(chain[2], {2, 5}, 1)))), ElementsAre(2, 1));
}

TEST_P(ClientArrayTest, NeighborsSayWhereThereIsNone) {
  EXPECT_THAT(Must(array.First(chain)).indices, ElementsAre(5, 5, 2));
  EXPECT_THAT(Must(array.Last(chain)).indices, ElementsAre(5, UINT32_MAX, UINT32_MAX));
  EXPECT_THAT(Must(array.Next(chain[0], {4, 5})),
              FieldsAre(ElementsAre(5, 0), ElementsAre(50, 0), ElementsAre(1, 0)));
  EXPECT_THAT(Must(array.Previous(chain, 5)).values, ElementsAre(0, 0, 20));
}

TEST_P(ClientArrayTest, RangesAndSearchesAreSplitByRow) {
  EXPECT_THAT(Must(array.Range(chain[2])),
              ElementsAre(FieldsAre(ElementsAre(2, 5, UINT32_MAX), ElementsAre(20, 50, 50))));
  EXPECT_THAT(
      Must(array.Range(chain[2], {3, 3, 0}, {4, 9, 9}, 1)),
      ElementsAre(FieldsAre(IsEmpty(), IsEmpty()), FieldsAre(ElementsAre(5), ElementsAre(50)),
                  FieldsAre(ElementsAre(2), ElementsAre(20))));
  EXPECT_THAT(Must(array.Find(chain, {20, 50, 20})),
              ElementsAre(IsEmpty(), ElementsAre(5, UINT32_MAX), ElementsAre(2)));
  EXPECT_THAT(Must(array.Find(Versions(), 1)), IsEmpty());
}

TEST_P(ClientArrayTest, WritingADifferenceTurnsOneVersionIntoTheOther) {
  const Versions other = Must(array.Write(chain[0], {7, 5, 7}, {1, 51, 70}));
  const Array::Changes changes = Must(array.Diff(chain[2], other)).at(0);
  EXPECT_THAT(changes.indices, ElementsAre(2, 5, 7, UINT32_MAX));
  EXPECT_THAT(changes.present, ElementsAre(0, 1, 1, 0));
  const Versions turned =
      Must(array.Write(chain[2], changes.indices, changes.values, changes.present));
  EXPECT_THAT(Must(array.Range(turned)),
              ElementsAre(FieldsAre(ElementsAre(5, 7), ElementsAre(51, 70))));
}

TEST_P(ClientArrayTest, ADuplicateThatIsRetainedOutlivesEveryOtherHandle) {
  const Versions kept = Must(array.Duplicate(chain[1]));
  Program program;
  program.ArrayRetain(array, kept);
  Must(own.Run(program).status());
  EXPECT_EQ(ReasonFor(array.Size(chain[1])), "STALE_HANDLE");
  EXPECT_THAT(Must(array.Size(kept)), ElementsAre(2));
}

TEST_P(ClientArrayTest, ClientsThatMoveANameByCompareAndSwapLoseNoUpdate) {
  Must(chain[0].Bind("counter"));
  const auto add_ten = [&] {
    const Client each = Connect();
    for (int added = 0; added < 10;) {
      const auto [opened, version, revision] = Must(Array::Open(each, "counter"));
      const Versions next = Must(opened.Update(version, 5, *Must(opened.Get(version, 5)) + 1));
      const std::string outcome = ReasonFor(next.Bind("counter", Replace::IfRevision(revision)));
      if (outcome == "NAME_CONFLICT") continue;
      ASSERT_EQ(outcome, "OK");
      ++added;
    }
  };
  {
    const std::jthread first(add_ten);
    const std::jthread second(add_ten);
  }
  const OpenedArray last = Must(Array::Open(client, "counter"));
  EXPECT_EQ(Must(last.array.Get(last.version, 5)), 70);
}

}  // namespace
}  // namespace hearth::client_test
