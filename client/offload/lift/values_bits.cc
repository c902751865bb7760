// Values as bits: logic, shifts, halves and parts.
#include <algorithm>
#include <bit>

#include "client/offload/lift/values.h"

namespace hearth::offload::lift {
namespace {

constexpr int kMostChoicesSearched = 8;

bool IsAllOnes(Value value) { return value->Is(Ones(value->bytes)); }

// Whether it chooses between all ones and zero, as vector comparisons do.
bool IsMask(Value value) {
  const auto extreme = [](Value arm) { return arm->Is(0) || IsAllOnes(arm); };
  return value->kind == Kind::kSelect && extreme(value->b) && extreme(value->c);
}

bool IsPlainPair(Value value) { return value->kind == Kind::kPair && !IsSignExtension(value); }

bool HasOnlyUpperFactors(Value value) {
  return value->kind == Kind::kSum &&
         std::ranges::all_of(value->terms, [](const Term& term) { return term.factor << 32 == 0; });
}

bool HasArm(Value value, Kind kind, int depth) {
  if (value->kind != Kind::kSelect || depth == 0) return value->kind == kind;
  return HasArm(value->b, kind, depth - 1) || HasArm(value->c, kind, depth - 1);
}

}  // namespace

bool IsSignExtension(Value value) {
  return value->kind == Kind::kPair && value->b->Is(Operation::kShiftRight) &&
         value->b->type == Type::kI32 && value->b->a == value->a && value->b->b->Is(31);
}

bool HasHalves(Value value) {
  return HasArm(value, Kind::kPair, kMostChoicesSearched) &&
         !HasArm(value, Kind::kSum, kMostChoicesSearched);
}

Value Values::BitwiseWithConstant(Operation operation, Value a, uint64_t constant) {
  if (operation == Operation::kAnd) {
    if ((a->bits & ~constant) == 0) return a;
    if (a->Is(Operation::kAnd) && a->b->is_constant()) return Mask(a->a, a->b->number & constant);
    // These read back a part that was inserted.
    if (a->Is(Operation::kOr) && (a->a->bits & constant) == 0) return Mask(a->b, constant);
    if (a->Is(Operation::kOr) && (a->b->bits & constant) == 0) return Mask(a->a, constant);
    if (a->kind != Kind::kSum || !std::has_single_bit(constant + 1)) return nullptr;
    // The low bits of a sum follow from those of its terms.
    std::vector<Term> terms = a->terms;
    for (Term& term : terms) {
      if ((term.factor & constant) == 0) term.factor = 0;
      if (term.value->Is(Operation::kAnd) && term.value->b->is_constant() &&
          (constant & ~term.value->b->number) == 0)
        term.value = term.value->a;
    }
    return terms == a->terms ? nullptr : Mask(Sum(a->bytes, a->number, terms), constant);
  }
  // Compilers add to a multiple of a power of two in this way.
  if (constant == 0 || constant < (a->bits & -a->bits))
    return Plus(a, static_cast<int64_t>(constant));
  if (constant != Ones(a->bytes)) return nullptr;
  return operation == Operation::kOr ? Constant(a->bytes, constant) : Plus(Times(a, -1), -1);
}

Value Values::Bitwise(Operation operation, Value a, Value b) {
  if (a->is_constant() || (!b->is_constant() && a->id > b->id)) std::swap(a, b);
  if (a == b) return operation == Operation::kXor ? Constant(a->bytes, 0) : a;
  if (a->is_condition() && b->is_condition()) {
    if (operation == Operation::kXor) return Decide(a, Not(b), b);
    return operation == Operation::kAnd ? Both(a, b) : Either(a, b);
  }
  if (!Spend(1)) return a;
  if (IsPlainPair(a) || IsPlainPair(b)) {
    return Pair(Bitwise(operation, Low(a), Low(b)), Bitwise(operation, High(a), High(b)));
  }
  for (const auto& [mask, other] : {std::pair(a, b), std::pair(b, a)}) {
    if (IsMask(mask) && (operation == Operation::kAnd || other->is_constant())) {
      return Select(mask->a, Bitwise(operation, mask->b, other),
                    Bitwise(operation, mask->c, other));
    }
  }
  if (operation == Operation::kOr && a->kind == Kind::kSelect && b->kind == Kind::kSelect &&
      a->a == b->a && (a->b->Is(0) || b->b->Is(0)) && (a->c->Is(0) || b->c->Is(0))) {
    return Select(a->a, Or(a->b, b->b), Or(a->c, b->c));
  }
  if (b->is_constant() && !a->is_constant()) {
    if (Value simpler = BitwiseWithConstant(operation, a, b->number)) return simpler;
  }
  return Plain(operation, Unsigned(a->bytes), a, b);
}

Value Values::ShiftRight(Value a, int count, bool with_sign) {
  if (count == 0) return a;
  with_sign = with_sign && a->bits >> (8 * a->bytes - 1) != 0;
  if (count >= 32 && (a->kind == Kind::kPair || HasOnlyUpperFactors(a))) {
    Value shifted = ShiftRight(High(a), count - 32, with_sign);
    return with_sign ? SignExtend(shifted) : ZeroExtend(shifted);
  }
  if (count == 31 && with_sign && a->Is(Operation::kShiftRight) && a->type == Type::kI32 &&
      a->b->Is(31))
    return a;
  return Plain(Operation::kShiftRight, with_sign ? Signed(a->bytes) : Unsigned(a->bytes), a,
               Constant(4, count));
}

Value Values::Pair(Value low, Value high) {
  if (low->is_constant() && high->is_constant())
    return Constant(8, low->number | high->number << 32);
  if (high->kind == Kind::kHigh && Low(high->a) == low) return high->a;
  return Intern({.kind = Kind::kPair, .bytes = 8, .a = low, .b = high});
}

Value Values::Low(Value a) {
  if (a->bytes == 4) return a;
  if (a->kind == Kind::kPair) return a->a;
  if (const auto found = lows_.find(a); found != lows_.end()) return found->second;
  Value low = FindLow(a);
  return lows_[a] = low;
}

Value Values::FindLow(Value a) {
  if (a->is_constant() || a->kind == Kind::kSum) {
    std::vector<Term> terms = a->terms;
    for (Term& term : terms) term.value = Low(term.value);
    return Sum(4, a->number, terms);
  }
  if (a->kind == Kind::kSelect) return Select(a->a, Low(a->b), Low(a->c));
  if (a->type == Type::kU64 && (a->Is(Operation::kMultiply) || a->Is(Operation::kAnd) ||
                                a->Is(Operation::kOr) || a->Is(Operation::kXor))) {
    Value x = Low(a->a);
    return Apply(a->operation, Type::kU32, x, Low(a->b));
  }
  return Intern({.kind = Kind::kLow, .bytes = 4, .a = a});
}

Value Values::High(Value a) {
  if (a->is_constant()) return Constant(4, a->number >> 32);
  if (a->kind == Kind::kPair) return a->b;
  if (a->kind == Kind::kSelect && HasHalves(a) && Spend(1))
    return Select(a->a, High(a->b), High(a->c));
  if (HasOnlyUpperFactors(a)) {
    std::vector<Term> terms = a->terms;
    for (Term& term : terms) term = {Low(term.value), term.factor >> 32};
    return Sum(4, a->number >> 32, terms);
  }
  return Intern({.kind = Kind::kHigh, .bytes = 4, .a = a});
}

Value Values::Extract(Value whole, int offset, int bytes) {
  if (bytes == 8) return whole;
  Value half = offset < 4 ? Low(whole) : High(whole);
  return Mask(ShiftRight(half, 8 * (offset % 4)), Ones(bytes));
}

Value Values::Insert(Value whole, int offset, int bytes, Value part) {
  if (bytes == 8) return part;
  const int shift = 8 * (offset % 4);
  Value kept = Mask(offset < 4 ? Low(whole) : High(whole), ~(Ones(bytes) << shift));
  Value half = Or(kept, ShiftLeft(Mask(part, Ones(bytes)), shift));
  return offset < 4 ? Pair(half, High(whole)) : Pair(Low(whole), half);
}

Value Values::WithSign(Value part, int bytes) {
  if (bytes >= 4 || part->bits >> (8 * bytes - 1) == 0) return part;
  if (part->Is(Operation::kAnd) && part->b->Is(Ones(bytes))) part = part->a;
  return Convert(Type::kI32, Signed(bytes), part);
}

}  // namespace hearth::offload::lift
