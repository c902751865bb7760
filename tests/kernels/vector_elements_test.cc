// The operations that make or move elements one by one.
#include <algorithm>
#include <array>
#include <cmath>

#include "tests/kernels/vector_fixture.h"

namespace hearth::vector_test {
namespace {

bool Suits(v1::Formula formula, Type type) {
  if (formula == v1::FORMULA_SQUARE_ROOT) return IsFloat(type);
  return !IsFloat(type) || formula < v1::FORMULA_REMAINDER || formula > v1::FORMULA_SHIFT_RIGHT;
}

struct Computation {
  std::string instruction;
  Elements expected;
};

// A column of one value repeats. Divisors of 0 become 3.
Computation Compute(v1::Formula formula, const Elements& a, Elements& b) {
  const bool unary = formula >= v1::FORMULA_NEGATE;
  if (!IsFloat(a.type) && (formula == v1::FORMULA_DIVIDE || formula == v1::FORMULA_REMAINDER)) {
    std::ranges::replace(b.bits, 0, 3);
  }
  const bool a_repeats = a.bits.size() == 1;
  const bool b_repeats = b.bits.size() == 1;
  Elements expected{formula >= v1::FORMULA_EQUAL && !unary ? kU8 : a.type,
                    std::vector<Bits>(a_repeats && !unary ? b.bits.size() : a.bits.size())};
  size_t row = 0;
  for (Bits& bits : expected.bits) {
    bits = Apply(formula, a.type, a.bits[a_repeats ? 0 : row], b.bits[b_repeats ? 0 : row]);
    ++row;
  }
  return {StrCat("vector_compute { formula: ", v1::Formula_Name(formula), " a $0",
                 a_repeats ? "*" : "", unary ? "" : (b_repeats ? " b $1*" : " b $1"), " }"),
          expected};
}

Elements CastOf(const Elements& values, Type type) {
  Elements cast{type, values.bits};
  for (Bits& bits : cast.bits) bits = BitsOf(type, NumberOf(values.type, bits));
  return cast;
}

std::array<uint32_t, 4> PhiloxBlock(uint64_t seed, uint64_t stream, uint64_t block) {
  uint32_t a = block;
  uint32_t b = block >> 32;
  uint32_t c = stream;
  uint32_t d = stream >> 32;
  uint32_t low_key = seed;
  uint32_t high_key = seed >> 32;
  for (int round = 0; round < 10; ++round) {
    const uint64_t first = uint64_t{0xd2511f53} * a;
    const uint64_t second = uint64_t{0xcd9e8d57} * c;
    a = (second >> 32) ^ b ^ low_key;
    b = second;
    c = (first >> 32) ^ d ^ high_key;
    d = first;
    low_key += 0x9e3779b9;
    high_key += 0xbb67ae85;
  }
  return {a, b, c, d};
}

TEST_P(VectorTest, FillAndIota) {
  for (const auto [type, size] : Cases()) {
    const Type length_type = DrawIntegerType(random_, size);
    const Elements length{length_type, {size}};
    Elements start = DrawAny(random_, type, 1);
    start.bits[0] = Canonical(type, start.bits[0]);
    Elements expected{type, std::vector(size, start.bits[0])};
    ASSERT_TRUE(Gives("vector_fill { length $0 value $1 }", {&length, &start}, {&expected}));

    Elements step = DrawAny(random_, type, 1);
    if (IsFloat(type)) {
      start.bits = {BitsOf(type, -3.1L)};
      step.bits = {BitsOf(type, 0.7L)};
    }
    for (size_t i = 0; i < size; ++i) {
      const Bits product =
          Apply(v1::FORMULA_MULTIPLY, type, IsFloat(type) ? BitsOf(type, i) : i, step.bits[0]);
      expected.bits[i] = Apply(v1::FORMULA_ADD, type, start.bits[0], product);
    }
    ASSERT_TRUE(
        Gives("vector_iota { length $0 start $1 step $2 }", {&length, &start, &step}, {&expected}));
  }
}

TEST_P(VectorTest, Cast) {
  const auto casts = [&](const Elements& values, Type type) {
    const Elements expected = CastOf(values, type);
    return Gives(StrCat("vector_cast { values $0 type: ", type, " }"), {&values}, {&expected});
  };
  for (const Type from : kTypes) {
    Elements values = DrawAny(random_, from, 300);
    for (const Bits special : Specials(from)) values.bits.push_back(special);
    for (const Type to : kTypes) EXPECT_TRUE(casts(values, to));
  }
  for (const auto [type, size] : Cases()) {
    ASSERT_TRUE(casts(DrawAny(random_, type, size), kTypes[random_() % kTypes.size()]));
  }
}

TEST_P(VectorTest, EveryFormulaOnEveryPairOfSpecialValues) {
  for (const Type type : kTypes) {
    Elements a = DrawAny(random_, type, 200);
    Elements b = DrawAny(random_, type, 200);
    const std::vector<Bits> specials = Specials(type);
    for (const Bits special : specials) {
      a.bits.insert(a.bits.end(), specials.size(), special);
      b.bits.insert(b.bits.end(), specials.begin(), specials.end());
    }
    for (int number = 1; number <= v1::Formula_MAX; ++number) {
      const auto formula = static_cast<v1::Formula>(number);
      if (!Suits(formula, type)) {
        EXPECT_THAT(Refusal(StrCat("vector_compute { a $0 formula: ", number,
                                   IsFloat(type) ? " b $0 }" : " }"),
                            {&a}),
                    HasSubstr("WRONG_TYPE"));
        continue;
      }
      Elements divisors = b;
      const auto [instruction, expected] = Compute(formula, a, divisors);
      EXPECT_TRUE(Gives(instruction, {&a, &divisors}, {&expected}));
    }
  }
}

TEST_P(VectorTest, Compute) {
  for (const auto [type, size] : Cases()) {
    v1::Formula formula{};
    do {
      formula = static_cast<v1::Formula>(1 + random_() % v1::Formula_MAX);
    } while (!Suits(formula, type));
    const uint64_t repeating = random_() % 5;
    const Elements a = DrawAny(random_, type, repeating == 0 ? 1 : size);
    Elements b = DrawAny(random_, type, repeating == 1 || (size == 0 && repeating == 0) ? 1 : size);
    const auto [instruction, expected] = Compute(formula, a, b);
    ASSERT_TRUE(Gives(instruction, {&a, &b}, {&expected}));
  }
}

TEST_P(VectorTest, Choose) {
  for (const auto [type, size] : Cases()) {
    const uint64_t repeating = random_() % 6;
    const auto star = [&](uint64_t which) { return repeating == which ? "*" : ""; };
    const Elements flags = DrawFlags(random_, repeating == 0 ? 1 : size, 2);
    const Elements yes = DrawAny(random_, type, repeating == 1 ? 1 : size);
    const Elements no = DrawAny(random_, type, repeating == 2 ? 1 : size);
    Elements expected{type, std::vector<Bits>(size)};
    for (size_t i = 0; i < size; ++i) {
      const Elements& chosen = flags.bits[i % flags.bits.size()] != 0 ? yes : no;
      expected.bits[i] = chosen.bits[i % chosen.bits.size()];
    }
    ASSERT_TRUE(Gives(StrCat("vector_choose { flags $0", star(0), " if_true $1", star(1),
                             " if_false $2", star(2), " }"),
                      {&flags, &yes, &no}, {&expected}));
  }
}

TEST_P(VectorTest, Gather) {
  for (const auto [type, size] : Cases()) {
    const size_t last = random_() % (size + 1);
    const Elements source = DrawAny(random_, type, last + 1);
    const Elements indices = DrawWhole(random_, DrawIntegerType(random_, last), size, 0, last);
    Elements expected{type, indices.bits};
    for (Bits& bits : expected.bits) bits = source.bits[bits];
    ASSERT_TRUE(Gives("vector_gather { source $0 indices $1 }", {&source, &indices}, {&expected}));
  }
}

TEST_P(VectorTest, ScatterLetsTheLastRowWin) {
  for (const auto [type, size] : Cases()) {
    const size_t other = 1 + random_() % (size + 3);
    const bool sizes_base = size != 0 && random_() % 2 == 0;
    const Elements base = DrawAny(random_, type, sizes_base ? size : other);
    const size_t rows = sizes_base ? other : size;
    const size_t last = base.bits.size() - 1;
    const Elements indices = DrawWhole(random_, DrawIntegerType(random_, last), rows, 0, last);
    const bool repeats = random_() % 5 == 0;
    const Elements values = DrawAny(random_, type, repeats ? 1 : rows);
    Elements expected = base;
    for (size_t i = 0; i < rows; ++i) expected.bits[indices.bits[i]] = values.bits[repeats ? 0 : i];
    ASSERT_TRUE(
        Gives(StrCat("vector_scatter { base $0 indices $1 values $2", repeats ? "* }" : " }"),
              {&base, &indices, &values}, {&expected}));
  }
  EXPECT_EQ(peer_.Run("vector_scatter { base u[] indices u[] values u[] }"), "u[]");
}

TEST_P(VectorTest, TheFirstBadIndexOrDivisorIsNamed) {
  const size_t size = Ample();
  const Elements source = DrawWhole(random_, kU32, 200, 1, 9);
  for (const Type type : {kU8, kU32, kU64, kI32, kI64}) {
    const Bits top = Bits{1} << (Width(type) - 1);
    // The last would be in range if only 32 bits of it were read.
    for (const Bits bad : {Bits{200}, top + (top - 1), type == kU8 ? 201 : top + 1}) {
      Elements indices = DrawWhole(random_, type, size, 1, 199);
      const size_t row = random_() % size;
      indices.bits[row] = indices.bits.back() = bad;
      const std::string expected =
          StrCat("OUT_OF_RANGE: row ", row, " of column indices is out of range");
      EXPECT_EQ(Refusal("vector_gather { source $0 indices $1 }", {&source, &indices}), expected);
      EXPECT_EQ(Refusal("vector_scatter { base $0 indices $1 values u[1]* }", {&source, &indices}),
                expected);
      indices.bits[row] = indices.bits.back() = 0;
      for (const char* formula : {"DIVIDE", "REMAINDER"}) {
        EXPECT_EQ(Refusal(StrCat("vector_compute { formula: FORMULA_", formula, " a $0 b $0 }"),
                          {&indices}),
                  StrCat("INVALID_ARGUMENT: division by zero: row ", row, " of column b is 0"));
      }
    }
  }
  EXPECT_EQ(peer_.Try("vector_gather { source u[] indices u[0] }"), "OUT_OF_RANGE@0");
  EXPECT_EQ(peer_.Try("vector_scatter { base u[] indices u[0] values u[1] }"), "OUT_OF_RANGE@0");
}

// The three lines for philox4x32 with 10 rounds in Random123's kat_vectors.
TEST_P(VectorTest, RandomGivesThePublishedVectors) {
  struct Known {
    uint64_t first_block;
    uint64_t stream;
    uint64_t seed;
    std::vector<Bits> words;
  };
  for (const auto& [first_block, stream, seed, words] :
       {Known{0, 0, 0, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
        Known{UINT64_MAX, UINT64_MAX, UINT64_MAX, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
        Known{0x85a308d3243f6a88,
              0x0370734413198a2e,
              0x299f31d0a4093822,
              {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}}) {
    const Elements expected{kU32, words};
    EXPECT_TRUE(Gives(StrCat("vector_random { length u[4] type: ELEMENT_TYPE_U32 seed: ", seed,
                             " stream u[", stream, "] first_block u[", first_block, "] }"),
                      {}, {&expected}));
  }
}

TEST_P(VectorTest, Random) {
  for (const auto [type, size] : Cases()) {
    const uint64_t seed = random_();
    const uint64_t stream = random_();
    // The counter's low word carries, or its low half wraps round.
    const uint64_t first_block = (random_() % 2 == 0 ? UINT64_MAX : UINT32_MAX) - size / 32;
    v1::PackedColumn packed;
    packed.set_type(type);
    std::string& data = *packed.mutable_data();
    const size_t bytes = size * Width(type) / 8;
    for (uint64_t block = first_block; data.size() < bytes; ++block) {
      const std::array words = PhiloxBlock(seed, stream, block);
      data.append(reinterpret_cast<const char*>(words.data()), sizeof words);
    }
    data.resize(bytes);
    Elements expected = Unpack(packed);
    for (Bits& bits : expected.bits) {
      if (type == kF32) bits = BitsOf(type, (bits >> 8) * 0x1p-24L);
      if (type == kF64) bits = BitsOf(type, (bits >> 11) * 0x1p-53L);
    }
    ASSERT_TRUE(Gives(StrCat("vector_random { length u[", size, "] type: ", type, " seed: ", seed,
                             " stream u[", stream, "] first_block u[", first_block, "] }"),
                      {}, {&expected}));
  }
}

}  // namespace
}  // namespace hearth::vector_test
