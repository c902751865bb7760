// Arithmetic and comparison on words. The caller holds a few rows, and each(f) replaces each row's
// first operand with f(first, second), so the choice of formula is made once for them all.
#pragma once

#include <cmath>

#include "kernels/vector/monoids.h"

namespace hearth::kernels::vector {

HEARTH_FN inline bool IsDivision(Formula formula) {
  return formula == Formula::kDivide || formula == Formula::kRemainder;
}

HEARTH_FN inline bool IsComparison(Formula formula) {
  return formula >= Formula::kEqual && formula <= Formula::kGreaterOrEqual;
}

// A bit for each of less, equal, greater and unordered that makes a comparison true.
HEARTH_FN inline uint32_t TrueOutcomes(Formula comparison) {
  constexpr uint32_t kFromEqualOn = 0x6431d2;
  return kFromEqualOn >> 4 * (static_cast<int>(comparison) - static_cast<int>(Formula::kEqual));
}

template <typename T>
HEARTH_FN uint32_t Compare(uint32_t true_outcomes, T a, T b) {
  const uint32_t outcome = a < b ? 0 : a == b ? 1 : a > b ? 2 : 3;
  return true_outcomes >> outcome & 1;
}

// All but the divisions, which can fail.
template <typename U, typename Each>
HEARTH_FN void ComputeIntegers(Formula formula, bool is_signed, Each each) {
  constexpr uint32_t kBits = 8 * sizeof(U);
  const U sign = is_signed ? U{1} << (kBits - 1) : 0;
  switch (formula) {
    case Formula::kAdd:
      return each([](U x, U y) { return x + y; });
    case Formula::kSubtract:
      return each([](U x, U y) { return x - y; });
    case Formula::kMultiply:
      return each([](U x, U y) { return x * y; });
    case Formula::kMin:
    case Formula::kMax:
      return each([&](U x, U y) {
        return ((x ^ sign) < (y ^ sign)) == (formula == Formula::kMin) ? x : y;
      });
    case Formula::kAnd:
      return each([](U x, U y) { return x & y; });
    case Formula::kOr:
      return each([](U x, U y) { return x | y; });
    case Formula::kXor:
      return each([](U x, U y) { return x ^ y; });
    case Formula::kShiftLeft:
      return each([](U x, U y) { return y < kBits ? x << y : 0; });
    case Formula::kShiftRight:
      return each([&](U x, U y) {
        const U fill = (x & sign) == 0 ? 0 : ~U{0};
        return y < kBits ? ((x ^ fill) >> y) ^ fill : fill;
      });
    case Formula::kNegate:
    case Formula::kAbsolute:
      return each([&](U x, U) { return formula == Formula::kNegate || (x & sign) != 0 ? -x : x; });
    default:
      return each([&](U x, U y) { return Compare(TrueOutcomes(formula), x ^ sign, y ^ sign); });
  }
}

template <typename Real, typename Each>
HEARTH_FN void ComputeReals(Formula formula, Type type, Each each_word) {
  using Word = WordOf<Real>;
  const auto each = [&](auto f) {
    each_word([&](Word x, Word y) { return f(ToReal<Real>(x), ToReal<Real>(y)); });
  };
  switch (formula) {
    case Formula::kAdd:
      return each([](Real x, Real y) { return ToWord(x + y); });
    case Formula::kSubtract:
      return each([](Real x, Real y) { return ToWord(x - y); });
    case Formula::kMultiply:
      return each([](Real x, Real y) { return ToWord(x * y); });
    case Formula::kDivide:
      return each([](Real x, Real y) { return ToWord(x / y); });
    case Formula::kMin:
    case Formula::kMax: {
      const Extreme<Word> extreme(type, formula == Formula::kMax);
      return each([&](Real x, Real y) {
        return extreme.Out(extreme(extreme.In(ToWord(x)), extreme.In(ToWord(y))));
      });
    }
    case Formula::kNegate:
      return each([](Real x, Real) { return ToWord(-x); });
    case Formula::kAbsolute:
      return each([](Real x, Real) { return ToWord(std::abs(x)); });
    case Formula::kSquareRoot:
      return each([](Real x, Real) { return ToWord(std::sqrt(x)); });
    default:
      return each([&](Real x, Real y) { return Compare(TrueOutcomes(formula), x, y); });
  }
}

}  // namespace hearth::kernels::vector
