// The operations that select, group and order elements.
#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "tests/kernels/vector_fixture.h"

namespace hearth::vector_test {
namespace {

// Keys of any bits, of few values, with some digits the same in all, or all alike.
Elements DrawKeys(Random& random, Type type, size_t size) {
  const uint64_t kind = random() % 8;
  if (kind == 0) return DrawWhole(random, type, size, -3, 3);
  Elements keys = DrawAny(random, type, size);
  Bits varying = ~Bits{0};
  if (kind == 1) varying = Bits{0xff} << random() % 4 * 8;
  if (kind == 2) varying = 0xff00ff0000ff00ff;
  if (kind == 3) varying = random() % 3 == 0 ? 0 : Bits{1} << (Width(type) - 1);
  const Bits first = size == 0 ? 0 : keys.bits[0];
  for (Bits& bits : keys.bits) bits = (bits & varying) | (first & ~varying);
  return keys;
}

std::vector<uint64_t> RanksOf(const Elements& keys, bool descending) {
  std::vector<uint64_t> ranks = keys.bits;
  for (uint64_t& rank : ranks) rank = SortRank(keys.type, rank) ^ (descending ? ~uint64_t{0} : 0);
  return ranks;
}

// The rows, in the order of their ranks.
std::vector<size_t> StableOrder(const std::vector<uint64_t>& ranks) {
  std::vector<size_t> order(ranks.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.data(), order.data() + order.size(),
                   [rank = ranks.data()](size_t a, size_t b) { return rank[a] < rank[b]; });
  return order;
}

Elements InOrder(const Elements& values, const std::vector<size_t>& order) {
  Elements ordered{values.type, {order.begin(), order.end()}};
  for (Bits& bits : ordered.bits) bits = values.bits[bits];
  return ordered;
}

Elements WithCanonicalNans(Elements keys) {
  for (Bits& bits : keys.bits) bits = Canonical(keys.type, bits);
  return keys;
}

Elements DrawSorted(Random& random, Type type, size_t size, bool descending) {
  const Elements keys = DrawKeys(random, type, size);
  return InOrder(keys, StableOrder(RanksOf(keys, descending)));
}

Type DrawWideType(Random& random) { return kTypes[1 + random() % (kTypes.size() - 1)]; }

std::string Direction(bool descending) { return descending ? " descending: true }" : " }"; }

TEST_P(VectorTest, Compact) {
  for (const auto [type, size] : Cases()) {
    const Elements values = DrawAny(random_, type, size);
    const Elements flags = DrawFlags(random_, size, std::array{0, 1, 2, 2, 5, 3000}[random_() % 6]);
    Elements expected{type, {}};
    for (size_t i = 0; i < size; ++i) {
      if (flags.bits[i] != 0) expected.bits.push_back(values.bits[i]);
    }
    ASSERT_TRUE(Gives("vector_compact { values $0 flags $1 }", {&values, &flags}, {&expected}));
  }
}

TEST_P(VectorTest, Expand) {
  for (const auto [type, size] : Cases()) {
    const uint64_t kind = random_() % 7;
    const Elements values = DrawAny(random_, type, kind == 0 ? 1 : size);
    Elements counts = DrawWhole(random_, DrawIntegerType(random_, kind == 2 ? size : 0),
                                kind == 1 ? 1 : size, 0, kind == 2 || kind == 3 ? 0 : 2);
    if (kind == 2 && size != 0)
      counts.bits[random_() % size] = counts.bits[random_() % size] = size;
    Elements expected{type, {}};
    Elements copies{kU32, {}};
    for (size_t i = 0; i < size; ++i) {
      for (Bits copy = 0; copy < counts.bits[kind == 1 ? 0 : i]; ++copy) {
        expected.bits.push_back(values.bits[kind == 0 ? 0 : i]);
        copies.bits.push_back(copy);
      }
    }
    ASSERT_TRUE(Gives(StrCat("vector_expand { values $0", kind == 0 ? "*" : "", " counts $1",
                             kind == 1 ? "* }" : " }"),
                      {&values, &counts}, {&expected, &copies}));
  }
  EXPECT_EQ(peer_.Run("vector_expand { values u[7]* counts u[2]* }"), "u[7,7] u[0,1]");
  EXPECT_EQ(Refusal("vector_expand { values u[1,2] counts s[1,-1] }"),
            "OUT_OF_RANGE: row 1 of column counts is out of range");
  EXPECT_EQ(Refusal("vector_expand { values u[1,2] counts u[4294967296,1] }"),
            "OUT_OF_RANGE: row 0 of column counts is out of range");
  EXPECT_EQ(peer_.Try("vector_expand { values u[1,2,3] counts u[4294967295]* }"),
            "OUT_OF_MEMORY@0");
}

TEST_P(VectorTest, Split) {
  for (const auto [type, size] : Cases(/*with_bytes=*/false)) {
    const size_t most = GetParam() ? 600 : 70'000;
    const size_t given = std::array<size_t, 8>{0, 1, 2, 7, 256, 257, 2049, most}[random_() % 8];
    const size_t count = given == 0 ? 2 : given;
    const Elements values = DrawAny(random_, type, size);
    const size_t least = random_() % 3 == 0 ? count / 2 : 0;
    const Elements ways = DrawWhole(random_, DrawIntegerType(random_, count - 1), size, least,
                                    random_() % 4 == 0 ? least : count - 1);
    Elements starts{kU64, std::vector<Bits>(count + 1)};
    for (const Bits way : ways.bits) ++starts.bits[way + 1];
    std::partial_sum(starts.bits.begin(), starts.bits.end(), starts.bits.begin());
    std::vector<Bits> next = starts.bits;
    Elements expected = values;
    for (size_t i = 0; i < size; ++i) expected.bits[next[ways.bits[i]]++] = values.bits[i];
    ASSERT_TRUE(Gives(StrCat("vector_split { values $0 ways $1 way_count: ", given, " }"),
                      {&values, &ways}, {&expected, &starts}));
  }
  for (const Bits bad : {Bits{5}, Bits{256}, Bits{1} << 32, UINT64_MAX}) {
    Elements ways = DrawWhole(random_, kI64, Ample(), 0, 4);
    const size_t row = random_() % Ample();
    ways.bits[row] = ways.bits.back() = bad;
    EXPECT_EQ(Refusal("vector_split { values $0 ways $0 way_count: 5 }", {&ways}),
              StrCat("OUT_OF_RANGE: row ", row, " of column ways is out of range"));
  }
}

TEST_P(VectorTest, SortIsStable) {
  std::vector<Case> cases = Cases(/*with_bytes=*/false);
  // Round the most tiles that one piece has, for each size of tile and width of key.
  for (const size_t piece : {64 * 4096, 64 * 8192}) {
    if (GetParam()) break;
    for (const size_t size : {piece - 1, piece, piece + 1}) {
      cases.push_back({std::array{kU32, kI32, kF32}[size % 3], size});
      cases.push_back({std::array{kU64, kI64, kF64}[size % 3], size});
    }
  }
  for (const auto [type, size] : cases) {
    const Elements keys = DrawKeys(random_, type, size);
    const Elements values = DrawAny(random_, DrawWideType(random_), size);
    const bool descending = random_() % 2 == 0;
    const std::vector<size_t> order = StableOrder(RanksOf(keys, descending));
    const Elements sorted = WithCanonicalNans(InOrder(keys, order));
    const Elements moved = InOrder(values, order);
    ASSERT_TRUE(Gives("vector_sort { keys $0" + Direction(descending), {&keys}, {&sorted}));
    ASSERT_TRUE(Gives("vector_sort { keys $0 values $1" + Direction(descending), {&keys, &values},
                      {&sorted, &moved}));
  }
  EXPECT_EQ(peer_.Run("vector_sort { keys d[nan,0,inf,-0.0,-nan,-inf] values u[0,1,2,3,4,5] };"
                      "vector_sort { keys @0 values @0.1 descending: true }"),
            "d[-inf,-0,0,inf,nan,nan] u[5,3,1,2,0,4]; d[nan,nan,inf,0,-0,-inf] u[0,4,2,1,3,5]");
}

TEST_P(VectorTest, MergePutsTheFirstSideFirst) {
  for (const auto [type, size] : Cases(/*with_bytes=*/false)) {
    const bool descending = random_() % 2 == 0;
    const Elements all = DrawSorted(random_, type, size, descending);
    // The sides alternate in runs of this length, or at random.
    const size_t run = size_t{1} << random_() % (std::bit_width(size) + 1);
    const size_t shift = random_() % 2;
    std::array<Elements, 2> keys{Elements{type, {}}, Elements{type, {}}};
    for (size_t i = 0; i < size; ++i) {
      keys[(run <= 4 ? random_() : i / run + shift) % 2].bits.push_back(all.bits[i]);
    }
    const auto& [a, b] = keys;
    const Elements a_values = DrawAny(random_, DrawWideType(random_), a.bits.size());
    const Elements b_values = DrawAny(random_, a_values.type, b.bits.size());

    Elements both = a;
    Elements values = a_values;
    both.bits.insert(both.bits.end(), b.bits.begin(), b.bits.end());
    values.bits.insert(values.bits.end(), b_values.bits.begin(), b_values.bits.end());
    const std::vector<uint64_t> ranks = RanksOf(both, descending);
    std::vector<size_t> order(size);
    std::iota(order.begin(), order.end(), 0);
    std::inplace_merge(order.data(), order.data() + a.bits.size(), order.data() + size,
                       [rank = ranks.data()](size_t x, size_t y) { return rank[x] < rank[y]; });
    const Elements merged = WithCanonicalNans(InOrder(both, order));
    const Elements moved = InOrder(values, order);
    ASSERT_TRUE(
        Gives("vector_merge { a_keys $0 b_keys $1" + Direction(descending), {&a, &b}, {&merged}));
    ASSERT_TRUE(
        Gives("vector_merge { a_keys $0 b_keys $1 a_values $2 b_values $3" + Direction(descending),
              {&a, &b, &a_values, &b_values}, {&merged, &moved}));
  }
}

TEST_P(VectorTest, MergeRefusesKeysThatAreOutOfOrder) {
  Elements good{kU32, std::vector<Bits>(Ample())};
  std::iota(good.bits.begin(), good.bits.end(), 1);
  for (const size_t row : {size_t{1}, size_t{2048}, size_t{4096}, Ample() - 1}) {
    Elements bad = good;
    bad.bits[row] = 0;
    EXPECT_EQ(Refusal("vector_merge { a_keys $0 b_keys $1 }", {&bad, &good}),
              StrCat("INVALID_ARGUMENT: row ", row, " of column a_keys is out of order"));
    EXPECT_EQ(
        Refusal("vector_merge { a_keys $0 b_keys $1 a_values $0 b_values $0 }", {&good, &bad}),
        StrCat("INVALID_ARGUMENT: row ", row, " of column b_keys is out of order"));
  }
  const Elements any = DrawAny(random_, kU32, Ample());
  EXPECT_THAT(Refusal("vector_merge { a_keys $0 b_keys $0 }", {&any}), HasSubstr("out of order"));
  EXPECT_EQ(peer_.Try("vector_merge { a_keys d[0,-0.0] b_keys d[] }"), "INVALID_ARGUMENT@0");
  EXPECT_EQ(peer_.Try("vector_merge { a_keys u[] b_keys u[1,2] descending: true }"),
            "INVALID_ARGUMENT@0");
}

TEST_P(VectorTest, Search) {
  for (const auto [type, size] : Cases()) {
    const bool descending = random_() % 2 == 0;
    const bool after_equal = random_() % 2 == 0;
    const size_t other = random_() % 300;
    const bool sizes_keys = random_() % 2 == 0;
    const Elements sorted = DrawSorted(random_, type, sizes_keys ? other : size, descending);
    Elements keys = DrawAny(random_, type, sizes_keys ? size : other);
    for (size_t i = 0; i < keys.bits.size() && !sorted.bits.empty(); i += 2) {
      keys.bits[i] = sorted.bits[random_() % sorted.bits.size()];
    }
    const std::vector<uint64_t> ranks = RanksOf(sorted, descending);
    const uint64_t* begin = ranks.data();
    const uint64_t* end = begin + ranks.size();
    Elements expected{kU64, RanksOf(keys, descending)};
    for (Bits& bits : expected.bits) {
      bits =
          (after_equal ? std::upper_bound(begin, end, bits) : std::lower_bound(begin, end, bits)) -
          begin;
    }
    ASSERT_TRUE(Gives(StrCat("vector_search { sorted $0 keys $1 after_equal: ", after_equal ? 1 : 0,
                             Direction(descending)),
                      {&sorted, &keys}, {&expected}));
  }
  const Elements any = DrawAny(random_, kF32, Ample());
  EXPECT_LE(std::ranges::max(Run("vector_search { sorted $0 keys $0 }", {&any})[0].bits), Ample());
}

}  // namespace
}  // namespace hearth::vector_test
