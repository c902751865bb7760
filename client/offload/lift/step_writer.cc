#include "client/offload/lift/step_writer.h"

#include <algorithm>
#include <array>
#include <bit>

#include "client/offload/lift/rewriter.h"

namespace hearth::offload::lift {

StepId StepWriter::Add(const Step& step, LoopMask loops) {
  auto scope = scopes_.rbegin();
  while (scope + 1 != scopes_.rend() && (scope->loop & loops) == 0) ++scope;
  steps_.push_back(step);
  return scope->order.emplace_back(static_cast<StepId>(steps_.size() - 1));
}

StepId StepWriter::AddParameter(const Parameter& parameter, Type type) {
  parameters_.push_back(parameter);
  return Add({.operation = Operation::kParameter, .type = type, .number = parameters_.size() - 1},
             0);
}

void StepWriter::OpenLoop(Value counter, Value count, Value when) {
  const Step loop{.operation = Operation::kLoop, .a = Write(count), .when = WriteCondition(when)};
  scopes_.push_back({counter->loops});
  Bind(counter, Add(loop));
}

void StepWriter::EndLoop() {
  Add({Operation::kEnd});
  const std::vector<StepId> body = std::move(scopes_.back().order);
  // A copy of the loop may follow, with the same counter.
  for (auto* steps : {&written_, &reinterpreted_}) {
    absl::erase_if(
        *steps, [&](const auto& entry) { return (entry.first->loops & scopes_.back().loop) != 0; });
  }
  scopes_.pop_back();
  scopes_.back().order.insert(scopes_.back().order.end(), body.begin(), body.end());
}

void StepWriter::Finish(LiftedFunction& function) && {
  std::vector<StepId> places(steps_.size());
  const auto renumber = [&](StepId& step) { step = step == nest::kNoStep ? step : places[step]; };
  for (const StepId id : scopes_.front().order) {
    places[id] = static_cast<StepId>(function.steps.size());
    Step& step = function.steps.emplace_back(steps_[id]);
    const std::array operands = {&step.a, &step.b, &step.c};
    for (int which = 0; which < nest::OperandCount(step.operation); ++which)
      renumber(*operands[which]);
    renumber(step.when);
  }
  for (Parameter& parameter : parameters_) {
    renumber(parameter.address);
    renumber(parameter.when);
  }
  function.parameters = std::move(parameters_);
}

StepId StepWriter::Write(Value value, Type type) {
  if (!written_.contains(value)) Bind(value, WriteNew(value));
  const StepId step = written_[value];
  if (nest::IsFloat(nest::ValueType(steps_[step])) == nest::IsFloat(type)) return step;
  if (!reinterpreted_.contains(value)) {
    reinterpreted_[value] =
        Add({Operation::kReinterpret, nest::IsFloat(type) ? type : Unsigned(value->bytes), step},
            value->loops);
  }
  return reinterpreted_[value];
}

StepId StepWriter::WriteNew(Value value) {
  const Type type = Unsigned(value->bytes);
  switch (value->kind) {
    case Kind::kEntry:
      return AddParameter(
          {static_cast<Parameter::Source>(value->number >> 8), static_cast<uint8_t>(value->number)},
          type);
    case Kind::kSum:
      return WriteSum(value);
    case Kind::kPair:
      return WritePair(value);
    case Kind::kLow:
      return Add({Operation::kConvert, type, Write(value->a)}, value->loops);
    case Kind::kHigh: {
      const StepId shifted =
          Add({Operation::kShiftRight, Type::kU64, Write(value->a), Number(4, 32)}, value->loops);
      return Add({Operation::kConvert, type, shifted}, value->loops);
    }
    case Kind::kDecision:
      return WriteDecision(value);
    case Kind::kSelect:
      return Add({Operation::kSelect, type, Write(value->a), Write(value->b), Write(value->c)},
                 value->loops);
    case Kind::kOperation:
      return WriteOperation(value, /*negated=*/false);
    case Kind::kConstant:
      return Add({.operation = Operation::kConstant, .type = type, .number = value->number}, 0);
    default:
      // A step with no operation, which no nest may have.
      return Add({.type = type});
  }
}

// The term that varies fastest is added last, so that the rest is shared, and leaves the loop.
StepId StepWriter::WriteSum(Value sum) {
  const Type type = Unsigned(sum->bytes);
  if (sum->terms.size() == 1 && sum->number == 0) {
    const auto [value, factor] = sum->terms[0];
    if (factor == Ones(sum->bytes))
      return Add({Operation::kSubtract, type, Number(sum->bytes, 0), Write(value)}, sum->loops);
    return Add({Operation::kMultiply, type, Write(value), Number(sum->bytes, factor)}, sum->loops);
  }
  Term last = std::ranges::max(sum->terms, {}, [](const Term& term) {
    return std::pair(std::bit_width(term.value->loops), term.value->id);
  });
  Value rest = values_.Sum(sum->bytes, 0, {{sum, 1}, {last.value, -last.factor}});
  const bool subtracts = AsSigned(last.factor, sum->bytes) < 0;
  Value part = values_.Sum(sum->bytes, 0, {{last.value, subtracts ? -last.factor : last.factor}});
  return Add({subtracts ? Operation::kSubtract : Operation::kAdd, type, Write(rest), Write(part)},
             sum->loops);
}

StepId StepWriter::WritePair(Value pair) {
  const bool with_sign = IsSignExtension(pair);
  if (!with_sign && !pair->b->Is(0)) {
    Value high = values_.ShiftLeft(values_.ZeroExtend(pair->b), 32);
    return Add({Operation::kAdd, Type::kU64, Write(values_.ZeroExtend(pair->a)), Write(high)},
               pair->loops);
  }
  StepId low = Write(pair->a);
  if (nest::IsSigned(nest::ValueType(steps_[low])) != with_sign) {
    low = Add({Operation::kConvert, with_sign ? Type::kI32 : Type::kU32, low}, pair->loops);
  }
  return Add({Operation::kConvert, Type::kU64, low}, pair->loops);
}

// As far as it can be, it is an AND of comparisons, which is what bounds a nest's counters.
StepId StepWriter::WriteDecision(Value decision) {
  if (decision->b->is_constant() && decision->c->is_constant())
    return WriteOperation(decision->a, decision->b->Is(0));
  for (const Operation operation : {Operation::kAnd, Operation::kOr}) {
    const auto dual = [&](Value condition) {
      return operation == Operation::kOr ? values_.Not(condition) : condition;
    };
    const std::vector<Value> conjuncts = ConjunctsOf(values_, dual(decision));
    if (conjuncts.empty()) continue;
    Value last = std::ranges::max(conjuncts, {}, [](Value conjunct) {
      return std::pair(std::bit_width(conjunct->loops), conjunct->a->id);
    });
    Value rest = dual(values_.Given(dual(decision), last));
    if (values_.exhausted()) break;
    return Add({operation, Type::kU32, Write(rest), Write(dual(last))}, decision->loops);
  }
  return Add({Operation::kSelect, Type::kU32, Write(values_.Holds(decision->a)), Write(decision->b),
              Write(decision->c)},
             decision->loops);
}

StepId StepWriter::WriteOperation(Value value, bool negated) {
  if (value->Is(Operation::kConvert)) {
    const auto from = static_cast<Type>(value->number);
    StepId a = Write(value->a, from);
    if (nest::ValueType(steps_[a]) != from) a = Add({Operation::kConvert, from, a}, value->loops);
    return Add({Operation::kConvert, value->type, a}, value->loops);
  }
  if (negated && !value->Is(Operation::kEqual)) {
    if (!nest::IsFloat(value->type))
      return Add({Operation::kLessOrEqual, value->type, Write(value->b), Write(value->a)},
                 value->loops);
    return Add({Operation::kXor, Type::kU32, Write(values_.Holds(value)), Number(4, 1)},
               value->loops);
  }
  Step step{negated ? Operation::kNotEqual : value->operation, value->type,
            Write(value->a, value->type)};
  if (value->b != nullptr) step.b = Write(value->b, value->type);
  if (nest::IsIntegerDivision(step))
    step.when = WriteCondition(values_.CanDivide(value->type, value->a, value->b));
  return Add(step, value->loops);
}

}  // namespace hearth::offload::lift
