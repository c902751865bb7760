#include "client/offload/lift/rewriter.h"

#include "absl/container/flat_hash_set.h"

namespace hearth::offload::lift {

Rewriter::Rewriter(Values& values, LoopMask loops, Replacements replacements)
    : values_(values),
      rule_([loops](Value value) { return (value->loops & loops) == 0 ? value : nullptr; }),
      done_(std::move(replacements)) {}

Value Rewriter::operator()(Value value) {
  if (value == nullptr || !values_.Spend(1)) return value;
  if (const auto found = done_.find(value); found != done_.end()) return found->second;
  Value made = rule_(value);
  if (made == nullptr) {
    Node changed = *value;
    for (Value* operand : {&changed.a, &changed.b, &changed.c}) *operand = (*this)(*operand);
    for (Term& term : changed.terms) term.value = (*this)(term.value);
    const bool same = changed.a == value->a && changed.b == value->b && changed.c == value->c &&
                      changed.terms == value->terms;
    if (changed.kind == Kind::kDecision && changed.a == value->a)
      changed.a = values_.Holds(value->a);
    made = same || values_.exhausted() ? value : values_.Remake(changed);
  }
  return done_[value] = made;
}

Value Assuming(Values& values, Value value, Value comparison, bool holds) {
  return Rewriter(values, [&](Value part) {
    if (part == comparison) return values.Truth(holds);
    // A parameter from another address would be one that is read under another condition.
    return part->id < comparison->id || part->kind == Kind::kMemory ? part : nullptr;
  })(value);
}

void Search(Value root, absl::FunctionRef<bool(Value)> visit) {
  absl::flat_hash_set<Value> seen = {root};
  for (std::vector<Value> waiting = {root}; !waiting.empty();) {
    Value value = waiting.back();
    waiting.pop_back();
    if (!visit(value)) continue;
    value->ForEachOperand([&](Value operand) {
      if (seen.insert(operand).second) waiting.push_back(operand);
    });
  }
}

Value VaryingChoice(Value value) {
  Value found = nullptr;
  Search(value, [&](Value part) {
    if (found != nullptr || part->is_fixed()) return false;
    if (part->kind == Kind::kDecision && !part->a->is_fixed()) found = part->a;
    return true;
  });
  return found;
}

std::vector<Value> ComparisonsOf(Value condition) {
  std::vector<Value> comparisons;
  Search(condition, [&](Value part) {
    if (part->kind == Kind::kOperation) comparisons.push_back(part);
    return part->kind == Kind::kDecision;
  });
  return comparisons;
}

std::vector<Value> ConjunctsOf(Values& values, Value condition) {
  std::vector<Value> conjuncts;
  for (Value comparison : ComparisonsOf(condition)) {
    for (Value side : {values.Holds(comparison), values.Holds(comparison, false)}) {
      if (values.Implies(condition, side) && !values.exhausted()) conjuncts.push_back(side);
    }
  }
  return conjuncts;
}

}  // namespace hearth::offload::lift
