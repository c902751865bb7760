// The combinators on CPU teams, against the standard library.
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <random>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include "kernels/combinators/map_search.h"
#include "kernels/combinators/nth.h"
#include "kernels/combinators/pick.h"
#include "kernels/machine/pass.h"

namespace hearth::kernels {
namespace {

// Round a warp, a block's share, a step, and the tiles of sorts and merges.
std::vector<Index> Sizes() {
  std::vector<Index> sizes = {0, 1, 2, 3 * kMergeTile + 5};
  for (const Index boundary :
       {Index{8}, Index{16}, Index{32}, Index{64}, Index{96}, Index{1024}, kSortTile, kMergeTile}) {
    sizes.insert(sizes.end(), {boundary - 1, boundary, boundary + 1});
  }
  return sizes;
}

std::vector<uint64_t> RandomNumbers(Index n, uint64_t below) {
  std::mt19937_64 random(n);
  std::vector<uint64_t> numbers(n);
  for (uint64_t& number : numbers) number = random() % below;
  return numbers;
}

// Ordered by key alone, so that the tags show whether equal keys kept their order.
struct Tagged {
  uint64_t key;
  uint64_t tag;
  bool operator<(const Tagged& other) const { return key < other.key; }
  bool operator==(const Tagged& other) const = default;
};

std::vector<Tagged> RandomTagged(Index n, uint64_t first_tag) {
  std::vector<Tagged> elements;
  for (const uint64_t key : RandomNumbers(n, n / 4 + 1)) elements.push_back({key, first_tag++});
  return elements;
}

template <typename T>
Span<T> SpanOf(std::vector<T>& elements) {
  return {elements.data(), elements.size()};
}

// The parameters are the number of threads, and whether the tuning is tiny.
class CombinatorsTest : public ::testing::TestWithParam<std::tuple<uint32_t, bool>> {
 protected:
  // One thread is a lone block, and several are a grid. The tuning keeps every pass on that team.
  static void OnTeam(const std::function<void(Team)>& body) {
    const uint32_t blocks = std::get<0>(GetParam());
    const bool tiny = std::get<1>(GetParam());
    const Tuning tuning{.block_items = blocks == 1 ? UINT32_MAX : 0,
                        .step_items = tiny ? 96U : 5000U,
                        .tiny = tiny};
    GridState grid{};
    std::vector<std::jthread> threads;
    threads.reserve(blocks);
    for (uint32_t block = 0; block < blocks; ++block) {
      threads.emplace_back([&, block] {
        const auto own = std::make_unique<CpuBlock>();
        const Team team(grid, tuning, *own, block, blocks);
        body(blocks == 1 ? team.Block() : team);
      });
    }
  }
};

TEST_P(CombinatorsTest, ForEachVisitsEveryIndexOnce) {
  for (const Index n : Sizes()) {
    std::vector<std::atomic<int>> visits(n);
    OnTeam([&](Team team) { ForEach(team, n, [&](Index i) { ++visits.at(i); }); });
    EXPECT_EQ(static_cast<Index>(std::count(visits.begin(), visits.end(), 1)), n);
  }
}

TEST_P(CombinatorsTest, ASearchFindsEveryPartitionPoint) {
  for (const Index n : Sizes()) {
    // Alone an item may search widely, and among many it does not.
    for (const Index together : {Index{1}, n + 1}) {
      std::vector<Index> found(n + 1);
      OnTeam([&](Team team) {
        for (Index first = 0; first <= n; first += together) {
          ForEachSearch(team, together, [&](Index i, Searcher search) {
            found[first + i] = search(n, [&](Index probe) {
              EXPECT_LT(probe, n);
              return probe < first + i;
            });
          });
        }
      });
      std::vector<Index> expected(n + 1);
      std::iota(expected.begin(), expected.end(), 0);
      EXPECT_EQ(found, expected) << n;
    }
  }
}

TEST_P(CombinatorsTest, PickGivesEachKeptItemAPositionOfItsOwn) {
  for (const Index n : Sizes()) {
    const std::vector<uint64_t> numbers = RandomNumbers(n, 1000);
    std::vector<Index> expected;
    for (Index i = n / 3; i < n; ++i) {
      if (numbers[i] % 4 != 0) expected.push_back(i);
    }
    std::vector<Index> picked(n);
    uint32_t count = 0;
    OnTeam([&](Team team) {
      Pick(
          team, n / 3, n, count, [&](Index i) { return numbers.at(i); },
          [](Index, uint64_t number) { return number % 4 != 0; },
          [&](Index i, uint32_t position, uint64_t number) {
            EXPECT_EQ(number, numbers.at(i));
            picked.at(position) = i;
          });
    });
    picked.resize(count);
    std::ranges::sort(picked);
    EXPECT_EQ(picked, expected) << n;
  }
}

TEST_P(CombinatorsTest, NthIsWhereAStableSortPutsIt) {
  const std::vector<Tagged> elements = RandomTagged(kMostForNth, 0);
  std::vector<Tagged> sorted = elements;
  std::stable_sort(sorted.begin(), sorted.end());
  OnTeam([&](Team team) {
    for (uint32_t rank = 0; rank < kMostForNth; rank += 7) {
      EXPECT_EQ(NthInBlock(
                    team, kMostForNth, rank, [&](uint32_t i) { return elements[i]; }, Less{}),
                sorted[rank].tag);
    }
  });
}

TEST_P(CombinatorsTest, FoldGivesEveryThreadTheTotal) {
  for (const Index n : Sizes()) {
    const std::vector<uint64_t> numbers = RandomNumbers(n, UINT64_MAX);
    const auto least = [](uint64_t a, uint64_t b) { return std::min(a, b); };
    OnTeam([&](Team team) {
      const auto load = [&](Index i) { return numbers.at(i); };
      EXPECT_EQ(Fold(team, n, uint64_t{0}, load, Plus{}),
                std::accumulate(numbers.begin(), numbers.end(), uint64_t{0}));
      EXPECT_EQ(Fold(team, n, UINT64_MAX, load, least),
                std::accumulate(numbers.begin(), numbers.end(), UINT64_MAX, least));
    });
  }
}

TEST_P(CombinatorsTest, ScanWorksInPlace) {
  for (const Index n : Sizes()) {
    const std::vector<uint64_t> numbers = RandomNumbers(n, UINT64_MAX);
    std::vector<uint64_t> sums = numbers;
    OnTeam([&](Team team) {
      const uint64_t total = Scan(
          team, n, uint64_t{0}, [&](Index i) { return sums.at(i); }, Plus{},
          [&](Index i, uint64_t before, uint64_t value) {
            EXPECT_EQ(value, numbers.at(i));
            sums[i] = before;
          });
      EXPECT_EQ(total, std::accumulate(numbers.begin(), numbers.end(), uint64_t{0}));
    });
    std::vector<uint64_t> expected(n);
    std::exclusive_scan(numbers.begin(), numbers.end(), expected.begin(), uint64_t{0});
    EXPECT_EQ(sums, expected) << n;
  }
}

TEST_P(CombinatorsTest, CompactKeepsTheOrder) {
  for (const Index n : Sizes()) {
    for (const uint64_t bound : {0, 30, 100}) {
      const std::vector<uint64_t> numbers = RandomNumbers(n, 100);
      std::vector<uint64_t> expected = numbers;
      std::erase_if(expected, [&](uint64_t number) { return number >= bound; });
      std::vector<uint64_t> kept(expected.size());
      OnTeam([&](Team team) {
        const Index count = Compact(
            team, n, [&](Index i) { return numbers.at(i) < bound; },
            [&](Index i, Index position) { kept.at(position) = numbers[i]; });
        EXPECT_EQ(count, expected.size());
      });
      EXPECT_EQ(kept, expected) << n;
    }
  }
}

TEST_P(CombinatorsTest, MergeIsStableAndCanBeDoneInParts) {
  for (const Index n : Sizes()) {
    for (const Index a_count : {Index{0}, n / 3, n / 2, n}) {
      std::vector<Tagged> a = RandomTagged(a_count, 0);
      std::vector<Tagged> b = RandomTagged(n - a_count, a_count);
      std::stable_sort(a.begin(), a.end());
      std::stable_sort(b.begin(), b.end());
      std::vector<Tagged> merged(n);
      OnTeam([&](Team team) {
        Merge(team, SpanOf(a), SpanOf(b), SpanOf(merged), 0, n / 5);
        Merge(team, SpanOf(a), SpanOf(b), SpanOf(merged), n / 5, n);
      });
      std::vector<Tagged> expected(n);
      std::merge(a.begin(), a.end(), b.begin(), b.end(), expected.begin());
      EXPECT_EQ(merged, expected) << a_count << " of " << n;
    }
  }
}

TEST_P(CombinatorsTest, SortPassIsStableAndFinishesOnce) {
  for (const Index n : Sizes()) {
    std::vector<Tagged> data = RandomTagged(n, 0);
    std::vector<Tagged> expected = data;
    std::stable_sort(expected.begin(), expected.end());
    std::vector<Tagged> spare(n);
    struct {
      Job job;
      Instruction instruction;
    } image{};
    int finishes = 0;
    OnTeam([&](Team team) {
      Step step = Step::kMore;
      while (step == Step::kMore) {
        step = SortPass(team, Frame(image.job), SpanOf(data), SpanOf(spare), Less{},
                        [&] { ++finishes; });
      }
      EXPECT_EQ(step, Step::kDone);
    });
    EXPECT_EQ(data, expected) << n;
    EXPECT_EQ(finishes, 1);
    // The next pass starts from these.
    EXPECT_EQ(image.job.progress.cursor, 0U);
    EXPECT_EQ(image.job.progress.carry, 0U);
  }
}

INSTANTIATE_TEST_SUITE_P(Teams, CombinatorsTest,
                         ::testing::Combine(::testing::Values(1U, 3U), ::testing::Bool()),
                         [](const auto& test) {
                           return (std::get<1>(test.param) ? "Tiny" : "Normal") +
                                  std::to_string(std::get<0>(test.param));
                         });

}  // namespace
}  // namespace hearth::kernels
