#include "client/offload/lift/open_loop.h"

#include <algorithm>
#include <string>
#include <utility>

#include "client/offload/lift/rounds.h"

namespace hearth::offload::lift {
namespace {

// A count is less, so that adding 1 to the last round cannot overflow.
constexpr uint64_t kTooManyRounds = uint64_t{1} << 62;

}  // namespace

OpenLoop::OpenLoop(Trace& trace, const Edge& entry, const SlotSet& changing, int number,
                   LoopMask outer)
    : trace_(trace),
      values_(trace.values),
      entry_(entry),
      changing_(changing),
      outer_(outer),
      first_effect_(trace.effects.size()),
      at_head_(entry.state),
      round_{values_.Counter(number), outer | LoopMask{1} << number} {
  const LoopMask own = LoopMask{1} << number;
  for (int slot = 0; slot < kSlots; ++slot) {
    if (!changing[slot]) continue;
    Value head = values_.Unknown(Kind::kHead, IsFlagSlot(slot) ? Type::kU32 : Type::kU64, own,
                                 entry.state[slot]->traits & kFromStack);
    heads_[head] = slot;
    at_head_[slot] = IsFlagSlot(slot) ? values_.Not(values_.IsZero(head)) : head;
  }
}

// Only for the heads that something uses.
std::vector<Recurrence> OpenLoop::FindRecurrences(const std::optional<Edge>& back,
                                                  const std::vector<Edge>& exits) {
  std::vector<Value> waiting = {round_.goes_on};
  for (int slot = 0; slot < kSlots && back; ++slot) {
    if (!changing_[slot]) waiting.push_back(back->state[slot]);
  }
  for (const Effect& effect : round_.effects)
    waiting.insert(waiting.end(), {effect.when, effect.address, effect.value});
  for (const Edge& exit : exits) {
    waiting.push_back(exit.when);
    waiting.insert(waiting.end(), exit.state.begin(), exit.state.end());
  }
  std::vector<Recurrence> recurrences;
  for (absl::flat_hash_set<Value> seen; !waiting.empty();) {
    Value value = waiting.back();
    waiting.pop_back();
    if (value == nullptr || (value->heads & round_.counter->loops) == 0 ||
        !seen.insert(value).second)
      continue;
    value->ForEachOperand([&](Value operand) { waiting.push_back(operand); });
    if (value->kind != Kind::kHead) continue;
    const int slot = heads_.at(value);

    recurrences.push_back({value, entry_.state[slot], back ? back->state[slot] : value});
    waiting.push_back(recurrences.back().next);
  }
  return recurrences;
}

std::vector<Edge> OpenLoop::Close(const std::optional<Edge>& back, std::vector<Edge> exits) {
  if (exits.empty()) trace_.Refuse(back ? back->origin : entry_.origin, "the loop never ends");
  if (trace_.failed()) return {};
  origin_ = exits.front().origin;
  round_.goes_on = back ? back->when : values_.Truth(false);
  round_.effects.assign(trace_.effects.begin() + first_effect_, trace_.effects.end());
  trace_.effects.resize(first_effect_);

  const Solution solution = SolveRecurrences(values_, FindRecurrences(back, exits), round_);
  Rewriter solved(values_, round_.counter->loops, solution.replacements);
  round_.goes_on = solved(round_.goes_on);
  if (back) CheckSteadySlots(*back, solved);
  if (trace_.failed()) return {};
  const absl::StatusOr<Value> last =
      GuessLastRound(values_, round_.counter, round_.goes_on, !entry_.when->Is(1));
  if (!last.ok()) {
    trace_.Refuse(origin_, std::string(last.status().message()));
    trace_.uncounted = entry_.target;
    return {};
  }
  last_ = *last;

  for (Effect& effect : round_.effects) {
    for (Value* part : {&effect.when, &effect.subject, &effect.address, &effect.value})
      *part = solved(*part);
    if (effect.when != nullptr) effect.when = ByCounter(effect.when);
  }
  for (const auto& [head, first, next] : solution.variables)
    variables_.push_back({first, solved(next), head});

  for (Edge& exit : exits) exit.when = solved(exit.when);
  // The last needs no condition of its own, so it is one whose would be intricate.
  std::ranges::stable_partition(
      exits, [&](const Edge& exit) { return LastIf(Steady(exit.when))->is_constant(); });
  Value remaining = entry_.when;
  for (Edge& exit : exits) {
    Value steady = Steady(exit.when);
    in_last_round_.emplace(values_, round_.counter->loops,
                           Replacements{{round_.counter, LastIf(steady)}});
    if (&exit == &exits.back()) {
      exit.when = remaining;
    } else {
      Value taken =
          Afterwards(values_.Given(exit.when, values_.Both(steady, values_.Not(round_.goes_on))));
      exit.when = values_.Both(remaining, values_.Both(steady, taken));
    }
    remaining = values_.Both(remaining, values_.Not(exit.when));
    for (Value& value : exit.state) value = Afterwards(solved(value));
  }
  Write();
  return exits;
}

void OpenLoop::CheckSteadySlots(const Edge& back, Rewriter& solved) {
  for (int slot = 0; slot < kSlots; ++slot) {
    if (!changing_[slot] && solved(back.state[slot]) != entry_.state[slot]) {
      trace_.Refuse(origin_, "the loop changes a register in a way that cannot be followed");
    }
  }
}

Value OpenLoop::Steady(Value condition) {
  Value steady = values_.Truth(true);
  for (Value conjunct : ConjunctsOf(values_, condition)) {
    if ((conjunct->loops & round_.counter->loops) == 0) steady = values_.Both(steady, conjunct);
  }
  return steady;
}

Value OpenLoop::LastIf(Value steady) {
  Value last = last_;
  for (Value conjunct : ConjunctsOf(values_, steady))
    last = Assuming(values_, last, conjunct->a, conjunct->b->Is(1));
  return last;
}

Value OpenLoop::ByCounter(Value when) {
  if ((when->loops & round_.counter->loops) == 0) return when;
  Value is_early = values_.Less(Type::kI64, round_.counter, last_);
  Value stops = values_.Not(round_.goes_on);
  if (values_.Implies(when, round_.goes_on))
    return values_.Both(values_.Given(when, round_.goes_on), is_early);
  return values_.Implies(when, stops)
             ? values_.Both(values_.Given(when, stops), values_.Not(is_early))
             : when;
}

Value OpenLoop::Afterwards(Value value) {
  const LoopMask own = round_.counter->loops;
  if ((value->loops & own) == 0 || !values_.Spend(1)) return value;
  if (IsSignExtension(value)) return values_.SignExtend(Afterwards(value->a));
  if (value->kind == Kind::kPair) {
    Value low = Afterwards(value->a);
    return values_.Pair(low, Afterwards(value->b));
  }
  if ((value->data & own) == 0) return InLastRound(value);
  if (value->kind == Kind::kSelect && (value->a->data & own) == 0 &&
      std::ranges::count(variables_, value, &Variable::next) == 0) {
    Value condition = Afterwards(value->a);
    Value yes = Afterwards(value->b);
    return values_.Select(condition, yes, Afterwards(value->c));
  }
  return value->is_condition() ? values_.Not(values_.IsZero(Keep(value))) : Keep(value);
}

// What has gone on until it met a bound is now that bound.
Value OpenLoop::InLastRound(Value value) {
  const Value test = round_.goes_on;
  if (test->kind == Kind::kDecision && test->b->Is(0) && test->c->Is(1) &&
      test->a->Is(Operation::kEqual) && nest::IsInteger(test->a->type) &&
      test->a->a->bytes == value->bytes) {
    for (Value same : {values_.Subtract(value, test->a->a), values_.Add(value, test->a->a)}) {
      if ((same->loops & round_.counter->loops) == 0) return same;
    }
  }
  return (*in_last_round_)(value);
}

Value OpenLoop::Keep(Value value) {
  auto variable = std::ranges::find(variables_, value, &Variable::next);
  if (variable == variables_.end())
    variable = variables_.insert(variable, {values_.Constant(value->bytes, 0), value});
  if (variable->after == nullptr)
    variable->after = values_.Unknown(Kind::kVariable, Unsigned(value->bytes), outer_);
  return variable->after;
}

// The two requirements on `goes_on` make the guess at the last round safe, however it was made.
void OpenLoop::Write() {
  std::vector<Effect>& effects = trace_.effects;
  const auto require = [&](Value condition, Value when) {
    effects.push_back(
        {.action = Action::kRequire, .origin = origin_, .when = when, .value = condition});
  };
  const auto each = [&](Action action, Value Variable::* part) {
    uint32_t number = trace_.variables;
    for (const Variable& variable : variables_) {
      Effect effect{.action = action, .origin = origin_, .number = number++};
      (action == Action::kGet ? effect.subject : effect.value) = variable.*part;
      if (variable.*part != nullptr) effects.push_back(effect);
    }
  };
  require(values_.Less(Type::kU64, last_, values_.Constant(8, kTooManyRounds)), entry_.when);
  require(values_.Not(InRound(values_, round_.goes_on, round_.counter, last_)), entry_.when);
  each(Action::kSet, &Variable::first);
  effects.push_back({.action = Action::kLoop,
                     .origin = origin_,
                     .when = entry_.when,
                     .subject = round_.counter,
                     .value = values_.Plus(last_, 1)});
  each(Action::kGet, &Variable::at_head);
  effects.insert(effects.end(), round_.effects.begin(), round_.effects.end());
  require(round_.goes_on, values_.Less(Type::kI64, round_.counter, last_));
  each(Action::kSet, &Variable::next);
  effects.push_back({.action = Action::kEnd, .origin = origin_});
  each(Action::kGet, &Variable::after);
  trace_.variables += variables_.size();
}

}  // namespace hearth::offload::lift
