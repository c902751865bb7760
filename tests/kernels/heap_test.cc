#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <hearth/hearth.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <set>
#include <vector>

#include "tests/harness/test_daemon.h"

namespace hearth::testing {
namespace {

using ::testing::HasSubstr;

constexpr uint64_t kEverything = std::numeric_limits<uint64_t>::max();
constexpr uint64_t kMebibyte = uint64_t{1} << 20;
// The entries in a node, around whose multiples the queue changes its ways.
constexpr uint64_t kNode = 1024;
constexpr uint64_t kTinyNode = 4;

template <typename Key>
struct Row {
  using Payload = typename Queue<Key>::Payload;

  bool operator<(const Row& other) const {
    if (key != other.key) return key < other.key;
    if (std::signbit(key) != std::signbit(other.key)) return std::signbit(key);
    return payload < other.payload;
  }

  Key key;
  Payload payload;
};

template <typename Key>
using Rows = std::vector<Row<Key>>;

// Compares bits, so that -0.0 is not 0.0.
template <typename Key>
void ExpectEntries(const absl::StatusOr<typename Queue<Key>::Entries>& entries,
                   const Rows<Key>& expected) {
  using Bits = typename Queue<Key>::Payload;
  ASSERT_TRUE(entries.ok()) << entries.status();
  ASSERT_EQ(entries->keys.size(), expected.size());
  ASSERT_EQ(entries->payloads.size(), expected.size());
  for (size_t i = 0; i < expected.size(); ++i) {
    ASSERT_EQ(std::bit_cast<Bits>(entries->keys[i]), std::bit_cast<Bits>(expected[i].key))
        << "row " << i;
    ASSERT_EQ(entries->payloads[i], expected[i].payload) << "row " << i;
  }
}

template <typename Key>
absl::StatusOr<uint64_t> InsertRows(const Queue<Key>& queue, const Rows<Key>& rows) {
  typename Queue<Key>::Entries columns;
  for (const auto& row : rows) {
    columns.keys.push_back(row.key);
    columns.payloads.push_back(row.payload);
  }
  return queue.Insert(columns.keys, columns.payloads);
}

// A queue in a daemon of its own, and a std::multiset that each of its results must agree with.
template <typename Key>
class CheckedQueue {
 public:
  explicit CheckedQueue(const DaemonOptions& options = {})
      : daemon_(options),
        client_(Client::Connect({.address = daemon_.address()}).value()),
        queue_(Queue<Key>::Create(client_).value()) {}

  const Client& client() const { return client_; }
  const Queue<Key>& queue() const { return queue_; }
  uint64_t size() const { return model_.size(); }
  double bytes() const { return daemon_.Metric("hearth_memory_bytes{kind=\"queue\"}"); }

  absl::Status TryInsert(const Rows<Key>& rows) {
    const absl::StatusOr<uint64_t> size = InsertRows(queue_, rows);
    if (size.ok()) model_.insert(rows.begin(), rows.end());
    EXPECT_EQ(size.ok() ? *size : queue_.Size().value(), model_.size());
    return size.status();
  }

  void Insert(const Rows<Key>& rows) { EXPECT_EQ(TryInsert(rows), absl::OkStatus()); }

  void Peek(uint64_t count) const {
    ExpectEntries(queue_.Peek(count), Rows<Key>(model_.begin(), After(count)));
  }

  void DeleteMin(uint64_t count) {
    const auto end = After(count);
    ExpectEntries(queue_.DeleteMin(count), Rows<Key>(model_.cbegin(), end));
    model_.erase(model_.begin(), end);
  }

 private:
  auto After(uint64_t count) const { return std::next(model_.begin(), std::min(count, size())); }

  TestDaemon daemon_;
  Client client_;
  Queue<Key> queue_;
  std::multiset<Row<Key>> model_;
};

template <typename T>
std::vector<T> Extremes() {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_floating_point_v<T>) {
    return {Limits::infinity(),   -Limits::infinity(),   Limits::max(), Limits::lowest(),
            Limits::denorm_min(), -Limits::denorm_min(), T{0.0},        T{-0.0}};
  } else {
    return {Limits::min(),
            Limits::min() + 1,
            Limits::max() / 2,
            Limits::max() / 2 + 1,
            Limits::max() - 1,
            Limits::max(),
            T{0},
            static_cast<T>(-1)};
  }
}

enum class Keys { kAnyBits, kExtreme, kFew, kRising, kFalling };
constexpr int kKindsOfKeys = 5;

template <typename Key>
class RowSource {
 public:
  using Payload = typename Queue<Key>::Payload;

  explicit RowSource(uint64_t seed) : random_(seed) {}

  uint64_t Below(uint64_t bound) { return random_() % bound; }

  Rows<Key> Draw(uint64_t count, Keys kind = Keys::kAnyBits) {
    Rows<Key> rows(count);
    for (auto& row : rows) {
      row.key = DrawKey(kind);
      row.payload = Below(2) == 0 ? extreme_payloads_[Below(extreme_payloads_.size())]
                                  : static_cast<Payload>(random_());
    }
    return rows;
  }

 private:
  Key DrawKey(Keys kind) {
    if (kind == Keys::kExtreme) return extreme_keys_[Below(extreme_keys_.size())];
    if (kind == Keys::kFew) return static_cast<Key>(Below(3));
    if (kind == Keys::kRising) return static_cast<Key>(++rising_);
    if (kind == Keys::kFalling) return static_cast<Key>(--falling_);
    const auto key = std::bit_cast<Key>(static_cast<Payload>(random_()));
    return std::isnan(key) ? Key{1} : key;
  }

  std::mt19937_64 random_;
  std::vector<Key> extreme_keys_ = Extremes<Key>();
  std::vector<Payload> extreme_payloads_ = Extremes<Payload>();
  int64_t rising_ = 0;
  int64_t falling_ = 0;
};

// The queue grows and drains in turn, in batches of every size up to a dozen nodes.
template <typename Key>
void RunRandomProgram(bool tiny, int instructions, uint64_t seed) {
  const uint64_t node = tiny ? kTinyNode : kNode;
  CheckedQueue<Key> queue({.tiny = tiny});
  RowSource<Key> source(seed);
  bool growing = true;
  for (int i = 0; i < instructions && !::testing::Test::HasFailure(); ++i) {
    const uint64_t counts[] = {source.Below(4), source.Below(node), source.Below(3 * node),
                               (1 + source.Below(12)) * node + source.Below(3) - 1};
    const uint64_t count = counts[source.Below(4)];
    SCOPED_TRACE(::testing::Message() << "seed " << seed << ", instruction " << i << ", count "
                                      << count << ", size " << queue.size());
    const uint64_t choice = source.Below(10);
    if (choice < 2) {
      queue.Peek(count);
    } else if ((choice < 8) == growing) {
      queue.Insert(source.Draw(count, static_cast<Keys>(source.Below(kKindsOfKeys))));
    } else {
      queue.DeleteMin(count);
    }
    if (queue.size() == 0) growing = true;
    if (queue.size() > (tiny ? 100 : 40) * node) growing = false;
  }
  queue.DeleteMin(kEverything);
}

template <typename Key>
class HeapTest : public ::testing::Test {};
using KeyTypes = ::testing::Types<uint64_t, int64_t, double, uint32_t, int32_t, float>;
TYPED_TEST_SUITE(HeapTest, KeyTypes);

TYPED_TEST(HeapTest, RandomProgramsAgreeWithAMultisetWhenTiny) {
  RunRandomProgram<TypeParam>(true, 1200, static_cast<uint64_t>(kElementTypeOf<TypeParam>));
}

TYPED_TEST(HeapTest, RandomProgramsAgreeWithAMultiset) {
  RunRandomProgram<TypeParam>(false, 200, 100 + static_cast<uint64_t>(kElementTypeOf<TypeParam>));
}

template <typename Key>
class FloatHeapTest : public ::testing::Test {};
using FloatTypes = ::testing::Types<double, float>;
TYPED_TEST_SUITE(FloatHeapTest, FloatTypes);

TYPED_TEST(FloatHeapTest, NegativeZeroLeavesBeforeZeroWhateverItsPayload) {
  const CheckedQueue<TypeParam> checked;
  ASSERT_TRUE(InsertRows<TypeParam>(checked.queue(), {{0.0, 1}, {-0.0, 2}}).ok());
  ExpectEntries<TypeParam>(checked.queue().DeleteMin(2), {{-0.0, 2}, {0.0, 1}});
}

TYPED_TEST(FloatHeapTest, ANanRefusesTheWholeBatchAndNamesItsFirstRow) {
  using Limits = std::numeric_limits<TypeParam>;
  using Bits = typename Queue<TypeParam>::Payload;
  const auto least_nan = std::bit_cast<TypeParam>(std::bit_cast<Bits>(Limits::infinity()) + 1);
  CheckedQueue<TypeParam> queue({.tiny = true});
  RowSource<TypeParam> source(1);
  queue.Insert(source.Draw(50));
  for (const TypeParam nan : {Limits::quiet_NaN(), -Limits::quiet_NaN(), least_nan}) {
    Rows<TypeParam> rows = source.Draw(700);
    rows[613].key = rows[699].key = nan;
    const absl::Status refused = queue.TryInsert(rows);
    EXPECT_EQ(refused.code(), absl::StatusCode::kInvalidArgument);
    EXPECT_THAT(std::string(refused.message()), HasSubstr("613"));
    EXPECT_FALSE(queue.TryInsert({{nan, 0}}).ok());
  }
  queue.DeleteMin(kEverything);
}

TEST(HeapEdgeTest, ZeroChangesNothingAndAnExcessGivesWhatThereIs) {
  CheckedQueue<int64_t> queue({.tiny = true});
  RowSource<int64_t> source(2);
  for (const uint64_t size : {0, 1, 4, 5, 100}) {
    queue.Insert(source.Draw(size));
    queue.Insert({});
    queue.Peek(0);
    queue.DeleteMin(0);
    queue.Peek(size + 1);
    queue.Peek(kEverything);
    EXPECT_EQ(queue.queue().Size().value(), size);
    queue.DeleteMin(kEverything);
    EXPECT_EQ(queue.queue().Size().value(), 0);
  }
}

// Large batches order only the ancestors of their nodes, which depend on where they start and end.
TEST(HeapEdgeTest, ALargeBatchJoinsAHeapOfAnyShape) {
  CheckedQueue<uint32_t> queue({.tiny = true});
  RowSource<uint32_t> source(3);
  for (uint64_t nodes = 0; nodes <= 33; ++nodes) {
    queue.Insert(source.Draw(nodes * kTinyNode + 2, Keys::kRising));
    queue.DeleteMin(1);
    queue.Insert(source.Draw((8 + nodes % 11) * kTinyNode, Keys::kAnyBits));
    queue.Insert(source.Draw(9 * kTinyNode, Keys::kFew));
    // These are too few to sort the queue, which would hide a node that was out of order.
    while (queue.size() != 0) queue.DeleteMin(7 * kTinyNode);
  }
}

TEST(HeapEdgeTest, EqualKeysLeaveByPayloadAcrossBatches) {
  CheckedQueue<uint64_t> queue;
  RowSource<uint64_t> source(4);
  for (const uint64_t count : {kNode - 1, uint64_t{2}, 9 * kNode + 5, kNode, 3 * kNode}) {
    Rows<uint64_t> rows = source.Draw(count);
    for (auto& row : rows) row.key = 7;
    queue.Insert(rows);
    queue.DeleteMin(count / 3);
  }
  while (queue.size() != 0) queue.DeleteMin(kNode + 1);
}

TEST(HeapEdgeTest, OneKeyOrOnePayloadCanStandForEveryRow) {
  const CheckedQueue<int32_t> checked({.tiny = true});
  const std::vector<uint32_t> payloads(50, 9);
  const std::vector<int32_t> keys(41, -3);
  ASSERT_EQ(checked.queue().Insert(5, payloads).value(), 50);
  ASSERT_EQ(checked.queue().Insert(keys).value(), 91);
  Rows<int32_t> expected(41, {-3, 0});
  expected.resize(91, {5, 9});
  ExpectEntries(checked.queue().DeleteMin(kEverything), expected);
}

TEST(HeapEdgeTest, OneProgramMovesTheLeastEntriesToAnotherQueue) {
  const CheckedQueue<double> checked({.tiny = true});
  const auto other = Queue<double>::Create(checked.client()).value();
  Rows<double> rows = RowSource<double>(5).Draw(300);
  ASSERT_TRUE(InsertRows(checked.queue(), rows).ok());
  Program program;
  const auto least = program.QueueDeleteMin(checked.queue(), 120, Delivery::kDiscard);
  program.QueueInsert(other, least.keys, least.payloads);
  ASSERT_EQ(checked.client().Run(program).status(), absl::OkStatus());

  std::sort(rows.begin(), rows.end());
  ExpectEntries(other.DeleteMin(kEverything), Rows<double>(rows.begin(), rows.begin() + 120));
  ExpectEntries(checked.queue().DeleteMin(180), Rows<double>(rows.begin() + 120, rows.end()));
}

TEST(HeapScaleTest, OverAMillionEntriesInOneBatchLeaveInOrder) {
  const CheckedQueue<uint64_t> checked;
  Rows<uint64_t> rows = RowSource<uint64_t>(6).Draw(1'100'003);
  ASSERT_EQ(InsertRows(checked.queue(), rows).value(), rows.size());
  std::sort(rows.begin(), rows.end());
  // The first few batches are sifted out, and the rest cut from the sorted nodes.
  auto next = rows.begin();
  for (const int count : {1, 1000, 5000, 8000, 8000, 500'000, 1, 578'001}) {
    ExpectEntries(checked.queue().DeleteMin(count), Rows<uint64_t>(next, next + count));
    next += count;
  }
  EXPECT_EQ(checked.queue().Size().value(), 0);
}

TEST(HeapMemoryTest, AFewEntriesTakeAFewHundredBytes) {
  CheckedQueue<uint64_t> queue;
  queue.Insert({{3, 0}, {1, 0}, {2, 0}});
  EXPECT_GT(queue.bytes(), 0);
  EXPECT_LT(queue.bytes(), 1000);
}

TEST(HeapMemoryTest, AQueueThatHasShrunkGivesMemoryBackAndGrowsAgain) {
  CheckedQueue<uint64_t> queue;
  RowSource<uint64_t> source(7);
  // Memory goes back in pieces of a few mebibytes.
  queue.Insert(source.Draw(700 * kNode, Keys::kRising));
  const double full = queue.bytes();
  queue.DeleteMin(697 * kNode + 1);
  EXPECT_LT(queue.bytes(), full / 2);
  queue.Insert(source.Draw(20 * kNode));
  queue.DeleteMin(kEverything);
}

TEST(HeapMemoryTest, AFullDaemonRefusesInsertsWholeAndStillDeletes) {
  constexpr uint64_t kMemory = 8 * kMebibyte;
  CheckedQueue<uint64_t> queue({.memory_bytes = kMemory});
  RowSource<uint64_t> source(8);
  for (const uint64_t count : {16 * kNode, kNode}) {
    absl::Status status;
    while (status.ok()) {
      ASSERT_LE(queue.size() * sizeof(Row<uint64_t>), kMemory);
      status = queue.TryInsert(source.Draw(count, Keys::kRising));
    }
    ASSERT_EQ(ReasonOf(status), Reason::kOutOfMemory) << status;
  }
  const uint64_t most = queue.size();
  ASSERT_GT(most * sizeof(Row<uint64_t>), kMemory / 4);

  queue.Peek(2 * kNode);
  while (queue.size() > most * 3 / 4) queue.DeleteMin(kNode);
  // This would sort the queue if there were room for a copy of it.
  queue.DeleteMin(9 * kNode);
  queue.Insert(source.Draw(16 * kNode));
  while (queue.size() != 0 && !HasFailure()) queue.DeleteMin(9 * kNode);
}

}  // namespace
}  // namespace hearth::testing
