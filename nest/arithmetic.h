// Which formula an arithmetic step is, and its value. It needs no library.
#pragma once

#include <cstdint>
#include <optional>

#include "kernels/nest/formulas.h"
#include "nest/step.h"

namespace hearth::nest {

using kernels::nest::Formula;

// The formula for a type, of those for I32, U32, I64, U64, F32 and F64. kCount stands for none.
constexpr std::optional<Formula> ForType(Type type, Formula i32, Formula u32, Formula i64,
                                         Formula u64, Formula f32 = Formula::kCount,
                                         Formula f64 = Formula::kCount) {
  if (type < Type::kI32 || type > Type::kF64) return std::nullopt;
  const Formula all[] = {i32, u32, i64, u64, f32, f64};
  const Formula chosen = all[static_cast<int>(type) - static_cast<int>(Type::kI32)];
  return chosen == Formula::kCount ? std::nullopt : std::optional(chosen);
}

constexpr std::optional<Formula> Conversion(Type to, Type from) {
  using enum Formula;
  if (IsInteger(to) && IsInteger(from)) {
    if (!IsSigned(from) || BytesOf(to) <= BytesOf(from)) return kAnd;
    if (from == Type::kI8) return kExtend8;
    return from == Type::kI16 ? kExtend16 : kExtend32;
  }
  switch (to) {
    case Type::kI32:
      return from == Type::kF32 ? kToI32FromF32 : kToI32FromF64;
    case Type::kI64:
      return from == Type::kF32 ? kToI64FromF32 : kToI64FromF64;
    case Type::kF32:
      return ForType(from, kToF32FromI32, kToF32FromU32, kToF32FromI64, kToF32FromU64, kCopy,
                     kToF32FromF64);
    case Type::kF64:
      return ForType(from, kToF64FromI32, kToF64FromU32, kToF64FromI64, kToF64FromU64,
                     kToF64FromF32, kCopy);
    default:
      return std::nullopt;
  }
}

// Absent for SELECT, and for types that the operation does not take. `from` is the type of `a`. The
// `b` of a conversion is MaskOf(type).
constexpr std::optional<Formula> FormulaOf(Operation operation, Type type, Type from) {
  using enum Formula;
#define HEARTH_WRAPPING(name) name##U32, name##U32, name##U64, name##U64
#define HEARTH_INTEGERS(name) name##I32, name##U32, name##I64, name##U64
#define HEARTH_ANY_WIDTH(name) name, name, name, name
#define HEARTH_FLOATS(name) name##F32, name##F64
  switch (operation) {
    case Operation::kAdd:
      return ForType(type, HEARTH_WRAPPING(kAdd), HEARTH_FLOATS(kAdd));
    case Operation::kSubtract:
      return ForType(type, HEARTH_WRAPPING(kSubtract), HEARTH_FLOATS(kSubtract));
    case Operation::kMultiply:
      return ForType(type, HEARTH_WRAPPING(kMultiply), HEARTH_FLOATS(kMultiply));
    case Operation::kDivide:
      return ForType(type, HEARTH_INTEGERS(kDivide), HEARTH_FLOATS(kDivide));
    case Operation::kMin:
      return ForType(type, HEARTH_INTEGERS(kMin), HEARTH_FLOATS(kMin));
    case Operation::kMax:
      return ForType(type, HEARTH_INTEGERS(kMax), HEARTH_FLOATS(kMax));
    case Operation::kRemainder:
      return ForType(type, HEARTH_INTEGERS(kRemainder));
    case Operation::kMultiplyHigh:
      return ForType(type, HEARTH_INTEGERS(kMultiplyHigh));
    case Operation::kAnd:
      return ForType(type, HEARTH_ANY_WIDTH(kAnd));
    case Operation::kOr:
      return ForType(type, HEARTH_ANY_WIDTH(kOr));
    case Operation::kXor:
      return ForType(type, HEARTH_ANY_WIDTH(kXor));
    case Operation::kShiftLeft:
      return ForType(type, HEARTH_WRAPPING(kShiftLeft));
    case Operation::kShiftRight:
      return ForType(type, HEARTH_INTEGERS(kShiftRight));
    case Operation::kSquareRoot:
      return ForType(type, HEARTH_ANY_WIDTH(kCount), HEARTH_FLOATS(kSquareRoot));
    case Operation::kEqual:
      return ForType(type, HEARTH_ANY_WIDTH(kEqual), HEARTH_FLOATS(kEqual));
    case Operation::kNotEqual:
      return ForType(type, HEARTH_ANY_WIDTH(kNotEqual), HEARTH_FLOATS(kNotEqual));
    case Operation::kLess:
      return ForType(type, HEARTH_INTEGERS(kLess), HEARTH_FLOATS(kLess));
    case Operation::kLessOrEqual:
      return ForType(type, HEARTH_INTEGERS(kLessOrEqual), HEARTH_FLOATS(kLessOrEqual));
    case Operation::kConvert:
      return Conversion(type, from);
    case Operation::kReinterpret:
      return BytesOf(type) == BytesOf(from) ? std::optional(kCopy) : std::nullopt;
    default:
      return std::nullopt;
  }
#undef HEARTH_WRAPPING
#undef HEARTH_INTEGERS
#undef HEARTH_ANY_WIDTH
#undef HEARTH_FLOATS
}

// Whether a division of integers of this type succeeds.
constexpr Formula DivisionTest(Type type) {
  using enum Formula;
  return ForType(type, kCanDivideI32, kCanDivideU32, kCanDivideI64, kCanDivideU64).value_or(kCount);
}

// The bits of a checked arithmetic step, from its operands'. A division that would fail gives 0.
inline uint64_t Evaluate(const Step& step, Type type_of_a, uint64_t a, uint64_t b, uint64_t c) {
  if (step.operation == Operation::kSelect) return a != 0 ? b : c;
  return kernels::nest::Compute(
      FormulaOf(step.operation, step.type, type_of_a).value_or(Formula::kCount), a,
      step.operation == Operation::kConvert ? MaskOf(step.type) : b);
}

}  // namespace hearth::nest
