#include "client/offload/lift/rounds.h"

#include <algorithm>

#include "client/offload/lift/rewriter.h"

namespace hearth::offload::lift {
namespace {

constexpr size_t kMostExitTests = 12;

class RoundCounter {
 public:
  RoundCounter(Values& values, Value counter) : values_(values), counter_(counter) {}

  absl::StatusOr<Value> Guess(Value goes_on, bool is_guarded) {
    if (UsesData(goes_on))
      return absl::UnimplementedError(
          "the loop's exit depends on what it loads, or on a value with no fixed step");
    const std::vector<Value> comparisons = ComparisonsOf(goes_on);
    const std::vector<Value> conjuncts = ConjunctsOf(values_, goes_on);
    Value last = nullptr;
    if (comparisons.size() <= kMostExitTests && !goes_on->Is(1)) {
      const auto stays_equal = [&](Value conjunct) {
        return Varies(conjunct) && conjunct->a->Is(Operation::kEqual) && conjunct->b->Is(1);
      };
      last = conjuncts.size() == comparisons.size() && std::ranges::none_of(conjuncts, stays_equal)
                 ? FirstFailure(conjuncts, is_guarded)
                 : FirstTurn(goes_on, comparisons);
    }
    if (last == nullptr)
      return absl::UnimplementedError("the loop's exit is not a test of a steady counter");
    return last;
  }

 private:
  bool Varies(Value value) const { return (value->loops & counter_->loops) != 0; }
  Value Number(uint64_t number) { return values_.Constant(8, number); }

  bool UsesData(Value value) const {
    bool uses = (value->data & counter_->loops) != 0;
    Search(value, [&](Value part) {
      uses |= part->kind == Kind::kMemory && Varies(part);
      return Varies(part);
    });
    return uses;
  }

  Value FirstFailure(const std::vector<Value>& conjuncts, bool is_guarded) {
    Value last = nullptr;
    Value possible = values_.Truth(true);
    for (Value conjunct : conjuncts) {
      if (!Varies(conjunct)) {
        possible = values_.Both(possible, conjunct);
        continue;
      }
      const bool holds = conjunct->b->Is(1);
      Value turn = Turn(conjunct->a, holds);
      if (turn == nullptr) return nullptr;
      // A guard nearly always rules out the rest, and without this, later counts stay simple.
      if (!is_guarded && conjunct->a->Is(Operation::kLess))
        turn = values_.Apply(Operation::kMax, Type::kI64, turn, Number(0));
      last = last == nullptr ? turn : values_.Apply(Operation::kMin, Type::kU64, last, turn);
    }
    return last == nullptr ? Number(0) : values_.Select(possible, last, Number(0));
  }

  // A condition can change only in rounds in which one of its comparisons does.
  Value FirstTurn(Value goes_on, const std::vector<Value>& comparisons) {
    std::vector<Value> rounds = {Number(0)};
    for (Value comparison : comparisons) {
      if (!Varies(comparison)) continue;
      Value turn = Turn(comparison, true);
      if (turn == nullptr) continue;
      rounds.push_back(turn);
      rounds.push_back(comparison->Is(Operation::kLess) ? Turn(comparison, false)
                                                        : values_.Plus(turn, 1));
    }
    if (rounds.size() == 1) return nullptr;
    Value last = Number(UINT64_MAX);
    for (Value round : rounds) {
      Value earlier = values_.Apply(Operation::kMin, Type::kU64, last, round);
      last = values_.Select(InRound(values_, goes_on, counter_, round), last, earlier);
    }
    return last;
  }

  // The round in which two sides meet, or in which an inequality stops being as `holds` says.
  Value Turn(Value comparison, bool holds) {
    if (nest::IsFloat(comparison->type)) return nullptr;
    const bool meets = comparison->Is(Operation::kEqual);
    Value gap = values_.Subtract(comparison->b, comparison->a);
    if (!meets && !holds) gap = values_.Plus(values_.Times(gap, -1), 1);
    Value slope = SlopeOf(values_, gap, counter_);
    if (slope == nullptr) return nullptr;
    Value pace = values_.Times(slope, -1);
    if (!meets && !nest::IsSigned(comparison->type) && slope->is_constant() &&
        AsSigned(slope->number, slope->bytes) > 0) {
      // The sides draw apart, until the one that moves wraps round.
      const bool falls = Varies(comparison->a) == holds;
      Value side = Varies(comparison->a) ? comparison->a : comparison->b;
      gap = falls ? values_.Plus(side, 1) : values_.Times(side, -1);
      pace = slope;
    }
    gap = InRound(values_, gap, counter_, Number(0));
    if (!meets) gap = values_.Plus(values_.Add(gap, pace), -1);
    return Quotient(gap, pace);
  }

  Value Quotient(Value a, Value b) {
    const int64_t divisor = AsSigned(b->number, b->bytes);
    const auto divides = [&](const Term& term) {
      return AsSigned(term.factor, a->bytes) % divisor == 0;
    };
    if (b->is_constant() && (divisor == 1 || divisor == -1))
      return values_.SignExtend(values_.Times(a, divisor));
    if (!b->is_constant() || divisor == 0 || a->kind != Kind::kSum ||
        !std::ranges::all_of(a->terms, divides)) {
      a = values_.SignExtend(a);
      return values_.Apply(Operation::kDivide, Type::kI64, a, values_.SignExtend(b));
    }
    std::vector<Term> terms = a->terms;
    for (Term& term : terms) term.factor = AsSigned(term.factor, a->bytes) / divisor;
    const int64_t constant = AsSigned(a->number, a->bytes);
    const bool rounded_up = constant % divisor != 0 && (constant < 0) != (divisor < 0);
    return values_.SignExtend(
        values_.Sum(a->bytes, constant / divisor - (rounded_up ? 1 : 0), terms));
  }

  Values& values_;
  Value counter_;
};

}  // namespace

Value SlopeOf(Values& values, Value value, Value counter) {
  const auto varies = [&](Value part) { return (part->loops & counter->loops) != 0; };
  const bool is_sign = value->Is(Operation::kShiftRight) && value->b->Is(8 * value->bytes - 1);
  if (!varies(value) || is_sign) return values.Constant(value->bytes, 0);
  if (value == counter) return values.Constant(8, 1);
  if (!values.Spend(1) || nest::IsFloat(value->type)) return nullptr;
  if (value->kind == Kind::kSum) {
    std::vector<Term> terms = value->terms;
    for (Term& term : terms) {
      term.value = SlopeOf(values, term.value, counter);
      if (term.value == nullptr) return nullptr;
    }
    return values.Sum(value->bytes, 0, terms);
  }
  if (value->kind == Kind::kSelect && !varies(value->a)) {
    Value yes = SlopeOf(values, value->b, counter);
    Value no = SlopeOf(values, value->c, counter);
    return yes != nullptr && no != nullptr ? values.Select(value->a, yes, no) : nullptr;
  }
  if (value->Is(Operation::kMultiply)) {
    const auto [varying, factor] =
        varies(value->a) ? std::pair(value->a, value->b) : std::pair(value->b, value->a);
    Value slope = varies(factor) ? nullptr : SlopeOf(values, varying, counter);
    return slope == nullptr ? nullptr : values.Multiply(slope, factor);
  }
  const bool narrows =
      value->Is(Operation::kAnd) && (value->b->Is(Ones(1)) || value->b->Is(Ones(2)));
  const bool widens =
      value->Is(Operation::kConvert) && value->number < static_cast<uint64_t>(Type::kI32);
  if (value->kind != Kind::kLow && value->kind != Kind::kPair && !narrows && !widens)
    return nullptr;
  Value slope = SlopeOf(values, value->a, counter);
  if (slope == nullptr) return nullptr;
  return value->bytes == 8 ? values.SignExtend(slope) : values.Low(slope);
}

Value InRound(Values& values, Value value, Value counter, Value round) {
  return Rewriter(values, counter->loops, {{counter, round}})(value);
}

absl::StatusOr<Value> GuessLastRound(Values& values, Value counter, Value goes_on,
                                     bool is_guarded) {
  return RoundCounter(values, counter).Guess(goes_on, is_guarded);
}

}  // namespace hearth::offload::lift
