#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <hearth/hearth.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "tests/client/assertions.h"
#include "tests/harness/test_daemon.h"

namespace hearth::testing {
namespace {

using client_test::Must;
using client_test::ReasonFor;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Numbers = std::vector<uint64_t>;

constexpr uint64_t kGreatest = std::numeric_limits<uint64_t>::max();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

template <typename Key>
bool Before(Key a, Key b) {
  return a != b ? a < b : std::signbit(a) && !std::signbit(b);
}

// A selection beside a sorted copy of its keys. Each call checks the one against the other.
template <typename Key>
class Trial {
 public:
  Trial(const Client& client, const std::vector<Key>& keys)
      : keys_(keys),
        sorted_(keys),
        selection_(Must(Selection<Key>::Create(client, keys))),
        known_{Numbers(keys.size(), 0), Numbers(keys.size(), keys.size() - 1)} {
    std::ranges::sort(sorted_, Before<Key>);
  }

  const Selection<Key>& selection() const { return selection_; }

  Numbers AllRanks() const {
    Numbers ranks(keys_.size());
    std::iota(ranks.begin(), ranks.end(), 0);
    return ranks;
  }

  void Select(const Numbers& ranks) { ExpectKeys(Must(selection_.Select(ranks)), ranks); }

  void Quantiles(const std::vector<double>& fractions) {
    Numbers ranks;
    for (const double fraction : fractions) ranks.push_back(fraction * (keys_.size() - 1));
    ExpectKeys(Must(selection_.Quantiles(fractions)), ranks);
  }

  void Rank(const std::vector<Key>& keys) {
    KeyRanks expected;
    for (const Key key : keys) {
      expected.less.push_back(Lesser(key));
      expected.equal.push_back(NoGreater(key) - Lesser(key));
    }
    const KeyRanks ranks = Must(selection_.Rank(keys));
    EXPECT_EQ(ranks.less, expected.less);
    EXPECT_EQ(ranks.equal, expected.equal);
  }

  // Each rank's interval must be that of its key's cells, and narrower than it was, if it can be.
  void Improve(const Numbers& ranks) {
    const RankIntervals before = Intervals();
    const RankIntervals improved = Must(selection_.Improve(ranks));
    const RankIntervals after = Intervals();
    ASSERT_EQ(improved.lowest.size(), ranks.size());
    for (size_t row = 0; row < ranks.size(); ++row) {
      const Key key = sorted_[ranks[row]];
      const size_t cell =
          std::ranges::find_if(keys_, [&](Key other) { return Same(key, other); }) - keys_.begin();
      ASSERT_EQ(improved.lowest[row], after.lowest[cell]);
      ASSERT_EQ(improved.highest[row], after.highest[cell]);
      const uint64_t width = after.highest[cell] - after.lowest[cell];
      ASSERT_TRUE(width < before.highest[cell] - before.lowest[cell] ||
                  width + 1 == NoGreater(key) - Lesser(key));
    }
  }

  // Each interval must hold all its key's ranks, lie within what it was, and be shared by just as
  // many cells as it has ranks.
  RankIntervals Intervals() {
    const RankIntervals now = Must(selection_.Intervals());
    Numbers sharers(keys_.size());
    for (const uint64_t lowest : now.lowest) ++sharers.at(lowest);
    for (size_t cell = 0; cell < keys_.size(); ++cell) {
      const uint64_t lowest = now.lowest.at(cell);
      const uint64_t highest = now.highest.at(cell);
      if (known_.lowest[cell] > lowest || lowest > Lesser(keys_[cell]) ||
          NoGreater(keys_[cell]) > highest + 1 || highest > known_.highest[cell] ||
          sharers[lowest] != highest - lowest + 1) {
        ADD_FAILURE() << "cell " << cell << " has ranks " << lowest << " to " << highest;
        break;
      }
    }
    return known_ = now;
  }

 private:
  static bool Same(Key a, Key b) { return !Before(a, b) && !Before(b, a); }
  uint64_t Lesser(Key key) const {
    return std::ranges::lower_bound(sorted_, key, Before<Key>) - sorted_.begin();
  }
  uint64_t NoGreater(Key key) const {
    return std::ranges::upper_bound(sorted_, key, Before<Key>) - sorted_.begin();
  }

  void ExpectKeys(const std::vector<Key>& keys, const Numbers& ranks) const {
    ASSERT_EQ(keys.size(), ranks.size());
    for (size_t row = 0; row < ranks.size(); ++row) {
      const Key expected = sorted_[ranks[row]];
      ASSERT_TRUE(keys[row] == expected && Same(keys[row], expected))
          << "rank " << ranks[row] << " is " << expected << ", not " << keys[row];
    }
  }

  std::vector<Key> keys_;
  std::vector<Key> sorted_;
  Selection<Key> selection_;
  RankIntervals known_;
};

// Any bits but a NaN's, with many of the type's extremes and zeros.
template <typename Key>
std::vector<Key> RandomKeys(std::mt19937_64& random, size_t count) {
  using Limits = std::numeric_limits<Key>;
  const Key special[] = {Limits::lowest(),     Limits::max(), Limits::infinity(),
                         -Limits::infinity(),  Key{0},        -Key{0},
                         Limits::denorm_min(), Key{1},        -Key{1}};
  std::vector<Key> keys(count);
  for (Key& key : keys) {
    const uint64_t bits = random();
    std::memcpy(&key, &bits, sizeof key);
    if (std::isnan(key) || random() % 4 == 0) key = special[random() % std::size(special)];
  }
  return keys;
}

Numbers Generate(uint64_t count, const std::function<uint64_t(uint64_t)>& key_of) {
  Numbers keys(count);
  for (uint64_t cell = 0; cell < count; ++cell) keys[cell] = key_of(cell);
  return keys;
}

Numbers RandomNumbers(uint64_t count, uint64_t below = kGreatest) {
  std::mt19937_64 random(count);
  return Generate(count, [&](uint64_t) { return random() % below; });
}

std::map<std::string, Numbers> Patterns(uint64_t n) {
  return {{"random", RandomNumbers(n)},
          {"sorted", Generate(n, [](uint64_t i) { return i; })},
          {"reversed", Generate(n, [](uint64_t i) { return kGreatest - i; })},
          {"all zero", Numbers(n, 0)},
          {"all seven", Numbers(n, 7)},
          {"all greatest", Numbers(n, kGreatest)},
          {"two values", RandomNumbers(n, 2)},
          {"few values", RandomNumbers(n, 200)},
          {"one outlier", Generate(n, [n](uint64_t i) { return i == n / 3 ? 8 : 7; })},
          {"periodic", Generate(n, [](uint64_t i) { return i % 16 == 0 ? 0 : i % 16 << 32 | i; })},
          {"organ pipe", Generate(n, [n](uint64_t i) { return std::min(i, n - i); })},
          {"powers of two", Generate(n, [](uint64_t i) { return uint64_t{1} << i % 64; })}};
}

uint64_t Width(const RankIntervals& intervals, size_t row) {
  return intervals.highest.at(row) - intervals.lowest.at(row) + 1;
}

// The parameter is whether the daemon is tiny.
class SelectionTest : public ::testing::TestWithParam<bool> {
 protected:
  // The most cells that are sorted at once.
  static uint64_t Leaf() { return GetParam() ? 32 : 2048; }

  template <typename Key>
  void AskAtRandom() {
    std::mt19937_64 random(sizeof(Key));
    const std::vector<Key> keys = RandomKeys<Key>(random, GetParam() ? 700 : 12'000);
    Trial<Key> trial(client_, keys);
    for (int turn = 0; turn < 3; ++turn) {
      const auto places = [&] {
        return Generate(1 + 3 * turn, [&](uint64_t) { return random() % keys.size(); });
      };
      trial.Improve(places());
      trial.Rank(RandomKeys<Key>(random, 1 + 5 * turn));
      trial.Select(places());
      trial.Quantiles({std::uniform_real_distribution<>()(random)});
    }
    trial.Quantiles({0, -0.0, 0.5, std::nextafter(1.0, 0.0), 1});
    trial.Rank(keys);
    trial.Select(trial.AllRanks());
    trial.Intervals();
  }

  TestDaemon daemon_{{.tiny = GetParam()}};
  Client client_ = Must(Client::Connect({.address = daemon_.address()}));
};

INSTANTIATE_TEST_SUITE_P(Tunings, SelectionTest, ::testing::Bool(),
                         [](const auto& tiny) { return tiny.param ? "Tiny" : "Normal"; });

TEST_P(SelectionTest, AnswersAsASortedCopyDoesForWideKeys) {
  AskAtRandom<uint64_t>();
  AskAtRandom<int64_t>();
  AskAtRandom<double>();
}

TEST_P(SelectionTest, AnswersAsASortedCopyDoesForCompactKeys) {
  AskAtRandom<uint32_t>();
  AskAtRandom<int32_t>();
  AskAtRandom<float>();
}

TEST_P(SelectionTest, SortsAtSizesRoundEachBoundary) {
  for (const uint64_t boundary : {uint64_t{2}, Leaf(), 3 * Leaf() / 2, 4 * Leaf(), 8 * Leaf()}) {
    for (const uint64_t cells : {boundary - 1, boundary, boundary + 1}) {
      SCOPED_TRACE(cells);
      Trial<uint64_t> trial(client_, RandomNumbers(cells));
      trial.Select(trial.AllRanks());
      const RankIntervals intervals = trial.Intervals();
      EXPECT_EQ(intervals.lowest, intervals.highest);
    }
  }
}

TEST_P(SelectionTest, NarrowsAnyPatternOfKeysInAFewRounds) {
  const uint64_t cells = 16 * Leaf();
  for (const auto& [name, keys] : Patterns(cells)) {
    SCOPED_TRACE(name);
    Trial<uint64_t> trial(client_, keys);
    const Numbers ranks = {0, cells / 3, cells / 2, cells - 1};
    trial.Improve(ranks);
    for (int round = 0; round < 3; ++round) Must(trial.selection().Improve(ranks));
    const RankIntervals improved = Must(trial.selection().Improve(ranks));
    const KeyRanks exact = Must(trial.selection().Rank(Must(trial.selection().Select(ranks))));
    for (size_t row = 0; row < ranks.size(); ++row) {
      EXPECT_EQ(Width(improved, row), exact.equal[row]);
    }
    trial.Rank({0, 1, 6, 7, 8, 199, cells, kGreatest - 1, kGreatest});
    trial.Select(trial.AllRanks());
  }
}

TEST_P(SelectionTest, SplitsManyIntervalsInOneRound) {
  const uint64_t cells = GetParam() ? 10'000 : 1'000'000;
  Trial<uint64_t> trial(client_, RandomNumbers(cells));
  trial.Select(RandomNumbers(300, cells));
  trial.Select(trial.AllRanks());
}

TEST_P(SelectionTest, KeepsWhatAQueryLearnedAndLeavesTheRestAlone) {
  const uint64_t cells = 64 * Leaf();
  // Each cell's rank is its number.
  Trial<uint64_t> trial(client_, Generate(cells, [](uint64_t i) { return 3 * i; }));
  const Selection<uint64_t>& selection = trial.selection();
  EXPECT_EQ(Width(Must(selection.Intervals({cells / 2})), 0), cells);

  trial.Select({cells / 2});
  const RankIntervals learned = trial.Intervals();
  Numbers exact;
  for (uint64_t cell = 0; cell < cells; ++cell) {
    if (Width(learned, cell) == 1) exact.push_back(cell);
    ASSERT_LT(Width(learned, cell), cells / 2);
  }
  EXPECT_THAT(exact, ::testing::Contains(cells / 2));
  EXPECT_GT(exact.size(), 1);
  EXPECT_LT(exact.size(), 2 * Leaf());

  trial.Select(exact);
  trial.Improve({cells / 2});
  EXPECT_EQ(trial.Intervals().lowest, learned.lowest);

  // Another rank starts from its own interval, and changes no other.
  const uint64_t far = cells / 8;
  trial.Select({far});
  const RankIntervals later = trial.Intervals();
  EXPECT_EQ(Width(later, far), 1);
  for (uint64_t cell = 0; cell < cells; ++cell) {
    if (learned.lowest[cell] == learned.lowest[far]) continue;
    ASSERT_EQ(Width(later, cell), Width(learned, cell));
  }
}

// The numbers are the CPU back end's, and change with the sample. The second round samples what the
// first has scattered, so a split that was not stable would show.
TEST_P(SelectionTest, ReportsTheSameIntervalsOnEveryRunAndBackEnd) {
  const uint64_t cells = GetParam() ? 5'000 : 1'500'000;
  const auto selection = Must(Selection<>::Create(client_, RandomNumbers(cells)));
  const Numbers ranks = {cells / 4, cells / 2, 3 * cells / 4};
  Must(selection.Improve(ranks));
  const RankIntervals intervals = Must(selection.Improve(ranks));
  EXPECT_EQ(intervals.lowest,
            GetParam() ? Numbers({1231, 2498, 3734}) : Numbers({374239, 750000, 1124922}));
  EXPECT_EQ(intervals.highest,
            GetParam() ? Numbers({1538, 2502, 3763}) : Numbers({375611, 750000, 1125690}));
}

TEST_P(SelectionTest, RefusesABadRowBeforeItNarrowsForAnother) {
  const uint64_t cells = 4 * Leaf();
  std::mt19937_64 random;
  const auto selection =
      Must(Selection<double>::Create(client_, RandomKeys<double>(random, cells)));
  Numbers ranks(1000, 5);
  ranks[900] = cells;
  ranks[950] = kGreatest;
  const auto refused = selection.Select(ranks);
  EXPECT_EQ(ReasonFor(refused), "OUT_OF_RANGE");
  EXPECT_THAT(refused.status().message(), HasSubstr("row 900 of column ranks"));
  EXPECT_EQ(ReasonFor(selection.Improve(ranks)), "OUT_OF_RANGE");
  EXPECT_EQ(ReasonFor(selection.Intervals(ranks)), "OUT_OF_RANGE");
  for (const double fraction : {-1e-300, std::nextafter(1.0, 2.0), HUGE_VAL, -HUGE_VAL}) {
    EXPECT_EQ(ReasonFor(selection.Quantiles({0.5, fraction})), "OUT_OF_RANGE");
  }
  EXPECT_EQ(ReasonFor(selection.Quantiles({0.5, kNan})), "INVALID_ARGUMENT");
  EXPECT_EQ(ReasonFor(selection.Rank({0.5, -kNan})), "INVALID_ARGUMENT");

  const RankIntervals intervals = Must(selection.Intervals());
  EXPECT_THAT(intervals.lowest, Each(0));
  EXPECT_THAT(intervals.highest, Each(cells - 1));
  EXPECT_EQ(ReasonFor(selection.Select({5})), "OK");
}

TEST_P(SelectionTest, RefusesNanAndKeepsNothing) {
  std::vector<float> keys(5000, 1);
  keys[4000] = keys[4999] = kNan;
  const auto refused = Selection<float>::Create(client_, keys);
  EXPECT_EQ(ReasonFor(refused), "INVALID_ARGUMENT");
  EXPECT_THAT(refused.status().message(), HasSubstr("row 4000 of column keys is NaN"));
  EXPECT_EQ(ReasonFor(Selection<double>::Create(client_, {kNan})), "INVALID_ARGUMENT");
  EXPECT_EQ(daemon_.Metric(R"(hearth_memory_bytes{kind="selection"})"), 0);
}

TEST_P(SelectionTest, AnEmptyOneHasNoRank) {
  const auto selection = Must(Selection<>::Create(client_, Numbers()));
  EXPECT_EQ(ReasonFor(selection.Select({0})), "OUT_OF_RANGE");
  EXPECT_EQ(ReasonFor(selection.Improve({0})), "OUT_OF_RANGE");
  EXPECT_EQ(ReasonFor(selection.Quantiles({0.0})), "OUT_OF_RANGE");
  EXPECT_THAT(Must(selection.Select(Numbers())), IsEmpty());
  EXPECT_THAT(Must(selection.Intervals()).lowest, IsEmpty());
  const KeyRanks ranks = Must(selection.Rank({0, kGreatest}));
  EXPECT_THAT(ranks.less, ElementsAre(0, 0));
  EXPECT_THAT(ranks.equal, ElementsAre(0, 0));
}

TEST_P(SelectionTest, TakesEarlierResultsAsOperands) {
  const auto vector = Must(Vector<int32_t>::Upload(client_, {99, 4, -7, 4, 12, 0}));
  Program program;
  const ResultRef first = program.SelectionCreate(ElementType::kI32, vector.slice(1, 5));
  const ResultRef keys = program.SelectionSelect(first, Numbers{4, 3, 0});
  const ResultRef second = program.SelectionCreate(ElementType::kI32, keys);
  const auto ranks = program.SelectionRank(second, keys);
  const ResultRef again = program.SelectionSelect(second, ranks.less);
  const auto intervals = program.SelectionIntervals(first, Numbers{2, 1});
  program.SelectionRank(first, Numbers{4});
  const Results results = client_.Run(program);
  EXPECT_THAT(Must(results.Get<uint64_t>(ranks.less)), ElementsAre(2, 1, 0));
  EXPECT_THAT(Must(results.Get<int32_t>(again)), ElementsAre(12, 4, -7));
  EXPECT_THAT(Must(results.Get<uint64_t>(intervals.lowest)), ElementsAre(2, 0));
  EXPECT_THAT(Must(results.Get<uint64_t>(intervals.highest)), ElementsAre(3, 0));
  EXPECT_EQ(ReasonFor(results), "WRONG_TYPE");
}

TEST_P(SelectionTest, ANameSharesItsCellsAndWhatItHasLearned) {
  {
    const auto keys = Must(Vector<int64_t>::Upload(client_, {5, -3, 9}));
    const auto selection = Must(Selection<int64_t>::Create(client_, keys));
    Must(keys.Write(0, {0, 0, 0}));
    Must(selection.Select({1}));
    Must(selection.Bind("prices"));
  }
  const Client other = Must(Client::Connect({.address = daemon_.address()}));
  const auto opened = Must(Selection<int64_t>::Open(other, "prices"));
  EXPECT_EQ(opened.size(), 3);
  EXPECT_THAT(Must(opened.Intervals()).lowest, ElementsAre(1, 0, 2));
  EXPECT_THAT(Must(opened.Select({0, 1, 2})), ElementsAre(-3, 5, 9));
  EXPECT_EQ(ReasonFor(Selection<double>::Open(other, "prices")), "WRONG_TYPE");
}

// Tiny steps let a timeout fall in any pass of a round.
TEST(SelectionLimitsTest, AStoppedQueryLeavesItValid) {
  const TestDaemon daemon({.tiny = true});
  const Client client = Must(Client::Connect({.address = daemon.address()}));
  constexpr uint64_t kCells = 20'000;
  Trial<uint64_t> trial(client, RandomNumbers(kCells));
  const Numbers ranks = RandomNumbers(500, kCells);
  int stops = 0;
  for (absl::Duration timeout = absl::Microseconds(50);; timeout *= 1.3, ++stops) {
    const auto keys = trial.selection().Select(ranks, {.timeout = timeout});
    if (keys.ok()) break;
    ASSERT_EQ(ReasonFor(keys), "DEADLINE_EXCEEDED");
    trial.Intervals();
  }
  EXPECT_GT(stops, 0);
  trial.Select(trial.AllRanks());
}

TEST(SelectionLimitsTest, ALackOfMemoryLeavesItValid) {
  // The selection takes 16 MiB, and splitting all its intervals at once would take 8 more.
  constexpr uint64_t kCells = 1 << 20;
  const TestDaemon daemon({.memory_bytes = 32 << 20});
  const Client client = Must(Client::Connect({.address = daemon.address()}));
  Trial<uint64_t> trial(client, RandomNumbers(kCells));
  EXPECT_EQ(ReasonFor(Selection<>::Create(client, Numbers(kCells))), "OUT_OF_MEMORY");

  const Numbers ranks = RandomNumbers(1000, kCells);
  {
    const auto ballast = Must(Vector<uint64_t>::Create(client, kCells));
    EXPECT_EQ(ReasonFor(trial.selection().Select(ranks)), "OUT_OF_MEMORY");
    EXPECT_LT(Width(Must(trial.selection().Intervals({0})), 0), kCells);
    trial.Select({kCells / 2});
  }
  Must(client.FlushReleases());
  trial.Select(ranks);
}

}  // namespace
}  // namespace hearth::testing
