#include "tests/kernels/vector_model.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <stdexcept>

namespace hearth::vector_test {
namespace {

constexpr long double kInfinite = std::numeric_limits<long double>::infinity();

bool IsSigned(Type type) { return type == kI32 || type == kI64; }
Bits AllOnes(Type type) { return ~Bits{0} >> (64 - Width(type)); }
Bits TopBit(Type type) { return Bits{1} << (Width(type) - 1); }
Bits QuietNan(Type type) { return type == kF32 ? 0x7fc00000 : 0x7ff8000000000000; }

bool IsNan(Type type, Bits bits) {
  return IsFloat(type) && (bits & ~TopBit(type)) > (type == kF32 ? 0x7f800000 : 0x7ff0000000000000);
}

__int128_t IntegerOf(Type type, Bits bits) {
  if (type == kI32) return static_cast<int32_t>(bits);
  if (type == kI64) return static_cast<int64_t>(bits);
  return bits;
}

// A float's result is rounded twice, which for these formulas is as good as once.
Bits ApplyToFloats(v1::Formula formula, Type type, double a, double b) {
  switch (formula) {
    case v1::FORMULA_ADD:
      return BitsOf(type, a + b);
    case v1::FORMULA_SUBTRACT:
      return BitsOf(type, a - b);
    case v1::FORMULA_MULTIPLY:
      return BitsOf(type, a * b);
    case v1::FORMULA_DIVIDE:
      return BitsOf(type, a / b);
    case v1::FORMULA_NEGATE:
      return BitsOf(type, -a);
    case v1::FORMULA_ABSOLUTE:
      return BitsOf(type, std::fabs(a));
    case v1::FORMULA_SQUARE_ROOT:
      return BitsOf(type, std::sqrt(a));
    default:
      throw std::logic_error("not a formula for floats");
  }
}

// The caller cuts the result to the type's width.
Bits ApplyToIntegers(v1::Formula formula, int width, __int128_t a, __int128_t b) {
  const bool shifts_out = b < 0 || b >= width;
  switch (formula) {
    case v1::FORMULA_ADD:
      return a + b;
    case v1::FORMULA_SUBTRACT:
      return a - b;
    case v1::FORMULA_MULTIPLY:
      return static_cast<Bits>(a) * static_cast<Bits>(b);
    case v1::FORMULA_DIVIDE:
      return a / b;
    case v1::FORMULA_REMAINDER:
      return a % b;
    case v1::FORMULA_AND:
      return a & b;
    case v1::FORMULA_OR:
      return a | b;
    case v1::FORMULA_XOR:
      return a ^ b;
    case v1::FORMULA_SHIFT_LEFT:
      return shifts_out ? 0 : static_cast<Bits>(a) << b;
    case v1::FORMULA_SHIFT_RIGHT:
      return a >> (shifts_out ? width : b);
    case v1::FORMULA_NEGATE:
      return -a;
    case v1::FORMULA_ABSOLUTE:
      return a < 0 ? -a : a;
    default:
      throw std::logic_error("not a formula for integers");
  }
}

}  // namespace

int Width(Type type) {
  if (type == kU8) return 8;
  return type == kU32 || type == kI32 || type == kF32 ? 32 : 64;
}

long double NumberOf(Type type, Bits bits) {
  if (type == kF32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (type == kF64) return std::bit_cast<double>(bits);
  if (IsSigned(type)) return static_cast<int64_t>(IntegerOf(type, bits));
  return bits;
}

Bits BitsOf(Type type, long double number) {
  if (std::isnan(number)) return IsFloat(type) ? QuietNan(type) : 0;
  if (type == kF32) return std::bit_cast<uint32_t>(static_cast<float>(number));
  if (type == kF64) return std::bit_cast<Bits>(static_cast<double>(number));
  const Bits least = IsSigned(type) ? TopBit(type) : 0;
  const Bits greatest = AllOnes(type) ^ least;
  if (number <= NumberOf(type, least)) return least;
  if (number >= greatest) return greatest;
  return number < 0 ? static_cast<int64_t>(number) & AllOnes(type) : static_cast<Bits>(number);
}

Bits Canonical(Type type, Bits bits) { return IsNan(type, bits) ? QuietNan(type) : bits; }

uint64_t SortRank(Type type, Bits bits) {
  if (IsNan(type, bits)) return AllOnes(type);
  if (IsFloat(type) && (bits & TopBit(type)) != 0) return bits ^ AllOnes(type);
  return IsFloat(type) || IsSigned(type) ? bits ^ TopBit(type) : bits;
}

Bits Apply(v1::Formula formula, Type type, Bits a, Bits b) {
  if (formula == v1::FORMULA_MIN || formula == v1::FORMULA_MAX) {
    if (IsNan(type, a) || IsNan(type, b)) return QuietNan(type);
    return (SortRank(type, a) < SortRank(type, b)) == (formula == v1::FORMULA_MIN) ? a : b;
  }
  if (formula >= v1::FORMULA_EQUAL && formula <= v1::FORMULA_GREATER_OR_EQUAL) {
    const long double x = NumberOf(type, a);
    const long double y = NumberOf(type, b);
    const std::array holds{x == y, x != y, (x < y), x <= y, (x > y), x >= y};
    return holds[formula - v1::FORMULA_EQUAL] ? 1 : 0;
  }
  if (IsFloat(type)) return ApplyToFloats(formula, type, NumberOf(type, a), NumberOf(type, b));
  return ApplyToIntegers(formula, Width(type), IntegerOf(type, a), IntegerOf(type, b)) &
         AllOnes(type);
}

Bits Apply(v1::Fold fold, Type type, Bits a, Bits b) {
  static constexpr std::array kFormulas{v1::FORMULA_ADD, v1::FORMULA_ADD, v1::FORMULA_MULTIPLY,
                                        v1::FORMULA_MIN, v1::FORMULA_MAX, v1::FORMULA_AND,
                                        v1::FORMULA_OR};
  return Apply(kFormulas[fold], type, a, b);
}

Bits FoldOfNone(v1::Fold fold, Type type) {
  if (fold == v1::FOLD_PRODUCT) return BitsOf(type, 1);
  if (fold == v1::FOLD_MIN) return BitsOf(type, kInfinite);
  if (fold == v1::FOLD_MAX) return BitsOf(type, -kInfinite);
  return fold == v1::FOLD_AND ? AllOnes(type) : 0;
}

std::vector<Bits> Specials(Type type) {
  // As floats, these are the least denormal, -0, and NaNs with payloads.
  std::vector<Bits> specials{1, TopBit(type), TopBit(type) - 1, AllOnes(type)};
  for (const long double number : {0.0L,
                                   1.0L,
                                   -1.0L,
                                   2.0L,
                                   -0.75L,
                                   2.5L,
                                   7.0L,
                                   8.0L,
                                   31.0L,
                                   32.0L,
                                   63.0L,
                                   64.0L,
                                   255.5L,
                                   256.0L,
                                   0x1p24L + 1,
                                   0x1p31L,
                                   -0x1p31L - 1,
                                   0x1p32L,
                                   0x1p53L + 1,
                                   0x1p63L,
                                   -0x1p63L,
                                   0x1p64L,
                                   0x1p60L + 0x1p36L + 1,
                                   3e38L,
                                   1e39L,
                                   -1e300L,
                                   1e-46L,
                                   kInfinite,
                                   -kInfinite}) {
    specials.push_back(BitsOf(type, number));
  }
  if (IsFloat(type)) specials.push_back(QuietNan(type));
  return specials;
}

Elements DrawAny(Random& random, Type type, size_t count) {
  const std::vector<Bits> specials = Specials(type);
  const Bits mask = AllOnes(type);
  Elements elements{type, std::vector<Bits>(count)};
  for (Bits& bits : elements.bits) {
    bits = random();
    bits = bits % 7 == 0 ? specials[bits / 7 % specials.size()] : bits & mask;
  }
  return elements;
}

Elements DrawWhole(Random& random, Type type, size_t count, int64_t least, int64_t most) {
  Elements elements{type, std::vector<Bits>(count)};
  for (Bits& bits : elements.bits) {
    bits = BitsOf(type, least + static_cast<int64_t>(random() % (most - least + 1)));
  }
  return elements;
}

Elements DrawFlags(Random& random, size_t count, uint64_t period) {
  Elements flags{kU8, std::vector<Bits>(count)};
  for (Bits& flag : flags.bits) {
    const uint64_t drawn = random();
    if (period != 0 && drawn % period == 0) flag = 1 + (drawn >> 32) % 255;
  }
  return flags;
}

Type DrawIntegerType(Random& random, uint64_t most) {
  return kTypes[most < 256 ? random() % 5 : 1 + random() % 4];
}

std::string Pack(const Elements& elements) {
  const size_t bytes = Width(elements.type) / 8;
  std::string data(elements.bits.size() * bytes, '\0');
  char* to = data.data();
  for (const Bits& bits : elements.bits) {
    std::memcpy(to, &bits, bytes);
    to += bytes;
  }
  return data;
}

Elements Unpack(const v1::PackedColumn& packed) {
  const size_t bytes = Width(packed.type()) / 8;
  Elements elements{packed.type(), std::vector<Bits>(packed.data().size() / bytes)};
  const char* from = packed.data().data();
  for (Bits& bits : elements.bits) {
    std::memcpy(&bits, from, bytes);
    from += bytes;
  }
  return elements;
}

}  // namespace hearth::vector_test
