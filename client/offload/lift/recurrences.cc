#include "client/offload/lift/recurrences.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "client/offload/lift/rounds.h"

namespace hearth::offload::lift {
namespace {

// How many conditions that the loop does not change may choose between the forms of a recurrence.
constexpr int kMostCases = 4;

class Solver {
 public:
  Solver(Values& values, Round& round)
      : values_(values),
        round_(round),
        loop_(round.counter->loops),
        is_later_(values.Less(Type::kI64, values.Constant(8, 0), round.counter)),
        previous_(values, [this](Value value) { return Previous(value); }) {
    for (size_t place = 0; place < round.effects.size(); ++place) {
      const Effect& effect = round.effects[place];
      if (effect.action == Action::kLoad) loads_[effect.subject] = {effect, place + 1};
    }
  }

  Solution Solve(const std::vector<Recurrence>& recurrences) {
    Split(recurrences);
    for (const bool may_reload : {false, true}) {
      may_reload_ = may_reload;
      while ((SolveSome() || SolveTogether()) && values_.Spend(open_.size())) {
      }
    }
    Solution solution;
    for (const Recurrence& open : open_) {
      solved_[open.head] = values_.Unknown(Kind::kVariable, open.head->type, round_.loops);
      solution.variables.push_back({solved_[open.head], open.first, open.next});
    }
    solution.replacements = Known();
    AddReloads();
    return solution;
  }

 private:
  struct Load {
    Effect effect;
    // The place of the effect that follows it.
    size_t before;
  };

  bool Varies(Value value) const { return (value->loops & loop_) != 0; }
  bool IsOpen(Value value) const { return (value->heads & loop_) != 0; }

  // The halves of a register go their own ways if it holds an int or a float.
  void Split(const std::vector<Recurrence>& recurrences) {
    for (const Recurrence& whole : recurrences) {
      if (!HasHalves(whole.next)) continue;
      Value low = values_.Unknown(Kind::kHead, Type::kU32, loop_);
      halves_[whole.head] = values_.Pair(low, values_.Unknown(Kind::kHead, Type::kU32, loop_));
      split_.push_back(whole.head);
    }
    Rewriter split(values_, loop_, halves_);
    for (const auto& [head, first, next] : recurrences) {
      Value halves = split(head);
      if (next == head) {
        solved_[head] = first;
      } else if (halves->kind != Kind::kPair) {
        open_.push_back({head, first, split(next)});
      } else {
        open_.push_back({halves->a, values_.Low(first), values_.Low(split(next))});
        open_.push_back({halves->b, values_.High(first), values_.High(split(next))});
      }
    }
  }

  Replacements Known() {
    Replacements known = solved_;
    Rewriter halves(values_, loop_, solved_);
    for (Value head : split_) known[head] = halves(halves_[head]);
    return known;
  }

  bool SolveSome() {
    known_.emplace(values_, loop_, Known());
    for (Recurrence& open : open_) open.next = (*known_)(open.next);
    for (const Recurrence& open : open_) {
      if (Value form = ClosedForm(open, kMostCases)) solved_[open.head] = form;
    }
    return DropSolved();
  }

  bool DropSolved() {
    return std::erase_if(open_,
                         [&](const Recurrence& open) { return solved_.contains(open.head); }) > 0;
  }

  // For registers that are copied to each other. It guesses that each changes in every round as it
  // does in the first, and keeps the guesses that induction bears out.
  bool SolveTogether() {
    Replacements firsts = {{round_.counter, values_.Constant(8, 0)}};
    for (const Recurrence& open : open_) firsts[open.head] = open.first;
    Rewriter in_first_round(values_, loop_, std::move(firsts));
    Replacements guesses;
    Replacements steps;
    for (const auto& [head, first, next] : open_) {
      steps[head] = values_.Subtract(in_first_round(next), first);
      if (!Varies(steps[head])) guesses[head] = Progression(first, steps[head]);
    }
    for (size_t before = 0; before != guesses.size() && values_.Spend(open_.size());) {
      before = guesses.size();
      Rewriter guessed(values_, loop_, guesses);
      for (const auto& [head, first, next] : open_) {
        if (guesses.contains(head) && guessed(next) != values_.Add(guesses[head], steps[head]))
          guesses.erase(head);
      }
    }
    solved_.insert(guesses.begin(), guesses.end());
    return DropSolved();
  }

  Value Progression(Value first, Value step) {
    return values_.Add(
        first,
        values_.Multiply(step->bytes == 8 ? round_.counter : values_.Low(round_.counter), step));
  }

  Value ClosedForm(const Recurrence& recurrence, int cases) {
    const auto [head, first, next] = recurrence;
    if (!IsOpen(next)) return Delayed(first, next);
    if (Value step = Minus(next, head); !Varies(step)) return Progression(first, step);
    for (const Recurrence& other : open_) {
      if (next != other.head || other.next != head) continue;
      return values_.Select(values_.IsZero(values_.Mask(round_.counter, 1)), first, other.first);
    }
    if (Value form = CountingInLowBits(recurrence)) return form;
    Value comparison = cases > 0 ? SteadyChoice(next) : nullptr;
    if (comparison == nullptr) return nullptr;
    const auto side = [&](bool holds) {
      return ClosedForm({head, first, Assuming(values_, next, comparison, holds)}, cases - 1);
    };
    Value yes = side(true);
    Value no = yes == nullptr ? nullptr : side(false);
    return no == nullptr ? nullptr : values_.Select(values_.Holds(comparison), yes, no);
  }

  // For a counter in a register's low byte, or in fewer bits.
  Value CountingInLowBits(const Recurrence& recurrence) {
    const auto [head, first, next] = recurrence;
    uint64_t mask = 0;
    Search(next, [&, whole = head](Value part) {
      if (part->Is(Operation::kAnd) && part->a == whole && part->b->is_constant() &&
          std::has_single_bit(part->b->number + 1))
        mask = part->b->number;
      return IsOpen(part);
    });
    Value low = values_.Mask(next, mask);
    if (!low->Is(Operation::kAnd) || !low->b->Is(mask)) return nullptr;
    Value step = values_.Subtract(low->a, head);
    if (Varies(step)) return nullptr;
    low = values_.Mask(Progression(first, step), mask);
    Value rest = values_.Mask(next, ~mask);
    if (rest == values_.Mask(head, ~mask)) return values_.Or(low, values_.Mask(first, ~mask));
    rest = Rewriter(values_, loop_, {{values_.Mask(head, mask), low}})(rest);
    rest = IsOpen(rest) ? nullptr : Delayed(first, rest);
    return rest == nullptr ? nullptr : values_.Or(low, values_.Mask(rest, ~mask));
  }

  // `value - head`, taken within each choice.
  Value Minus(Value value, Value head) {
    Value difference = values_.Subtract(value, head);
    if (!IsOpen(difference)) return difference;
    if (const auto found = differences_.find({value, head}); found != differences_.end())
      return found->second;
    if (value->kind == Kind::kSelect) {
      Value yes = Minus(value->b, head);
      difference = values_.Select(value->a, yes, Minus(value->c, head));
    }
    const auto choice = std::ranges::find_if(value->terms, [&](const Term& term) {
      return term.factor == 1 && term.value->kind == Kind::kSelect && IsOpen(term.value);
    });
    if (choice != value->terms.end()) {
      Value rest = values_.Subtract(value, choice->value);
      difference = values_.Add(rest, Minus(choice->value, head));
    }
    return differences_[{value, head}] = difference;
  }

  // A comparison that the loop does not change, and that chooses how the value uses a head.
  Value SteadyChoice(Value value) {
    Value found = nullptr;
    Search(value, [&](Value part) {
      if (found != nullptr || !IsOpen(part)) return false;
      if (part->kind != Kind::kSelect) return part->kind == Kind::kSum;
      for (Value comparison : ComparisonsOf(part->a)) {
        if (!Varies(comparison)) found = comparison;
      }
      return true;
    });
    return found;
  }

  // It is `first` in the first round, and then what `next` was a round earlier.
  Value Delayed(Value first, Value next) {
    if ((next->data & loop_) != 0 && !(may_reload_ && CanRepeat(next))) return nullptr;
    Value later = previous_(next);
    if (InRound(values_, later, round_.counter, values_.Constant(8, 0)) == first) return later;
    return values_.Select(is_later_, later, first);
  }

  bool CanRepeat(Value value) {
    bool can = !IsOpen(value);
    Search(value, [&](Value part) {
      if (!can || (part->data & loop_) == 0) return false;
      if (part->kind == Kind::kVariable) can = false;
      if (part->kind == Kind::kLoad) can = CanReload(loads_.at(part));
      return true;
    });
    return can;
  }

  bool CanReload(const Load& load) {
    Value address = (*known_)(load.effect.address);
    if (IsOpen(address) || (address->data & loop_) != 0 || !values_.Spend(round_.effects.size()))
      return false;
    const auto overwrites = [&](const Effect& store) {
      return store.action == Action::kStore && (*known_)(AreApart(store, load.effect))->Is(0);
    };
    return std::none_of(round_.effects.begin() + load.before, round_.effects.end(), overwrites) &&
           CanRepeat(WhenLoaded(load));
  }

  // In a round that is not the last.
  Value WhenLoaded(const Load& load) {
    return (*known_)(values_.Given(load.effect.when, round_.goes_on));
  }

  Value AreApart(const Effect& a, const Effect& b) {
    const int64_t a_bytes = nest::BytesOf(a.type);
    Value distance = values_.Plus(values_.Subtract(a.address, b.address), a_bytes - 1);
    return values_.Not(values_.Less(Type::kU64, distance,
                                    values_.Constant(8, a_bytes + nest::BytesOf(b.type) - 1)));
  }

  Value Previous(Value value) {
    if (!Varies(value)) return value;
    if (value == round_.counter) return values_.Plus(value, -1);
    if (value->kind != Kind::kLoad) return nullptr;
    const Load load = loads_.at(value);
    Effect again = load.effect;
    again.address = previous_((*known_)(again.address));
    again.when = values_.Both(is_later_, previous_(WhenLoaded(load)));
    again.subject = values_.Unknown(Kind::kLoad, again.type, round_.loops);
    loads_[again.subject] = {again, 0};
    reloads_.push_back(again);
    // If it repeats a reload, it counts on all that that one does, which may itself be pruned.
    for (size_t at = 0, end = repeats_.size(); at < end; ++at) {
      if (repeats_[at].first == value) repeats_.push_back({again.subject, repeats_[at].second});
    }
    repeats_.emplace_back(again.subject, load);
    return again.subject;
  }

  void AddReloads() {
    std::vector<Effect> effects = reloads_;
    for (size_t place = 0; place < round_.effects.size(); ++place) {
      const Effect& effect = round_.effects[place];
      effects.push_back(effect);
      if (effect.action != Action::kStore || !values_.Spend(repeats_.size())) continue;
      for (const auto& [again, load] : repeats_) {
        if (place < load.before) continue;
        effects.push_back({.action = Action::kRequire,
                           .origin = effect.origin,
                           .when = effect.when,
                           .subject = again,
                           .value = AreApart(effect, load.effect)});
      }
    }
    round_.effects = std::move(effects);
  }

  Values& values_;
  Round& round_;
  LoopMask loop_;
  Value is_later_;
  // Gives a value as it was a round earlier.
  Rewriter previous_;
  std::optional<Rewriter> known_;
  bool may_reload_ = false;
  std::vector<Recurrence> open_;
  Replacements solved_;
  Replacements halves_;
  std::vector<Value> split_;
  absl::flat_hash_map<std::pair<Value, Value>, Value> differences_;
  absl::flat_hash_map<Value, Load> loads_;
  std::vector<Effect> reloads_;
  // Each new load's value, with every load that it repeats.
  std::vector<std::pair<Value, Load>> repeats_;
};

}  // namespace

Solution SolveRecurrences(Values& values, const std::vector<Recurrence>& recurrences,
                          Round& round) {
  return Solver(values, round).Solve(recurrences);
}

}  // namespace hearth::offload::lift
