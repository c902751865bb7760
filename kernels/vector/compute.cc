// Arithmetic and comparison, row by row.
#include <cmath>

#include "kernels/vector/monoids.h"
#include "kernels/vector/pass.h"

namespace hearth::kernels::vector {
namespace {

HEARTH_FN bool IsComparison(Formula formula) {
  return formula >= Formula::kEqual && formula <= Formula::kGreaterOrEqual;
}

// A bit for each of less, equal, greater and unordered that makes a comparison true.
HEARTH_FN uint32_t TrueOutcomes(Formula comparison) {
  constexpr uint32_t kFromEqualOn = 0x6431d2;
  return kFromEqualOn >> 4 * (static_cast<int>(comparison) - static_cast<int>(Formula::kEqual));
}

template <typename T>
HEARTH_FN uint64_t Compare(uint32_t true_outcomes, T a, T b) {
  const uint32_t outcome = a < b ? 0 : a == b ? 1 : a > b ? 2 : 3;
  return true_outcomes >> outcome & 1;
}

// It is long, and one copy serves every row of a burst.
HEARTH_OUTLINED_FN uint64_t Quotient(uint64_t a, uint64_t b, bool is_signed) {
  if (b == 0) return 0;
  const bool negative_a = is_signed && a >> 63 != 0;
  const bool negative_b = is_signed && b >> 63 != 0;
  const uint64_t quotient = (negative_a ? -a : a) / (negative_b ? -b : b);
  return negative_a == negative_b ? quotient : -quotient;
}

// Sets `a` to the formula's values. Integers are extended to 64 bits, and cut when they are stored.
HEARTH_FN void ComputeIntegers(Formula formula, bool is_signed, Rows burst, RowWords& a,
                               const RowWords& b) {
  const auto each = [&](auto f) { burst.Each([&](uint32_t k) { a[k] = f(a[k], b[k]); }); };
  using U = uint64_t;
  const U sign = is_signed ? U{1} << 63 : 0;
  switch (formula) {
    case Formula::kAdd:
      return each([](U x, U y) { return x + y; });
    case Formula::kSubtract:
      return each([](U x, U y) { return x - y; });
    case Formula::kMultiply:
      return each([](U x, U y) { return x * y; });
    case Formula::kDivide:
    case Formula::kRemainder:
      return each([&](U x, U y) {
        const U quotient = Quotient(x, y, is_signed);
        return formula == Formula::kDivide ? quotient : x - quotient * y;
      });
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
      return each([](U x, U y) { return y < 64 ? x << y : 0; });
    case Formula::kShiftRight:
      return each([&](U x, U y) {
        const U fill = (x & sign) == 0 ? 0 : ~U{0};
        return y < 64 ? ((x ^ fill) >> y) ^ fill : fill;
      });
    case Formula::kNegate:
    case Formula::kAbsolute:
      return each([&](U x, U) { return formula == Formula::kNegate || (x & sign) != 0 ? -x : x; });
    default:
      return each([&](U x, U y) { return Compare(TrueOutcomes(formula), x ^ sign, y ^ sign); });
  }
}

template <typename Real>
HEARTH_FN void ComputeReals(Formula formula, Type type, Rows burst, RowWords& a,
                            const RowWords& b) {
  using Word = WordOf<Real>;
  const auto each = [&](auto f) {
    burst.Each([&](uint32_t k) { a[k] = f(ToReal<Real>(a[k]), ToReal<Real>(b[k])); });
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

}  // namespace

HEARTH_FN Step ComputeStep(Team team, Frame frame) {
  const auto formula = static_cast<Formula>(frame.immediate(0));
  const Words a(frame, 0);
  const Words b(frame, HasOperand(frame, 1) ? 1 : 0);
  const Type type = a.type();
  HEARTH_TRY(SizeOutput(team, frame, 0, frame.rows()));
  const Sink out = OutputOf(frame, 0, frame.rows(), IsComparison(formula) ? Type::kU8 : type);
  return FillPass(team, frame, out, [&](Index first, Rows burst) {
    RowWords x = a.Load(first, burst);
    RowWords y = b.Load(first, burst);
    if (type == Type::kF32) {
      ComputeReals<float>(formula, type, burst, x, y);
    } else if (type == Type::kF64) {
      ComputeReals<double>(formula, type, burst, x, y);
    } else {
      burst.Each([&](uint32_t k) {
        x[k] = a.Extend(x[k]);
        y[k] = a.Extend(y[k]);
      });
      if (formula == Formula::kDivide || formula == Formula::kRemainder) {
        RejectIf(frame, Error::kDivisionByZero, 1, first, burst,
                 [&](uint32_t k) { return y[k] == 0; });
      }
      ComputeIntegers(formula, IsSigned(type), burst, x, y);
    }
    return x;
  });
}

HEARTH_FN Step ChooseStep(Team team, Frame frame) {
  const Words flags(frame, 0);
  const Words if_true(frame, 1);
  const Words if_false(frame, 2);
  HEARTH_TRY(SizeOutput(team, frame, 0, frame.rows()));
  const Sink out = OutputOf(frame, 0, frame.rows(), if_true.type());
  return FillPass(team, frame, out, [&](Index first, Rows burst) {
    const RowWords picks = flags.Load(first, burst);
    const RowWords others = if_false.Load(first, burst);
    RowWords words = if_true.Load(first, burst);
    burst.Each([&](uint32_t k) {
      if (picks[k] == 0) words[k] = others[k];
    });
    return words;
  });
}

}  // namespace hearth::kernels::vector
