// Reductions, scans, summed areas, and the operations on matrices.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "tests/kernels/vector_fixture.h"

namespace hearth::vector_test {
namespace {

enum class Division : uint8_t { kNone, kHeads, kOffsets, kRows };
constexpr std::array kDivisions{Division::kNone, Division::kHeads, Division::kOffsets,
                                Division::kRows};

struct Segments {
  // For an instruction whose `$1` is the operand.
  std::string text;
  Elements operand{kU8, {}};
  // Where each starts, and then the end.
  std::vector<Bits> bounds;
};

size_t DrawDivisor(Random& random, size_t size) {
  std::vector<size_t> divisors{size + (size == 0 ? 5 : 0)};
  for (size_t divisor = 1; divisor * divisor <= size; ++divisor) {
    if (size % divisor == 0) divisors.insert(divisors.end(), {divisor, size / divisor});
  }
  return divisors[random() % divisors.size()];
}

// From one to past the column's size, evenly in its logarithm.
size_t DrawScale(Random& random, size_t size) {
  return size_t{1} << random() % (std::bit_width(size) + 1);
}

// Some segments are empty, at either end too, and sometimes very many in a row.
std::vector<Bits> DrawBounds(Random& random, size_t size) {
  const size_t scale = DrawScale(random, size);
  std::vector<Bits> bounds(1 + random() % 3);
  while (bounds.back() < size) {
    const Bits next = std::min<Bits>(size, bounds.back() + random() % (2 * scale + 1));
    const bool stalls = random() % (size / scale + 1) == 0;
    bounds.insert(bounds.end(), stalls ? DrawScale(random, size) : 1, next);
  }
  return bounds;
}

Segments DrawSegments(Random& random, Division division, size_t size) {
  Segments segments;
  if (division == Division::kNone) {
    segments.bounds = {0, size};
  } else if (division == Division::kHeads) {
    segments.text = " segments { heads $1 }";
    segments.operand = DrawFlags(random, size, DrawScale(random, size));
    for (size_t i = 0; i <= size; ++i) {
      if (i == 0 || i == size || segments.operand.bits[i] != 0) segments.bounds.push_back(i);
    }
  } else if (division == Division::kOffsets) {
    segments.text = " segments { offsets $1 }";
    segments.bounds = DrawBounds(random, size);
    segments.operand = {DrawIntegerType(random, size), segments.bounds};
  } else {
    const size_t row_length = DrawDivisor(random, size);
    segments.text = StrCat(" segments { row_length: ", row_length, " }");
    for (size_t i = 0; i <= size; i += row_length) segments.bounds.push_back(i);
  }
  return segments;
}

// Values whose fold is the same in any order, and keeps changing for long.
Elements DrawFoldable(Random& random, v1::Fold fold, Type type, size_t size) {
  if (IsFloat(type) && fold == v1::FOLD_SUM) return DrawWhole(random, type, size, -9, 9);
  Elements values = DrawAny(random, type, size);
  if (fold == v1::FOLD_SUM) return values;
  const size_t period = DrawScale(random, size);
  const bool keeps_nans = random() % 3 == 0;
  const Bits none = FoldOfNone(fold, type);
  int doublings = 0;
  for (Bits& bits : values.bits) {
    const uint64_t drawn = random();
    if (fold == v1::FOLD_PRODUCT && IsFloat(type)) {
      const bool doubles = drawn % period == 0 && ++doublings < 100;
      bits = BitsOf(type, (doubles ? 2 : 1) * (drawn >> 63 == 0 ? 1 : -1));
    } else if (fold == v1::FOLD_PRODUCT) {
      bits |= 1;
    } else if (drawn % period != 0 || (!keeps_nans && std::isnan(NumberOf(type, bits)))) {
      bits = none;
    } else if (fold >= v1::FOLD_AND) {
      bits = none ^ Bits { 1 } << (drawn >> 32) % Width(type);
    }
  }
  return values;
}

Type Widened(Type type) { return type == kU8 ? kU64 : type; }

struct FoldTrial {
  FoldTrial(Random& random, v1::Fold how, Division division, Type type, size_t size)
      : fold(how),
        values(DrawFoldable(random, how, type, size)),
        segments(DrawSegments(random, division, size)) {}

  std::string Text(const char* operation, const std::string& rest = "") const {
    return StrCat(operation, " { values $0 fold: ", v1::Fold_Name(fold), segments.text, rest, " }");
  }

  // The reduction, and the scan.
  std::pair<Elements, Elements> Expected(bool exclusive, bool backward) const {
    const Type type = Widened(values.type);
    Elements totals{type, {}};
    Elements scan{type, values.bits};
    const Bits none = FoldOfNone(fold, type);
    for (size_t segment = 0; segment + 1 < segments.bounds.size(); ++segment) {
      const size_t begin = segments.bounds[segment];
      const size_t end = segments.bounds[segment + 1];
      Bits total = none;
      for (size_t i = begin; i < end; ++i) {
        Bits& bits = scan.bits[backward ? begin + end - 1 - i : i];
        const Bits before = std::exchange(total, Apply(fold, type, total, bits));
        bits = exclusive ? before : total;
      }
      totals.bits.push_back(total);
    }
    return {std::move(totals), std::move(scan)};
  }

  v1::Fold fold;
  Elements values;
  Segments segments;
};

int FoldCount(Type type) { return IsFloat(type) ? v1::FOLD_MAX : v1::FOLD_OR; }

class VectorFoldTest : public VectorTest {
 protected:
  ::testing::AssertionResult FoldsRightly(int fold, Division division, Case shape, int manner) {
    const FoldTrial trial(random_, static_cast<v1::Fold>(fold), division, shape.type, shape.size);
    const bool exclusive = (manner & 1) != 0;
    const bool backward = (manner & 2) != 0;
    const auto [totals, scan] = trial.Expected(exclusive, backward);
    const Operands operands{&trial.values, &trial.segments.operand};
    const auto reduced = Gives(trial.Text("vector_reduce"), operands, {&totals});
    if (!reduced) return reduced;
    return Gives(trial.Text("vector_scan", StrCat(" exclusive: ", exclusive ? 1 : 0,
                                                  " backward: ", backward ? 1 : 0)),
                 operands, {&scan});
  }

  void TryEverySize(Division division) {
    for (const Case shape : Cases()) {
      const int fold = 1 + (random_() % 2 == 0 ? 0 : random_() % FoldCount(shape.type));
      ASSERT_TRUE(FoldsRightly(fold, division, shape, random_() % 4));
    }
  }
};

INSTANTIATE_TEST_SUITE_P(Tunings, VectorFoldTest, ::testing::Bool(),
                         [](const auto& test) { return test.param ? "Tiny" : "Normal"; });

TEST_P(VectorFoldTest, OfAWholeColumn) { TryEverySize(Division::kNone); }
TEST_P(VectorFoldTest, ByHeads) { TryEverySize(Division::kHeads); }
TEST_P(VectorFoldTest, ByOffsets) { TryEverySize(Division::kOffsets); }
TEST_P(VectorFoldTest, ByRows) { TryEverySize(Division::kRows); }

TEST_P(VectorFoldTest, EveryFoldOfEveryTypeInEveryManner) {
  int manner = 0;
  for (const Type type : kTypes) {
    for (int fold = 1; fold <= FoldCount(type); ++fold) {
      for (const Division division : kDivisions) {
        EXPECT_TRUE(FoldsRightly(fold, division, {type, 0}, manner % 4));
        EXPECT_TRUE(FoldsRightly(fold, division, {type, GetParam() ? 360U : 9000U}, ++manner % 4));
      }
      ++manner;
    }
  }
}

TEST_P(VectorFoldTest, InfinitiesAndNansSpreadOnlyWithinTheirSegments) {
  constexpr long double kInfinity = HUGE_VALL;
  for (const Type type : {kF32, kF64}) {
    for (const Division division : kDivisions) {
      FoldTrial trial(random_, v1::FOLD_SUM, division, type, Ample() - 1);
      for (const Bits bits :
           {BitsOf(type, kInfinity), BitsOf(type, -kInfinity), Specials(type)[3]}) {
        trial.values.bits[random_() % trial.values.bits.size()] = bits;
      }
      const auto [totals, scan] = trial.Expected(false, false);
      const Operands operands{&trial.values, &trial.segments.operand};
      EXPECT_TRUE(Gives(trial.Text("vector_reduce"), operands, {&totals}));
      EXPECT_TRUE(Gives(trial.Text("vector_scan"), operands, {&scan}));
    }
  }
  EXPECT_EQ(peer_.Run("vector_scan { values d[0,-0.0,0] fold: FOLD_MIN };"
                      "vector_scan { values d[-0.0,0,-0.0] fold: FOLD_MAX }"),
            "d[0,-0,-0]; d[-0,0,0]");
}

TEST_P(VectorFoldTest, BadOffsetsAreRefused) {
  const size_t size = Ample();
  const Elements values = DrawWhole(random_, kU32, size, 0, 0);
  Elements good{kI64, {}};
  for (size_t offset = 0; offset < size; offset += 2) good.bits.push_back(offset);
  good.bits.push_back(size);
  const size_t last = good.bits.size() - 1;
  const size_t middle = last / 2;
  for (const std::string instruction :
       {"vector_reduce { values $0 segments { offsets $1 } }",
        "vector_scan { values $0 segments { offsets $1 } }",
        "vector_scan { values $0 segments { offsets $1 } backward: true }",
        "vector_spmv { values $0 columns $0 x $0 offsets $1 }"}) {
    EXPECT_EQ(Refusal(instruction, {&values, &good}), "OK");
    for (const auto& [row, offset] :
         std::vector<std::pair<size_t, Bits>>{{0, 1},
                                              {0, UINT64_MAX},
                                              {middle, 1},
                                              {middle, UINT64_MAX},
                                              {middle, Bits{1} << 50},
                                              {middle, (Bits{1} << 32) + 2 * middle},
                                              {last, size - 1},
                                              {last, size + 1},
                                              {last, Bits{1} << 50}}) {
      Elements bad = good;
      bad.bits[row] = offset;
      EXPECT_THAT(Refusal(instruction, {&values, &bad}),
                  HasSubstr(StrCat("of column offsets is wrong or missing: offsets start at 0, "
                                   "never fall, and end at ",
                                   size)))
          << instruction << " with " << offset << " in row " << row;
    }
    const Elements none{kU32, {}};
    const Elements zero{kU32, {0}};
    EXPECT_THAT(Refusal(instruction, {&values, &none}), HasSubstr("OUT_OF_RANGE")) << instruction;
    EXPECT_THAT(Refusal(instruction, {&none, &none}), HasSubstr("OUT_OF_RANGE")) << instruction;
    EXPECT_THAT(Refusal(instruction, {&values, &zero}), HasSubstr("OUT_OF_RANGE")) << instruction;
    EXPECT_EQ(Refusal(instruction, {&none, &zero}), "OK") << instruction;
  }
}

TEST_P(VectorFoldTest, SummedArea) {
  std::vector<Case> cases = Cases();
  for (int more = 0; more < 12; ++more)
    cases.push_back({kTypes[more % 7], GetParam() ? 2520U : 55440U});
  for (const auto [type, size] : cases) {
    const Elements values = DrawFoldable(random_, v1::FOLD_SUM, type, size);
    const size_t row_length = DrawDivisor(random_, size);
    Elements expected{Widened(type), values.bits};
    Bits along = 0;
    for (size_t i = 0; i < size; ++i) {
      along = Apply(v1::FOLD_SUM, expected.type, i % row_length == 0 ? 0 : along, values.bits[i]);
      expected.bits[i] = Apply(v1::FOLD_SUM, expected.type,
                               i < row_length ? 0 : expected.bits[i - row_length], along);
    }
    ASSERT_TRUE(Gives(StrCat("vector_summed_area { values $0 row_length: ", row_length, " }"),
                      {&values}, {&expected}));
  }
}

enum class RowLengths : uint8_t { kMixed, kOneGiant, kPowerLaw, kEven };

std::vector<Bits> DrawRowOffsets(Random& random, RowLengths lengths, size_t entries) {
  if (lengths == RowLengths::kMixed) return DrawBounds(random, entries);
  std::vector<Bits> offsets{0};
  bool has_giant = lengths != RowLengths::kOneGiant;
  while (offsets.back() < entries) {
    size_t length = lengths == RowLengths::kEven ? 5 : random() % 3;
    if (lengths == RowLengths::kPowerLaw) length = entries / (1 + random() % entries) - 1;
    if (lengths == RowLengths::kPowerLaw && entries == 1) length = 1;
    if (!has_giant && offsets.back() >= entries / 20) {
      length = entries * 9 / 10;
      has_giant = true;
    }
    offsets.push_back(std::min<Bits>(entries, offsets.back() + length));
  }
  return offsets;
}

constexpr char kSpmv[] = "vector_spmv { offsets $0 columns $1 values $2 x $3 }";

TEST_P(VectorFoldTest, Spmv) {
  std::vector<Case> cases = Cases(/*with_bytes=*/false);
  cases.insert(cases.end(), 4, {kF64, 2 * Ample()});
  int turn = 0;
  for (const auto [type, size] : cases) {
    // Six types and four kinds of rows would keep in step.
    const auto lengths = static_cast<RowLengths>(size == 2 * Ample() ? ++turn % 4 : random_() % 4);
    const Elements offsets{DrawIntegerType(random_, 256), DrawRowOffsets(random_, lengths, size)};
    const size_t last = random_() % 3000;
    const Elements columns = DrawWhole(random_, DrawIntegerType(random_, 256), size, 0, last);
    const bool exact = IsFloat(type);
    const Elements values =
        exact ? DrawWhole(random_, type, size, 1, 4) : DrawAny(random_, type, size);
    const Elements x =
        exact ? DrawWhole(random_, type, last + 1, -4, 4) : DrawAny(random_, type, last + 1);
    Elements expected{type, std::vector<Bits>(offsets.bits.size() - 1)};
    size_t row = 0;
    for (Bits& sum : expected.bits) {
      for (size_t i = offsets.bits[row], end = offsets.bits[++row]; i < end; ++i) {
        sum = Apply(v1::FOLD_SUM, type, sum,
                    Apply(v1::FOLD_PRODUCT, type, values.bits[i], x.bits[columns.bits[i]]));
      }
    }
    ASSERT_TRUE(Gives(kSpmv, {&offsets, &columns, &values, &x}, {&expected}));
  }
}

TEST_P(VectorFoldTest, SpmvNamesAColumnThatIsOutOfRange) {
  const size_t size = Ample();
  const Elements offsets{kU32, DrawRowOffsets(random_, RowLengths::kEven, size)};
  const Elements values = DrawWhole(random_, kF32, size, 1, 4);
  const Elements x = DrawWhole(random_, kF32, 50, 1, 4);
  for (const auto& [type, bad] : {std::pair<Type, Bits>{kU32, 50},
                                  {kI32, UINT32_MAX},
                                  {kU64, Bits{1} << 32},
                                  {kI64, UINT64_MAX}}) {
    Elements columns = DrawWhole(random_, type, size, 0, 49);
    const size_t row = random_() % size;
    columns.bits[row] = columns.bits.back() = bad;
    EXPECT_EQ(Refusal(kSpmv, {&offsets, &columns, &values, &x}),
              StrCat("OUT_OF_RANGE: row ", row, " of column columns is out of range"));
  }
  EXPECT_EQ(peer_.Try("vector_spmv { offsets u[0,1] columns u[0] values u[1] x u[] }"),
            "OUT_OF_RANGE@0");
}

// Positive, and of many sizes, so that each order of adding gives other bits.
Elements DrawFractions(Random& random, Type type, size_t size) {
  Elements values{type, std::vector<Bits>(size)};
  for (Bits& bits : values.bits) {
    const uint64_t drawn = random();
    bits = BitsOf(type, drawn * 0x1p-64L * (1 << drawn % 8));
  }
  return values;
}

// Checks sums of positive terms against long doubles, and digests their bits.
class SumAudit {
 public:
  explicit SumAudit(Type type) : type_(type), tolerance_(type == kF32 ? 2e-5L : 1e-13L) {}

  void Add(const Elements& found, const std::vector<long double>& exact) {
    ASSERT_EQ(found.bits.size(), exact.size());
    size_t row = 0;
    for (const Bits bits : found.bits) {
      digest_ = (digest_ ^ bits ^ digest_ >> 29) * 0x100000001b3;
      const long double wanted = exact[row++];
      if (!(std::fabs(NumberOf(type_, bits) - wanted) <= tolerance_ * wanted)) {
        FAIL() << "row " << row - 1 << " is " << NumberOf(type_, bits) << ", not " << wanted;
      }
    }
  }
  std::string TakeDigest() {
    return StrCat(absl::Hex(std::exchange(digest_, 0) >> 32, absl::kZeroPad8));
  }

 private:
  Type type_;
  long double tolerance_;
  uint64_t digest_ = 0;
};

// The digests were recorded from one run. They pin the order of adding, which is the same on each
// back end, at each tuning and with any number of threads. There is one for each of reduce, scan,
// summed area and SpMV.
TEST_P(VectorFoldTest, FloatSumsAreCloseAndRepeatExactly) {
  struct Pinned {
    Type type;
    size_t size;
    const char* digests;
  };
  for (const auto& [type, size, digests] :
       {Pinned{kF32, 1000, "f6d02d9b 0504a0cc 6cff8a32 3b746764"},
        {kF64, 4096, "d0f7b10d b6da65e6 5066d2a2 a357256d"},
        {kF32, 20'160, "898b2576 be296ca9 366ab6ed e581ffc4"},
        {kF64, 70'560, "0e4c3e82 cc18f91a a078f9a9 48358709"},
        {kF32, 302'400, "e083c6ed 3461aa31 327035be 3bd44dc7"}}) {
    SCOPED_TRACE(size);
    Random random(size);
    const Elements values = DrawFractions(random, type, size);
    std::vector<long double> numbers;
    numbers.reserve(size);
    for (const Bits bits : values.bits) numbers.push_back(NumberOf(type, bits));
    SumAudit reductions(type);
    SumAudit audit(type);
    for (const Division division : kDivisions) {
      const Segments segments = DrawSegments(random, division, size);
      const bool backward = random() % 2 == 0;
      std::vector<long double> totals(segments.bounds.size() - 1);
      std::vector<long double> scan(size);
      for (size_t segment = 0; segment < totals.size(); ++segment) {
        const size_t begin = segments.bounds[segment];
        const size_t end = segments.bounds[segment + 1];
        for (size_t i = begin; i < end; ++i) {
          const size_t row = backward ? begin + end - 1 - i : i;
          scan[row] = totals[segment] += numbers[row];
        }
      }
      const Operands operands{&values, &segments.operand};
      reductions.Add(Run(StrCat("vector_reduce { values $0", segments.text, " }"), operands)[0],
                     totals);
      audit.Add(
          Run(StrCat("vector_scan { values $0 backward: ", backward ? 1 : 0, segments.text, " }"),
              operands)[0],
          scan);
    }
    std::string found = StrCat(reductions.TakeDigest(), " ", audit.TakeDigest());

    const size_t row_length = size % 40 == 0 ? size / 40 : 64;
    std::vector<long double> areas(size);
    long double along = 0;
    for (size_t i = 0; i < size; ++i) {
      along = numbers[i] + (i % row_length == 0 ? 0 : along);
      areas[i] = along + (i < row_length ? 0 : areas[i - row_length]);
    }
    audit.Add(
        Run(StrCat("vector_summed_area { values $0 row_length: ", row_length, " }"), {&values})[0],
        areas);
    absl::StrAppend(&found, " ", audit.TakeDigest());

    const Elements x = DrawFractions(random, type, 777);
    const Elements columns = DrawWhole(random, kU32, size, 0, 776);
    for (const RowLengths lengths : {RowLengths::kOneGiant, RowLengths::kPowerLaw}) {
      const Elements offsets{kU32, DrawRowOffsets(random, lengths, size)};
      std::vector<long double> sums(offsets.bits.size() - 1);
      for (size_t row = 0; row < sums.size(); ++row) {
        for (size_t i = offsets.bits[row]; i < offsets.bits[row + 1]; ++i) {
          sums[row] += numbers[i] * NumberOf(type, x.bits[columns.bits[i]]);
        }
      }
      audit.Add(Run(kSpmv, {&offsets, &columns, &values, &x})[0], sums);
    }
    EXPECT_EQ(StrCat(found, " ", audit.TakeDigest()), digests);
  }
}

TEST_P(VectorFoldTest, TridiagonalSolvesEachSystemOrReportsIt) {
  for (const Type type : {kF32, kF64}) {
    for (const auto& [size, systems] :
         {std::pair<size_t, size_t>{3, 0}, {1, 40}, {2, 700}, {33, 130}, {512, 9}, {5000, 3}}) {
      const size_t rows = size * systems;
      Elements lower = DrawWhole(random_, type, rows, -3, 3);
      Elements diagonal = DrawWhole(random_, type, rows, 8, 12);
      Elements upper = DrawWhole(random_, type, rows, -3, 3);
      const Elements x = DrawWhole(random_, type, rows, -9, 9);
      Elements singular{kU8, std::vector<Bits>(systems)};
      for (size_t system = 1; system < systems; system += 5) {
        const size_t row = system * size + random_() % size;
        lower.bits[row] = diagonal.bits[row] = upper.bits[row] = 0;
        singular.bits[system] = 1;
      }
      Elements right{type, std::vector<Bits>(rows)};
      for (size_t i = 0; i < rows; ++i) {
        const auto term = [&](const Elements& factors, size_t place) {
          return NumberOf(type, factors.bits[i]) * NumberOf(type, x.bits[place]);
        };
        right.bits[i] = BitsOf(type, term(diagonal, i) + (i % size == 0 ? 0 : term(lower, i - 1)) +
                                         (i % size == size - 1 ? 0 : term(upper, i + 1)));
      }
      const std::vector<Elements> found = Run(
          StrCat("vector_tridiagonal { lower $0 diagonal $1 upper $2 right $3 size: ", size, " }"),
          {&lower, &diagonal, &upper, &right});
      ASSERT_EQ(found.at(1).bits, singular.bits) << size;
      ASSERT_EQ(found[0].bits.size(), rows);
      for (size_t i = 0; i < rows; ++i) {
        const long double error = NumberOf(type, found[0].bits[i]) - NumberOf(type, x.bits[i]);
        ASSERT_TRUE(singular.bits[i / size] != 0 ? found[0].bits[i] == BitsOf(type, NAN)
                                                 : std::fabs(error) < (type == kF32 ? 1e-4 : 1e-12))
            << "row " << i << " of systems of " << size;
      }
    }
  }
}

}  // namespace
}  // namespace hearth::vector_test
