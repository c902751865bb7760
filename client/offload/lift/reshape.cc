// Copies loops and their bodies, so that counts and addresses that are affine only piece by piece,
// or only in every few rounds, become affine.
#include <algorithm>
#include <bit>
#include <numeric>
#include <span>
#include <utility>

#include "client/offload/lift/rewriter.h"
#include "client/offload/lift/rounds.h"
#include "client/offload/lift/trace.h"

namespace hearth::offload::lift {
namespace {

// Compilers unroll by up to this.
constexpr uint64_t kMostUnrolled = 8;
// A count's choices, each of which doubles its loop.
constexpr int kMostCountChoices = 2;

using Effects = std::vector<Effect>;

// The least step of its operand that changes the value steadily, or 0 if it is no such operation.
uint64_t PeriodOf(Value value) {
  if (value->kind != Kind::kOperation || nest::IsFloat(value->type) || value->b == nullptr ||
      !value->b->is_constant())
    return 0;
  const uint64_t number = value->b->number;
  switch (value->operation) {
    case Operation::kAnd:
      return number % 2 == 1 ? std::bit_floor(number) * 2 : number & -number;
    case Operation::kShiftRight:
      return uint64_t{1} << number;
    case Operation::kDivide:
    case Operation::kRemainder:
      return AsSigned(number, value->bytes) < 0 ? -number & Ones(value->bytes) : number;
    default:
      return 0;
  }
}

// A number that divides the value.
uint64_t FactorOf(Value value) {
  if (value->kind == Kind::kPair) return FactorOf(value->a);
  if (!value->is_constant() && value->kind != Kind::kSum) return 1;
  const auto size = [&](uint64_t number) { return std::min(number, -number & Ones(value->bytes)); };
  uint64_t factor = size(value->number);
  for (const Term& term : value->terms) factor = std::gcd(factor, size(term.factor));
  return factor;
}

class Reshaper {
 public:
  explicit Reshaper(Values& values) : values_(values) {}

  bool changed() const { return changed_; }

  // Of a whole number of loops and other effects. Inner loops go first.
  Effects Reshape(std::span<const Effect> effects) {
    Effects reshaped;
    for (size_t at = 0; at < effects.size() && values_.Spend(1); ++at) {
      if (effects[at].action != Action::kLoop) {
        reshaped.push_back(effects[at]);
        continue;
      }
      const size_t first = at;
      for (int open = 1; open > 0;) open += Nesting(effects[++at]);
      Effect loop = effects[first];
      Effects body = Reshape(effects.subspan(first + 1, at - first - 1));
      Unroll(loop, body);
      Split(loop, body, kMostCountChoices, reshaped);
    }
    return reshaped;
  }

 private:
  static int Nesting(const Effect& effect) {
    return (effect.action == Action::kLoop) - (effect.action == Action::kEnd);
  }

  uint64_t RoundsToRepeat(Value counter, const Effects& body) {
    uint64_t rounds = 1;
    absl::flat_hash_set<Value> seen;
    for (const Effect& effect : body) {
      Value affine = effect.action == Action::kLoop ? effect.value : effect.address;
      if (affine == nullptr) continue;
      Search(affine, [&](Value part) {
        if ((part->loops & counter->loops) == 0 || !seen.insert(part).second) return false;
        const uint64_t period = (part->traits & kFromData) == 0 ? PeriodOf(part) : 0;
        Value slope = period == 0 ? nullptr : SlopeOf(values_, part->a, counter);
        const uint64_t own = slope == nullptr ? 1 : period / std::gcd(period, FactorOf(slope));
        if (own <= kMostUnrolled && std::lcm(rounds, own) <= kMostUnrolled)
          rounds = std::lcm(rounds, own);
        return true;
      });
    }
    return rounds;
  }

  // What it loads and reads from variables is its own.
  Effects Copy(const Effects& body, Value counter, Value round) {
    Replacements replacements = {{counter, round}};
    for (const Effect& effect : body) {
      if (effect.action != Action::kGet &&
          (effect.action != Action::kLoad || effect.subject->kind != Kind::kLoad))
        continue;
      replacements[effect.subject] =
          values_.Unknown(effect.subject->kind, effect.subject->type, effect.subject->loops);
    }
    Rewriter rewrite(values_, counter->loops, std::move(replacements));
    Effects copy = body;
    for (Effect& effect : copy) {
      for (Value* part : {&effect.when, &effect.subject, &effect.address, &effect.value})
        *part = rewrite(*part);
    }
    return copy;
  }

  void Unroll(Effect& loop, Effects& body) {
    const auto rounds = static_cast<int64_t>(RoundsToRepeat(loop.subject, body));
    if (rounds == 1) return;
    changed_ = true;
    Effects unrolled;
    for (int64_t place = 0; place < rounds && values_.Spend(body.size()); ++place) {
      Value round = values_.Plus(values_.Times(loop.subject, rounds), place);
      Effects copy = Copy(body, loop.subject, round);
      if (place > 0) Guard(copy, values_.Less(Type::kI64, round, loop.value));
      unrolled.insert(unrolled.end(), copy.begin(), copy.end());
    }
    body = std::move(unrolled);
    loop.value = values_.Apply(Operation::kDivide, Type::kI64, values_.Plus(loop.value, rounds - 1),
                               values_.Constant(8, rounds));
  }

  // The variables of inner loops are still set before them, so that no round seems to carry them.
  void Guard(Effects& body, Value condition) {
    int depth = 0;
    for (Effect& effect : body) {
      if (depth == 0 && effect.when != nullptr) effect.when = values_.Both(effect.when, condition);
      depth += Nesting(effect);
    }
    for (auto set = body.rbegin(); set != body.rend() && set->action == Action::kSet; ++set) {
      if (set->when == nullptr) set->when = condition;
    }
  }

  // The same count, with choices in place of minima and maxima. A count's floor of 0 stays.
  Value WithChoices(Value count) {
    Rewriter rewrite(values_, [&](Value part) -> Value {
      const bool is_least = part->Is(Operation::kMin);
      if (part->loops == 0) return part;
      if ((!is_least && !part->Is(Operation::kMax)) || nest::IsFloat(part->type) || part->b->Is(0))
        return nullptr;
      Value a = rewrite(part->a);
      Value b = rewrite(part->b);
      return values_.Select(values_.Less(part->type, a, b), is_least ? a : b, is_least ? b : a);
    });
    return rewrite(count);
  }

  void Split(const Effect& loop, const Effects& body, int choices, Effects& into) {
    Value count = WithChoices(loop.value);
    Value comparison = choices > 0 ? VaryingChoice(count) : nullptr;
    if (comparison == nullptr) {
      into.push_back(loop);
      into.insert(into.end(), body.begin(), body.end());
      into.push_back({.action = Action::kEnd, .origin = loop.origin});
      return;
    }
    changed_ = true;
    for (const bool holds : {true, false}) {
      Effect piece = loop;
      piece.when = values_.Both(loop.when, values_.Holds(comparison, holds));
      piece.value = Assuming(values_, count, comparison, holds);
      if (!piece.when->Is(0) && values_.Spend(body.size())) Split(piece, body, choices - 1, into);
    }
  }

  Values& values_;
  bool changed_ = false;
};

}  // namespace

bool Reshape(Trace& trace) {
  Reshaper reshaper(trace.values);
  trace.effects = reshaper.Reshape(trace.effects);
  return reshaper.changed() && !trace.failed();
}

}  // namespace hearth::offload::lift
