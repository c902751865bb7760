#include "client/offload/estimator.h"

#include <map>
#include <optional>
#include <tuple>

#include "nest/arithmetic.h"

namespace hearth::offload {
namespace {

using nest::Formula;
using nest::Operation;
using nest::StepId;

class EstimateBuilder {
 public:
  EstimateBuilder(const LiftedFunction& function, bool with_conditions)
      : function_(function), steps_(function.steps), with_conditions_(with_conditions) {}

  std::vector<Term> Build() {
    FindKnownSteps();
    struct Body {
      uint16_t rounds;
      uint64_t steps;
    };
    std::vector<Body> open = {{Constant(1), 0}};
    uint16_t work = open[0].rounds;
    for (StepId id = 0; id < steps_.size(); ++id) {
      const Operation operation = steps_[id].operation;
      ++open.back().steps;
      if (operation == Operation::kLoop) {
        counts_[id] = Count(steps_[id]);
        open.push_back({Add({Term::kRounds, open.back().rounds, counts_[id]}), 0});
      } else if (operation == Operation::kEnd) {
        work = Add({Term::kAccumulate, work, open.back().rounds, 0, open.back().steps});
        open.pop_back();
      }
    }
    return std::move(terms_);
  }

 private:
  // Those that depend on no load and no variable.
  void FindKnownSteps() {
    for (const nest::Step& step : steps_) {
      const int operands = nest::OperandCount(step.operation);
      bool known = step.operation == Operation::kConstant ||
                   step.operation == Operation::kParameter || step.operation == Operation::kLoop;
      if (nest::IsArithmetic(step.operation)) {
        known =
            known_[step.a] && (operands < 2 || known_[step.b]) && (operands < 3 || known_[step.c]);
      }
      known_.push_back(known);
    }
  }

  uint16_t Count(const nest::Step& loop) {
    const uint16_t count = known_[loop.a] ? Value(loop.a) : Constant(1);
    return loop.when == nest::kNoStep || !with_conditions_ ? count : Guard(count, loop.when);
  }

  // `value`, or 0 where the known parts of the condition fail.
  uint16_t Guard(uint16_t value, StepId condition) {
    if (known_[condition]) return Add({Term::kSelect, Value(condition), value, Constant(0)});
    const nest::Step& step = steps_[condition];
    if (step.operation != Operation::kAnd || terms_.size() > kMostTerms || ++guards_ > kMostTerms) {
      return value;
    }
    return Guard(Guard(value, step.a), step.b);
  }

  uint16_t Value(StepId id) {
    // Past the limit the terms are thrown away, and so the recursion can stop.
    if (terms_.size() > kMostTerms) return 0;
    if (const auto found = values_.find(id); found != values_.end()) return found->second;
    return values_[id] = Translate(id);
  }

  uint16_t Translate(StepId id) {
    const nest::Step& step = steps_[id];
    switch (step.operation) {
      case Operation::kConstant:
        return Constant(step.number & nest::MaskOf(step.type));
      case Operation::kParameter: {
        const uint16_t bits = Fetch(function_.parameters[step.number]);
        return nest::BytesOf(step.type) == 8 ? bits : Apply(Formula::kAnd, bits, Mask(step));
      }
      case Operation::kLoop:
        return Apply(Formula::kShiftRightI64, counts_[id], Constant(1));
      case Operation::kSelect:
        return Add({Term::kSelect, Value(step.a), Value(step.b), Value(step.c)});
      default:
        break;
    }
    const std::optional<Formula> formula =
        nest::FormulaOf(step.operation, step.type, nest::ValueType(steps_[step.a]));
    const uint16_t a = Value(step.a);
    if (formula == Formula::kCopy) return a;
    if (step.operation == Operation::kConvert) return Apply(*formula, a, Mask(step));
    return Apply(*formula, a, nest::OperandCount(step.operation) > 1 ? Value(step.b) : a);
  }

  uint16_t Fetch(const Parameter& parameter) {
    constexpr uint64_t kFirstVectorWord = 16;
    using enum Parameter::Source;
    switch (parameter.source) {
      case kGeneral:
        return Add({.kind = Term::kRegister, .number = parameter.number});
      case kVectorLow:
      case kVectorHigh:
        return Add({.kind = Term::kRegister,
                    .number = kFirstVectorWord + 2 * parameter.number +
                              (parameter.source == kVectorHigh ? 1 : 0)});
      case kLoadBias:
        return Add({Term::kLoadBias});
      case kThreadPointer:
        return Add({Term::kThreadPointer});
      case kMemory:
        break;
    }
    return Add({Term::kLoad, Value(parameter.address),
                parameter.when == nest::kNoStep ? Constant(1) : Value(parameter.when), 0,
                parameter.number});
  }

  uint16_t Mask(const nest::Step& step) { return Constant(nest::MaskOf(step.type)); }
  uint16_t Constant(uint64_t value) { return Add({.kind = Term::kConstant, .number = value}); }
  uint16_t Apply(Formula formula, uint16_t a, uint16_t b) {
    return Add({Term::kFormula, a, b, 0, static_cast<uint64_t>(formula)});
  }

  uint16_t Add(const Term& term) {
    const auto [place, is_new] = places_.try_emplace(
        {term.kind, term.a, term.b, term.c, term.number}, static_cast<uint16_t>(terms_.size()));
    if (is_new) terms_.push_back(term);
    return place->second;
  }

  const LiftedFunction& function_;
  const std::vector<nest::Step>& steps_;
  const bool with_conditions_;
  std::vector<bool> known_;
  std::map<StepId, uint16_t> counts_;
  std::map<StepId, uint16_t> values_;
  std::map<std::tuple<Term::Kind, uint16_t, uint16_t, uint16_t, uint64_t>, uint16_t> places_;
  std::vector<Term> terms_;
  uint32_t guards_ = 0;
};

}  // namespace

std::vector<Term> BuildEstimate(const LiftedFunction& function) {
  for (const bool with_conditions : {true, false}) {
    std::vector<Term> terms = EstimateBuilder(function, with_conditions).Build();
    if (terms.size() <= kMostTerms) return terms;
  }
  return {};
}

}  // namespace hearth::offload
