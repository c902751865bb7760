#include "client/offload/lift/flags.h"

namespace hearth::offload::lift {
namespace {

Value IsNegative(Values& values, int bytes, Value a) {
  return values.Less(Signed(a->bytes), values.WithSign(a, bytes), values.Constant(a->bytes, 0));
}

Value HasEvenParity(Values& values, Value a) {
  Value folded = values.Low(a);
  for (const int count : {4, 2, 1}) folded = values.Xor(folded, values.ShiftRight(folded, count));
  return values.IsZero(values.Mask(folded, 1));
}

Value Widened(Values& values, int bytes, Value condition) {
  return bytes == 8 ? values.ZeroExtend(condition) : condition;
}

}  // namespace

void SetCarry(Machine& machine, Value carry) {
  machine.flag(kBelow) = carry;
  machine.flag(kBelowOrEqual) = machine.values().Either(carry, machine.flag(kZero));
}

void ForgetFlags(Machine& machine) {
  for (int which = 0; which < kFlags; ++which)
    machine.flag(static_cast<Flag>(which)) = machine.UndefinedFlag();
}

void SetFlags(Machine& machine, int bytes, Value result, Value carry, Value overflow) {
  Values& values = machine.values();
  machine.flag(kZero) = values.IsZero(result);
  machine.flag(kSign) = IsNegative(values, bytes, result);
  // Compilers ask for the parity of an integer only of a byte.
  machine.flag(kParity) = bytes == 1 ? HasEvenParity(values, result) : machine.UndefinedFlag();
  machine.flag(kOverflow) = overflow;
  SetCarry(machine, carry);
  machine.flag(kLess) = values.Xor(machine.flag(kSign), overflow);
  machine.flag(kLessOrEqual) =
      overflow->Is(0)
          ? values.Not(values.Less(Signed(result->bytes), values.Constant(result->bytes, 0),
                                   values.WithSign(result, bytes)))
          : values.Either(machine.flag(kLess), machine.flag(kZero));
}

Value AddWithFlags(Machine& machine, int bytes, Value a, Value b, Value carry) {
  Values& values = machine.values();
  Value sum = values.Mask(values.Add(values.Add(a, b), Widened(values, bytes, carry)), Ones(bytes));
  const Type type = Unsigned(a->bytes);
  Value wrapped = values.Less(type, sum, a);
  Value carried =
      carry->Is(0) ? wrapped : values.Decide(carry, values.Not(values.Less(type, a, sum)), wrapped);
  Value a_is_negative = IsNegative(values, bytes, a);
  Value signs_differ = values.Xor(a_is_negative, IsNegative(values, bytes, b));
  Value sign_changed = values.Xor(a_is_negative, IsNegative(values, bytes, sum));
  SetFlags(machine, bytes, sum, carried, values.Both(values.Not(signs_differ), sign_changed));
  // Adding a constant compares with its negation, which is easier to count by.
  if (carry->Is(0) && b->is_constant() && bytes >= 4 && b->number != Ones(bytes) / 2 + 1) {
    Value negated = values.Times(b, -1);
    machine.flag(kLess) = values.Less(Signed(bytes), a, negated);
    machine.flag(kLessOrEqual) = values.Not(values.Less(Signed(bytes), negated, a));
    if (!b->Is(0)) SetCarry(machine, values.Not(values.Less(type, a, negated)));
  }
  return sum;
}

Value SubtractWithFlags(Machine& machine, int bytes, Value a, Value b, Value borrow) {
  Values& values = machine.values();
  Value difference = values.Mask(
      values.Subtract(values.Subtract(a, b), Widened(values, bytes, borrow)), Ones(bytes));
  const auto below = [&](Type type, Value x, Value y, Value or_equal) {
    Value less = values.Less(type, x, y);
    return or_equal->Is(0) ? less
                           : values.Decide(or_equal, values.Not(values.Less(type, y, x)), less);
  };
  Value signed_a = values.WithSign(a, bytes);
  Value signed_b = values.WithSign(b, bytes);
  Value less = below(Signed(a->bytes), signed_a, signed_b, borrow);
  Value carry = below(Unsigned(a->bytes), a, b, borrow);
  SetFlags(machine, bytes, difference, carry,
           values.Xor(less, IsNegative(values, bytes, difference)));
  if (borrow->Is(0)) {
    machine.flag(kZero) = values.Equal(a, b);
    machine.flag(kBelowOrEqual) = below(Unsigned(a->bytes), a, b, values.Truth(true));
    machine.flag(kLessOrEqual) = below(Signed(a->bytes), signed_a, signed_b, values.Truth(true));
  }
  return difference;
}

}  // namespace hearth::offload::lift
