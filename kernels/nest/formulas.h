// A nest's arithmetic, with the bits that x86-64 gives, on either back end and on the host.
//
// A value is its bits in a 64-bit word, with zeros above them. No formula traps.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "kernels/team/target.h"

namespace hearth::kernels::nest {

template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

template <typename T>
HEARTH_FN T FromBits(uint64_t word) {
  const auto bits = static_cast<BitsOf<T>>(word);
  T value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

template <typename T>
HEARTH_FN uint64_t ToBits(T value) {
  BitsOf<T> bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

template <typename T>
inline constexpr uint64_t kSignBit = uint64_t{1} << (8 * sizeof(T) - 1);
template <typename T>
inline constexpr uint64_t kQuietBit = uint64_t{1} << (sizeof(T) == 8 ? 51 : 22);
// The NaN that an invalid operation makes.
template <typename T>
inline constexpr uint64_t kNewNan = 2 * kSignBit<T> - kQuietBit<T>;

template <typename T>
HEARTH_FN bool IsNan(T value) {
  return std::isnan(value);
}

// For the result of a formula that is a NaN. A GPU has one NaN of its own, and a compiler may swap
// operands, so neither chooses.
template <typename T>
HEARTH_FN uint64_t ChooseNan(T a, T b) {
  if (IsNan(a)) return ToBits(a) | kQuietBit<T>;
  return IsNan(b) ? ToBits(b) | kQuietBit<T> : kNewNan<T>;
}

template <typename T>
HEARTH_FN bool CanDivide(T a, T b) {
  return b != 0 && !(std::is_signed_v<T> && ToBits(a) == kSignBit<T> && b == static_cast<T>(-1));
}

template <typename T>
HEARTH_FN T MultiplyHigh(T a, T b) {
  if constexpr (sizeof(T) == 4) {
    using Wide = std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>;
    return static_cast<T>(Wide{a} * b >> 32);
  } else {
    using Wide = std::conditional_t<std::is_signed_v<T>, __int128, unsigned __int128>;
    return static_cast<T>(Wide{a} * b >> 64);
  }
}

template <typename Integer, typename Float>
HEARTH_FN uint64_t Truncate(Float value) {
  constexpr auto kLimit = static_cast<Float>(kSignBit<Integer>);
  return value >= -kLimit && value < kLimit ? ToBits(static_cast<Integer>(value))
                                            : kSignBit<Integer>;
}

HEARTH_FN inline uint64_t Widen(float value) {
  if (!IsNan(value)) return ToBits(double{value});
  const uint64_t bits = ToBits(value);
  return bits >> 31 << 63 | (kNewNan<double> ^ kSignBit<double>) | (bits & 0x7fffff) << 29;
}

HEARTH_FN inline uint64_t Narrow(double value) {
  if (!IsNan(value)) return ToBits(static_cast<float>(value));
  const uint64_t bits = ToBits(value);
  return bits >> 63 << 31 | (kNewNan<float> ^ kSignBit<float>) | (bits >> 29 & 0x7fffff);
}

// A row gives a formula's name, the type that it reads `a` and `b` as, and its bits or its float.
// clang-format off
#define HEARTH_NEST_UNSIGNED(X, N, T)                                              \
  X(kAdd##N, T, ToBits<T>(a + b))                                                  \
  X(kSubtract##N, T, ToBits<T>(a - b))                                             \
  X(kMultiply##N, T, ToBits<T>(a * b))                                             \
  X(kShiftLeft##N, T, ToBits<T>(a << (b & (8 * sizeof(T) - 1))))
#define HEARTH_NEST_ORDERED(X, N, T)                                               \
  X(kMin##N, T, a < b ? ToBits(a) : ToBits(b))                                     \
  X(kMax##N, T, a > b ? ToBits(a) : ToBits(b))                                     \
  X(kLess##N, T, a < b)                                                            \
  X(kLessOrEqual##N, T, a <= b)
#define HEARTH_NEST_INTEGER(X, N, T)                                               \
  HEARTH_NEST_ORDERED(X, N, T)                                                     \
  X(kDivide##N, T, CanDivide(a, b) ? ToBits<T>(a / b) : 0)                         \
  X(kRemainder##N, T, CanDivide(a, b) ? ToBits<T>(a % b) : 0)                      \
  X(kCanDivide##N, T, CanDivide(a, b))                                             \
  X(kMultiplyHigh##N, T, ToBits(MultiplyHigh(a, b)))                               \
  X(kShiftRight##N, T, ToBits<T>(a >> (b & (8 * sizeof(T) - 1))))                  \
  X(kToF32From##N, T, ToBits(static_cast<float>(a)))                               \
  X(kToF64From##N, T, ToBits(static_cast<double>(a)))
#define HEARTH_NEST_FLOAT(X, N, T)                                                 \
  HEARTH_NEST_ORDERED(X, N, T)                                                     \
  X(kAdd##N, T, a + b)                                                             \
  X(kSubtract##N, T, a - b)                                                        \
  X(kMultiply##N, T, a * b)                                                        \
  X(kDivide##N, T, a / b)                                                          \
  X(kSquareRoot##N, T, std::sqrt(a))                                               \
  X(kEqual##N, T, a == b)                                                          \
  X(kNotEqual##N, T, a != b)                                                       \
  X(kToI32From##N, T, Truncate<int32_t>(a))                                        \
  X(kToI64From##N, T, Truncate<int64_t>(a))
#define HEARTH_NEST_FORMULAS(X)                                                    \
  X(kCopy, uint64_t, a)                                                            \
  X(kAnd, uint64_t, a & b)                                                         \
  X(kOr, uint64_t, a | b)                                                          \
  X(kXor, uint64_t, a ^ b)                                                         \
  X(kBoth, uint64_t, a != 0 && b != 0)                                             \
  X(kEqual, uint64_t, a == b)                                                      \
  X(kNotEqual, uint64_t, a != b)                                                   \
  /* These three extend a's sign, and keep the bits that b has. */                 \
  X(kExtend8, uint64_t, (((a & 0xff) ^ 0x80) - 0x80) & b)                          \
  X(kExtend16, uint64_t, (((a & 0xffff) ^ 0x8000) - 0x8000) & b)                   \
  X(kExtend32, uint64_t, (((a & 0xffffffff) ^ 0x80000000) - 0x80000000) & b)       \
  X(kToF64FromF32, float, Widen(a))                                                \
  X(kToF32FromF64, double, Narrow(a))                                              \
  HEARTH_NEST_UNSIGNED(X, U32, uint32_t)                                           \
  HEARTH_NEST_UNSIGNED(X, U64, uint64_t)                                           \
  HEARTH_NEST_INTEGER(X, I32, int32_t)                                             \
  HEARTH_NEST_INTEGER(X, U32, uint32_t)                                            \
  HEARTH_NEST_INTEGER(X, I64, int64_t)                                             \
  HEARTH_NEST_INTEGER(X, U64, uint64_t)                                            \
  HEARTH_NEST_FLOAT(X, F32, float)                                                 \
  HEARTH_NEST_FLOAT(X, F64, double)
// clang-format on

enum class Formula : uint8_t {
#define HEARTH_ENUMERATOR(name, T, value) name,
  HEARTH_NEST_FORMULAS(HEARTH_ENUMERATOR)
#undef HEARTH_ENUMERATOR
      kCount,
};

// `Of` gives the formula's bits, or a float that is right unless it is a NaN.
template <Formula kFormula>
struct Rule;

#define HEARTH_DEFINE(name, T, value)                            \
  template <>                                                    \
  struct Rule<Formula::name> {                                   \
    HEARTH_FN static auto Of(uint64_t a_bits, uint64_t b_bits) { \
      const auto a = FromBits<T>(a_bits);                        \
      [[maybe_unused]] const auto b = FromBits<T>(b_bits);       \
      return value;                                              \
    }                                                            \
  };
HEARTH_NEST_FORMULAS(HEARTH_DEFINE)
#undef HEARTH_DEFINE

template <Formula kFormula>
HEARTH_FN uint64_t Compute(uint64_t a, uint64_t b) {
  const auto value = Rule<kFormula>::Of(a, b);
  using T = std::remove_const_t<decltype(value)>;
  if constexpr (std::is_floating_point_v<T>) {
    constexpr bool kUnary =
        kFormula == Formula::kSquareRootF32 || kFormula == Formula::kSquareRootF64;
    return IsNan(value) ? ChooseNan(FromBits<T>(a), FromBits<T>(kUnary ? a : b)) : ToBits(value);
  } else {
    return value;
  }
}

HEARTH_FN inline uint64_t Compute(Formula formula, uint64_t a, uint64_t b) {
  switch (formula) {
#define HEARTH_CASE(name, T, value) \
  case Formula::name:               \
    return Compute<Formula::name>(a, b);
    HEARTH_NEST_FORMULAS(HEARTH_CASE)
#undef HEARTH_CASE
    case Formula::kCount:
      break;
  }
  return 0;
}

}  // namespace hearth::kernels::nest
