// Values as conditions: comparisons, their decision diagrams, and choices.
#include <algorithm>

#include "client/offload/lift/values.h"

namespace hearth::offload::lift {
namespace {

Value NewestComparison(std::initializer_list<Value> conditions) {
  Value newest = nullptr;
  for (Value condition : conditions) {
    if (condition->kind != Kind::kDecision) continue;
    if (newest == nullptr || condition->a->id > newest->id) newest = condition->a;
  }
  return newest;
}

// What is left of a condition once a comparison, than which it has none newer, is known.
Value Branch(Value condition, Value comparison, bool holds) {
  if (condition->kind != Kind::kDecision || condition->a != comparison) return condition;
  return holds ? condition->b : condition->c;
}

bool IsSignedHalf(Value value) {
  return IsSignExtension(value) ||
         (value->is_constant() && AsSigned(value->number, 4) == AsSigned(value->number, 8));
}

}  // namespace

Value Values::Decision(Value comparison, Value a, Value b) {
  if (a == b || exhausted_) return a;
  return Intern({.kind = Kind::kDecision, .bytes = 4, .a = comparison, .b = a, .c = b});
}

Value Values::Decide(Value condition, Value a, Value b) {
  if (condition->is_constant()) return condition == true_ ? a : b;
  if (a == b) return a;
  if (a == true_ && b == false_) return condition;
  if (!Spend(1)) return false_;
  const std::tuple key(condition, a, b);
  if (const auto found = decided_.find(key); found != decided_.end()) return found->second;
  Value top = NewestComparison({condition, a, b});
  const auto side = [&](bool holds) {
    return Decide(Branch(condition, top, holds), Branch(a, top, holds), Branch(b, top, holds));
  };
  Value yes = side(true);
  Value decided = Decision(top, yes, side(false));
  return decided_[key] = decided;
}

// Coudert and Madre's restriction.
Value Values::Given(Value condition, Value known) {
  if (condition->is_constant() || known->is_constant() || !Spend(1)) return condition;
  const std::pair key(condition, known);
  if (const auto found = given_.find(key); found != given_.end()) return found->second;
  Value top = NewestComparison({condition, known});
  const auto side = [&](bool holds) {
    return Given(Branch(condition, top, holds), Branch(known, top, holds));
  };
  Value given = nullptr;
  if (condition->a != top) {
    given = Given(condition, Either(known->b, known->c));
  } else if (Branch(known, top, false) == false_) {
    given = side(true);
  } else if (Branch(known, top, true) == false_) {
    given = side(false);
  } else {
    Value yes = side(true);
    given = Decision(top, yes, side(false));
  }
  return given_[key] = given;
}

Value Values::IsZero(Value a) {
  if (a->is_constant()) return Truth(a->number == 0);
  if (a->is_condition()) return Not(a);
  if (a->kind == Kind::kPair && (a->b->Is(0) || IsSignExtension(a))) return IsZero(a->a);
  if (a->kind == Kind::kSelect && a->b->is_constant() && a->c->is_constant()) {
    return Decide(a->a, IsZero(a->b), IsZero(a->c));
  }
  if (a->kind == Kind::kSum) {
    const auto [first, factor] = a->terms[0];
    if (a->terms.size() == 1 && first->is_condition()) {
      return Decide(first, IsZero(Constant(4, a->number + factor)), Truth(a->number == 0));
    }
    // A difference and its negation share one comparison.
    if (AsSigned(factor, a->bytes) < 0) a = Times(a, -1);
  }
  return Plain(Operation::kEqual, Unsigned(a->bytes), a, Constant(a->bytes, 0));
}

Value Values::Less(Type type, Value a, Value b) {
  if (a == b) return false_;
  if (!nest::IsSigned(type)) {
    if (b->is_constant() && (b->number == 0 || a->bits < b->number)) return Truth(b->number != 0);
    if (b->Is(1)) return IsZero(a);
    if (a->Is(0)) return Not(IsZero(b));
  }
  return Plain(Operation::kLess, type, a, b);
}

Value Values::CanDivide(Type type, Value a, Value b) {
  Value nonzero = Not(IsZero(b));
  if (!nest::IsSigned(type)) return nonzero;
  Value least = Constant(a->bytes, Ones(a->bytes) / 2 + 1);
  Value by_minus_one = IsZero(Plus(b, 1));
  return Both(nonzero, Not(Both(by_minus_one, Equal(a, least))));
}

Value Values::Select(Value condition, Value a, Value b) {
  if (condition->is_constant()) return condition == true_ ? a : b;
  if (a == b) return a;
  if (a->is_condition() && b->is_condition()) return Decide(condition, a, b);
  if (condition->b == false_ && condition->c == true_) return Select(Not(condition), b, a);
  if (a->kind == Kind::kSelect && a->a == condition) return Select(condition, a->b, b);
  if (b->kind == Kind::kSelect && b->a == condition) return Select(condition, a, b->c);
  const auto halved = [](Value arm) { return arm->kind == Kind::kPair || arm->is_constant(); };
  if (halved(a) && halved(b) && !(a->is_constant() && b->is_constant())) {
    if (IsSignedHalf(a) && IsSignedHalf(b)) return SignExtend(Select(condition, Low(a), Low(b)));
    if (!IsSignExtension(a) && !IsSignExtension(b)) {
      Value low = Select(condition, Low(a), Low(b));
      return Pair(low, Select(condition, High(a), High(b)));
    }
  }
  return Intern({.kind = Kind::kSelect, .bytes = a->bytes, .a = condition, .b = a, .c = b});
}

}  // namespace hearth::offload::lift
