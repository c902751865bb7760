#include "examples/interpreter/evaluator.h"

#include <algorithm>
#include <utility>

namespace interpreter {
namespace {

// Ends a recursion that never would, before it has used much memory.
constexpr size_t kMostFrames = 100'000;

bool IsClosure(uint64_t value) { return value % 2 == 1; }

uint64_t FromNumber(const Form& form, int64_t number) {
  int64_t twice = 0;
  if (__builtin_mul_overflow(number, 2, &twice)) Refuse(form, "the number is too large");
  return static_cast<uint64_t>(twice);
}

int64_t ToNumber(const Form& form, uint64_t value) {
  if (IsClosure(value)) Refuse(form, "a function is not a number");
  return static_cast<int64_t>(value) / 2;
}

bool IsName(const Form* form) { return form->kind == Form::Kind::kName; }

// Whether the form starts with the keyword. If so, it must have as many parts as `shape` shows.
bool Is(const Form& form, const std::string& keyword, const std::string& shape) {
  if (form.parts.empty() || form.parts[0]->name != keyword) return false;
  const auto parts = static_cast<size_t>(std::ranges::count(shape, ' ')) + 2;
  if (form.parts.size() != parts || (shape.starts_with("NAME") && !IsName(form.parts[1]))) {
    Refuse(form, "expected (" + keyword + " " + shape + ")");
  }
  return true;
}

bool IsLambda(const Form& form) {
  if (!Is(form, "lambda", "(NAME...) BODY")) return false;
  const Form& names = *form.parts[1];
  if (names.kind != Form::Kind::kList || !std::ranges::all_of(names.parts, IsName)) {
    Refuse(form, "a lambda needs a list of names");
  }
  return true;
}

bool IsArithmetic(const Form& form) {
  return std::ranges::any_of(std::string("+-*<="),
                             [&](char sign) { return Is(form, {sign}, "NUMBER NUMBER"); });
}

int64_t Calculate(const Form& form, int64_t a, int64_t b) {
  const char sign = form.parts[0]->name[0];
  if (sign == '+') return a + b;  // Numbers have 63 bits.
  if (sign == '-') return a - b;
  if (sign == '<') return a < b ? 1 : 0;
  if (sign == '=') return a == b ? 1 : 0;
  int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) Refuse(form, "the number is too large");
  return product;
}

}  // namespace

std::optional<std::string> Evaluator::Run(const Form& form) {
  if (!Is(form, "define", "NAME VALUE")) {
    const Value value = Evaluate(form);
    return IsClosure(value) ? "a function" : std::to_string(ToNumber(form, value));
  }
  const Value value = Evaluate(*form.parts[2]);
  globals_ = environments_.Bind(globals_, form.parts[1]->index, value);
  // A function sees its own definition, so that it can call itself.
  if (IsLambda(*form.parts[2])) closures_.at(value).scope = globals_;
  return std::nullopt;
}

Evaluator::Value Evaluator::Evaluate(const Form& form) {
  stack_ = {{&form, globals_}};
  while (true) {
    if (environments_.crowded()) Collect();
    const std::optional<Value> value = Step();
    if (!value) continue;
    stack_.pop_back();
    if (stack_.empty()) return *value;
    stack_.back().values.push_back(*value);
  }
}

std::optional<Evaluator::Value> Evaluator::Step() {
  Frame& top = stack_.back();
  const Form& form = *top.form;
  if (form.kind == Form::Kind::kNumber) return FromNumber(form, form.number);
  if (form.kind == Form::Kind::kName) {
    const std::optional<Value> value = environments_.Lookup(top.scope, form.index);
    if (!value) Refuse(form, form.name + " is not defined");
    return value;
  }
  if (form.parts.empty()) Refuse(form, "() has no value");
  if (IsLambda(form)) {
    const Value closure = 2 * closures_made_++ + 1;
    closures_[closure] = {&form, top.scope};
    return closure;
  }
  if (IsArithmetic(form)) {
    if (!Evaluated(1, 2)) return std::nullopt;
    return FromNumber(
        form, Calculate(form, ToNumber(form, top.values[0]), ToNumber(form, top.values[1])));
  }
  // The rest end by taking the frame's place, so a loop of tail calls needs no stack.
  if (Is(form, "if", "TEST THEN ELSE")) {
    if (Evaluated(1, 1)) top = {form.parts[top.values[0] != 0 ? 2 : 3], top.scope};
  } else if (Is(form, "let", "NAME VALUE BODY")) {
    if (Evaluated(2, 1)) {
      top = {form.parts[3], environments_.Bind(top.scope, form.parts[1]->index, top.values[0])};
    }
  } else if (Evaluated(0, form.parts.size())) {
    top = Call(top);
  }
  return std::nullopt;
}

bool Evaluator::Evaluated(size_t first, size_t count) {
  const Frame& top = stack_.back();
  if (top.values.size() == count) return true;
  if (stack_.size() == kMostFrames) {
    Refuse(*top.form, "forms are nested over " + std::to_string(kMostFrames) + " deep");
  }
  stack_.push_back({top.form->parts[first + top.values.size()], top.scope});
  return false;
}

Evaluator::Frame Evaluator::Call(const Frame& call) {
  if (!IsClosure(call.values[0])) Refuse(*call.form, "a number is not a function");
  auto [lambda, scope] = closures_.at(call.values[0]);
  const std::vector<const Form*>& names = lambda->parts[1]->parts;
  if (names.size() != call.values.size() - 1) {
    Refuse(*call.form, "the number of arguments must be " + std::to_string(names.size()));
  }
  for (size_t i = 0; i < names.size(); ++i) {
    scope = environments_.Bind(scope, names[i]->index, call.values[i + 1]);
  }
  return {lambda->parts[2], scope};
}

// Scopes hold closures and closures hold scopes, in cycles, so counting references would not do.
void Evaluator::Collect() {
  std::vector<Scope> live;
  std::vector<Scope> wave = {globals_};
  std::unordered_map<Value, Closure> reached;
  const auto reach = [&](const std::vector<Value>& values) {
    for (const Value value : values) {
      if (!IsClosure(value) || reached.contains(value)) continue;
      wave.push_back(reached.emplace(value, closures_.at(value)).first->second.scope);
    }
  };
  for (const Frame& frame : stack_) {
    wave.push_back(frame.scope);
    reach(frame.values);
  }
  while (!wave.empty()) {
    live.insert(live.end(), wave.begin(), wave.end());
    reach(environments_.ValuesIn(std::exchange(wave, {})));
  }
  closures_ = std::move(reached);
  environments_.Retain(live);
}

}  // namespace interpreter
